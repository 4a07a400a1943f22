"""Lane-by-lane arithmetic."""

from __future__ import annotations

from typing import Any

import numpy as np

from ptopy.ir import Op
from ptopy.sim.dtypes import Array, widened
from ptopy.sim.ops.vector.arithmetic import BINARY
from ptopy.sim.ops.vpto.registers import Function, computes, zeroed


def _leaky(lanes: Array, slope: Array) -> Any:
    return np.where(lanes >= 0, lanes, lanes * slope)


def _fused(first: Array, second: Array, addend: Array) -> Any:
    """The product of two floats is exact in f64."""
    exact = np.float64 if first.dtype.kind == "f" else first.dtype
    return first.astype(exact) * second + addend


def _shifted(shift: Function) -> Function:
    return lambda lanes, counts: shift(lanes, counts.astype(lanes.dtype))


_NUMERIC: dict[str, Function] = {
    "vabs": np.abs,
    "vneg": np.negative,
    "vexp": np.exp,
    "vln": np.log,
    "vsqrt": np.sqrt,
    "vrelu": lambda lanes: zeroed(lanes, lanes > 0),
    **{f"v{name}": function for name, function in BINARY.items()},
    **{f"v{name}s": BINARY[name] for name in ("add", "mul", "max", "min")},
    **dict.fromkeys(("vprelu", "vlrelu"), _leaky),
    **dict.fromkeys(("vshl", "vshls"), _shifted(np.left_shift)),
    **dict.fromkeys(("vshr", "vshrs"), _shifted(np.right_shift)),
    "vmula": lambda acc, lhs, rhs: _fused(lhs, rhs, acc),
    "vmadd": _fused,
    "vaxpy": lambda lhs, rhs, scalar: _fused(lhs, scalar, rhs),
}
_BITWISE: dict[str, Function] = {
    "vnot": np.invert,
    "vand": np.bitwise_and,
    "vor": np.bitwise_or,
    "vxor": np.bitwise_xor,
}


@computes(*(f"pto.{name}" for name in _NUMERIC))
def numeric(op: Op, *operands: Array) -> Array:
    *numbers, active = operands
    return zeroed(_NUMERIC[op.name.removeprefix("pto.")](*map(widened, numbers)), active)


@computes(*(f"pto.{name}" for name in _BITWISE))
def bitwise(op: Op, *operands: Array) -> Array:
    *registers, active = operands
    bits = _BITWISE[op.name.removeprefix("pto.")](*(each.view(f"u{each.itemsize}") for each in registers))
    return zeroed(bits, active).view(registers[0].dtype)
