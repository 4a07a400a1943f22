"""What each arith op does to integer expressions. They are held signed, and i1 as 0 or 1."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from xdsl.dialects import arith
from xdsl.ir import Operation

from ptopy.analysis.integers.expressions import ZERO, Integer, Linear, remainder
from ptopy.dialects.arith_extras import IndexCastUIOp
from ptopy.dialects.arith_meaning import INTEGER_BINARY

Range = tuple[int, int]  # both ends are included


class Meaning(NamedTuple):
    """Each function takes the operands, gives the result before it wraps, and gives None if it cannot."""

    exact: Callable[..., Integer | None] | None = None
    bounds: Callable[..., Range | None] | None = None  # for where there is no exact result
    may_overflow: bool = False  # so its `bounds` hold only if they fit the type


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


_QUOTIENT = Meaning(_by_constant(_divided), _quotient_bounds)
MEANINGS: dict[type[Operation], Meaning] = {
    **dict.fromkeys((*INTEGER_BINARY, arith.CmpiOp), Meaning()),
    arith.AddiOp: Meaning(Linear.plus),
    arith.SubiOp: Meaning(partial(Linear.plus, times=-1)),
    arith.MuliOp: Meaning(_by_constant(ZERO.plus, commutes=True), _product_bounds, may_overflow=True),
    arith.DivSIOp: _QUOTIENT,
    arith.DivUIOp: _QUOTIENT,
    arith.RemSIOp: Meaning(_by_constant(_signed_modulo), _signed_remainder_bounds),
    arith.RemUIOp: Meaning(_by_constant(_unsigned_modulo), _unsigned_remainder_bounds),
    arith.AndIOp: Meaning(
        _by_constant(_masked, commutes=True), lambda a, b: (0, b.high) if b.low >= 0 else None
    ),
    arith.ShLIOp: Meaning(_by_constant(_shifted_left)),
    arith.MaxSIOp: Meaning(partial(_extreme, 1), lambda a, b: (max(a.low, b.low), max(a.high, b.high))),
    arith.MinSIOp: Meaning(partial(_extreme, -1), lambda a, b: (min(a.low, b.low), min(a.high, b.high))),
    arith.SelectOp: Meaning(
        lambda condition, a, b: None if condition.terms else a if condition.constant else b,
        lambda condition, a, b: (min(a.low, b.low), max(a.high, b.high)),
    ),
    **dict.fromkeys((arith.IndexCastOp, arith.ExtSIOp, arith.TruncIOp), Meaning(lambda a: a)),
    **dict.fromkeys((IndexCastUIOp, arith.ExtUIOp), Meaning(lambda a: a if a.low >= 0 else None)),
}
