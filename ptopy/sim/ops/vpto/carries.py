"""Arithmetic on 32-bit integers that gives a second result."""

import numpy as np
from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.vpto.carries import WithCarries, WithCarryOut
from ptopy.sim.dtypes import Array
from ptopy.sim.ops.vpto.registers import computes, unsigned, zeroed


@computes(WithCarryOut, WithCarries)
def with_carry(op: Operation, lhs: Array, rhs: Array, *masks: Array) -> tuple[Array, Array]:
    """A subtraction adds the complement, with a carry of 1 for no borrow."""
    *given, active = masks
    subtracts = isinstance(op, pto.VSubcOp | pto.VSubcsOp)
    total = unsigned(lhs).astype(np.int64) + unsigned(~rhs if subtracts else rhs)
    total = zeroed(total + (given[0] if given else subtracts), active)
    return total, total >> 32 != 0


@computes(pto.VMullOp)
def vmull(op: Operation, lhs: Array, rhs: Array, active: Array) -> tuple[Array, Array]:
    product = zeroed(lhs.astype(f"{lhs.dtype.kind}8") * rhs, active)
    return product, product >> 32
