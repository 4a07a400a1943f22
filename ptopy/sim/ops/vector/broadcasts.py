"""Ops that spread one value over each valid row or column of `dst`."""

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.tile_type import ROW_MAJOR
from ptopy.dialects.pto.vector.broadcasts import ColumnCombine, RowCombine
from ptopy.sim.dtypes import Array, widened
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.arithmetic import by_class, divide
from ptopy.sim.ops.vector.library import (
    bytes_at,
    copy_rest_of_blocks,
    drain,
    goes_wrong,
    lanes,
    misuses,
    on_scalar_unit,
    pitch,
    rest_of,
    use_scratch,
)
from ptopy.sim.ops.vector.overlaps import keep_aligned, keep_apart, keep_in_step
from ptopy.sim.ops.vector.routes import has_long_rows, passed_type
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile
from ptopy.target import LIBRARY_SCRATCH, Pipe, Space
from ptopy.target.units import BLOCK_BYTES, MOST_REPEATS, round_up

_FUNCTIONS = by_class(
    (np.add, pto.TRowExpandAddOp, pto.TColExpandAddOp),
    (np.subtract, pto.TRowExpandSubOp, pto.TColExpandSubOp, pto.TRowExpandExpDifOp, pto.TColExpandExpDifOp),
    (np.multiply, pto.TRowExpandMulOp, pto.TColExpandMulOp),
    (divide, pto.TRowExpandDivOp, pto.TColExpandDivOp),
    (np.maximum, pto.TRowExpandMaxOp, pto.TColExpandMaxOp),
    (np.minimum, pto.TRowExpandMinOp, pto.TColExpandMinOp),
)
_SPREAD_ROWS = 8  # one repeat turns this many values into blocks
_MOST_SPREAD_ROWS = 240  # at a time, when there are more rows than repeats


@meaning(pto.TColExpandOp, pipe=Pipe.V)
def tcolexpand(core: Processor, op: pto.TColExpandOp) -> None:
    dst = core.tile(op.dst)
    if 0 in dst.shape:
        return
    row = core.tile(op.src).window(0, 0, 1, dst.shape[1])
    keep_aligned(core, dst, row)
    core.write(dst, core.read(row))
    if not core.arch.is_a5:  # a2a3/TColExpand.hpp
        copy_rest_of_blocks(core, row, dst)


@meaning(pto.TRowExpandOp, pipe=Pipe.V)
def trowexpand(core: Processor, op: pto.TRowExpandOp) -> None:
    """a2a3/TRowExpand.hpp reads each value on the scalar unit, unless static shapes ask for one block."""
    dst, source = core.tile(op.dst), core.tile(op.src)
    if 0 in dst.shape:
        return
    column = source.window(0, 0, dst.shape[0], 1)
    if dst.shape[0] > 1 and (dst.address, pitch(dst)) != (source.address, pitch(source)):
        keep_apart(core, dst, column)
    if core.arch.is_a5:
        _check_column(core, column)
    if core.arch.is_a5 or _makes_blocks(source, dst):
        core.write(dst, core.read(column))
        return
    with on_scalar_unit(core):
        values = core.read(column)
    core.write(dst, values)
    core.write(rest_of(dst, 2), values)


def _makes_blocks(source: Tile, dst: Tile) -> bool:
    size = dst.type.element_size
    is_static = all(each.type.valid_shape == each.frame.shape for each in (source, dst))
    shapes = (source.frame.shape, dst.frame.cols * size)
    return is_static and size in (2, 4) and shapes == ((dst.frame.rows, 1), BLOCK_BYTES)


def _check_column(core: Processor, column: Tile) -> None:
    """a5/TRowExpand.hpp and TRowExpandBinOp.hpp."""
    if column.shape[0] > 1 and column.frame.cols != pitch(column):
        goes_wrong(core, f"reads a column's values {column.frame.cols} apart", "give that tile one column")


def _whole_and_spread(core: Processor, op: RowCombine | ColumnCombine) -> tuple[Tile, Tile, bool]:
    """The source that is like `dst`, the other, and whether `src0` is the first of these.

    TRowExpandMul.hpp and TColExpandBinOp.hpp tell them apart by valid shape, as the kernel runs.
    """
    shape, first, second = core.tile(op.dst).shape, core.tile(op.src0), core.tile(op.src1)
    fits = [each.shape == shape and each.type.blayout == ROW_MAJOR for each in (first, second)]
    by_rows = isinstance(op, RowCombine)
    if all(fits) and by_rows and not core.arch.is_a5:
        in_order = pitch(first) >= pitch(second)
    elif any(fits):
        in_order = fits[0]
    else:
        misuses(core, "spreads src0 over src1 unless src0 has the valid shape of dst", "give it that shape")
        in_order = first.type.blayout == ROW_MAJOR
    whole, spread = (first, second) if in_order else (second, first)
    return whole.window(0, 0, *shape), spread, in_order


