"""Conversion of numbers between element types, exact under each rounding mode."""

from collections.abc import Callable
from functools import cache
from typing import Any

import ml_dtypes
import numpy as np

from ptopy.sim.dtypes import Array, is_opaque, numpy_dtype
from ptopy.target import DTYPES

HIF8 = "!pto.hif8"
# The magnitudes of the 4-bit floats, by code. A byte holds two, the first in its low half.
_FOUR_BIT = {
    "!pto.f4E2M1x2": (0, 0.5, 1, 1.5, 2, 3, 4, 6),
    "!pto.f4E1M2x2": (0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75),
}


def _half_away(x: Array) -> Any:
    whole = np.trunc(x)
    return whole + np.copysign(np.abs(x - whole) >= 0.5, x)


def _to_odd(x: Array) -> Any:
    whole = np.trunc(x)
    return whole + np.copysign((whole != x) & (whole % 2 == 0), x)


_TO_WHOLE: dict[str, Callable[[Array], Any]] = {
    **dict.fromkeys(("NONE", "RINT", "CAST_RINT"), np.rint),
    "ROUND": _half_away,
    "FLOOR": np.floor,
    "CEIL": np.ceil,
    "TRUNC": np.trunc,
    "ODD": _to_odd,
}


def _hif8_magnitude(code: int) -> float:
    """A prefix gives the width of the exponent, which has a sign and a hidden leading bit."""
    if code < 8:
        return 2.0 ** (code - 23) if code else 0.0
    if code == 0x6F:
        return np.inf
    width = 1 + (code >> 5) if code >= 32 else code >> 4
    fraction_bits = min(3, 5 - width)
    exponent = 0
    if width:
        field, hidden = code >> fraction_bits, 1 << width - 1
        exponent = (hidden + field % hidden) * (-1 if field & hidden else 1)
    return 2.0**exponent * (1 + code % (1 << fraction_bits) / (1 << fraction_bits))


@cache
def _magnitudes(dtype: str) -> Array:
    return np.array(_FOUR_BIT.get(dtype) or [_hif8_magnitude(code) for code in range(128)], np.float64)


def decoded(content: Array, dtype: str) -> Array:
    """The numbers that elements stand for; a packed element gives two columns."""
    if not is_opaque(dtype):
        return content
    if dtype in _FOUR_BIT:
        content = np.stack([content & 15, content >> 4], axis=-1).reshape(len(content), 2 * content.shape[1])
    magnitudes = _magnitudes(dtype)
    negative, code = np.divmod(content.astype(np.int64), len(magnitudes))
    numbers = np.where(negative, -magnitudes[code], magnitudes[code])
    return np.where(content == 0x80, np.nan, numbers)


def _encoded(numbers: Array, dtype: str) -> Array:
    """The elements for numbers that the type holds exactly."""
    if not is_opaque(dtype):
        return numbers.astype(numpy_dtype(dtype))
    magnitudes = _magnitudes(dtype)
    order = np.argsort(magnitudes)
    codes = order[np.searchsorted(magnitudes[order], np.abs(numbers)).clip(max=len(order) - 1)]
    if dtype == HIF8:  # it has one zero, and the other code is its NaN
        return np.where(np.isnan(numbers), 0x80, codes | (numbers < 0) << 7).astype(np.uint8)
    codes = np.where(np.isnan(numbers), 0, codes | np.signbit(numbers) << 3)
    return np.asarray(codes[:, ::2] | codes[:, 1::2] << 4, np.uint8)


def _limits(dtype: str) -> Any:
    return ml_dtypes.finfo(numpy_dtype(dtype))  # type: ignore[no-untyped-call]


def _spacing(numbers: Array, dtype: str) -> Any:
    """The distance between the type's two values on either side of each number."""
    exponent = np.frexp(numbers)[1] - 1
    if dtype == HIF8:
        size = np.abs(exponent)
        fraction_bits = np.select([size <= 3, size <= 7, size <= 15], [3, 2, 1], 0)
        return np.ldexp(1.0, np.maximum(exponent, -22) - fraction_bits)
    if dtype in _FOUR_BIT:
        return np.ldexp(_FOUR_BIT[dtype][1], np.maximum(exponent, 0))
    info = _limits(dtype)
    return np.ldexp(1.0, np.maximum(exponent, info.minexp) - info.nmant)


def _largest_finite(dtype: str) -> float:
    if is_opaque(dtype):
        return float(max(each for each in _magnitudes(dtype) if each != np.inf))
    return float(_limits(dtype).max)


def _to_float(numbers: Array, dtype: str, mode: str, saturates: bool) -> Array:
    spacing, largest = _spacing(numbers, dtype), _largest_finite(dtype)
    rounded = np.where(np.isfinite(numbers), _TO_WHOLE[mode](numbers / spacing) * spacing, numbers)
    toward_zero = {"TRUNC": True, "ODD": True, "FLOOR": numbers > 0, "CEIL": numbers < 0}.get(mode, False)
    limit = np.where(saturates | (toward_zero & np.isfinite(numbers)), largest, np.inf)
    return _encoded(np.where(np.abs(rounded) > largest, np.copysign(limit, numbers), rounded), dtype)


def _to_integer(numbers: Array, dtype: str, saturates: bool) -> Array:
    """Whole numbers are clamped, or else keep their low bits. What is not finite has none."""
    target = numpy_dtype(dtype)
    if numbers.dtype.kind in "iu":
        low_bits = numbers.astype(target)
    else:
        finite = np.fmod(np.where(np.isfinite(numbers), numbers, 0), 2.0**64)
        size = np.abs(finite).astype(np.uint64)
        low_bits = np.where(finite < 0, -size, size).astype(target)
    if not saturates:
        return low_bits
    lowest, highest = np.iinfo(target).min, np.iinfo(target).max
    low_bits[numbers <= lowest] = lowest
    low_bits[numbers >= highest] = highest
    return low_bits


def converted(content: Array, source: str, target: str, mode: str, saturates: bool) -> Array:
    """f32 to f32 rounds to a whole number."""
    if not DTYPES[source].is_float and not DTYPES[target].is_float:
        return _to_integer(content, target, saturates)
    exact = np.longdouble if DTYPES[source].bits == 64 else np.float64
    numbers = decoded(content, source).astype(exact)
    if not DTYPES[target].is_float:
        return _to_integer(_TO_WHOLE[mode](numbers), target, saturates)
    if source == target == "f32":
        numbers = np.where(np.isfinite(numbers), _TO_WHOLE[mode](numbers), numbers)
    return _to_float(numbers, target, mode, saturates)
