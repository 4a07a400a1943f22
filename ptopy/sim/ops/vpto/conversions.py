"""Conversions between element types."""

import numpy as np

from ptopy.dialects import pto
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.vpto.conversions import ROUNDINGS, Conversion
from ptopy.sim.dtypes import Array, numpy_dtype, widened
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.rounding import converted
from ptopy.sim.ops.vpto.control import mode
from ptopy.sim.ops.vpto.registers import compute, computes, zeroed
from ptopy.sim.processor import Processor
from ptopy.target import DTYPES
from ptopy.target.control import SATURATION


def _picked(op: Conversion, lanes: Array) -> Array:
    """The lanes of the input that have a place in the result."""
    return lanes[op.part_number :: op.ratio] if op.input.type.width < op.result.type.width else lanes


def _converted(op: Conversion, lanes: Array, rounding: str, saturates: bool) -> Array:
    """A zero stays zero bits, so inactive lanes are zeroed first."""
    source, target = op.input.type, op.result.type
    narrow = converted(_picked(op, lanes)[None], source.dtype, target.dtype, ROUNDINGS[rounding], saturates)[
        0
    ]
    if source.width <= target.width:
        return np.asarray(narrow)
    spread = np.zeros(target.lanes, narrow.dtype)
    spread[op.part_number :: op.ratio] = narrow
    return spread


@meaning(pto.VCvtOp)
def vcvt(core: Processor, op: pto.VCvtOp) -> None:
    rounding, saturation = unwrap(op.rounding) or "R", mode(core, SATURATION)
    saturates = (unwrap(op.saturation) if saturation == "own" else saturation) == "SAT"
    if rounding not in ROUNDINGS and core.has_data:
        raise op.error(f"has no meaning in the simulator for the rounding {rounding}")

    def convert(op: pto.VCvtOp, lanes: Array, active: Array) -> Array:
        source, target = op.input.type, op.result.type
        if saturates and DTYPES[source.dtype].is_float and source.width >= target.width:
            active = active & ~np.isnan(lanes)  # it saturates to zero
        return _converted(op, zeroed(lanes, active), rounding, saturates)

    compute(core, op, convert)


@computes(pto.VMulsCvtOp)
def vmulscvt(op: pto.VMulsCvtOp, lanes: Array, factor: Array, active: Array) -> Array:
    return _converted(op, zeroed(lanes * factor, active), op.rounding.data, False)


@computes(pto.VExpDifOp)
def vexpdif(op: pto.VExpDifOp, lanes: Array, subtrahend: Array, active: Array) -> Array:
    return _picked(op, zeroed(np.exp(widened(lanes) - widened(subtrahend)), active))


@computes(pto.VTrcOp)
def vtrc(op: pto.VTrcOp, lanes: Array, active: Array) -> Array:
    return zeroed(converted(widened(lanes), "f32", "f32", ROUNDINGS[op.rounding.data], False), active)


@computes(pto.VBitcastOp)
def vbitcast(op: pto.VBitcastOp, lanes: Array) -> Array:
    return lanes.view(numpy_dtype(op.result.type.dtype))