def _combine(
    core: Processor, op: RowCombine | ColumnCombine, whole: Tile, spread: Array, in_order: bool
) -> None:
    dst = core.tile(op.dst)
    keep_in_step(core, dst, whole)
    lhs, rhs = (widened(core.read(whole)), widened(spread))[:: 1 if in_order else -1]
    result = _FUNCTIONS[type(op)](lhs, rhs)
    if type(op) in (pto.TRowExpandExpDifOp, pto.TColExpandExpDifOp):
        if not core.arch.is_a5:  # a2a3/TRowExpandExpdif.hpp and TColExpandExpdif.hpp subtract into dst
            core.write(dst, result)
            drain(core)
            result = widened(core.read(dst))
        result = np.exp(result)
    core.write(dst, result)


def spread_column(core: Processor, tmp: SSAValue | None, rows: int) -> Tile | None:
    """a2a3/TRowExpandBinOp.hpp turns each value into a block, in `tmp` or else in bytes of its own."""
    size = BLOCK_BYTES * (round_up(rows, _SPREAD_ROWS) if rows <= MOST_REPEATS else _MOST_SPREAD_ROWS)
    if tmp is not None:
        return use_scratch(core, tmp, size)
    blocks = bytes_at(*core.machine.locate(core, Space.VEC, LIBRARY_SCRATCH[0]), size)
    core.scratch(blocks)
    return blocks


@meaning(RowCombine, pipe=Pipe.V)
def combine_rows(core: Processor, op: RowCombine) -> None:
    dst = core.tile(op.dst)
    rows, cols = dst.shape
    if not rows or not cols:
        return
    whole, spread, in_order = _whole_and_spread(core, op)
    is_block = spread.type.blayout == ROW_MAJOR
    spread = spread.window(0, 0, rows, BLOCK_BYTES // dst.type.element_size if is_block else 1)
    _check_row_pitches(core, op, whole, spread)
    values = core.read(spread)[:, np.arange(cols) % spread.shape[1]] if is_block else core.read(spread)
    if is_block and cols <= spread.shape[1]:
        keep_in_step(core, dst, spread)
    elif is_block or core.arch.is_a5 or rows > MOST_REPEATS:
        keep_apart(core, dst, spread)
    if not is_block and not core.arch.is_a5:
        blocks = spread_column(core, op.tmp, rows)
        keep_apart(core, blocks, dst, whole, spread)
        drain(core)
        core.scratch(blocks)  # it is in use until the end
    _combine(core, op, whole, values, in_order)


def _check_row_pitches(core: Processor, op: RowCombine, whole: Tile, spread: Tile) -> None:
    """TRowExpandBinOp.hpp."""
    dst, is_block = core.tile(op.dst), spread.type.blayout == ROW_MAJOR
    if is_block and op.tmp is not None and not core.arch.is_a5:
        goes_wrong(core, "takes the spread source for a column when there is a tmp", "leave tmp out")
    if dst.shape[0] == 1:
        return
    if is_block and pitch(spread) != spread.shape[1]:
        goes_wrong(
            core, "takes the rows of the spread source to be one block apart", "copy it to such a tile"
        )
    if core.arch.is_a5 and not is_block:
        _check_column(core, spread)
    passed = passed_type(op, core.arch)
    if core.arch.is_a5 and whole.type.cols != passed.cols == passed.valid_cols and passed.cols < lanes(dst):
        goes_wrong(core, "reads the whole source at the pitch of dst", "give dst a dynamic valid width")


@meaning(ColumnCombine, pipe=Pipe.V)
def combine_columns(core: Processor, op: ColumnCombine) -> None:
    dst = core.tile(op.dst)
    rows, cols = dst.shape
    if not rows or not cols:
        return
    whole, spread, in_order = _whole_and_spread(core, op)
    row = spread.window(0, 0, 1, cols)
    (keep_apart if rows > 1 else keep_in_step)(core, dst, row)
    passed = passed_type(op, core.arch)
    overflows = rows > MOST_REPEATS or (rows > 1 and any(map(has_long_rows, (passed, whole.type))))
    if not core.arch.is_a5 and passed.valid_cols == passed.cols and overflows:
        # a2a3/TColExpandBinOp.hpp
        goes_wrong(core, "counts rows, and the blocks in one, in 8 bits", "give dst a dynamic valid width")
    _combine(core, op, whole, core.read(row), in_order)
