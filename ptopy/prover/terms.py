"""Integers as sums of atoms, each with the interval that it lies in. A truth value is 0 or 1."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import count
from weakref import WeakValueDictionary

_numbers = count()
_made: WeakValueDictionary[object, Atom | Term] = WeakValueDictionary()  # equal ones are one object


class Atom:
    """An operation that is not linear. `op` is a key of `_BUILDERS`."""

    def __init__(self, op: str, arguments: tuple[Term, ...], low: int, high: int) -> None:
        self.op, self.arguments, self.low, self.high = op, arguments, low, high
        self.number = next(_numbers)
        self.variables: frozenset[Variable] = frozenset().union(*(each.variables for each in arguments))
        self.depth: int = 1 + max((each.depth for each in arguments), default=0)


class Variable(Atom):
    """`loops` are those in which it takes a new value on each trip. An input has a `name`."""

    def __init__(
        self, low: int, high: int, loops: tuple[object, ...] = (), name: str = "", is_input: bool = True
    ) -> None:
        super().__init__("variable", (), low, max(low, high))
        self.loops, self.name, self.is_input = loops, name, is_input
        self.variables = frozenset([self])
        self.term = _sum(0, {self: 1})
        self._earlier: Variable | None = None

    def earlier(self) -> Variable:
        """Its value in another trip."""
        self._earlier = self._earlier or Variable(self.low, self.high)
        return self._earlier


class Term:
    def __init__(self, constant: int, parts: tuple[tuple[Atom, int], ...]) -> None:
        self.constant, self.parts = constant, parts
        self.number = next(_numbers)
        self.low: int = constant + sum(min(atom.low * by, atom.high * by) for atom, by in parts)
        self.high: int = constant + sum(max(atom.low * by, atom.high * by) for atom, by in parts)
        self.variables: frozenset[Variable] = frozenset().union(*(atom.variables for atom, _ in parts))
        self.depth: int = max((atom.depth for atom, _ in parts), default=0)

    @property
    def value(self) -> int | None:
        return self.low if self.low == self.high else None

    def __add__(self, other: Term | int) -> Term:
        other, parts = term(other), dict(self.parts)
        for atom, by in other.parts:
            parts[atom] = parts.get(atom, 0) + by
        return _sum(self.constant + other.constant, parts)

    def __sub__(self, other: Term | int) -> Term:
        return self + other * -1

    def __mul__(self, other: Term | int) -> Term:
        other = term(other)
        if (by := other.value) is not None:
            return _sum(self.constant * by, {atom: factor * by for atom, factor in self.parts})
        if self.value is not None:
            return other * self
        corners = [mine * theirs for mine in (self.low, self.high) for theirs in (other.low, other.high)]
        first, second = sorted((self, other), key=lambda each: each.number)
        return _atom("*", (first, second), min(corners), max(corners))


def term(given: Term | int) -> Term:
    return given if isinstance(given, Term) else _sum(given, {})


def _sum(constant: int, parts: Mapping[Atom, int]) -> Term:
    key = (
        constant,
        tuple(sorted((part for part in parts.items() if part[1]), key=lambda part: part[0].number)),
    )
    if not isinstance(found := _made.get(key), Term):
        found = _made[key] = Term(*key)
    return found


def _atom(op: str, arguments: tuple[Term, ...], low: int, high: int) -> Term:
    if low == high:
        return term(low)
    if not isinstance(found := _made.get((op, arguments)), Atom):
        found = _made[op, arguments] = Atom(op, arguments, low, high)
    return _sum(0, {found: 1})


FALSE, TRUE = term(0), term(1)


def at_most(left: Term | int, right: Term | int) -> Term:
    gap = term(left) - right
    return _atom("<=", (gap, FALSE), int(gap.high <= 0), int(gap.low <= 0))


def less(left: Term | int, right: Term | int) -> Term:
    return at_most(left + 1, right)


def equal(left: Term | int, right: Term | int) -> Term:
    gap = term(left) - right
    return _atom("=", (gap, FALSE), int(gap.value == 0), int(gap.low <= 0 <= gap.high))


def negated(truth: Term) -> Term:
    return TRUE - truth


def choose(condition: Term, then: Term, otherwise: Term) -> Term:
    if condition.value is not None or then is otherwise:
        return then if condition.value else otherwise
    return _atom(
        "ite", (condition, then, otherwise), min(then.low, otherwise.low), max(then.high, otherwise.high)
    )


def least(left: Term, right: Term) -> Term:
    if (is_left := at_most(left, right).value) is not None or right.high <= left.low:
        return left if is_left else right
    return _atom("min", (left, right), min(left.low, right.low), min(left.high, right.high))


def greatest(left: Term, right: Term) -> Term:
    return least(left * -1, right * -1) * -1


def clamped(number: Term, low: int, high: int) -> Term:
    return greatest(least(number, term(high)), term(low))


def quotient(number: Term, divisor: Term) -> Term:
    """Euclid's, whose remainder is never negative. By zero it is any number."""
    if (by := divisor.value) is None or by <= 0:
        most = max(abs(number.low), abs(number.high)) + 1
        return _atom("div", (number, divisor), 0 if number.low >= 0 and divisor.low >= 0 else -most, most)
    if all(factor % by == 0 for _, factor in number.parts):
        return _sum(number.constant // by, {atom: factor // by for atom, factor in number.parts})
    return _atom("div", (number, divisor), number.low // by, number.high // by)


def remainder(number: Term, divisor: Term) -> Term:
    if (by := divisor.value) is None or by <= 0:
        return _atom("mod", (number, divisor), 0, max(abs(divisor.low), abs(divisor.high), 1))
    rest = _sum(number.constant % by, {atom: factor for atom, factor in number.parts if factor % by})
    if rest.low // by == rest.high // by:
        return rest - rest.low // by * by
    return _atom("mod", (rest, divisor), 0, by - 1)


_BUILDERS: dict[str, Callable[..., Term]] = {
    "*": Term.__mul__,
    "<=": at_most,
    "=": equal,
    "ite": choose,
    "min": least,
    "div": quotient,
    "mod": remainder,
}


def substituted(terms: Iterable[Term], values: Mapping[Variable, Term]) -> list[Term]:
    done: dict[Atom, Term] = {**values}  # type: ignore[dict-item]

    def of(given: Term) -> Term:
        if given.variables.isdisjoint(values):
            return given
        total = term(given.constant)
        for atom, by in given.parts:
            if atom not in done:
                done[atom] = (
                    atom.term if isinstance(atom, Variable) else _BUILDERS[atom.op](*map(of, atom.arguments))
                )
            total += done[atom] * by
        return total

    return list(map(of, terms))
