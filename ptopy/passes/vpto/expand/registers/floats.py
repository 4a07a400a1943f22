"""Functions of f32 that take more than one instruction.

The library's precise forms (a5/custom/) show what the plain instructions lack: they take a subnormal
operand or result for zero, and may be one place out. Products and sums have neither fault.
"""

import math
import struct
from collections.abc import Callable, Iterable

from ptopy.dialects.vpto.arithmetic import VExpOp, VLnOp, VSqrtOp
from ptopy.dialects.vpto.conversions import VTrcOp
from ptopy.passes.vpto.expand.registers.conversions import convert
from ptopy.passes.vpto.expand.registers.lanes import Mask
from ptopy.passes.vpto.expand.registers.vectors import Carried, Vector, where

Division = Callable[[Vector, Vector], Vector]

FRACTION_BITS = 23
_SIGN = 1 << 31
_TINY = 2.0**-80  # what is left of a smaller number after a rounding may be subnormal
_LIFT = 48  # the bits by which such a number is scaled up
_ROOT_OF_HALF = 0x3F3504F3
_LN2 = math.log(2)
_LN2_HIGH = struct.unpack("f", struct.pack("I", 0x3F317200))[0]  # its product with an exponent is exact


def exp(x: Vector) -> Vector:
    return x.unary(VExpOp)


def log(x: Vector) -> Vector:
    return x.unary(VLnOp)


def sqrt(x: Vector) -> Vector:
    return x.unary(VSqrtOp)


def _whole(x: Vector) -> Vector:
    return x.unary(VTrcOp, rounding="Z")


def _with_sign(size: Vector, signed: Vector) -> Vector:
    return (abs(size).unsigned | signed.unsigned & _SIGN).bitcast("f32")


def _unless_nan(refined: Vector, plain: Vector) -> Vector:
    """A correction comes to NaN where an operand or the result is infinite."""
    return where(refined.equals(refined), refined, plain)


def _scaled(where_: Mask, x: Vector, bits: int) -> Vector:
    return where(where_, x * 2.0**bits, x)


# Precise forms


def precise_exp(x: Vector) -> Vector:
    """Adding 32 to so low a number is exact."""
    is_low = x < -80
    lifted = exp(where(is_low, x + 32, x))
    return where(is_low, lifted * math.exp(-32), lifted)


def precise_log(x: Vector) -> Vector:
    is_tiny = x < _TINY
    lifted = log(_scaled(is_tiny, x, _LIFT))
    return where(is_tiny, lifted - _LIFT * _LN2, lifted)


def precise_sqrt(x: Vector) -> Vector:
    """One step of Newton's method, on an exact residual."""
    is_tiny = x < _TINY
    x = _scaled(is_tiny, x, _LIFT)
    root = sqrt(x)
    refined = root + x.plus_product(-root, root) / (root + root)
    return _scaled(is_tiny, _unless_nan(refined, root), -_LIFT // 2)


def precise_divide(dividend: Vector, divisor: Vector) -> Vector:
    """The same. If scaling both operands overflows one, the quotient is zero or infinite anyway."""
    is_tiny = abs(dividend).minimum(abs(divisor)) < _TINY
    dividend, divisor = (_scaled(is_tiny, each, _LIFT) for each in (dividend, divisor))
    is_small = abs(dividend) < (abs(divisor) * _TINY).minimum(2.0**_LIFT)
    dividend = _scaled(is_small, dividend, _LIFT)
    quotient = dividend / divisor
    refined = quotient + dividend.plus_product(-quotient, divisor) / divisor
    return _scaled(is_small, _with_sign(_unless_nan(refined, quotient), quotient), -_LIFT)


# Remainders


def _reduced(rest: Vector, divisor: Vector, steps: int, divide: Division) -> Vector:
    """Each step is exact, and takes 23 bits off the quotient. The result may have either sign."""
    state = Carried([rest])
    for _ in rest.v.x.range(steps, carried=state):
        times = _whole(divide(state[0], divisor))
        state[0] = where(times.equals(0), state[0], state[0].plus_product(-times, divisor))
    return state[0]


def _rest(dividend: Vector, divisor: Vector, is_precise: bool) -> Vector:
    """Of the magnitudes. It is exact for a quotient below 2^46, or for any if it is precise."""
    rest, size = abs(dividend), abs(divisor)
    if is_precise:  # in rounds, since the whole quotient may overflow
        for multiple in (size * 2.0**100 * 2.0**100, size * 2.0**100, size):
            rest = _reduced(rest, multiple, 5, precise_divide)
    else:
        rest = _reduced(rest, size, 2, Vector.__truediv__)
    return where(rest < 0, rest + size, rest)


def fmod(dividend: Vector, divisor: Vector, is_precise: bool = False) -> Vector:
    return _with_sign(_rest(dividend, divisor, is_precise), dividend)


def remainder(dividend: Vector, divisor: Vector, is_precise: bool = False) -> Vector:
    rest = _rest(dividend, divisor, is_precise)
    is_opposed = ((dividend.signed ^ divisor.signed) < 0) & (rest > 0)
    return _with_sign(where(is_opposed, abs(divisor) - rest, rest), divisor)


# Powers


def _polynomial(x: Vector, coefficients: Iterable[float]) -> Vector:
    """From the highest power down."""
    total, *lower = map(x.like, coefficients)
    for coefficient in lower:
        total = coefficient.plus_product(total, x)
    return total


def _long_log(x: Vector) -> tuple[Vector, Vector]:
    """ln x as a sum of two floats. With x = 2^e m and s = (m - 1) / (m + 1), it is e ln 2 + 2 atanh s."""
    is_tiny = x < _TINY
    bits = _scaled(is_tiny, x, _LIFT).signed
    twos = bits - _ROOT_OF_HALF >> FRACTION_BITS
    excess = (bits - (twos << FRACTION_BITS)).bitcast("f32") - 1
    twos = convert(where(is_tiny, twos - _LIFT, twos), "f32")
    s = excess / (excess + 2)
    error = (excess - (s + s)).plus_product(-s, excess) / (excess + 2)
    square = s * s
    series = s * square * _polynomial(square, (2 / n for n in (11, 9, 7, 5, 3)))
    small = series.plus_product(error + error, square + 1).plus_product(twos, _LN2 - _LN2_HIGH)
    large = twos * _LN2_HIGH
    head = large + (s + s)
    small += (s + s) - (head - large)
    high = head + small
    return high, small - (high - head)


def power(base: Vector, exponent: Vector, is_precise: bool = False) -> Vector:
    """With the special cases of C's `pow`."""
    size, (exp_, log_) = abs(base), (precise_exp, precise_log) if is_precise else (exp, log)
    result = exp_(exponent * log_(size))
    if is_precise:
        high, low = _long_log(size)
        product = exponent * high
        error = (-product).plus_product(exponent, high).plus_product(exponent, low)
        is_ordinary = (size > 0) & (size < math.inf) & (abs(product) < 128)
        result = where(is_ordinary, exp_(product) * (error + 1), result)
    result = where(exponent.equals(0) | (size.equals(1) & exponent.equals(exponent)), base.like(1), result)
    is_whole, half = _whole(exponent).equals(exponent), exponent * 0.5
    result = where(is_whole & _whole(half).differs(half), _with_sign(result, base), result)
    result = where((base < 0) & (size < math.inf) & ~is_whole, base.like(math.nan), result)
    return where(base.equals(1), base, result)
