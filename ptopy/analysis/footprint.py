"""The bytes that an access may touch, as plain data, and whether two accesses may share one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ptopy.analysis.integers.expressions import HUGE, OUTSIDE_LOOPS, Cycle, Linear, LoopScope, can_sum_to
from ptopy.target import LIBRARY_SCRATCH, Space

ANYWHERE = "anywhere"  # the root of an address that may lie in any other root of its space
ADDRESSED = "addressed"  # the root of every tile whose address the IR gives


class Extent:
    """Runs of `length` bytes from `start`: `count` of them, `pitch` apart.

    Addresses count from `root`. Two roots share no byte, unless one is `ANYWHERE`.
    """

    __slots__ = ("_key", "count", "high", "length", "low", "pitch", "root", "space", "start")

    def __init__(
        self, space: Space, root: object, start: Linear, length: int, count: int = 1, pitch: int = 0
    ) -> None:
        if count == 1 or pitch <= length:
            length, count, pitch = (count - 1) * pitch + length, 1, 0
        self.space, self.root, self.start = space, root, start
        self.length, self.count, self.pitch = length, count, pitch
        low, high = start.low, start.high + (count - 1) * pitch + length
        self.low, self.high = low if low > -HUGE else -HUGE, high if high < HUGE else HUGE
        self._key: object = None

    @classmethod
    def whole(cls, space: Space, root: object = ANYWHERE) -> Extent:
        return cls(space, root, Linear(-HUGE), 2 * HUGE)

    @classmethod
    def strided(
        cls, space: Space, root: object, start: Linear, element: int, axes: Iterable[tuple[int, int]]
    ) -> Extent:
        """From (count, stride) axes, with no negative stride. Three or more axes are taken as a span."""
        length = element
        outer: list[tuple[int, int]] = []
        for stride, count in sorted((stride, count) for count, stride in axes if count > 1):
            if stride <= length and not outer:
                length += (count - 1) * stride
            else:
                outer.append((count, stride))
        if len(outer) > 1:
            return cls(space, root, start, length + sum((count - 1) * stride for count, stride in outer))
        return cls(space, root, start, length, *(outer[0] if outer else ()))

    @property
    def key(self) -> object:
        if self._key is None:
            runs = self.length, self.count, self.pitch
            self._key = self.space, self.root, self.start.key, *runs, self.low, self.high
        return self._key

    @property
    def is_plain(self) -> bool:
        """It is exactly the bytes from `low` to `high`."""
        return self.count == 1 and not self.start.terms

    def spanned(self) -> Extent:
        """With its gaps filled."""
        span = (self.count - 1) * self.pitch + self.length
        return Extent(self.space, self.root, self.start, span).inside(self)

    def inside(self, other: Extent) -> Extent:
        """Note of a new extent that, whatever its unknowns are, it does not reach beyond `other`."""
        if self.start.terms:
            self.low, self.high = max(self.low, other.low), min(self.high, other.high)
            self._key = None
        return self

    def rounded(self, grain: int) -> Extent:
        """Its span, out to multiples of `grain`."""
        low = self.low // grain * grain
        return Extent(self.space, self.root, Linear(low), -((low - self.high) // grain) * grain)

    def in_any_trip(self) -> Extent:
        """Without unknowns: all that it may be at any time."""
        if not self.start.terms:
            return self
        return Extent(self.space, self.root, Linear(self.low), self.high - self.low)


LIBRARY_BYTES = Extent(
    Space.VEC, ADDRESSED, Linear(LIBRARY_SCRATCH[0]), LIBRARY_SCRATCH[1] - LIBRARY_SCRATCH[0]
)

# One extent, one for each trip, or any of several that have no unknowns.
Footprint = Extent | Cycle[Extent] | tuple[Extent, ...]


def extents_of(footprint: Footprint) -> Sequence[Extent]:
    if isinstance(footprint, Extent):
        return (footprint,)
    return footprint.table if isinstance(footprint, Cycle) else footprint


def any_of(footprints: Iterable[Footprint]) -> tuple[Extent, ...]:
    """A footprint that covers these in every trip."""
    extents = (extent.in_any_trip() for footprint in footprints for extent in extents_of(footprint))
    return tuple({extent.key: extent for extent in extents}.values())


def key_of(footprint: Footprint) -> object:
    if isinstance(footprint, Extent):
        return footprint.key
    pace = (footprint.scope, footprint.phase, footprint.stride) if isinstance(footprint, Cycle) else None
    return pace, *(extent.key for extent in extents_of(footprint))


def may_overlap(first: Extent, second: Extent, earlier_trip_of: LoopScope | None = None) -> bool:
    """Whether they may share a byte in the same trip of every loop.

    With `earlier_trip_of`, `first` is from an earlier trip of that loop, within one run of it.
    """
    if first.space is not second.space:
        return False
    if first.root is not second.root:
        return ANYWHERE in (first.root, second.root)
    if first.low >= second.high or second.low >= first.high:
        return False
    if first.is_plain and second.is_plain:
        return True
    terms = [(first.pitch, 0, first.count - 1), (-second.pitch, 0, second.count - 1)]
    mine, theirs = first.start.terms, second.start.terms
    for unknown in mine | theirs:
        one, other, limits = mine.get(unknown, 0), theirs.get(unknown, 0), (unknown.low, unknown.high)
        if earlier_trip_of is None or not earlier_trip_of.contains(unknown.scope):
            terms.append((one - other, *limits))
        elif unknown is earlier_trip_of.trip and one == other:
            terms.append((-other, 1, unknown.high - unknown.low))
        else:
            terms += [(one, *limits), (-other, *limits)]
    gap = second.start.constant - first.start.constant
    return can_sum_to(terms, gap - first.length + 1, gap + second.length - 1)


def may_overlap_after_loop(first: Extent, second: Extent) -> bool:
    """Whether they may share a byte once the loop that gave `first` its address has ended."""
    scope = first.start.scope.parent
    if not first.start.scope.contains(second.start.scope) and may_overlap(first, second):
        return True
    while scope is not None and scope is not OUTSIDE_LOOPS:
        if may_overlap(first, second, scope):
            return True
        scope = scope.parent
    return False


def ever_overlap(first: Footprint, second: Footprint) -> bool:
    return any(may_overlap(one, other) for one in any_of([first]) for other in any_of([second]))
