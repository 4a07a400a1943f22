"""Conversions between element types."""

import numpy as np

from ptopy.dialects import pto
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.vpto.conversions import PARTS
from ptopy.sim.dtypes import Array, numpy_dtype, widened
from ptopy.sim.ops.vector.rounding import converted
from ptopy.sim.ops.vpto.registers import computes, zeroed

_MODES = {"R": "RINT", "A": "ROUND", "F": "FLOOR", "C": "CEIL", "Z": "TRUNC", "O": "ODD"}


def _placed(op: pto.VCvtOp | pto.VMulsCvtOp | pto.VExpDifOp, numbers: Array, active: Array) -> Array:
    """From a number for each lane of the input, to the lanes of the result."""
    numbers, lanes = zeroed(numbers, active), op.result.type.lanes
    if op.ratio == 1:
        return numbers
    part = slice(PARTS[op.ratio].index(op.part.data) if op.part else 0, None, op.ratio)
    if lanes < len(numbers):
        return numbers[part]
    spread = np.zeros(lanes, numbers.dtype)
    spread[part] = numbers
    return spread


@computes(pto.VCvtOp)
def vcvt(op: pto.VCvtOp, lanes: Array, active: Array) -> Array:
    source, target, mode = op.input.type.dtype, op.result.type.dtype, _MODES[unwrap(op.rounding) or "R"]
    return _placed(op, converted(lanes, source, target, mode, unwrap(op.saturation) == "SAT"), active)


@computes(pto.VMulsCvtOp)
def vmulscvt(op: pto.VMulsCvtOp, lanes: Array, factor: Array, active: Array) -> Array:
    return _placed(op, converted(lanes * factor, "f32", "f16", _MODES[op.rounding.data], False), active)


@computes(pto.VExpDifOp)
def vexpdif(op: pto.VExpDifOp, lanes: Array, subtrahend: Array, active: Array) -> Array:
    return _placed(op, np.exp(widened(lanes) - widened(subtrahend)), active)


@computes(pto.VTrcOp)
def vtrc(op: pto.VTrcOp, lanes: Array, active: Array) -> Array:
    return zeroed(converted(widened(lanes), "f32", "f32", _MODES[op.rounding.data], False), active)


@computes(pto.VBitcastOp)
def vbitcast(op: pto.VBitcastOp, lanes: Array) -> Array:
    return lanes.view(numpy_dtype(op.result.type.dtype))
