"""Ops that work element by element, over the valid shape of `dst`."""

from typing import Any

import numpy as np

from ptopy.dialects import pto
from ptopy.sim.dtypes import numpy_dtype, widened
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.arithmetic import by_class, divide, operand, power, spoil_a3_scratch
from ptopy.sim.processor import Processor
from ptopy.target import Pipe

_FUNCTIONS = by_class(
    (np.add, pto.TAddOp, pto.TAddSOp),
    (np.subtract, pto.TSubOp, pto.TSubSOp),
    (np.multiply, pto.TMulOp, pto.TMulSOp),
    (divide, pto.TDivOp, pto.TDivSOp),
    (np.maximum, pto.TMaxOp, pto.TMaxSOp),
    (np.minimum, pto.TMinOp, pto.TMinSOp),
    (np.bitwise_and, pto.TAndOp, pto.TAndSOp),
    (np.bitwise_or, pto.TOrOp, pto.TOrSOp),
    (np.bitwise_xor, pto.TXorOp, pto.TXorSOp),
    (np.left_shift, pto.TShlOp, pto.TShlSOp),
    (np.right_shift, pto.TShrOp, pto.TShrSOp),
    (power, pto.TPowOp, pto.TPowSOp),
    (np.mod, pto.TRemOp, pto.TRemSOp),
    (np.fmod, pto.TFmodOp, pto.TFmodSOp),
    (np.abs, pto.TAbsOp),
    (np.negative, pto.TNegOp),
    (np.invert, pto.TNotOp),
    (np.exp, pto.TExpOp),
    (np.log, pto.TLogOp),
    (np.sqrt, pto.TSqrtOp),
    (lambda x: 1 / np.sqrt(x), pto.TRsqrtOp),
    (lambda x: divide(np.ones_like(x), x), pto.TRecipOp),
    (lambda x: np.maximum(x, 0), pto.TReluOp),
    (lambda x, slope: np.where(x > 0, x, x * slope), pto.TLReluOp, pto.TPReluOp),
    (lambda x, y: np.maximum(x + y, 0), pto.TAddReluOp),
)
_THEN_ADD = by_class((np.add, pto.TAddCOp, pto.TAddSCOp), (np.subtract, pto.TSubCOp, pto.TSubSCOp))


def _sources(core: Processor, op: Any) -> list[Any]:
    dst = core.tile(op.dst)
    fields = [field for field in op.fields.operands if field.name not in ("dst", "tmp")]
    return [operand(core, getattr(op, field.name), dst.shape, dst.dtype) for field in fields]


@meaning(*_FUNCTIONS, pipe=Pipe.V)
def elementwise(core: Processor, op: Any) -> None:
    result = _FUNCTIONS[type(op)](*_sources(core, op))
    if type(op) is pto.TRsqrtOp:
        core.scratch(op.tmp)
    else:
        spoil_a3_scratch(core, op)
    if type(op) in (pto.TRemOp, pto.TRemSOp) and not core.arch.is_a5 and result.dtype.kind != "f":
        _convert_sources(core, op, result.shape)
    core.write(op.dst, result)


def _convert_sources(core: Processor, op: Any, shape: tuple[int, ...]) -> None:
    """A2/A3 takes an integer remainder in f32, in the sources' own bytes, and leaves a divisor so."""
    dividend = core.tile(op.operands[0]).window(0, 0, *shape)
    core.write(dividend, core.read(dividend))
    if type(op) is pto.TRemOp:
        core.scratch(core.tile(op.src1).window(0, 0, *shape))


@meaning(*_THEN_ADD, pipe=Pipe.V)
def then_add(core: Processor, op: Any) -> None:
    """Two instructions, so the first result is rounded."""
    first, second, addend = _sources(core, op)
    partial = _THEN_ADD[type(op)](first, second).astype(numpy_dtype(op.dst.type.dtype))
    core.write(op.dst, widened(partial) + addend)


@meaning(pto.TAxpyOp, pipe=Pipe.V)
def taxpy(core: Processor, op: pto.TAxpyOp) -> None:
    shape = core.tile(op.dst).shape
    src, scalar, dst = (operand(core, value, shape, op.src.type.dtype) for value in op.operands)
    core.write(op.dst, dst + src * scalar)
