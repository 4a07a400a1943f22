"""Comparisons, and the choice between two registers."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from ptopy.ir import Op
from ptopy.sim.dtypes import Array
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vpto.registers import Mask, computes, operands
from ptopy.sim.processor import Processor


@meaning("pto.vcmp", "pto.vcmps")
def compare(core: Processor, op: Any) -> None:
    if core.has_data:
        lhs, rhs, active = operands(core, op)
        core[op.result] = Mask.of(getattr(operator, op.relation)(lhs, rhs) & active)
    else:
        core[op.result] = Mask(core[op.mask].bits, is_exact=False)


@computes("pto.vsel")
def vsel(op: Op, lhs: Array, rhs: Array, active: Array) -> Array:
    return np.where(active, lhs, rhs)
