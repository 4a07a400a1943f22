"""The NumPy type of each element type, and scalars as a register holds them."""

import math
from functools import cache
from typing import Any

import ml_dtypes
import numpy as np
import numpy.typing as npt

from ptopy.target import DTYPES, DType

Array = npt.NDArray[Any]

_FLOATS: dict[str, type[np.generic]] = {
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f32": np.float32,
    "f64": np.float64,
    "f8E4M3": ml_dtypes.float8_e4m3fn,  # the library has one E4M3 type
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "f8E5M2": ml_dtypes.float8_e5m2,
    "!pto.f8E8M0": ml_dtypes.float8_e8m0fnu,
}
_MANTISSA_BITS: dict[type[np.generic], int] = {np.float16: 10, ml_dtypes.bfloat16: 7, np.float32: 23}


def is_opaque(name: str) -> bool:
    """Whether NumPy lacks this type, so that its elements are held as their bits."""
    return bool(DTYPES[name].is_float or DTYPES[name].lane) and name not in _FLOATS


@cache
def numpy_dtype(name: str) -> np.dtype:
    dtype = DTYPES[name]
    if name in _FLOATS:
        return np.dtype(_FLOATS[name])
    if dtype.bits == 1:
        return np.dtype(np.bool_)
    return np.dtype(f"{'u' if dtype.unsigned or is_opaque(name) else 'i'}{dtype.size}")


def widened(array: Array) -> Array:
    """Narrow floats as f32, in which the hardware computes. Other arrays are left as they are."""
    is_narrow = array.dtype.kind not in "iub" and array.dtype.itemsize < 4
    return array.astype(np.float32) if is_narrow else array


def held(number: Any, dtype: DType) -> int | float:
    """A float rounded to `dtype`, or an integer wrapped to it. A signless one is signed, and i1 is 0 or 1."""
    if dtype.is_float:
        wanted = numpy_dtype(dtype.name)
        if isinstance(number, int) and wanted.type in _MANTISSA_BITS:
            number = _rounded_to_odd(number, _MANTISSA_BITS[wanted.type] + 3)
        is_element = getattr(number, "dtype", None) == wanted
        return _as_float(np.asarray(number) if is_element else as_elements(float(number), wanted))
    span = 1 << dtype.bits
    lowest = 0 if dtype.unsigned or dtype.bits == 1 else -span >> 1
    return (int(number) - lowest) % span + lowest


def _rounded_to_odd(number: int, bits: int) -> int:
    """A double holds the result, which rounds to two fewer bits just as `number` does."""
    dropped = max(0, abs(number).bit_length() - bits)
    return (number >> dropped | bool(number % (1 << dropped))) << dropped


# A NaN is held as the double with its sign and payload. A cast would make a signalling one quiet.


def _as_float(element: Array) -> float:
    number, mantissa = float(element), _MANTISSA_BITS.get(element.dtype.type)
    if mantissa is None or not math.isnan(number):
        return number
    bits = int(element.view(f"u{element.itemsize}"))
    sign, payload = bits >> 8 * element.itemsize - 1, bits % (1 << mantissa)
    return float(np.uint64((sign << 11 | 0x7FF) << 52 | payload << 52 - mantissa).view(np.float64))


def as_elements(content: object, dtype: np.dtype) -> Array:
    mantissa = _MANTISSA_BITS.get(dtype.type)
    if mantissa is None or not isinstance(content, float) or not math.isnan(content):
        return np.asarray(content).astype(dtype, copy=False)
    bits, width = int(np.float64(content).view(np.uint64)), 8 * dtype.itemsize
    payload = bits % (1 << 52) >> 52 - mantissa or 1 << mantissa - 1
    exponent = (1 << width - 1) - (1 << mantissa)
    return np.array(bits >> 63 << width - 1 | exponent | payload, f"u{dtype.itemsize}").view(dtype)
