"""Whether a pop finds the elements where the push put them. Each end goes by its own tile (TPush.hpp)."""

from math import prod

from ptopy.dialects.pto.fifo import FIRST_ODD_SPLIT, V2C
from ptopy.sim.fifo import End, Entry
from ptopy.sim.ops.move_limits import order_of
from ptopy.sim.values import Tile


def check_direct_pop(end: End, number: int, tile: Tile) -> None:
    for _, pushed in end.counterparts(number) if end.direction == V2C else ():
        if order_of(pushed.tile) != order_of(tile) and 0 not in pushed.tile.shape:
            message = "takes its entry in another layout than was pushed, and the library converts nothing"
            fix = "move the tile into that layout before the push"
            end.core.depart(message, fix, related=[(pushed.op, "pushed it")])


def check_staged_pop(end: End, number: int, axis: int | None, lane: int) -> None:
    """`axis` is the one that this end has half of."""
    popped, others = end.entries[number], end.counterparts(number)
    twins = [entry for other, entry in others if not other.produces]
    for producer, pushed in others:
        if not producer.produces or 0 in (*pushed.tile.shape, *popped.tile.shape):
            continue
        problem = _pitch_problem(pushed, popped, end.split != 0)
        if problem and all(
            e.core.machine.is_guessed(e.core, [x.value]) for e, x in ((producer, pushed), (end, popped))
        ):
            problem = None  # two guesses need not be of one size
        is_odd = end.split >= FIRST_ODD_SPLIT
        if (
            axis is not None
            and is_odd
            and not pushed.tile.shape[axis] % 2
            and producer.core.machine.has_guessed
        ):
            continue  # the guess broke the promise of an odd extent
        if axis is not None and lane:
            start = popped.tile.shape[axis] + is_odd
            problem = problem or _start_problem(pushed, twins[0] if twins else None, popped, axis, start)
        if problem:
            fix = "pop the whole tile, and then narrow it with pto.set_validshape"
            end.core.depart(problem, fix, related=[(pushed.op, "pushed it")])


def _pitch_problem(pushed: Entry, popped: Entry, is_split: bool) -> str | None:
    """An entry may be popped in another shape, if all of it is."""
    sizes = sorted(prod(each.tile.shape) for each in (pushed, popped))
    is_reshaped = sizes[0] * (1 + is_split) == sizes[1]
    if pushed.pitch == popped.pitch or is_reshaped or 1 in (pushed.tile.shape[0], popped.tile.shape[0]):
        return None
    return f"takes the rows of its entry to be {popped.pitch} elements apart, but they are {pushed.pitch}"


def _start_problem(pushed: Entry, first: Entry | None, popped: Entry, axis: int, start: int) -> str | None:
    end_of_first = (first.tile.shape if first else popped.tile.type.shape)[axis]
    if start in (end_of_first, -(-pushed.tile.shape[axis] // 2)):
        return None
    what = ("row", "column")[axis]
    return (
        f"starts the second core's half at {what} {start}, which the library takes from that core's valid "
        f"shape, though the first core's half ends at {end_of_first}"
    )
