"""Comparisons and selections. Column j of a row is bit j % 8 of byte j // 8 of that row of the mask."""

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.utils.properties import unwrap
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.arithmetic import operand, spoil_a3_scratch
from ptopy.sim.processor import Processor
from ptopy.sim.values import View
from ptopy.target import Pipe

_COMPARISONS = {
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}


def _mask_bytes(core: Processor, mask: SSAValue, shape: tuple[int, int]) -> View:
    tile = core.tile(mask)
    row_bytes = tile.frame.strides[0] * tile.type.element_size
    return tile.pointer("ui8").view((shape[0], -(-shape[1] // 8)), (row_bytes, 1))


@meaning(pto.TCmpOp, pto.TCmpSOp, pipe=Pipe.V)
def compare(core: Processor, op: pto.TCmpOp | pto.TCmpSOp) -> None:
    source = core.tile(op.operands[0])
    lhs, rhs = (operand(core, value, source.shape, source.dtype) for value in op.operands[:2])
    bits = _COMPARISONS[unwrap(op.cmp_mode) or "eq"](lhs, rhs)
    core.write(_mask_bytes(core, op.dst, source.shape), np.packbits(bits, axis=1, bitorder="little"))


@meaning(pto.TSelOp, pto.TSelSOp, pipe=Pipe.V)
def select(core: Processor, op: pto.TSelOp | pto.TSelSOp) -> None:
    dst = core.tile(op.dst)
    packed = core.read(_mask_bytes(core, op.mask, dst.shape))
    bits = np.unpackbits(packed, axis=1, count=dst.shape[1], bitorder="little")
    choices = (op.src0, op.src1) if isinstance(op, pto.TSelOp) else (op.src, op.scalar)
    result = np.where(bits, *(operand(core, value, dst.shape, dst.dtype) for value in choices))
    spoil_a3_scratch(core, op)
    core.write(dst, result)
