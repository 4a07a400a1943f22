"""An allocation in a loop has the same bytes on every trip. This finds loops that expect fresh ones."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import SSAValue

from ptopy.dialects.arith import Select
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.tiles import AllocTile
from ptopy.dialects.scf import StructuredOp, Yield
from ptopy.ir import Op, parent_of, users, walk
from ptopy.passes.base import PassContext
from ptopy.target import Arch


def warn_of_overwritten_carries(allocations: Sequence[Op], arch: Arch, ctx: PassContext) -> None:
    for tile in allocations:
        if not isinstance(tile, AllocTile) or parent_of(tile, StructuredOp) is None:
            continue
        current, carried = _aliases(tile.result)
        for loop, previous in carried:
            ops = walk(loop)
            if tile in ops and (reader := _read_after_write(ops, current, _aliases(previous)[0], arch)):
                ctx.warn(
                    reader,
                    "may read the tile of the previous trip after this trip has overwritten it, since "
                    "pto.alloc_tile gives every trip the same bytes: use pto.alloc_multi_tile",
                )


def _aliases(tile: SSAValue) -> tuple[set[SSAValue], list[tuple[Op, SSAValue]]]:
    """The values that may be this tile on the same trip, and each loop and argument that it is carried to."""
    found, waiting = {tile}, [tile]
    carried: list[tuple[Op, SSAValue]] = []
    for value in waiting:
        for user in users(value):
            onward: Sequence[SSAValue] = ()
            if user.is_terminator:
                onward = [target for given, target in user.handovers() if given is value]
                parent = user.enclosing
                if isinstance(user, Yield) and isinstance(parent, StructuredOp) and parent.is_loop:
                    carried += [(parent, argument) for argument in onward]
                    continue
            elif isinstance(user, Select) or user.aliased() is value:
                onward = user.results
            waiting += [alias for alias in onward if alias not in found]
            found.update(onward)
    return found, carried


def _read_after_write(
    ops: Sequence[Op], current: set[SSAValue], previous: set[SSAValue], arch: Arch
) -> Op | None:
    previous, is_written = previous - current, False
    for op in ops:
        if isinstance(op, TileOp):
            pairs = op.kept_apart(arch)
            if any(not current.isdisjoint(pair) and not previous.isdisjoint(pair) for pair in pairs):
                return op
        for phase in op.phases(arch):
            if is_written and not previous.isdisjoint(phase.reads):
                return op
            is_written |= not current.isdisjoint(phase.writes)
    return None
