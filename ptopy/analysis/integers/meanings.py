"""What each arith op does to integers. They are held signed, and i1 as 0 or 1."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ptopy.analysis.integers.expressions import ZERO, Integer, Linear, remainder
from ptopy.dialects import arith, arith_casts
from ptopy.dialects.arith import dtype, read_as, wrapped
from ptopy.ir import Op

Range = tuple[int, int]  # both ends are included


class Meaning(NamedTuple):
    """Each function takes the operands, gives the result before it wraps, and gives None if it cannot."""

    compute: Callable[..., int | None]  # on numbers, which it sees as signed or `unsigned`
    exact: Callable[..., Integer | None] | None = None  # on expressions
    bounds: Callable[..., Range | None] | None = None  # on expressions, where there is no exact result
    unsigned: bool = False
    may_overflow: bool = False  # so its `bounds` hold only if they fit the type


def _quotient(lhs: int, rhs: int) -> int | None:
    """Rounds towards zero."""
    return abs(lhs) // abs(rhs) * (1 if (lhs < 0) == (rhs < 0) else -1) if rhs else None


def _remainder(lhs: int, rhs: int) -> int | None:
    return abs(lhs) % abs(rhs) * (-1 if lhs < 0 else 1) if rhs else None


def _ceiling(lhs: int, rhs: int) -> int | None:
    return -(-lhs // rhs) if rhs else None


def _shifted_right(lhs: int, rhs: int) -> int | None:
    return lhs >> rhs if 0 <= rhs < 64 else None


def _by_constant(
    rule: Callable[[Linear, int], Integer | None], commutes: bool = False
) -> Callable[[Linear, Linear], Integer | None]:
    def exact(lhs: Linear, rhs: Linear) -> Integer | None:
        if commutes and not lhs.terms:
            lhs, rhs = rhs, lhs
        return None if rhs.terms else rule(lhs, rhs.constant)

    return exact


def _shifted_left(number: Linear, bits: int) -> Linear | None:
    return ZERO.plus(number, 1 << bits) if 0 <= bits < 32 else None


def _masked(number: Linear, mask: int) -> Integer | None:
    return remainder(number, mask + 1) if mask > 0 and mask & (mask + 1) == 0 else None


def _signed_modulo(number: Linear, modulus: int) -> Integer | None:
    return remainder(number, modulus) if modulus > 0 and number.low >= 0 else None


def _unsigned_modulo(number: Linear, modulus: int) -> Integer | None:
    """A power of two ignores the sign."""
    return _signed_modulo(number, modulus) or _masked(number, modulus - 1) or (ZERO if modulus == 1 else None)


def _divided(number: Linear, divisor: int) -> Linear | None:
    if divisor <= 0 or number.low < 0 or any(factor % divisor for factor in number.terms.values()):
        return None
    return Linear(number.constant // divisor, {u: f // divisor for u, f in number.terms.items()})


def _extreme(sign: int, lhs: Linear, rhs: Linear) -> Linear | None:
    """The larger for a `sign` of 1, and the smaller for -1, if it is always the same one."""
    ahead = lhs.plus(rhs, -1)
    if ahead.low < 0 < ahead.high:
        return None
    return lhs if (ahead.low >= 0) == (sign > 0) else rhs


def _product_bounds(lhs: Linear, rhs: Linear) -> Range:
    corners = [one * other for one in (lhs.low, lhs.high) for other in (rhs.low, rhs.high)]
    return min(corners), max(corners)


def _quotient_bounds(lhs: Linear, rhs: Linear) -> Range | None:
    return (lhs.low // rhs.high, lhs.high // rhs.low) if lhs.low >= 0 and rhs.low > 0 else None


def _unsigned_remainder_bounds(lhs: Linear, rhs: Linear) -> Range | None:
    """A divisor of 0 is undefined, so it does not count."""
    return (0, rhs.high - 1) if rhs.low >= 0 and rhs.high > 0 else None


def _signed_remainder_bounds(lhs: Linear, rhs: Linear) -> Range | None:
    found = _unsigned_remainder_bounds(lhs, rhs)
    return (-found[1], found[1]) if found and lhs.low < 0 else found


_EXACT_QUOTIENT = _by_constant(_divided)
_SIGNED_CAST = Meaning(int, lambda number: number)
_UNSIGNED_CAST = Meaning(int, lambda number: number if number.low >= 0 else None, unsigned=True)

MEANINGS: dict[type[Op], Meaning] = {
    arith.AddI: Meaning(operator.add, Linear.plus),
    arith.SubI: Meaning(operator.sub, partial(Linear.plus, times=-1)),
    arith.MulI: Meaning(
        operator.mul, _by_constant(ZERO.plus, commutes=True), _product_bounds, may_overflow=True
    ),
    arith.DivSI: Meaning(_quotient, _EXACT_QUOTIENT, _quotient_bounds),
    arith.DivUI: Meaning(_quotient, _EXACT_QUOTIENT, _quotient_bounds, unsigned=True),
    arith.RemSI: Meaning(_remainder, _by_constant(_signed_modulo), _signed_remainder_bounds),
    arith.RemUI: Meaning(
        _remainder, _by_constant(_unsigned_modulo), _unsigned_remainder_bounds, unsigned=True
    ),
    arith.CeilDivSI: Meaning(_ceiling),
    arith.CeilDivUI: Meaning(_ceiling, unsigned=True),
    arith.FloorDivSI: Meaning(lambda a, b: a // b if b else None),
    arith.AndI: Meaning(
        operator.and_, _by_constant(_masked, commutes=True), lambda a, b: (0, b.high) if b.low >= 0 else None
    ),
    arith.OrI: Meaning(operator.or_),
    arith.XOrI: Meaning(operator.xor),
    arith.ShLI: Meaning(lambda a, b: a << b if b < 64 else None, _by_constant(_shifted_left), unsigned=True),
    arith.ShRSI: Meaning(_shifted_right),
    arith.ShRUI: Meaning(_shifted_right, unsigned=True),
    arith.MaxSI: Meaning(max, partial(_extreme, 1), lambda a, b: (max(a.low, b.low), max(a.high, b.high))),
    arith.MinSI: Meaning(min, partial(_extreme, -1), lambda a, b: (min(a.low, b.low), min(a.high, b.high))),
    arith.MaxUI: Meaning(max, unsigned=True),
    arith.MinUI: Meaning(min, unsigned=True),
    arith.Select: Meaning(
        lambda condition, a, b: a if condition else b,
        lambda condition, a, b: None if condition.terms else a if condition.constant else b,
        lambda condition, a, b: (min(a.low, b.low), max(a.high, b.high)),
    ),
    arith_casts.IndexCast: _SIGNED_CAST,
    arith_casts.ExtSI: _SIGNED_CAST,
    arith_casts.TruncI: _SIGNED_CAST,
    arith_casts.IndexCastUI: _UNSIGNED_CAST,
    arith_casts.ExtUI: _UNSIGNED_CAST,
}

_ORDERS = (operator.lt, operator.le, operator.gt, operator.ge)
_COMPARISONS = (  # by the code of the predicate
    *map(Meaning, (operator.eq, operator.ne, *_ORDERS)),
    *(Meaning(order, unsigned=True) for order in _ORDERS),
)


def meaning_of(op: Op) -> Meaning | None:
    return _COMPARISONS[op.code] if isinstance(op, arith.CmpI) else MEANINGS.get(type(op))


def evaluate(op: Op, numbers: Sequence[int]) -> int | None:
    """The result of `op` on these operands. None if it is undefined, or if `op` has no meaning here."""
    if (meaning := meaning_of(op)) is None:
        return None
    bits = dtype(op.inputs[-1]).bits
    found = meaning.compute(*(read_as(number, bits, meaning.unsigned) for number in numbers))
    return None if found is None else wrapped(found, dtype(op.results[0]).bits)
