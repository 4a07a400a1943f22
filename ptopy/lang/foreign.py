"""Other libraries' tensors on the CPU, as NumPy arrays on the same bytes.

NumPy's own `from_dlpack` refuses bf16 and the byte floats, and some of its versions give read-only arrays.
"""

import ctypes
import sys
from collections.abc import Iterable
from typing import Any

import ml_dtypes
import numpy as np

from ptopy.lang.places import mistake
from ptopy.sim.dtypes import Array

_CPU_DEVICES = (1, 3)  # kDLCPU, and the pinned memory of kDLCUDAHost
_KINDS = {0: "i", 1: "u", 2: "f"}
_CODES: dict[int, Any] = {4: ml_dtypes.bfloat16, 10: ml_dtypes.float8_e4m3fn, 12: ml_dtypes.float8_e5m2}
_CODES[14] = ml_dtypes.float8_e8m0fnu


class _DLTensor(ctypes.Structure):
    """As in dlpack.h. What a capsule holds starts with one."""

    _fields_ = [
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    ]


_pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _tensor_in(capsule: object) -> _DLTensor:
    return _DLTensor.from_address(_pointer_in(capsule, b"dltensor"))


class _Borrowed:
    """An array's base. The capsule is never consumed, so it frees the tensor when the array goes."""

    def __init__(self, capsule: object) -> None:
        self._capsule, tensor = capsule, _tensor_in(capsule)
        size = tensor.bits // 8
        self.__array_interface__ = {
            "version": 3,
            "data": ((tensor.data or 0) + tensor.byte_offset, False),
            "typestr": np.dtype(f"u{size}").str,
            "shape": tuple(tensor.shape[: tensor.ndim]),
            "strides": tuple(n * size for n in tensor.strides[: tensor.ndim]) if tensor.strides else None,
        }


def _is_foreign(value: object) -> bool:
    return hasattr(value, "__dlpack__") and not isinstance(getattr(value, "dtype", None), np.dtype)


def as_array(name: str, value: Any) -> Any:
    """Anything that is neither a tensor nor a buffer is left as it is."""
    if _is_foreign(value):
        return _borrowed(name, value)
    try:
        return value if hasattr(value, "dtype") else np.asarray(memoryview(value))
    except TypeError:
        return value


def _borrowed(name: str, value: Any) -> Array:
    if value.__dlpack_device__()[0] not in _CPU_DEVICES:
        raise mistake(
            f"'{name}' is not on the CPU, where the simulator runs", "copy it there, as .cpu() does"
        )
    try:
        tensor = _tensor_in(capsule := value.__dlpack__())
    except (BufferError, RuntimeError) as problem:
        raise mistake(f"cannot read '{name}': {problem}") from None
    if tensor.lanes != 1 or tensor.bits not in (8, 16, 32, 64) or tensor.code not in (*_KINDS, *_CODES):
        raise mistake(f"'{name}' holds {getattr(value, 'dtype', 'elements')}, which a kernel cannot take")
    dtype = _CODES.get(tensor.code) or f"{_KINDS[tensor.code]}{tensor.bits // 8}"
    return np.asarray(_Borrowed(capsule)).view(dtype)


class _Lent:
    """An array whose element type NumPy cannot export. It exports the bits, and we then name the type."""

    def __init__(self, array: Array, code: int) -> None:
        self._bits, self._code = array.view(f"u{array.itemsize}"), code

    def __dlpack__(self, **_: object) -> object:
        _tensor_in(capsule := self._bits.__dlpack__()).code = self._code
        return capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._bits.__dlpack_device__()


def like(array: Array, arguments: Iterable[object]) -> Any:
    """As a tensor of the first argument's library that has a `from_dlpack`, or else as it is."""
    classes = (cls for each in arguments if _is_foreign(each) for cls in type(each).__mro__)
    packages = (sys.modules.get(cls.__module__.partition(".")[0]) for cls in classes)
    convert = next(filter(None, (getattr(each, "from_dlpack", None) for each in packages)), None)
    code = next((code for code, dtype in _CODES.items() if array.dtype == dtype), None)
    return array if convert is None else convert(array if code is None else _Lent(array, code))
