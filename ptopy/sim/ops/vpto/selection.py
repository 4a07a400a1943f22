"""Comparisons, and choices among lanes."""

import operator

import numpy as np
from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.vpto.selection import Comparison
from ptopy.sim.dtypes import Array
from ptopy.sim.ops.vpto.registers import computes, unsigned


@computes(Comparison)
def compare(op: Comparison, lhs: Array, rhs: Array, active: Array) -> Array:
    return np.asarray(getattr(operator, op.relation.data)(lhs, rhs) & active)


@computes(pto.VSelOp)
def vsel(op: Operation, lhs: Array, rhs: Array, active: Array) -> Array:
    return np.where(active, lhs, rhs)


@computes(pto.VSelrOp)
def vselr(op: Operation, lanes: Array, indices: Array) -> Array:
    """An index beyond the register wraps, as it may in a lane that nothing uses."""
    return lanes.take(unsigned(indices) & len(lanes) - 1)
