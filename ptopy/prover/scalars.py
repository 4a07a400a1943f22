"""Integer arithmetic on terms. Types of 64 bits are taken not to overflow, and narrower ones wrap."""

from collections.abc import Callable

from xdsl.dialects import arith
from xdsl.dialects.math import AbsIOp
from xdsl.ir import Operation

from ptopy.dialects.arith_extras import IndexCastUIOp
from ptopy.dialects.arith_meaning import predicate_of
from ptopy.dialects.pto import NegIOp
from ptopy.dialects.scalars import dtype
from ptopy.prover.terms import (
    TRUE,
    Term,
    at_most,
    choose,
    equal,
    greatest,
    least,
    less,
    negated,
    quotient,
    remainder,
    term,
)
from ptopy.target import DType

_WIDE = 64
_MOST_DIGITS = 1024  # binary ones, of the ends of an interval; each squaring doubles them
_MOST_BITS = 8  # of operands whose bits are combined one by one


def range_of(type_: DType) -> tuple[int, int]:
    """As the simulator holds it: a signless integer is signed, and i1 is 0 or 1."""
    low = 0 if type_.unsigned or type_.bits == 1 else -(1 << type_.bits - 1)
    return low, low + (1 << type_.bits) - 1


def _wrapped(number: Term, low: int, bits: int) -> Term:
    if low <= number.low and number.high < low + (1 << bits):
        return number
    return remainder(number - low, term(1 << bits)) + low


def _signed(number: Term, type_: DType) -> Term:
    is_signed = type_.bits > 1 and not type_.unsigned
    return number if is_signed else _wrapped(number, -(1 << type_.bits - 1), type_.bits)


def _unsigned(number: Term, type_: DType) -> Term:
    return _wrapped(number, 0, type_.bits) if number.low < 0 else number


def _by_sign(magnitude: Callable[[Term, Term], Term]) -> Callable[[Term, Term], Term]:
    return lambda a, b: choose(at_most(0, a), magnitude(a, b), magnitude(a * -1, b) * -1)


def floored(a: Term, b: Term) -> Term:
    return choose(less(0, b), quotient(a, b), quotient(a * -1, b * -1))


def _ceiled(a: Term, b: Term) -> Term:
    return floored(a * -1, b) * -1


def _shifted(shift: Callable[[Term, Term], Term]) -> Callable[[Term, Term], Term | None]:
    return lambda a, b: shift(a, term(1 << b.low)) if b.value is not None and 0 <= b.low < _WIDE else None


def _both(a: Term, b: Term) -> Term | None:
    """The bits that two numbers share."""
    for number, mask in ((a, b.value), (b, a.value)):
        if mask is not None and mask >= 0 and not mask & mask + 1:
            return remainder(number, term(mask + 1))
        if mask is not None and mask < 0 and not ~mask & -mask:
            return number - remainder(number, term(-mask))
    bits = min((each.high.bit_length() for each in (a, b) if each.low >= 0), default=_WIDE)
    if bits > _MOST_BITS and None in (a.value, b.value):
        return None
    if a.value is not None and b.value is not None:
        return term(a.value & b.value)
    total = term(0)
    for weight in (1 << bit for bit in range(bits)):
        mine, theirs = (remainder(quotient(each, term(weight)), term(2)) for each in (a, b))
        total += choose(mine, theirs, term(0)) * weight
    return total


def _either(times: int) -> Callable[[Term, Term], Term | None]:
    """The sum, less the shared bits once for `or` and twice for `xor`."""
    return lambda a, b: None if (shared := _both(a, b)) is None else a + b - shared * times


_SIGNED: dict[type[Operation], Callable[..., Term | None]] = {
    arith.DivSIOp: _by_sign(quotient),
    arith.RemSIOp: _by_sign(remainder),
    arith.FloorDivSIOp: floored,
    arith.CeilDivSIOp: _ceiled,
    arith.ShRSIOp: _shifted(quotient),
    arith.MaxSIOp: greatest,
    arith.MinSIOp: least,
    AbsIOp: lambda a: greatest(a, a * -1),
    **dict.fromkeys((arith.IndexCastOp, arith.ExtSIOp), lambda a: a),
}
_UNSIGNED: dict[type[Operation], Callable[..., Term | None]] = {
    arith.DivUIOp: quotient,
    arith.RemUIOp: remainder,
    arith.CeilDivUIOp: _ceiled,
    arith.ShRUIOp: _shifted(quotient),
    arith.MaxUIOp: greatest,
    arith.MinUIOp: least,
    **dict.fromkeys((IndexCastUIOp, arith.ExtUIOp), lambda a: a),
}
_EITHER_SIGN: dict[type[Operation], Callable[..., Term | None]] = {
    arith.AddiOp: Term.__add__,
    arith.SubiOp: Term.__sub__,
    arith.MuliOp: Term.__mul__,
    arith.AndIOp: _both,
    arith.OrIOp: _either(1),
    arith.XOrIOp: _either(2),
    arith.ShLIOp: _shifted(Term.__mul__),
    arith.TruncIOp: lambda a: a,
    NegIOp: lambda a: a * -1,
}
RELATIONS: dict[str, Callable[[Term, Term], Term]] = {
    "eq": equal,
    "ne": lambda a, b: negated(equal(a, b)),
    "lt": less,
    "le": at_most,
    "gt": lambda a, b: less(b, a),
    "ge": lambda a, b: at_most(b, a),
}


def computed(op: Operation, operands: list[Term]) -> Term | None:
    """The one result of an op on integers. None where it is not modelled, and so may be anything."""
    cls, source, target = type(op), dtype(op.operands[0]), dtype(op.results[0])
    if isinstance(op, arith.CmpiOp):
        predicate = predicate_of(op)
        read = _unsigned if predicate[0] == "u" else _signed
        left, right = operands if len(predicate) == 2 else (read(each, source) for each in operands)
        return RELATIONS[predicate[-2:]](left, right)
    if cls in _EITHER_SIGN:
        result = _EITHER_SIGN[cls](*operands)
    elif cls in _SIGNED:
        result = _SIGNED[cls](*(_signed(each, source) for each in operands))
    elif cls in _UNSIGNED:
        result = _UNSIGNED[cls](*(_unsigned(each, source) for each in operands))
    else:
        return None
    if result is not None and max(-result.low, result.high).bit_length() > _MOST_DIGITS:
        return None
    if result is None or (target.bits == _WIDE and cls not in _UNSIGNED and result.value is None):
        return result
    if target.bits == 1 and cls in (arith.OrIOp, arith.XOrIOp):  # so that the interval stays 0 to 1
        return choose(operands[0], TRUE if cls is arith.OrIOp else negated(operands[1]), operands[1])
    return _wrapped(result, range_of(target)[0], target.bits)
