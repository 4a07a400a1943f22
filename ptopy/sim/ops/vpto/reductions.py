"""Reductions of the active lanes."""

from typing import Any

import numpy as np

from ptopy.dialects import pto
from ptopy.dialects.vpto.reductions import Histogram, Reduction, sum_type
from ptopy.dialects.vpto.types import REGISTER_BYTES
from ptopy.sim.dtypes import Array, numpy_dtype, widened
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vpto.registers import can_compute, computes, register, zeroed
from ptopy.sim.processor import Processor
from ptopy.target.units import BLOCK_BYTES


def _grouped(op: Reduction, lanes: Array) -> Array:
    return lanes.reshape(
        REGISTER_BYTES // BLOCK_BYTES if isinstance(op, pto.VCgaddOp | pto.VCgmaxOp | pto.VCgminOp) else 1, -1
    )


@computes(pto.VCaddOp, pto.VCgaddOp)
def total(op: Reduction, lanes: Array, active: Array) -> Any:
    sums = _grouped(op, widened(zeroed(lanes, active))).sum(axis=1)
    return sums.astype(numpy_dtype(sum_type(op.input.type.dtype))).view(numpy_dtype(op.result.type.dtype))


@computes(pto.VCmaxOp, pto.VCminOp, pto.VCgmaxOp, pto.VCgminOp)
def extreme(op: Reduction, lanes: Array, active: Array) -> Any:
    is_float, is_max = lanes.dtype.kind == "f", isinstance(op, pto.VCmaxOp | pto.VCgmaxOp | pto.VCbmaxOp)
    limits = (-np.inf, np.inf) if is_float else (np.iinfo(lanes.dtype).min, np.iinfo(lanes.dtype).max)
    groups = _grouped(op, np.where(active, lanes, np.array(limits[not is_max], lanes.dtype)))
    positions = groups.argmax(axis=1) if is_max else groups.argmin(axis=1)
    found = groups[np.arange(len(groups)), positions]
    if len(groups) > 1:
        return found
    return np.concatenate([found, positions.astype(f"u{lanes.itemsize}").view(lanes.dtype)])


@computes(pto.VCbmaxOp, pto.VCbminOp)
def marked_extreme(op: Reduction, lanes: Array, active: Array) -> tuple[Array, Array]:
    found = extreme(op, lanes, active)[:1]
    return found, active & ((lanes == found) | (np.isnan(lanes) & np.isnan(found)))


@computes(pto.VCpaddOp)
def pair_sums(op: Reduction, lanes: Array, active: Array) -> Array:
    return np.asarray(widened(zeroed(lanes, active)).reshape(-1, 2).sum(axis=1))


@meaning(Histogram)
def histogram(core: Processor, op: Histogram) -> None:
    half = core.machine.extent(core, "the half", core[op.half], 1)
    if can_compute(core, op):
        counts = np.bincount(core[op.input][core[op.mask].bits], minlength=REGISTER_BYTES)
        counts = np.cumsum(counts) if type(op) is pto.CHistV2Op else counts
        core[op.result] = register(core[op.acc] + np.split(counts, 2)[half], op.result.type)
