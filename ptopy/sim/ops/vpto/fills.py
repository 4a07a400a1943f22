"""Registers made from one number."""

import numpy as np

from ptopy.dialects import pto
from ptopy.dialects.utils.properties import unwrap
from ptopy.sim.dtypes import Array, widened
from ptopy.sim.ops.vpto.registers import computes, zeroed


@computes(pto.VBrOp)
def vbr(op: pto.VBrOp, number: Array) -> Array:
    return number


@computes(pto.VCiOp)
def vci(op: pto.VCiOp, first: Array) -> Array:
    return widened(first) + np.arange(op.result.type.lanes) * (-1 if unwrap(op.order) == "DESC" else 1)


@computes(pto.VDupOp)
def vdup(op: pto.VDupOp, source: Array, active: Array) -> Array:
    return zeroed(source.flat[-1 if unwrap(op.position) == "HIGHEST" else 0], active)
