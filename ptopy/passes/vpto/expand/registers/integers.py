"""Division and powers of integers of 32 or 64 bits, for which there is no instruction."""

from ptopy.passes.vpto.expand.registers.conversions import convert
from ptopy.passes.vpto.expand.registers.vectors import Carried, Vector, where
from ptopy.passes.vpto.expand.registers.wide import Wide

_JUST_UNDER_ONE = 1 - 2.0**-20  # by more than all the roundings of an estimate add up to


def _as_float(word: Vector) -> Vector:
    """There is no conversion from ui32."""
    high, low = (convert(each.signed, "f32") for each in (word >> 16, word & 0xFFFF))
    return high * 65536 + low


def _by_estimates(dividend: Vector, divisor: Vector) -> tuple[Vector, Vector]:
    """Each estimate in f32 is a little low. The first leaves a quotient below 2^14, and the second 0 or 1."""
    inverse = (size := _as_float(divisor)).like(_JUST_UNDER_ONE) / size
    coarse = convert(_as_float(dividend) * (inverse * 0.5), "i32", "Z").unsigned << 1
    rest = dividend - coarse * divisor
    fine = convert(_as_float(rest) * inverse, "i32", "Z").unsigned
    quotient, rest = coarse + fine, rest - fine * divisor
    is_done = rest < divisor
    return where(is_done, quotient, quotient + 1), where(is_done, rest, rest - divisor)


def _bit_by_bit(dividend: Vector, divisor: Vector) -> tuple[Vector, Vector]:
    """Long division. The bits of the quotient take the places that those of the dividend leave."""
    state = Carried([dividend, dividend.like(0)])
    for _ in dividend.v.x.range(dividend.element.bits, carried=state):
        bits, rest = state
        doubled = rest + rest
        rest, bits = where(bits.signed < 0, doubled | 1, doubled), bits + bits
        fits = rest >= divisor
        state[:] = where(fits, bits | 1, bits), where(fits, rest - divisor, rest)
    return state[0], state[1]


def _divided(dividend: Vector, divisor: Vector) -> tuple[Vector, Vector]:
    """Of the magnitudes. A division by zero gives 0 and leaves 0, as in the simulator."""
    divide = _bit_by_bit if isinstance(dividend, Wide) else _by_estimates
    results, is_defined = divide(abs(dividend).unsigned, abs(divisor).unsigned), divisor.differs(0)
    quotient, rest = (where(is_defined, each, 0).bitcast(dividend.dtype) for each in results)
    return quotient, rest


def divide(dividend: Vector, divisor: Vector) -> Vector:
    """Toward zero."""
    size = _divided(dividend, divisor)[0]
    return size if size.element.unsigned else where((dividend ^ divisor) < 0, -size, size)


def fmod(dividend: Vector, divisor: Vector) -> Vector:
    """With the sign of the dividend."""
    size = _divided(dividend, divisor)[1]
    return size if size.element.unsigned else where(dividend < 0, -size, size)


def remainder(dividend: Vector, divisor: Vector) -> Vector:
    """With the sign of the divisor."""
    rest = fmod(dividend, divisor)
    return (
        rest
        if rest.element.unsigned
        else where(rest.differs(0) & ((rest ^ divisor) < 0), rest + divisor, rest)
    )


def power(base: Vector, exponent: Vector) -> Vector:
    """By squaring. Under a negative exponent only 1 and -1 leave more than a fraction."""
    state = Carried([base.like(1), base.trimmed(), exponent.unsigned.trimmed()])
    for _ in base.v.x.range(exponent.element.bits, carried=state):
        product, square, bits = state
        state[:] = where((bits & 1).equals(1), product * square, product), square * square, bits >> 1
    return state[0] if base.element.unsigned else where((exponent >= 0) | abs(base).equals(1), state[0], 0)
