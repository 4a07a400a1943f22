"""Finds the runs of ops that share registers.

Runs stay short, and are never joined: accesses are in order from one scope to the next, but not within one.
"""

from collections.abc import Sequence

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.effects import runs_on
from ptopy.dialects.pto.functions import is_entry
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.editing import append, detach, insert_before, move_before
from ptopy.dialects.utils.traits import is_removable, is_terminator
from ptopy.dialects.utils.traversal import ops_in, users, walk
from ptopy.dialects.vpto.base import VectorOp
from ptopy.dialects.vpto.scope import VecScopeOp, fits_in_scope
from ptopy.dialects.vpto.types import RegisterType
from ptopy.dialects.vpto.unaligned import SprClrOp, SprStore


def wrap_registers(parent: Operation) -> None:
    """A run that no scope could hold is left as it is, and so is code whose caller hands it registers."""
    is_kernel = isinstance(parent, FuncOp) and is_entry(parent)
    for block in (block for region in parent.regions for block in region.blocks):
        if any(map(_is_register, block.args)) and not is_kernel:
            continue
        for run in _runs(ops_in(block)):
            if any(map(_needs_scope, run)):
                _wrap(run)
            elif not isinstance(run[0], VecScopeOp):
                wrap_registers(run[0])
                if _has_loose_ops(run[0]):  # a loop that carries what is left of a tail's count, say
                    _wrap(run)


def _is_register(value: SSAValue) -> bool:
    return isinstance(value.type, RegisterType)


def _needs_scope(op: Operation) -> bool:
    return isinstance(op, SprClrOp | SprStore) or any(map(_is_register, (*op.operands, *op.results)))


def _has_loose_ops(parent: Operation) -> bool:
    """It has no scope either, as scopes do not nest."""
    ops = walk(parent)
    return any(map(_needs_scope, ops)) and not any(isinstance(op, VecScopeOp) for op in ops)


def _runs(ops: list[Operation]) -> list[list[Operation]]:
    place = {inner: index for index, op in enumerate(ops) for inner in (op, *walk(op))}
    runs: list[list[Operation]] = []
    end = -1
    for index, op in enumerate(ops):
        if index > end:
            runs.append([])
        runs[-1].append(op)
        for result in op.results if isinstance(op, VectorOp) else filter(_is_register, op.results):
            end = max(end, index, *(place.get(user, len(ops)) for user in users(result)))
    return runs


def _wrap(run: list[Operation]) -> None:
    arch, (hoisted, kept) = arch_of(run[0]), _parted(run)
    inside = {inner for op in kept for inner in (op, *walk(op))}
    escapes = any(user not in inside for op in kept for result in op.results for user in users(result))
    if escapes or is_terminator(run[-1]) or not all(fits_in_scope(op, arch) for op in inside):
        return
    scope = insert_before(run[0], VecScopeOp.around())
    for op in hoisted:
        move_before(scope, op)
    for op in kept:
        append(scope.body.block, detach(op))


def _parted(run: Sequence[Operation]) -> tuple[list[Operation], list[Operation]]:
    """The scalar work that can go in front of the scope, where later ops see it too, and the rest."""
    hoisted: list[Operation] = []
    kept: list[Operation] = []
    made: set[SSAValue] = set()
    for op in run:
        is_scalar = is_removable(op) and runs_on(op) is None and not any(map(_is_register, op.results))
        if is_scalar and not op.regions and made.isdisjoint(op.operands):
            hoisted.append(op)
        else:
            kept.append(op)
            made.update(op.results)
    return hoisted, kept
