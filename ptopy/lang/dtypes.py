"""Element types. Users name them as NumPy does, and the IR has its own spelling."""

from typing import Any

import ml_dtypes
import numpy as np

from ptopy.diagnostics import either
from ptopy.lang.places import described, mistake
from ptopy.sim.dtypes import numpy_dtype

f16, bf16, f32, i8, i32 = np.float16, ml_dtypes.bfloat16, np.float32, np.int8, np.int32
e8m0 = ml_dtypes.float8_e8m0fnu

BYTE_FLOATS = ["f8E4M3FN", "f8E5M2"]

_SPELLINGS = {
    numpy_dtype(name): name
    for name in (*"f16 bf16 f32 i8 i16 i32 i64 ui8 ui16 ui32 ui64".split(), *BYTE_FLOATS, "!pto.f8E8M0")
}


def spelling(dtype: Any) -> str:
    """The key of `DTYPES` for anything that `np.dtype` takes."""
    if isinstance(dtype, str) and dtype == "i8":
        raise mistake("to NumPy 'i8' is int64, and to PTO int8", "write pto.i8 or np.int64")
    try:
        return _SPELLINGS[np.dtype(dtype)]
    except (KeyError, TypeError, ValueError):
        raise mistake(
            f"expected an element type such as pto.f32, got {described(dtype)}",
            f"the NumPy types that a kernel can use are {either(list(_SPELLINGS))}",
        ) from None
