"""Ops that spread one value over each valid row or column of `dst`."""

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.dialects.pto.vector.broadcasts import ColumnCombine, RowCombine
from ptopy.sim.dtypes import Array, widened
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.arithmetic import by_class, divide, spoil_a3_scratch
from ptopy.sim.processor import Processor
from ptopy.target import Pipe

_BLOCK_BYTES = 32
_FUNCTIONS = by_class(
    (np.add, pto.TRowExpandAddOp, pto.TColExpandAddOp),
    (np.subtract, pto.TRowExpandSubOp, pto.TColExpandSubOp),
    (np.multiply, pto.TRowExpandMulOp, pto.TColExpandMulOp),
    (divide, pto.TRowExpandDivOp, pto.TColExpandDivOp),
    (np.maximum, pto.TRowExpandMaxOp, pto.TColExpandMaxOp),
    (np.minimum, pto.TRowExpandMinOp, pto.TColExpandMinOp),
    (lambda x, y: np.exp(x - y), pto.TRowExpandExpDifOp, pto.TColExpandExpDifOp),
)


@meaning(pto.TRowExpandOp, pto.TColExpandOp, pipe=Pipe.V)
def expand(core: Processor, op: pto.TRowExpandOp | pto.TColExpandOp) -> None:
    rows, cols = core.tile(op.dst).shape
    if rows and cols:
        core.write(op.dst, core.read(op.src, (rows, 1) if type(op) is pto.TRowExpandOp else (1, cols)))


def _spread(core: Processor, value: SSAValue[TileBufType], shape: tuple[int, int]) -> Array:
    """A column, or a block that repeats along each row."""
    if value.type.blayout != ROW_MAJOR:
        return core.read(value, (shape[0], 1))
    width = _BLOCK_BYTES // value.type.element_size
    return core.read(value, (shape[0], width))[:, np.arange(shape[1]) % width]


@meaning(RowCombine, pipe=Pipe.V)
def combine_rows(core: Processor, op: RowCombine) -> None:
    shape = core.tile(op.dst).shape
    if 0 in shape:
        return
    first_is_whole = op.src0.type.blayout == ROW_MAJOR and (
        op.src1.type.blayout != ROW_MAJOR
        or core.tile(op.src0).shape == shape
        or core.tile(op.src1).shape != shape
    )
    if first_is_whole:
        lhs, rhs = core.read(op.src0, shape), _spread(core, op.src1, shape)
    else:
        lhs, rhs = _spread(core, op.src0, shape), core.read(op.src1, shape)
    spoil_a3_scratch(core, op)
    core.write(op.dst, _FUNCTIONS[type(op)](widened(lhs), widened(rhs)))


@meaning(ColumnCombine, pipe=Pipe.V)
def combine_columns(core: Processor, op: ColumnCombine) -> None:
    rows, cols = core.tile(op.dst).shape
    if rows and cols:
        lhs, rhs = core.read(op.src0, (rows, cols)), core.read(op.src1, (1, cols))
        core.write(op.dst, _FUNCTIONS[type(op)](widened(lhs), widened(rhs)))
