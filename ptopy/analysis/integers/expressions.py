"""Integers known only at run time, as plain data: sums of unknowns, and tables that a loop goes round."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from math import gcd, lcm
from typing import Generic, TypeVar

T = TypeVar("T")

HUGE = 1 << 64  # beyond every address and every 64-bit integer
LONGEST_CYCLE = 16
_MOST_CHOICES = 6  # values of one unknown that `can_sum_to` tries one by one


class LoopScope:
    """A loop, or the whole function. `trip` is 0 in the first trip and grows with each one."""

    __slots__ = ("counts", "depth", "parent", "trip")

    def __init__(self, parent: LoopScope | None = None) -> None:
        self.parent = parent
        self.depth: int = 0 if parent is None else parent.depth + 1
        self.trip: Unknown | None = None
        self.counts = False  # `trip` grows by exactly 1

    def contains(self, other: LoopScope) -> bool:
        while other.parent is not None and other.depth > self.depth:
            other = other.parent
        return other is self


OUTSIDE_LOOPS = LoopScope()


class Unknown:
    """An integer from `low` to `high` that keeps its value during one trip of `scope`."""

    __slots__ = ("high", "low", "scope")

    def __init__(self, low: int, high: int, scope: LoopScope = OUTSIDE_LOOPS) -> None:
        self.low, self.high, self.scope = low, high, scope


class Linear:
    """`constant` plus a multiple of each unknown. `scope` is the innermost loop that it varies with."""

    __slots__ = ("constant", "high", "low", "scope", "terms")

    def __init__(self, constant: int, terms: dict[Unknown, int] | None = None) -> None:
        self.constant = self.low = self.high = constant
        self.terms = terms or {}
        self.scope = OUTSIDE_LOOPS
        for unknown, factor in terms.items() if terms else ():
            self.low += factor * (unknown.low if factor > 0 else unknown.high)
            self.high += factor * (unknown.high if factor > 0 else unknown.low)
            if unknown.scope.depth > self.scope.depth:
                self.scope = unknown.scope

    @classmethod
    def between(cls, low: int, high: int, scope: LoopScope) -> Linear:
        return cls(low) if low == high else cls(0, {Unknown(low, high, scope): 1})

    @property
    def key(self) -> object:
        return (self.constant, frozenset(self.terms.items())) if self.terms else self.constant

    def plus(self, other: Linear, times: int = 1) -> Linear:
        if not (other.terms or other.constant):
            return self
        terms = dict(self.terms)
        for unknown, factor in other.terms.items():
            terms[unknown] = terms.get(unknown, 0) + factor * times
            if not terms[unknown]:
                del terms[unknown]
        return Linear(self.constant + other.constant * times, terms)


ZERO = Linear(0)


class Cycle(Generic[T]):
    """In trip t of `scope`, the entry `(phase + stride * t) % len(table)`.

    A `phase` of None is 0. Any other is a number that is not known, and equal phases are equal numbers.
    """

    __slots__ = ("phase", "scope", "stride", "table")

    def __init__(self, scope: LoopScope, table: Sequence[T], phase: object = None, stride: int = 1) -> None:
        self.scope, self.table, self.phase, self.stride = scope, table, phase, stride

    def keeps_step_with(self, other: Cycle[T]) -> bool:
        return self.scope is other.scope and self.phase == other.phase and self.stride == other.stride

    def at(self, position: int) -> T:
        return self.table[position % len(self.table)]

    @property
    def period(self) -> int:
        """The trips after which it repeats."""
        return len(self.table) // gcd(len(self.table), self.stride)


Integer = Linear | Cycle[Linear]


def flattened(number: Integer) -> Linear:
    """Keep only the range of a cycle."""
    if isinstance(number, Linear):
        return number
    scope = max([number.scope, *(entry.scope for entry in number.table)], key=lambda scope: scope.depth)
    return Linear.between(min(e.low for e in number.table), max(e.high for e in number.table), scope)


def trip_by_trip(function: Callable[..., T], *arguments: object) -> T | Cycle[T]:
    """Apply `function` to what its arguments are in each trip.

    The first cycle sets the pace. Later ones are cycles of integers, and are flattened if out of step.
    """
    if Cycle not in map(type, arguments):
        return function(*arguments)
    lead = next(each for each in arguments if isinstance(each, Cycle))
    length, kept = len(lead.table), []
    for each in arguments:
        if isinstance(each, Cycle) and each is not lead:
            if each.keeps_step_with(lead) and lcm(length, len(each.table)) <= LONGEST_CYCLE:
                length = lcm(length, len(each.table))
            else:
                each = flattened(each)
        kept.append(each)
    table = [function(*(e.at(i) if isinstance(e, Cycle) else e for e in kept)) for i in range(length)]
    return Cycle(lead.scope, table, lead.phase, lead.stride)


def remainder(number: Linear, modulus: int) -> Integer | None:
    """`number % modulus`, if it is a constant or depends on nothing in its loop but the trip."""
    left = Linear(number.constant, {u: f % modulus for u, f in number.terms.items() if f % modulus})
    if not left.terms:
        return Linear(left.constant % modulus)
    scope, others = left.scope, dict(left.terms)
    if scope.trip not in others or not scope.counts or modulus > LONGEST_CYCLE:
        return None
    stride = others.pop(scope.trip)
    if any(unknown.scope is scope for unknown in others):
        return None
    if not others:
        period = modulus // gcd(modulus, stride)
        return Cycle(scope, [Linear((left.constant + stride * t) % modulus) for t in range(period)])
    table = [Linear((left.constant + position) % modulus) for position in range(modulus)]
    return Cycle(scope, table, (modulus, frozenset(others.items())), stride)


def can_sum_to(terms: Iterable[tuple[int, int, int]], low: int, high: int) -> bool:
    """Whether a sum of (factor, least, most) terms may lie from `low` to `high`. False is certain."""
    ranges: dict[int, tuple[int, int]] = {}
    for factor, least, most in terms:
        if least > most:
            return False
        if factor < 0:
            factor, least, most = -factor, -most, -least
        if factor:
            old = ranges.get(factor, (0, 0))
            ranges[factor] = (old[0] + least, old[1] + most)
    return _search([(factor, *ranges[factor]) for factor in sorted(ranges)], low, high, 3)


def _search(terms: list[tuple[int, int, int]], low: int, high: int, forks: int) -> bool:
    """Settle the largest factor first: the smaller ones leave it few values."""
    while terms:
        factor, least, most = terms.pop()
        least = max(least, -((sum(f * top for f, _, top in terms) - low) // factor))
        most = min(most, (high - sum(f * bottom for f, bottom, _ in terms)) // factor)
        if least > most or not terms:
            return least <= most
        if least == most:
            low, high = low - factor * least, high - factor * least
        elif forks and most - least < _MOST_CHOICES:
            shifts = range(factor * least, factor * most + 1, factor)
            return any(_search(list(terms), low - shift, high - shift, forks - 1) for shift in shifts)
        else:  # two terms together give at most the multiples of their common divisor
            other, bottom, top = terms.pop()
            unit = gcd(factor, other)
            terms.append(
                (unit, (factor * least + other * bottom) // unit, (factor * most + other * top) // unit)
            )
    return low <= 0 <= high
