"""Moves of a tile onto its own bytes."""

from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ptopy.dialects.pto.effects import view_source
from ptopy.dialects.pto.handles import moved_handles
from ptopy.dialects.pto.moves import TMovOp
from ptopy.dialects.pto.tiles import AllocTileOp
from ptopy.dialects.utils.editing import erase
from ptopy.dialects.utils.traversal import constant_of, defining_op, users
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch


class RemoveIdentityTMov(FunctionPass):
    """Remove each move whose source and destination are the same bytes in the same layout."""

    name = "pto-remove-identity-tmov"
    keeps_census = True

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        census = ctx.census(function)
        moves = [op for op in census.of(TMovOp) if op.is_plain]
        if not moves:
            return
        # A handle that is bound anew no longer has the address that made it.
        stable = not moved_handles(census.ops)
        for move in moves:
            source, target = move.src, move.dst
            if source is target or (
                stable
                and source.type is target.type
                and (_same_view(source, target) or _same_place(source, target))
            ):
                erase(move)
                ctx.censuses.forget()


def _same_scalar(a: SSAValue | None, b: SSAValue | None) -> bool:
    return a is b or (constant_of(a) is not None and constant_of(a) == constant_of(b))


def _same_view(a: SSAValue, b: SSAValue) -> bool:
    """Whether the same view ops make both from one tile."""
    while a is not b:
        one, other = defining_op(a), defining_op(b)
        if one is None or other is None or type(one) is not type(other) or a.type is not b.type:
            return False
        below, other_below = view_source(one), view_source(other)
        if below is None or other_below is None or one.properties != other.properties:
            return False
        if not all(_same_scalar(x, y) for x, y in zip(one.operands[1:], other.operands[1:], strict=True)):
            return False
        a, b = below, other_below
    return True


def _same_place(source: SSAValue, target: SSAValue) -> bool:
    """Two allocations at one address. If the second is used later, the move is what links their contents."""
    one, other = defining_op(source), defining_op(target)
    if not isinstance(one, AllocTileOp) or not isinstance(other, AllocTileOp) or one.addr is None:
        return False
    return _same_scalar(one.addr, other.addr) and len(users(target)) == 1
