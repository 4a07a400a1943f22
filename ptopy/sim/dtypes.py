"""The NumPy type of each element type, and scalars as a register holds them."""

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


def is_opaque(name: str) -> bool:
    """Whether NumPy lacks this type, so that its elements are held as their bits."""
    return DTYPES[name].is_float and name not in _FLOATS


@cache
def numpy_dtype(name: str) -> np.dtype:
    dtype = DTYPES[name]
    if name in _FLOATS:
        return np.dtype(_FLOATS[name])
    if dtype.bits == 1:
        return np.dtype(np.bool_)
    return np.dtype(f"{'u' if dtype.unsigned or dtype.is_float else 'i'}{dtype.size}")


def widened(array: Array) -> Array:
    """Narrow floats as f32, in which the hardware computes. Other arrays are left as they are."""
    is_narrow = array.dtype.kind not in "iub" and array.dtype.itemsize < 4
    return array.astype(np.float32) if is_narrow else array


def held(number: Any, dtype: DType) -> int | float:
    """A float rounded to `dtype`, or an integer wrapped to it. A signless one is signed, and i1 is 0 or 1."""
    if dtype.is_float:
        return float(np.float64(number).astype(numpy_dtype(dtype.name)))
    span = 1 << dtype.bits
    lowest = 0 if dtype.unsigned or dtype.bits == 1 else -span >> 1
    return (int(number) - lowest) % span + lowest
