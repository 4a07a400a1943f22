"""Conversions between element types."""

from __future__ import annotations

from typing import Any

import numpy as np

from ptopy.dialects.vpto.conversions import PARTS, VBitcast, VCvt, VExpDif, VMulsCvt, VTrc
from ptopy.sim.dtypes import Array, numpy_dtype, widened
from ptopy.sim.ops.vector.rounding import converted
from ptopy.sim.ops.vpto.registers import computes, zeroed

_MODES = {"R": "RINT", "A": "ROUND", "F": "FLOOR", "C": "CEIL", "Z": "TRUNC", "O": "ODD"}


def _placed(op: VCvt | VMulsCvt | VExpDif, numbers: Array, active: Array) -> Array:
    """From a number for each lane of the input, to the lanes of the result."""
    numbers, lanes = zeroed(numbers, active), op.result.type.lanes
    if op.ratio == 1:
        return numbers
    part = slice(PARTS[op.ratio].index(op.part) if op.part else 0, None, op.ratio)
    if lanes < len(numbers):
        return numbers[part]
    spread = np.zeros(lanes, numbers.dtype)
    spread[part] = numbers
    return spread


@computes("pto.vcvt")
def vcvt(op: VCvt, lanes: Array, active: Array) -> Array:
    source, target, mode = op.input.type.dtype, op.result.type.dtype, _MODES[op.rounding or "R"]
    return _placed(op, converted(lanes, source, target, mode, op.saturation == "SAT"), active)


@computes("pto.vmulscvt")
def vmulscvt(op: VMulsCvt, lanes: Array, factor: Array, active: Array) -> Array:
    return _placed(op, converted(lanes * factor, "f32", "f16", _MODES[op.rounding], False), active)


@computes("pto.vexpdif")
def vexpdif(op: VExpDif, lanes: Array, subtrahend: Array, active: Array) -> Array:
    return _placed(op, np.exp(widened(lanes) - widened(subtrahend)), active)


@computes("pto.vtrc")
def vtrc(op: VTrc, lanes: Array, active: Array) -> Array:
    return zeroed(converted(widened(lanes), "f32", "f32", _MODES[op.rounding], False), active)


@computes("pto.vbitcast")
def vbitcast(op: VBitcast, lanes: Array) -> Any:
    return lanes.view(numpy_dtype(op.result.type.dtype))
