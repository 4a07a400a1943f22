"""When each unit of storage holds something that is still needed, from plain lists of events.

A unit is live where it has been touched before and may be read again, and at each touch itself.
Sets of units are bits of an integer, which keeps the two fixed points fast.
"""

from collections.abc import Iterator, Sequence

READS, WRITES, OVERWRITES, FORGETS = range(4)  # FORGETS: the contents become undefined, and take no room

Event = tuple[int, int, int, int]  # the unit, what happens to it, and from when to when
Ranges = list[tuple[int, int]]  # sorted, apart, and with both ends included


class Run:
    """Straight-line code from time `start` to `end`. `successors` are positions in the list of runs."""

    __slots__ = ("end", "events", "start", "successors")

    def __init__(self, start: int, end: int, events: Sequence[Event], successors: Sequence[int]) -> None:
        self.start = start
        self.end = end
        self.events = events
        self.successors = successors


def live_ranges(runs: Sequence[Run], units: int) -> list[Ranges]:
    """`runs` are in the order of time, and so are the events of each."""
    needed_after, touched_before = _needed_after(runs), _touched_before(runs)
    ranges: list[Ranges] = [[] for _ in range(units)]
    for run, needed, touched in zip(runs, needed_after, touched_before, strict=True):
        by_unit: dict[int, list[Event]] = {}
        for event in run.events:
            by_unit.setdefault(event[0], []).append(event)
        for unit in _members(needed & touched):
            if unit not in by_unit:
                _extend(ranges[unit], run.start, run.end)
        for unit, events in by_unit.items():
            bit = 1 << unit
            _add_events(ranges[unit], run, events, bool(touched & bit), bool(needed & bit))
    return ranges


def _add_events(ranges: Ranges, run: Run, events: list[Event], touched: bool, needed_at_end: bool) -> None:
    needed = [needed_at_end]  # before each event, from the last to the first
    for _, kind, _, _ in reversed(events):
        needed.append(kind == READS or (kind == WRITES and needed[-1]))
    since = run.start
    for _, kind, start, end in events:
        if needed.pop() and touched:
            _extend(ranges, since, start)
        touched, since = kind != FORGETS, end
        if touched:
            _extend(ranges, start, end)
    if needed_at_end and touched:
        _extend(ranges, since, run.end)


def _extend(ranges: Ranges, start: int, end: int) -> None:
    if ranges and ranges[-1][1] + 1 >= start:
        ranges[-1] = min(start, ranges[-1][0]), max(end, ranges[-1][1])
    else:
        ranges.append((start, end))


def _members(bits: int) -> Iterator[int]:
    while bits:
        highest = bits.bit_length() - 1
        yield highest
        bits ^= 1 << highest


def _transfer(outcomes: dict[int, bool]) -> tuple[int, int]:
    """The bits that a run sets, and all that it decides."""
    raised = decided = 0
    for unit, outcome in outcomes.items():
        decided |= 1 << unit
        raised |= outcome << unit
    return raised, decided


def _needed_after(runs: Sequence[Run]) -> list[int]:
    transfers = [
        _transfer({unit: kind == READS for unit, kind, _, _ in reversed(run.events) if kind != WRITES})
        for run in runs
    ]
    predecessors: list[list[int]] = [[] for _ in runs]
    for index, run in enumerate(runs):
        for successor in run.successors:
            predecessors[successor].append(index)
    return _fixed_point(range(len(runs))[::-1], predecessors, transfers)


def _touched_before(runs: Sequence[Run]) -> list[int]:
    transfers = [_transfer({unit: kind != FORGETS for unit, kind, _, _ in run.events}) for run in runs]
    return _fixed_point(range(len(runs)), [run.successors for run in runs], transfers)


def _fixed_point(
    order: range, onward: Sequence[Sequence[int]], transfers: list[tuple[int, int]]
) -> list[int]:
    """What flows into each run. It takes one sweep for each level of loop nesting."""
    incoming, stale = [0] * len(order), set(order)
    while stale:
        for index in order:
            if index not in stale:
                continue
            stale.remove(index)
            raised, decided = transfers[index]
            outgoing = incoming[index] & ~decided | raised
            for other in onward[index]:
                if (merged := incoming[other] | outgoing) != incoming[other]:
                    incoming[other] = merged
                    stale.add(other)
    return incoming
