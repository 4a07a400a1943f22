"""Lane-by-lane arithmetic."""

import numpy as np
from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.sim.dtypes import Array, widened
from ptopy.sim.ops.vector.arithmetic import by_class, divide
from ptopy.sim.ops.vpto.registers import Function, computes, unsigned, zeroed


def _leaky(lanes: Array, slope: Array) -> Array:
    return np.where(lanes >= 0, lanes, lanes * slope)


def _fused(first: Array, second: Array, addend: Array) -> Array:
    """The product of two floats is exact in f64."""
    exact = np.float64 if first.dtype.kind == "f" else first.dtype
    return first.astype(exact) * second + addend


def _shifted(shift: Function) -> Function:
    return lambda lanes, counts: shift(lanes, counts.astype(lanes.dtype))


_NUMERIC = by_class(
    (np.abs, pto.VAbsOp),
    (np.negative, pto.VNegOp),
    (np.exp, pto.VExpOp),
    (np.log, pto.VLnOp),
    (np.sqrt, pto.VSqrtOp),
    (lambda lanes: zeroed(lanes, lanes > 0), pto.VReluOp),
    (np.add, pto.VAddOp, pto.VAddsOp),
    (np.subtract, pto.VSubOp),
    (np.multiply, pto.VMulOp, pto.VMulsOp),
    (divide, pto.VDivOp),
    (np.maximum, pto.VMaxOp, pto.VMaxsOp),
    (np.minimum, pto.VMinOp, pto.VMinsOp),
    (_leaky, pto.VPreluOp, pto.VLreluOp),
    (_shifted(np.left_shift), pto.VShlOp, pto.VShlsOp),
    (_shifted(np.right_shift), pto.VShrOp, pto.VShrsOp),
)
_ACCUMULATING = by_class(
    (lambda acc, lhs, rhs, active: np.where(active, _fused(lhs, rhs, acc), acc), pto.VMulaOp),
    (lambda acc, lhs, rhs, active: np.where(active, _fused(acc, lhs, rhs), acc), pto.VMaddOp),
    (lambda lhs, rhs, scalar, active: np.where(active, _fused(lhs, scalar, rhs), rhs), pto.VAxpyOp),
)
_BITWISE = by_class(
    (np.invert, pto.VNotOp),
    (np.bitwise_and, pto.VAndOp),
    (np.bitwise_or, pto.VOrOp),
    (np.bitwise_xor, pto.VXorOp),
)


@computes(*_NUMERIC)
def numeric(op: Operation, *operands: Array) -> Array:
    *numbers, active = operands
    return zeroed(_NUMERIC[type(op)](*map(widened, numbers)), active)


@computes(*_ACCUMULATING)
def accumulating(op: Operation, *operands: Array) -> Array:
    return np.asarray(_ACCUMULATING[type(op)](*map(widened, operands)))


@computes(*_BITWISE)
def bitwise(op: Operation, *operands: Array) -> Array:
    *registers, active = operands
    bits = _BITWISE[type(op)](*map(unsigned, registers))
    return zeroed(bits, active).view(registers[0].dtype)
