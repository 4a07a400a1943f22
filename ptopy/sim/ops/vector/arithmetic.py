"""The functions that the Vector families share, and how they get their operands."""

from collections.abc import Callable
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from ptopy.sim.dtypes import Array, held, numpy_dtype, widened
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile
from ptopy.target import DTYPES

Function = Callable[..., Any]


def divide(dividend: Array, divisor: Array) -> Any:
    """Integers round toward zero. The target defines a division by zero; here it gives 0."""
    if dividend.dtype.kind == "f":
        return dividend / divisor
    return (dividend - np.fmod(dividend, divisor)) // divisor


def power(base: Array, exponent: Array) -> Array:
    if base.dtype.kind == "f":
        return np.power(base, exponent)
    whole = np.power(base, np.abs(exponent) if base.dtype.kind == "u" else np.maximum(exponent, 0))
    fraction = np.where(np.abs(base) == 1, np.where(exponent % 2, base, 1), 0).astype(base.dtype)
    return np.where(exponent < 0, fraction, whole)


def by_class(*rows: tuple[Any, ...]) -> dict[type[Operation], Function]:
    """Each row is a function, and then the ops that compute it."""
    return {cls: function for function, *classes in rows for cls in classes}


def operand(core: Processor, value: SSAValue, shape: tuple[int, int], dtype: str) -> Array:
    """A tile's first rows and columns, or a scalar as C++ converts it to `dtype`; ready to compute on."""
    if type(core[value]) is Tile:
        return widened(core.read(value, shape))
    return widened(np.array([[held(core[value], DTYPES[dtype])]], numpy_dtype(dtype)))
