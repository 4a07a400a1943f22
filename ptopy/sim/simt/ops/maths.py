"""Functions and conversions. Results are IEEE where the NPU approximates."""

from collections.abc import Callable
from typing import Any

import numpy as np
from xdsl.dialects import math as math_ops
from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.sim.dtypes import Array, numpy_dtype
from ptopy.sim.ops.vector.rounding import converted, decoded
from ptopy.sim.simt.ops.arith import rounded_to
from ptopy.sim.simt.rows import as_bytes, from_bytes
from ptopy.sim.simt.threads import computes

_MODES = {"r": "RINT", "a": "ROUND", "f": "FLOOR", "c": "CEIL", "z": "TRUNC", "o": "ODD"}


def _fused(lhs: Array, rhs: Array, addend: Array) -> Any:
    """The product is exact in a double. The sum is rounded to odd, so that it can be rounded again."""
    product = lhs * rhs
    total = product + addend
    part = total - product
    error = (product - (total - part)) + (addend - part)
    is_moved = np.isfinite(total) & (error != 0) & (total.view(np.int64) % 2 == 0)
    return np.where(is_moved, np.nextafter(total, np.copysign(np.inf, error)), total)


_FUNCTIONS: dict[type[Operation], Callable[..., Any]] = {
    **dict.fromkeys((pto.SqrtOp, math_ops.SqrtOp), np.sqrt),
    **dict.fromkeys((pto.ExpOp, math_ops.ExpOp), np.exp),
    **dict.fromkeys((pto.LogOp, math_ops.LogOp), np.log),
    **dict.fromkeys((pto.SinOp, math_ops.SinOp), np.sin),
    **dict.fromkeys((pto.CosOp, math_ops.CosOp), np.cos),
    **dict.fromkeys((pto.PowOp, math_ops.PowFOp), np.power),
    **dict.fromkeys((pto.CeilOp, math_ops.CeilOp), np.ceil),
    **dict.fromkeys((pto.FloorOp, math_ops.FloorOp), np.floor),
    **dict.fromkeys((pto.RintOp, math_ops.RoundEvenOp), np.rint),
    **dict.fromkeys((pto.RoundOp, math_ops.RoundOp), lambda x: np.trunc(x + np.copysign(0.5, x))),
    **dict.fromkeys((pto.FmaOp, math_ops.FmaOp), _fused),
    math_ops.RsqrtOp: lambda x: 1 / np.sqrt(x),
}


@computes(*_FUNCTIONS)
def function_of_floats(op: Operation, *operands: Array) -> Array:
    return rounded_to(_FUNCTIONS[type(op)](*(each.astype(np.float64) for each in operands)), op)


@computes(pto.PrmtOp)
def prmt(op: pto.PrmtOp, lhs: Array, rhs: Array, selector: Array) -> Array:
    picks = selector[:, None] >> np.arange(0, 16, 4) & 7
    return from_bytes(np.take_along_axis(np.hstack([as_bytes(rhs), as_bytes(lhs)]), picks, 1), op.result.type)


@computes(pto.ConvertOp)
def convert(op: pto.ConvertOp, rows: Array) -> Array:
    source, target = op.route
    lanes = as_bytes(rows).view(numpy_dtype(source))
    if source == target == "f32":
        return rows
    if (mode := _MODES.get(op.rounding.data)) is None:
        # The hybrid mode is not specified, which matters only if something is rounded.
        nearest = decoded(converted(lanes, source, target, "RINT", op.saturates), target)
        if not np.array_equal(nearest.astype(np.float64), decoded(lanes, source).astype(np.float64), True):
            raise op.error("has no meaning in the simulator where round(h) changes the number")
    return from_bytes(
        as_bytes(converted(lanes, source, target, mode or "RINT", op.saturates)), op.result.type
    )
