"""The flag budget, as plain data: which rings of a pool get ids, and from which base.

A ring of n versions takes n adjacent ids and uses `base + i % n`. Four rings of 5 in a pool of 16, of
which the first two may share, get the bases 0, 0, 5 and 10.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any


class Demand:
    """A ring that wants `width` ids. Loop-carried ones go first, and an essential one never spills."""

    __slots__ = ("is_carried", "is_essential", "origin", "scales", "width")

    def __init__(
        self,
        width: int = 1,
        *,
        is_carried: bool = False,
        is_essential: bool = False,
        scales: bool = True,
        origin: Any = None,
    ) -> None:
        if width < 1:
            raise ValueError(f"a ring takes at least one id, got {width}")
        self.width, self.is_carried, self.is_essential = width, is_carried, is_essential
        self.scales = scales  # it is in a loop, so a deeper pipeline widens it
        self.origin = origin  # the op that waits for it first


class Allocation:
    """`bases[i]` is the first id of ring i, or None if it spills. Rings with one base share their ids."""

    __slots__ = ("bases", "needed", "spills", "used")

    def __init__(self, bases: list[int | None], needed: int, used: int, spills: list[list[int]]) -> None:
        self.bases = bases
        self.needed = needed  # ids, after sharing
        self.used = used
        self.spills = spills  # the rings with no base, grouped as they would have shared


class Pool:
    """`size` ids from `first` on. `may_share(i, j)` proves that rings i and j strictly alternate."""

    __slots__ = ("first", "may_share", "name", "rings", "size")

    def __init__(
        self,
        name: str,
        size: int,
        rings: Sequence[Demand],
        may_share: Callable[[int, int], bool] = lambda one, other: False,
        first: int = 0,
    ) -> None:
        self.name, self.size, self.rings, self.may_share, self.first = name, size, rings, may_share, first

    def widths(self, depth: int | None = None) -> list[int]:
        """As they are, or with every ring of a loop at `depth` versions."""
        if depth is not None and depth < 1:
            raise ValueError(f"a ring has at least one version, got {depth}")
        return [depth if depth and ring.scales else ring.width for ring in self.rings]

    def allocate(self, depth: int | None = None) -> Allocation:
        """Share while the pool is over budget, then keep the fullest subset."""
        rings, widths = self.rings, self.widths(depth)
        groups = self._shared(
            sorted(range(len(rings)), key=lambda i: (not rings[i].is_carried, -widths[i])), widths
        )
        sizes = [max(widths[i] for i in group) for group in groups]
        pinned = [any(rings[i].is_essential for i in group) for group in groups]
        room = self.size - sum(size for size, pin in zip(sizes, pinned, strict=True) if pin)
        if room < 0:
            pinned, room = [False] * len(groups), self.size
        kept = fullest_subset([0 if pin else size for size, pin in zip(sizes, pinned, strict=True)], room)
        bases: list[int | None] = [None] * len(rings)
        used = 0
        for number in kept:
            for ring in groups[number]:
                bases[ring] = self.first + used
            used += sizes[number]
        return Allocation(bases, sum(sizes), used, [group for group in groups if bases[group[0]] is None])

    def _shared(self, order: list[int], widths: list[int]) -> list[list[int]]:
        groups: list[list[int]] = []
        needed = sum(widths)
        for ring in order:
            alternating = (g for g in groups if all(self.may_share(ring, member) for member in g))
            group = next(alternating, None) if needed > self.size else None
            if group is None:
                groups.append([ring])
            else:
                needed -= min(widths[ring], max(widths[member] for member in group))
                group.append(ring)
        return groups


def fullest_subset(widths: Sequence[int], size: int) -> list[int]:
    """The positions of the widths with the largest sum that fits. Earlier ones win ties."""
    sums = [1]  # bit s of entry k: the last k widths can add up to s
    for width in reversed(widths):
        sums.append((sums[-1] | sums[-1] << width) & (2 << size) - 1)
    left, kept = sums.pop().bit_length() - 1, []
    for position, width in enumerate(widths):
        rest = sums.pop()
        if width <= left and rest >> left - width & 1:
            kept.append(position)
            left -= width
    return kept
