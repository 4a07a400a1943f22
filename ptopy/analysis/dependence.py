"""Which accesses conflict, as bit masks on plain data.

Accesses that are alike form one `MemoryAccess`, and a bit stands for "one of these may still be in flight".
An access whose address changes from trip to trip has a bit for each age, so that a conflict can depend on
how many trips ago it was issued.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from math import lcm
from operator import or_

from ptopy.analysis.footprint import (
    ANYWHERE,
    Extent,
    Footprint,
    any_of,
    ever_overlap,
    extents_of,
    key_of,
    may_overlap,
    may_overlap_after_loop,
)
from ptopy.analysis.integers.expressions import HUGE, OUTSIDE_LOOPS, Cycle, LoopScope
from ptopy.target import Core, Pipe, Space

PIPES = (Pipe.S, Pipe.V, Pipe.M, Pipe.MTE1, Pipe.MTE2, Pipe.MTE3, Pipe.FIX)
PIPE_NUMBERS = {pipe: number for number, pipe in enumerate(PIPES)}  # bit n stands for any work on pipe n
S, V, M = range(3)

_SPACE_STARTS = {space: number << 128 for number, space in enumerate(Space)}

# These bound time and memory. Past one of them, more accesses are taken to conflict.
_MOST_BITS = 1024  # for one space. Further footprints are rounded outwards, and at twice that are whole.
_GRAIN = 2048
_EXACT_TESTS = 12_000  # further pairs conflict if their spans overlap


class MemoryAccess:
    """Reads or writes of one footprint on one pipe.

    A `signal` moves no bytes, so its own pipe is in order with it. `chain` names the whole tile that
    it streams through, and with `follows` the hardware keeps it behind an earlier write of that chain.
    It also orders two pipes that both have a `handshake` on the same bytes.
    """

    __slots__ = (
        *("footprint", "pipe", "writes", "core", "signal", "chain", "follows", "handshake"),
        *("scope", "ages", "home", "fresh", "bits", "needs"),
    )

    def __init__(
        self,
        footprint: Footprint,
        pipe: int,
        writes: bool,
        core: Core | None = None,
        signal: bool = False,
        chain: object = None,
        follows: bool = False,
        handshake: bool = False,
    ) -> None:
        self.footprint, self.pipe, self.writes, self.core = footprint, pipe, writes, core
        self.signal, self.chain, self.follows = signal, chain, follows
        self.handshake = handshake
        self.scope, self.ages = OUTSIDE_LOOPS, 0
        if isinstance(footprint, Cycle):
            self.scope, self.ages = footprint.scope, footprint.period
        elif isinstance(footprint, Extent) and footprint.start.scope.depth:
            self.scope, self.ages = footprint.start.scope, 2
        self.home = 0  # its bit once its age is not known; the bits of its ages follow
        self.fresh = 0  # its bit when it is issued
        self.bits = 0
        self.needs = 0  # the bits that must be complete before it starts

    @property
    def rotates(self) -> bool:
        return isinstance(self.footprint, Cycle)


class Clock:
    """Ages the accesses whose addresses one loop changes.

    One that rotates has an age for each trip of its period. Any other has two: this trip, and an earlier one.
    """

    __slots__ = ("aged", "moving", "periods", "rotating")

    def __init__(self) -> None:
        self.aged = 0  # every bit of an age
        self.rotating = 0  # those of the accesses that rotate
        self.periods: dict[int, int] = {}  # their age 0, by period
        self.moving = 0  # age 0 of the others

    def next_trip(self, bits: int) -> int:
        turning, moving = bits & self.rotating, bits & self.moving
        bits ^= turning | moving
        for period, fresh in self.periods.items():
            oldest = turning & fresh << period - 1
            turning ^= oldest
            bits |= oldest >> period - 1
        return bits | (turning | moving) << 1

    def after_loop(self, bits: int) -> int:
        aged = bits & self.aged
        if not aged:
            return bits
        bits ^= aged
        for period, fresh in (*self.periods.items(), (2, self.moving)):
            for age in range(period):
                bits |= (aged >> age & fresh) >> 1
        return bits


class Dependences:
    """Add every access, then `solve`. Work on the pipes of `in_order` needs no barrier."""

    def __init__(self, in_order: tuple[int, ...] = (S,)) -> None:
        self.on_pipe = [1 << number for number in range(len(PIPES))]
        self.clocks: dict[LoopScope, Clock] = {}
        self.aged = 0  # the bits of all accesses that have ages
        self._in_order = in_order
        self._accesses: dict[object, MemoryAccess] = {}
        self._bits_in = dict.fromkeys(_SPACE_STARTS, 0)
        self._needs_by_trip: dict[tuple[MemoryAccess, int], int] = {}
        self._owners: list[MemoryAccess | None] = [None] * len(PIPES)

    def add(self, footprint: Footprint, *traits: object) -> MemoryAccess:
        """`traits` are the further arguments of `MemoryAccess`."""
        key = (key_of(footprint), traits)
        access = self._accesses.get(key)
        if access is None:
            space = extents_of(footprint)[0].space
            if excess := self._bits_in[space] // _MOST_BITS:
                grain = _GRAIN if excess == 1 and space is not Space.GM else HUGE
                footprint = any_of(extent.rounded(grain) for extent in extents_of(footprint))
                key = (key_of(footprint), traits := traits[:4])
            if (access := self._accesses.get(key)) is None:
                access = self._accesses[key] = MemoryAccess(footprint, *traits)  # type: ignore[arg-type]
                self._bits_in[space] += access.ages + 1
                self._number(access)
        return access

    def _number(self, access: MemoryAccess) -> None:
        access.home = access.fresh = access.bits = 1 << len(self._owners)
        self._owners += [access] * (access.ages + 1)
        if access.ages:
            access.fresh, access.bits = access.home << 1, (access.home << access.ages + 1) - access.home
            self.aged |= access.bits
            clock = self.clocks.setdefault(access.scope, Clock())
            clock.aged |= access.bits ^ access.home
            if access.rotates:
                clock.rotating |= access.bits ^ access.home
                clock.periods[access.ages] = clock.periods.get(access.ages, 0) | access.fresh
            else:
                clock.moving |= access.fresh
        self.on_pipe[access.pipe] |= access.bits

    def accesses_in(self, bits: int) -> Iterator[MemoryAccess]:
        while bits:
            access = self._owners[bits.bit_length() - 1]
            if access is None:
                return
            bits &= access.home - 1
            yield access

    def at_any_age(self, bits: int) -> int:
        for access in self.accesses_in(bits & self.aged):
            bits |= access.bits
        return bits

    def needs_in_trip(self, access: MemoryAccess, clock: Clock, trip: int) -> int:
        """What `access` needs of the work before a loop, in one of the first trips of that loop."""
        slots = access.footprint
        if not isinstance(slots, Cycle) or slots.phase is not None or self.clocks[slots.scope] is not clock:
            return access.needs
        if (access, trip) not in self._needs_by_trip:
            others = self.accesses_in(access.needs)
            apart = sum(other.bits for other in others if not ever_overlap(other.footprint, slots.at(trip)))
            self._needs_by_trip[access, trip] = access.needs & ~apart
        return self._needs_by_trip[access, trip]

    def solve(self) -> None:
        """Work out what each access needs."""
        accesses = list(self._accesses.values())
        writes = signals = inexact = 0
        cores = {None: 0, Core.CUBE: 0, Core.VECTOR: 0}
        chains: dict[object, int] = {}
        handshakes: dict[object, int] = {}
        for access in accesses:
            bits, footprint = access.bits, access.footprint
            if access.handshake:
                handshakes[key_of(footprint)] = handshakes.get(key_of(footprint), 0) | bits
            cores[access.core] |= bits
            if access.writes:
                writes |= bits
            if access.signal:
                signals |= bits
            if not (isinstance(footprint, Extent) and footprint.is_plain):
                inexact |= bits
            if access.chain is not None and (access.writes or access.pipe == M):
                chains[access.chain] = chains.get(access.chain, 0) | bits
        tests = _EXACT_TESTS
        for access, needs in zip(accesses, _overlapping_spans(accesses), strict=True):
            own = self.on_pipe[access.pipe]
            if not access.writes:  # two pipes cannot even read the accumulator at once
                needs &= writes | ~own if extents_of(access.footprint)[0].space is Space.ACC else writes
            if access.handshake:
                needs &= own | ~handshakes[key_of(access.footprint)]
            if access.core is not None:
                needs &= cores[None] | cores[access.core]
            if access.signal or access.pipe in self._in_order:
                needs &= ~own
            elif signals or access.follows:
                needs &= ~(own & (signals | chains.get(access.follows and access.chain, 0)))
            doubtful = needs if access.bits & inexact else needs & inexact
            if doubtful and tests > 0:
                for earlier in self.accesses_in(doubtful):
                    needs &= ~earlier.bits | _conflicting_ages(earlier, access)
                    tests -= 1
            access.needs = needs


def _overlapping_spans(accesses: list[MemoryAccess]) -> list[int]:
    """For each access, those whose first-to-last byte range meets its own. All roots lie on one line."""
    roots: dict[object, int] = {}
    lows, highs = [], []
    for access in accesses:
        ends: list[int] = []
        for extent in extents_of(access.footprint):
            start = _SPACE_STARTS[extent.space]
            if extent.root is ANYWHERE:
                ends += start, start + (1 << 127)
            else:
                start += roots.setdefault(extent.root, (len(roots) + 1) * 4 * HUGE)
                ends += start + extent.low, start + extent.high
        lows.append(min(ends))
        highs.append(max(ends))
    bits = [access.bits for access in accesses]
    by_low = sorted(range(len(accesses)), key=lows.__getitem__)
    by_high = sorted(range(len(accesses)), key=highs.__getitem__)
    begun = [0, *accumulate(map(bits.__getitem__, by_low), or_)]
    ended = [0, *accumulate(map(bits.__getitem__, by_high), or_)]
    starts, stops = sorted(lows), sorted(highs)
    return [
        begun[bisect_left(starts, high)] & ~ended[bisect_right(stops, low)]
        for low, high in zip(lows, highs, strict=True)
    ]


def _conflicting_ages(earlier: MemoryAccess, later: MemoryAccess) -> int:
    """The bits of `earlier` at which it may share a byte with `later`."""
    first, second = earlier.footprint, later.footprint
    if isinstance(first, Extent) and isinstance(second, Extent):
        found = earlier.fresh * may_overlap(first, second)
        if earlier.ages:
            found |= (earlier.fresh << 1) * may_overlap(first, second, earlier.scope)
            found |= earlier.home * may_overlap_after_loop(first, second)
        return found
    if not (isinstance(first, Cycle) and isinstance(second, Cycle) and first.keeps_step_with(second)):
        return earlier.bits if ever_overlap(first, second) else 0
    length, found = lcm(len(first.table), len(second.table)), 0
    for one, before in enumerate(first.table):
        for other, after in enumerate(second.table):
            if may_overlap(before, after):
                found |= earlier.home
                for position in range(one, length, len(first.table)):
                    for age in range(length):
                        if (position + age * first.stride - other) % len(second.table) == 0:
                            found |= earlier.fresh << age % earlier.ages
    return found
