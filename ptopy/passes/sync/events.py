"""Gives each flag and ring its ids, on plain data.

Whatever a full pool forces, a wait then takes a set that is no earlier than the one it was placed with.
So the order that the placer proved still holds.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any

from ptopy.analysis.dependence import PIPES, S
from ptopy.passes.sync.budget import Demand, Pool
from ptopy.passes.sync.program import Block, Flag, Loop, Ring
from ptopy.target import EVENT_IDS, LOCK_IDS, Pipe

EVENT, IN_PLACE, LOCK, FULL_BARRIER = range(4)  # in place: the set moves down to its wait

Pair = tuple[int, int]

# The library and PTOAS's allocator keep these for themselves.
_WITHHELD = {frozenset((Pipe.S, Pipe.V)): 7, frozenset((Pipe.M, Pipe.FIX)): 7}


class Choice:
    """How a flag or ring is made: from the id `base` on, with `width` ids, `distance` trips apart."""

    __slots__ = ("base", "distance", "means", "width")

    def __init__(self, means: int, base: int = 0, width: int = 1, distance: int = 1) -> None:
        self.means, self.base, self.width, self.distance = means, base, width, distance


class Limits:
    """What a function may use."""

    def __init__(
        self, event_ids: int = EVENT_IDS, has_locks: bool = False, prefers_locks: bool = False
    ) -> None:
        self.event_ids, self.has_locks, self.prefers_locks = event_ids, has_locks, prefers_locks
        self.taken: set[tuple[int, int, int]] = set()  # by hand-written flags and the library
        self.taken_locks: set[int] = set()
        self.calls: dict[Pair, list[int]] = {}  # the gaps before callees that may use any id of a pair

    def leave_alone(self, other: Limits) -> None:
        self.taken |= other.taken
        self.taken_locks |= other.taken_locks

    def ids(self, source: int, target: int) -> list[int]:
        withheld = _WITHHELD.get(frozenset((PIPES[source], PIPES[target])))
        usable = range(S in (source, target), min(self.event_ids, EVENT_IDS))  # the library uses 0 with S
        return [id_ for id_ in usable if id_ != withheld and (source, target, id_) not in self.taken]


class Assignment:
    """`choices` has every flag and ring. `downgrades` says, for an op, what was given up before it."""

    def __init__(self, flags: Sequence[Flag], rings: Sequence[Ring], limits: Limits) -> None:
        self.choices: dict[Flag | Ring, Choice] = {}
        self.pools: list[Pool] = []
        self.downgrades: list[tuple[Any, str]] = []
        self._limits = limits
        self._locks = [id_ for id_ in range(LOCK_IDS) if id_ not in limits.taken_locks and limits.has_locks]
        self._locks_given = 0
        pairs: dict[Pair, list[Flag | Ring]] = {}
        subjects: list[Flag | Ring] = [*flags, *rings]
        for each in subjects:
            if _first_wait(each)[0].is_shared and (PIPES[each.source].core or PIPES[each.target].core):
                self.choices[each] = Choice(FULL_BARRIER)  # one of the cores has no such pipe
            else:
                pairs.setdefault((each.source, each.target), []).append(each)
        for pair, subjects in sorted(pairs.items()):
            flags = [each for each in subjects if isinstance(each, Flag)]
            self._assign(pair, flags, [each for each in subjects if isinstance(each, Ring)])

    def _assign(self, pair: Pair, flags: list[Flag], rings: list[Ring]) -> None:
        spills = bool(self._locks) and S not in pair
        ids = [] if spills and self._limits.prefers_locks else self._limits.ids(*pair)
        calls = self._limits.calls.get(pair, [])
        # Lanes are the ids that flags within a trip take turns on. A ring that loses its ids needs one too.
        lanes = _most_in_flight(flags)
        pool = _pool(pair, ids, [] if calls else rings, flags, lanes, not spills)
        bases = pool.allocate().bases if rings else []
        if not lanes and not spills and (calls or None in bases):
            pool = _pool(pair, ids, [] if calls else rings, flags, 1, True)
            bases = pool.allocate().bases
        self.pools.append(pool)
        losers = []
        for ring, base in zip(rings, [None] * len(rings) if calls else bases, strict=False):
            if base is None:
                losers.append(ring)
            else:
                self.choices[ring] = Choice(EVENT, base, ring.width, ring.distance)
                ids = [id_ for id_ in ids if not base <= id_ < base + ring.width]
        waits: list[tuple[int, int, int, Flag | Ring]] = []
        for ring in losers:
            if spills:
                self._spill(ring, pool)
            elif calls or not self._narrow(ring, ids, pool):
                waits += [
                    (block.places[start], -1, _order(ring, block, start), ring)
                    for block, start, _ in ring.uses
                ]
        for flag in flags:
            start, end = flag.block.places[flag.start], flag.block.places[flag.end]
            spans_call = bisect_left(calls, start) < bisect_left(calls, end)
            waits.append((end, -1 if spans_call else start, _order(flag, flag.block, flag.end), flag))
        self._fill_lanes(sorted(waits, key=lambda wait: (wait[0], wait[2])), ids, pool, spills)

    def _fill_lanes(
        self, waits: list[tuple[int, int, int, Flag | Ring]], ids: list[int], pool: Pool, spills: bool
    ) -> None:
        """Resting an id as long as possible spares the hardware. Packing tightly fits the most flags."""
        in_place = ids[0] if ids else None
        lanes = _lanes(waits, ids, min)
        if any(lane is None or wait[1] < 0 for lane, wait in zip(lanes, waits, strict=True)):
            lanes = _lanes(waits, ids, max, None if spills else in_place)
        for (_, _, _, subject), lane in zip(waits, lanes, strict=True):
            if lane is not None:
                self.choices[subject] = Choice(EVENT, lane)
            elif subject in self.choices:
                continue
            elif spills:
                self._spill(subject, pool)
            elif in_place is None:
                self.choices[subject] = Choice(FULL_BARRIER)
                self._remark(subject, pool, "a full barrier takes the place of its flag")
            else:
                self.choices[subject] = Choice(IN_PLACE, in_place)
                if isinstance(subject, Ring) or subject.start < subject.end:
                    self._remark(subject, pool, "its flag is set just before the wait")

    def _spill(self, subject: Flag | Ring, pool: Pool) -> None:
        """Locks that are taken and given back at once may share an id, which only orders more."""
        choice = self.choices[subject] = Choice(LOCK)
        if isinstance(subject, Ring):
            choice.width, choice.distance = subject.width, subject.distance
        for _ in self._locks:
            first = self._locks_given % len(self._locks)
            choice.base = self._locks[first]
            if self._locks[first : first + choice.width] == [*range(choice.base, choice.base + choice.width)]:
                break
            self._locks_given += 1
        else:
            choice.width = 1
        self._locks_given += choice.width
        if not self._limits.prefers_locks:
            self._remark(subject, pool, f"its flag spills to lock {choice.base}")

    def _narrow(self, ring: Ring, ids: list[int], pool: Pool) -> bool:
        """Give a ring that turns the ids that are left, but for one lane."""
        run = _longest_run(ids[:-1])[: ring.width]
        distance = min(ring.distance, len(run) - (ring.tokens - ring.distance))
        if ring.loop is None or distance < 1:
            return False
        self.choices[ring] = Choice(EVENT, run[0], len(run), distance)
        ids[:] = [id_ for id_ in ids if id_ not in run]
        self._remark(ring, pool, f"its ring is narrowed from {ring.width} ids to {len(run)}")
        return True

    def _remark(self, subject: Flag | Ring, pool: Pool, outcome: str) -> None:
        self.downgrades.append((_waiter(subject), f"finds no free event id on {pool.name}, so {outcome}"))


def _first_wait(subject: Flag | Ring) -> tuple[Block, int]:
    return (subject.block, subject.end) if isinstance(subject, Flag) else subject.uses[0][:2]


def _waiter(subject: Flag | Ring) -> Any:
    block, gap = _first_wait(subject)
    return block.nodes[gap].origin


def _order(subject: Flag | Ring, block: Block, gap: int) -> int:
    """Where its wait stands in the gap."""
    syncs = block.gaps[gap]
    index = len(syncs) - 1
    while syncs[index][1] is not subject:
        index -= 1
    return index


def _lanes(
    waits: list[tuple[int, int, int, Any]], ids: list[int], pick: Any, in_place: int | None = None
) -> list[int | None]:
    """An id for each (wait, set) in turn, which must be unused since that set. The rest use `in_place`."""
    last_wait = dict.fromkeys(ids, -1)
    lanes: list[int | None] = []
    for end, start, *_ in waits:
        free = [id_ for id_ in ids if last_wait[id_] < start]
        lanes.append(lane := pick(free, key=last_wait.__getitem__) if free else None)
        if (used := in_place if lane is None else lane) is not None:
            last_wait[used] = end
    return lanes


def _most_in_flight(flags: list[Flag]) -> int:
    starts = sorted(flag.block.places[flag.start] for flag in flags)
    ends = sorted(flag.block.places[flag.end] for flag in flags)
    return max((count - bisect_left(ends, start) for count, start in enumerate(starts, 1)), default=0)


def _longest_run(ids: list[int]) -> list[int]:
    if ids and ids[-1] - ids[0] < len(ids):
        return ids.copy()
    runs = ([id_ for _, id_ in run] for _, run in groupby(enumerate(ids), lambda pair: pair[1] - pair[0]))
    return max(runs, key=len, default=[])


def _pool(
    pair: Pair, ids: list[int], rings: list[Ring], flags: list[Flag], lanes: int, needs_lane: bool
) -> Pool:
    """Rings need adjacent ids. Those that hand-written flags cut off serve as lanes."""
    run = _longest_run(ids)
    looping = next((flag for flag in flags if _is_in_loop(flag.block)), None)
    sample = looping or (flags or rings or [None])[0]
    demands = [Demand(ring.width, is_carried=True, origin=_waiter(ring)) for ring in rings]
    for lane in range(len(ids) - len(run), lanes):
        origin = sample and _waiter(sample)
        demands.append(Demand(is_essential=needs_lane and not lane, scales=bool(looping), origin=origin))

    def may_share(one: int, other: int) -> bool:
        return max(one, other) < len(rings) and _alternate(rings[one], rings[other])

    return Pool(f"{PIPES[pair[0]]} -> {PIPES[pair[1]]}", len(run), demands, may_share, run[0] if run else 0)


def _is_in_loop(block: Block) -> bool:
    while block.owner is not None and not isinstance(block.owner, Loop):
        block = block.owner.block
    return block.owner is not None


def _life(ring: Ring) -> tuple[int, int]:
    """The gaps of its priming and its draining."""
    if ring.loop is None:
        places = ring.uses[0][0].scope.places
        return places[0], places[-1]
    places = ring.loop.block.places
    return places[min(prime.start for prime in ring.primes)], places[ring.loop.index + 1]


def _alternate(one: Ring, other: Ring) -> bool:
    """One is drained before the other is primed, or neither is waited for while the other is down."""
    (first, last), (other_first, other_last) = _life(one), _life(other)
    if last <= other_first or other_last <= first:
        return True
    if one.loop or other.loop or first != other_first:
        return False
    uses = sorted((block.places[start], block.places[end]) for block, start, end in one.uses + other.uses)
    return all(before[1] <= after[0] for before, after in pairwise(uses))
