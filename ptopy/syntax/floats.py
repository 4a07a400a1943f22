"""Floats as MLIR prints them: six digits if they are exact, else all that the type needs, else its bits."""

import math
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

from ptopy.dialects.nans import nan_bits

_SIGNIFICAND_BITS = {"f64": 53, "f32": 24, "f16": 11, "bf16": 8}


def float_text(value: float, type_: Any) -> str:
    if math.isfinite(value):
        sign = "-" if math.copysign(1, value) < 0 else ""
        digits, exponent = _digits(abs(value), 6)
        short = f"{sign}{digits[0]}.{digits[1:]:0<6}e{exponent:+03d}"
        if abs(float(short)) <= _largest(type_) and type_.round(float(short)) == value:
            return short
        precision = 2 + _SIGNIFICAND_BITS.get(str(type_), 4) * 59 // 196
        full = _natural(*_digits(abs(value), precision), precision)
        if "." in full:
            return sign + full
    if math.isnan(value) and (bits := nan_bits(value, str(type_))) is not None:
        return f"0x{bits:X}"
    return f"0x{type_.pack((value,))[::-1].hex().upper()}"


def _largest(type_: object) -> float:
    return {"f32": 3.4028235e38, "f16": 65519.0}.get(str(type_), math.inf)


def _digits(value: float, precision: int) -> tuple[str, int]:
    """The significant digits without trailing zeros, and the power of ten of the first."""
    if value == 0:
        return "0", 0
    _, digits, power = Decimal(value).as_tuple()
    whole, power = int("".join(map(str, digits))), int(power)
    # LLVM first drops, without rounding, the digits that a bound in bits says it will not need.
    dropped = max(0, whole.bit_length() - (precision * 196 + 58) // 59) * 59 // 196
    cut = Decimal(f"{whole // 10**dropped}e{power + dropped}")
    rounded = Context(precision, ROUND_HALF_UP).create_decimal(cut)
    return "".join(map(str, rounded.as_tuple().digits)).rstrip("0"), rounded.adjusted()


def _natural(digits: str, exponent: int, precision: int) -> str:
    """Plain notation unless it needs more than three zeros of padding."""
    trailing_zeros = exponent + 1 - len(digits)
    if trailing_zeros > 3 or exponent >= precision or exponent < -3:
        return f"{digits[0]}.{digits[1:] or '0'}E{exponent:+d}"
    if trailing_zeros >= 0:
        return digits + "0" * trailing_zeros
    if exponent >= 0:
        return f"{digits[: exponent + 1]}.{digits[exponent + 1 :]}"
    return f"0.{'0' * (-exponent - 1)}{digits}"
