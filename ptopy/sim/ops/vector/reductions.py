"""Reductions of each valid row or column of `src`, to a value or to its position."""

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.tile_type import ROW_MAJOR
from ptopy.sim.dtypes import Array, widened
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.arithmetic import by_class
from ptopy.sim.ops.vector.library import (
    copy_rest_of_blocks,
    drain,
    lanes,
    on_scalar_unit,
    pitch,
    rest_of,
    use_scratch,
    use_scratch_rows,
)
from ptopy.sim.ops.vector.overlaps import keep_aligned, keep_apart
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile
from ptopy.target import DTYPES, Pipe
from ptopy.target.units import BLOCK_BYTES, REDUCED_BY_BLOCKS, REPEAT_BYTES, round_up

_Row = pto.TRowSumOp | pto.TRowProdOp | pto.TRowMaxOp | pto.TRowMinOp
_RowArg = pto.TRowArgMaxOp | pto.TRowArgMinOp
_Column = pto.TColSumOp | pto.TColProdOp | pto.TColMaxOp | pto.TColMinOp
_ColumnArg = pto.TColArgMaxOp | pto.TColArgMinOp
_Reduction = _Row | _RowArg | _Column | _ColumnArg

_REDUCTIONS = by_class(
    (np.sum, pto.TRowSumOp, pto.TColSumOp),
    (np.prod, pto.TRowProdOp, pto.TColProdOp),
    (np.max, pto.TRowMaxOp, pto.TColMaxOp),
    (np.min, pto.TRowMinOp, pto.TColMinOp),
    (np.argmax, pto.TRowArgMaxOp, pto.TColArgMaxOp),
    (np.argmin, pto.TRowArgMinOp, pto.TColArgMinOp),
)
_BLOCKS_IN_A_REPEAT = REPEAT_BYTES // BLOCK_BYTES


@meaning(*_REDUCTIONS, pipe=Pipe.V)
def reduction(core: Processor, op: _Reduction) -> None:
    """Narrow floats are accumulated in f32."""
    source, dst = core.tile(op.src), core.tile(op.dst)
    if 0 in source.shape or 0 in dst.shape:
        return
    axis = int(isinstance(op, _Row | _RowArg))
    content = widened(core.read(source))
    in_pairs = isinstance(op, pto.TColSumOp) and op.sums_in_pairs(core.arch) and len(content) > 1
    result = (
        _summed_in_pairs(content) if in_pairs else _REDUCTIONS[type(op)](content, axis=axis, keepdims=True)
    )
    dst = dst.window(0, 0, *result.shape)
    # The positions in a column are wider than the values, or on A2/A3 are cleared first.
    is_early = isinstance(op, _ColumnArg) and (
        not core.arch.is_a5 or dst.type.element_size > source.type.element_size
    )
    (keep_apart if is_early else keep_aligned)(core, dst, source)
    if not (core.machine.program.leans_on_library or core.arch.is_a5) and isinstance(op, _Row) and op.tmp:
        core.scratch(core.tile(op.tmp).whole())
    if isinstance(op, _Column):
        _start_columns(core, op, source, dst)
    elif not core.arch.is_a5 and _start_on_a3(core, op, source):
        with on_scalar_unit(core):
            core.write(dst, result)
        return
    core.write(dst, result)
    is_one_copy = isinstance(op, pto.TColSumOp) and op.tmp is None and source.shape[0] == 1
    if not is_one_copy:  # every other path of A2/A3 ends with a barrier
        drain(core)


def _summed_in_pairs(rows: Array) -> Array:
    """An odd row joins the last pair (a5/TColSum.hpp)."""
    while len(rows) > 1:
        pairs = rows[:-1:2] + rows[1::2]
        if len(rows) % 2:
            pairs[-1] += rows[-1]
        rows = pairs
    return rows


def _fold_rows(core: Processor, tmp: SSAValue | None, source: Tile, rows: int, row_bytes: int) -> None:
    """Partial results go to the rows of tmp, which may be the very rows of `source`."""
    if tmp is not None:
        is_alike = rows == 1 or pitch(core.tile(tmp)) == pitch(source)
        (keep_aligned if is_alike else keep_apart)(core, use_scratch_rows(core, tmp, rows, row_bytes), source)


def _start_columns(core: Processor, op: _Column, source: Tile, dst: Tile) -> None:
    """a2a3/TColReduceOps.hpp and TColSum.hpp copy whole blocks to `dst`. Only a tree of sums uses tmp."""
    (rows, cols), size = source.shape, source.type.element_size
    if (
        isinstance(op, pto.TColSumOp)
        and op.is_binary
        and op.tmp is not None
        and (rows > 1 or core.arch.is_a5)
    ):
        width = (
            min(cols, lanes(source)) if core.arch.is_a5 else cols
        )  # a5/TColSum.hpp takes a strip at a time
        _fold_rows(core, op.tmp, source, max(rows // 2, 1), width * size)
        drain(core)
        if not core.arch.is_a5:
            core.scratch(rest_of(dst))
    elif not core.arch.is_a5:
        copy_rest_of_blocks(core, source.window(0, 0, 1, cols), dst)


def _start_on_a3(core: Processor, op: _Row | _RowArg | _ColumnArg, source: Tile) -> bool:
    """The work in tmp, up to a barrier. The result is whether the scalar unit does the rest."""
    (rows, cols), size = source.shape, source.type.element_size
    repeats = cols // lanes(source)
    if isinstance(op, _ColumnArg):  # a2a3/TColReduceIdx.hpp: a counter, the best values, and 16-bit indices
        strip = min(round_up(cols * size, BLOCK_BYTES), REPEAT_BYTES)
        keep_apart(
            core, use_scratch(core, op.tmp, strip * (3 if size == 2 else 2)), source, core.tile(op.dst)
        )
        return False
    if isinstance(op, _Row) and (type(op) is pto.TRowProdOp or not DTYPES[source.dtype].is_float):
        # a2a3/TRowProd.hpp, and integers in TRowSum.hpp, fold each row into one block.
        results = [core.tile(op.dst)] if rows > 1 else []
        keep_apart(core, use_scratch(core, op.tmp, BLOCK_BYTES), source, *results)
        return True
    if cols <= lanes(source):
        return False
    if isinstance(op, _RowArg):  # a2a3/TRowReduceIdxOps.hpp: a value and an index for each repeat
        count = -(-cols // lanes(source))
        row_bytes = round_up(2 * count * size, BLOCK_BYTES) + count * size
        _fold_rows(core, op.tmp, source, rows, row_bytes)
        return True
    # a2a3/TRowReduceOps.hpp. TRowSum.hpp adds the repeats of a row in pairs.
    is_static = source.type.valid_shape == source.frame.shape and op.dst.type.valid_cols == 1
    if (
        is_static
        and source.dtype == "f32"
        and source.shape in REDUCED_BY_BLOCKS
        and op.dst.type.blayout != ROW_MAJOR
    ):
        keep_aligned(core, use_scratch(core, op.tmp, rows * cols * size // _BLOCKS_IN_A_REPEAT), source)
    else:
        kept = max(repeats // 2, 1) if type(op) is pto.TRowSumOp else 1
        _fold_rows(core, op.tmp, source, rows, kept * REPEAT_BYTES)
    drain(core)
    return False
