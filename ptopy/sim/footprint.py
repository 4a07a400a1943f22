"""Exact sets of bytes, as nested strides."""

from collections.abc import Iterable
from functools import lru_cache
from math import prod

import numpy as np

from ptopy.sim.dtypes import Array

Axis = tuple[int, int]  # a count, and a step in bytes

_MOST_RUNS = 1 << 20  # a pattern with more is taken to cover its whole span


class Pattern:
    """Runs of `length` bytes. They start at `low` plus each sum of steps along `axes`."""

    __slots__ = ("axes", "high", "length", "low", "size")

    def __init__(self, low: int, length: int, axes: tuple[Axis, ...]) -> None:
        self.low = low
        self.length = length
        self.axes = axes
        self.high = low + length + sum((count - 1) * step for count, step in axes)
        self.size = length * prod(count for count, _ in axes)

    def starts(self) -> Array:
        starts = np.array([self.low], np.int64)
        for count, step in self.axes:
            starts = (np.arange(count)[:, None] * step + starts).ravel()
        return np.sort(starts)


EMPTY = Pattern(0, 0, ())


def pattern_of(length: int, axes: Iterable[Axis], low: int = 0) -> Pattern:
    """Equal arguments give one object, as do most spellings of one set."""
    return _simplified(length, tuple(axes), low)


@lru_cache(1 << 14)
def _simplified(length: int, axes: tuple[Axis, ...], low: int) -> Pattern:
    if length <= 0 or any(count <= 0 for count, _ in axes):
        return EMPTY
    low += sum((count - 1) * step for count, step in axes if step < 0)
    is_huge = False
    apart: list[Axis] = []
    for step, count in sorted((abs(step), count) for count, step in axes if count > 1):
        if step <= length and not apart:
            length += (count - 1) * step
        else:
            apart.append((count, step))
            is_huge = prod(count for count, _ in apart) > _MOST_RUNS
    if is_huge:
        return _interned(low, length + sum((count - 1) * step for count, step in apart), ())
    return _interned(low, length, tuple(apart))


_interned = lru_cache(1 << 14)(Pattern)


@lru_cache(1 << 16)
def shared_span(first: Pattern, second: Pattern, distance: int) -> tuple[int, int] | None:
    """The first common byte and the end of the last, when `second` lies `distance` bytes after `first`."""
    if not first.axes and not second.axes:
        low, high = max(first.low, second.low + distance), min(first.high, second.high + distance)
        return (low, high) if low < high else None
    mine, theirs = first.starts(), second.starts() + distance
    earliest = np.searchsorted(theirs, mine - second.length, side="right")
    latest = np.searchsorted(theirs, mine + first.length, side="left") - 1
    met = earliest <= latest
    if not met.any():
        return None
    lows = np.maximum(mine[met], theirs[earliest[met]])
    highs = np.minimum(mine[met] + first.length, theirs[latest[met]] + second.length)
    return int(lows.min()), int(highs.max())
