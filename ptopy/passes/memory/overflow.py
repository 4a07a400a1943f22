"""Explains why a memory is too small: its capacity, the peak, and what is live there."""

from collections import Counter
from collections.abc import Sequence

from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation

from ptopy.analysis.liveness import Liveness
from ptopy.diagnostics import CompileError, error
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.tiles import IMPLICIT_SCRATCH
from ptopy.dialects.utils.locations import place_of
from ptopy.passes.memory.buffers import live_at, peak
from ptopy.passes.memory.inventory import Inventory

_MOST_NOTES = 16


def overflow_error(
    function: FuncOp, liveness: Liveness, inventory: Inventory, units: Sequence[int]
) -> CompileError:
    space = inventory.spaces[units[0]]
    capacity = inventory.arch.memories[space].capacity
    live, where = _fullest_moment(liveness, inventory, units, capacity)
    sizes: Counter[Operation] = Counter()
    for unit in live:
        sizes[inventory.owners[unit]] += inventory.buffers[unit].size
    message = (
        f"{space} overflow in @{function.sym_name.data}: {sizes.total()} bytes are live at once, "
        f"and {space} holds {capacity} on {inventory.arch}"
    )
    if sizes.total() <= capacity:
        message += ", but no way was found to arrange the tiles"
    problem, listed = error(message, place_of(where)), sizes.most_common()
    for op, size in listed[:_MOST_NOTES]:
        problem.note(f"{_holder(op)} holds {size} bytes", place_of(op))
    if rest := listed[_MOST_NOTES:]:
        problem.note(f"{len(rest)} more hold {sum(size for _, size in rest)} bytes")
    return problem


def _fullest_moment(
    liveness: Liveness, inventory: Inventory, units: Sequence[int], capacity: int
) -> tuple[list[int], Operation]:
    """Of the moments at which something is to be placed."""
    buffers = [inventory.buffers[unit] for unit in units]
    free = [unit for unit, buffer in zip(units, buffers, strict=True) if buffer.address is None]
    largest = max(free, key=lambda unit: inventory.buffers[unit].size)
    if inventory.buffers[largest].size > capacity:
        return [largest], inventory.owners[largest]
    _, time = peak(buffers)
    return [units[index] for index in live_at(buffers, time)], liveness.op_at(time)


def _holder(op: Operation) -> str:
    if IMPLICIT_SCRATCH in op.attributes:
        return "the scratch tile of this op"
    if isinstance(op, CallOp):
        return f"the callee @{op.callee.root_reference.data}"
    if isinstance(op, FuncOp):
        return "an argument, whose address is not known,"
    if not op.results and not isinstance(op, TileOp):
        return "the FIFO"
    if isinstance(op, TileOp):
        return "the library's own scratch area, which this op uses,"
    given = op.results[0].name_hint
    return f"%{given}" if given else "this"
