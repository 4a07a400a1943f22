"""An allocation has the same bytes on every trip and in every call. Some code expects fresh ones."""

from collections.abc import Sequence

from xdsl.dialects.arith import SelectOp
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.dialects.scf import YieldOp
from xdsl.ir import Operation, SSAValue

from ptopy.analysis.region_flow import LOOPS, STRUCTURED_OPS, successor_operands
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.effects import pipe_effects, view_source
from ptopy.dialects.pto.functions import callee_of, callees_of, definition_of, reachable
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
    """A returned tile lies in the bytes of the function that allocates it, which the next call reuses."""
    ops = walk(function)
    calls: dict[Operation, list[FuncOp]] = {
        op: reachable(definition_of(callee_of(op)), callees_of) for op in ops if isinstance(op, CallOp)
    }
    for call in ops_of(function, CallOp):
        for index, makers in _makers_of_results(definition_of(callee_of(call)), {function}).items():
            held, carried = _aliases(call.results[index])
            spans = [(ops[ops.index(call) + 1 :], held)]
            spans += [(walk(loop), _aliases(previous)[0] - held) for loop, previous in carried]
            for span, values in spans:
                last = max((i for i, op in enumerate(span) if not values.isdisjoint(op.operands)), default=-1)
                for op in span[: last + 1]:
                    if maker := next((each for each in calls.get(op, ()) if each in makers), None):
                        ctx.warn(
                            op,
                            f"overwrites the tile that an earlier call of @{maker.sym_name.data} returned, "
                            "which is still in use: pass each call a tile to fill",
                        )
                        return


def _makers_of_results(function: FuncOp, callers: set[FuncOp]) -> dict[int, set[FuncOp]]:
    """For each position at which it may return a tile of its own or of a callee's: who allocates that."""
    if function in callers or not any(
        isinstance(each, TileBufType) for each in function.function_type.outputs
    ):
        return {}
    sources: dict[SSAValue, set[FuncOp]] = {op.result: {function} for op in ops_of(function, AllocTileOp)}
    for call in ops_of(function, CallOp):
        inner = _makers_of_results(definition_of(callee_of(call)), callers | {function})
        sources |= {call.results[index]: makers for index, makers in inner.items()}
    found: dict[int, set[FuncOp]] = {}
    for source, makers in sources.items():
        aliases = _aliases(source)[0]
        for end in ops_of(function, ReturnOp):
            for index in (index for index, value in enumerate(end.arguments) if value in aliases):
                found.setdefault(index, set()).update(makers)
    return found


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
        if isinstance(op, CallOp):  # it may do either with any operand
            if is_written and not previous.isdisjoint(op.operands):
                return op
            is_written |= not current.isdisjoint(op.operands)
        for effect in pipe_effects(op, arch):
            if is_written and not previous.isdisjoint(effect.reads):
                return op
            is_written |= not current.isdisjoint(effect.writes)
    return None
