"""Comparisons, and the choice between two registers."""

import operator

import numpy as np
from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.sim.dtypes import Array
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vpto.registers import Mask, computes, operands
from ptopy.sim.processor import Processor


@meaning(pto.VCmpOp, pto.VCmpsOp)
def compare(core: Processor, op: pto.VCmpOp | pto.VCmpsOp) -> None:
    if core.has_data:
        lhs, rhs, active = operands(core, op)
        core[op.result] = Mask.of(getattr(operator, op.relation.data)(lhs, rhs) & active)
    else:
        core[op.result] = Mask(core[op.mask].bits, is_exact=False)


@computes(pto.VSelOp)
def vsel(op: Operation, lhs: Array, rhs: Array, active: Array) -> Array:
    return np.where(active, lhs, rhs)
