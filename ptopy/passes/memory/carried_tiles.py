"""An allocation has the same bytes on every trip and in every call. Some code expects fresh ones."""

from collections.abc import Sequence

from xdsl.dialects.arith import SelectOp
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.dialects.scf import YieldOp
from xdsl.ir import Operation, SSAValue

from ptopy.analysis.region_flow import LOOPS, STRUCTURED_OPS, successor_operands
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.effects import pipe_effects, view_source
from ptopy.dialects.pto.functions import callee_of, definition_of
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tiles import AllocTileOp
from ptopy.dialects.utils.traits import is_terminator
from ptopy.dialects.utils.traversal import ops_of, parent_of, users, walk
from ptopy.passes.base import PassContext
from ptopy.target import Arch


def warn_of_overwritten_carries(allocations: Sequence[Operation], arch: Arch, ctx: PassContext) -> None:
    for tile in allocations:
        if not isinstance(tile, AllocTileOp) or parent_of(tile, STRUCTURED_OPS) is None:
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


def warn_of_overwritten_results(function: FuncOp, ctx: PassContext) -> None:
    ops = walk(function)
    earlier: dict[FuncOp, set[SSAValue]] = {}
    for position, call in enumerate(ops):
        if not isinstance(call, CallOp) or not any(isinstance(r.type, TileBufType) for r in call.results):
            continue
        callee = definition_of(callee_of(call))
        held = earlier.setdefault(callee, set())
        if held and any(not held.isdisjoint(op.operands) for op in ops[position:]):
            ctx.warn(
                call,
                "overwrites the tile that an earlier call of "
                f"@{callee.sym_name.data} returned, which is still in "
                "use: pass each call a tile to fill",
            )
            return
        for index in _own_results(callee):
            held |= _aliases(call.results[index])[0]


def _own_results(function: FuncOp) -> set[int]:
    """The positions at which it may return a tile that it allocates."""
    own = set[SSAValue]().union(*(_aliases(op.result)[0] for op in ops_of(function, AllocTileOp)))
    return {i for end in ops_of(function, ReturnOp) for i, value in enumerate(end.arguments) if value in own}


def _aliases(tile: SSAValue) -> tuple[set[SSAValue], list[tuple[Operation, SSAValue]]]:
    """The values that may be this tile on the same trip, and each loop and argument that it is carried to."""
    found, waiting = {tile}, [tile]
    carried: list[tuple[Operation, SSAValue]] = []
    for value in waiting:
        for user in users(value):
            onward: Sequence[SSAValue] = ()
            if is_terminator(user):
                onward = [target for given, target in successor_operands(user) if given is value]
                parent = user.parent_op()
                if isinstance(user, YieldOp) and isinstance(parent, LOOPS):
                    carried += [(parent, argument) for argument in onward]
                    continue
            elif isinstance(user, SelectOp) or view_source(user) is value:
                onward = user.results
            waiting += [alias for alias in onward if alias not in found]
            found.update(onward)
    return found, carried


def _read_after_write(
    ops: Sequence[Operation], current: set[SSAValue], previous: set[SSAValue], arch: Arch
) -> Operation | None:
    previous, is_written = previous - current, False
    for op in ops:
        if isinstance(op, TileOp):
            pairs = op.kept_apart(arch)
            if any(not current.isdisjoint(pair) and not previous.isdisjoint(pair) for pair in pairs):
                return op
        for effect in pipe_effects(op, arch):
            if is_written and not previous.isdisjoint(effect.reads):
                return op
            is_written |= not current.isdisjoint(effect.writes)
    return None
