"""Ops that work element by element, over the valid shape of `dst`."""

from __future__ import annotations

from typing import Any

import numpy as np

from ptopy.sim.dtypes import numpy_dtype, widened
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.arithmetic import BINARY, Function, divide, operand, power, spoil_a3_scratch
from ptopy.sim.processor import Processor
from ptopy.target import Pipe

# Each has a form on two tiles, and one with an `s` on a tile and a scalar.
_PAIRED: dict[str, Function] = {
    **BINARY,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "shl": np.left_shift,
    "shr": np.right_shift,
    "pow": power,
    "rem": np.mod,
    "fmod": np.fmod,
}
_OTHERS: dict[str, Function] = {
    "abs": np.abs,
    "neg": np.negative,
    "not": np.invert,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "recip": lambda x: divide(np.ones_like(x), x),
    "relu": lambda x: np.maximum(x, 0),
    "lrelu": lambda x, slope: np.where(x > 0, x, x * slope),
    "prelu": lambda x, slope: np.where(x > 0, x, x * slope),
    "addrelu": lambda x, y: np.maximum(x + y, 0),
}
_FUNCTIONS = {f"pto.t{name}": function for name, function in _OTHERS.items()} | {
    f"pto.t{name}{form}": function for name, function in _PAIRED.items() for form in ("", "s")
}
_THEN_ADD = {f"pto.t{name}{form}": BINARY[name] for name in ("add", "sub") for form in ("c", "sc")}


def _sources(core: Processor, op: Any) -> list[Any]:
    dst = core.tile(op.dst)
    fields = [field for field in op.operand_fields if field.name not in ("dst", "tmp")]
    return [operand(core, getattr(op, field.name), dst.shape, dst.dtype) for field in fields]


@meaning(*_FUNCTIONS, pipe=Pipe.V)
def elementwise(core: Processor, op: Any) -> None:
    result = _FUNCTIONS[op.name](*_sources(core, op))
    if op.name == "pto.trsqrt":
        core.scratch(op.tmp)
    else:
        spoil_a3_scratch(core, op)
    if op.name in ("pto.trem", "pto.trems") and not core.arch.is_a5 and result.dtype.kind != "f":
        _convert_sources(core, op, result.shape)
    core.write(op.dst, result)


def _convert_sources(core: Processor, op: Any, shape: tuple[int, ...]) -> None:
    """A2/A3 takes an integer remainder in f32, in the sources' own bytes, and leaves a divisor so."""
    dividend = core.tile(op.inputs[0]).window(0, 0, *shape)
    core.write(dividend, core.read(dividend))
    if op.name == "pto.trem":
        core.scratch(core.tile(op.src1).window(0, 0, *shape))


@meaning(*_THEN_ADD, pipe=Pipe.V)
def then_add(core: Processor, op: Any) -> None:
    """Two instructions, so the first result is rounded."""
    first, second, addend = _sources(core, op)
    partial = _THEN_ADD[op.name](first, second).astype(numpy_dtype(op.dst.type.dtype))
    core.write(op.dst, widened(partial) + addend)


@meaning("pto.taxpy", pipe=Pipe.V)
def taxpy(core: Processor, op: Any) -> None:
    shape = core.tile(op.dst).shape
    src, scalar, dst = (operand(core, value, shape, op.src.type.dtype) for value in op.inputs)
    core.write(op.dst, dst + src * scalar)
