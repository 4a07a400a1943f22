"""Where each row or column has its largest or smallest value. The first wins a tie."""

from __future__ import annotations

from typing import Any

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.extents import as_passed, valid_at
from ptopy.dialects.pto.rules import dtypes, on_a3, row_major, same_dtype
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.dialects.pto.vector.base import INTEGERS, VECTOR_AND_SCALAR, lanes_of
from ptopy.dialects.pto.vector.lints import library_lacks, read_after_dst, when
from ptopy.dialects.pto.vector.reductions import ROW_EXTENTS, ROW_LAYOUTS, WithWorkspace
from ptopy.dialects.pto.vector.rules import (
    COLS,
    ROWS,
    check_valid_at_least,
    not_empty,
    one_valid,
    plain_rows,
    same_valid,
    with_scratch,
)
from ptopy.target import Arch
from ptopy.target.units import BLOCK_BYTES, REPEAT_BYTES, ceil_div, round_up

_EXACT_IN_F16 = 2048
_INDEX_TYPE = dtypes("dst", "i32 ui32")


def _stride(src: TileBufType) -> int | None:
    """The elements that hold a value and an index for each repeat of a row."""
    if src.valid_cols is None:
        return None
    repeats, block = (
        ceil_div(src.valid_cols * src.element_size, REPEAT_BYTES),
        BLOCK_BYTES // src.element_size,
    )
    return round_up(2 * repeats, block) + round_up(repeats, block)


def _row_workspace(op: Any, arch: Arch) -> None:
    src, tmp = op.src.type, op.tmp.type
    if tmp.valid_shape == src.valid_shape:
        return
    rows, cols, reason = src.valid_rows, _stride(src), f"for {src.valid_cols} valid columns of src"
    if (src.valid_cols or 0) * src.element_size <= REPEAT_BYTES:
        rows, cols = (rows, 2) if tmp.blayout == ROW_MAJOR else (rows and 2 * rows, 1)
    check_valid_at_least(op, "tmp", ROWS, rows, f"for {src.valid_rows} valid rows of src")
    check_valid_at_least(op, "tmp", COLS, cols, reason)


def _column_workspace(op: Any, arch: Arch) -> None:
    src = op.src.type
    if op.tmp.type.valid_shape != src.valid_shape:
        check_valid_at_least(op, "tmp", ROWS, 1, f"on {arch}")
        check_valid_at_least(op, "tmp", COLS, _stride(src), f"for {src.valid_cols} valid columns of src")


class RowArgReduction(WithWorkspace):
    TYPED, A5_TYPES = "src", "ui16 ui32 bf16"
    A3_EVENTS = VECTOR_AND_SCALAR
    RULES = [_INDEX_TYPE, *ROW_LAYOUTS, *ROW_EXTENTS, with_scratch(same_dtype("src tmp"), _row_workspace)]

    def scratch_reach(self, arch: Arch) -> int:
        """A row of more than one repeat works in its row of `tmp` (a2a3/TRowReduceIdxOps.hpp)."""
        src, (rows, cols) = self.src.type, valid_at(self, self.src)
        if arch.is_a5 or self.tmp is None or not rows or (cols or 0) <= lanes_of(src):
            return 0
        stride = _stride(src.replace(valid_cols=cols)) or 0
        return ((rows - 1) * as_passed(self.tmp).cols + stride) * src.element_size


@irdl_op_definition
class TRowArgMaxOp(RowArgReduction):
    """dst[i, 0] = the column of the maximum of row i of src"""

    name = "pto.trowargmax"


@irdl_op_definition
class TRowArgMinOp(RowArgReduction):
    """dst[i, 0] = the column of the minimum of row i of src"""

    name = "pto.trowargmin"


def _rows_count_in_f16(op: ColumnArgReduction, arch: Arch) -> None:
    if op.src.type.element_size == 2 and (rows := valid_at(op, op.src)[ROWS] or 0) > _EXACT_IN_F16 + 1:
        raise op.error(f"rounds an index above {_EXACT_IN_F16} to f16 on {arch}, and src has {rows} rows")


class ColumnArgReduction(WithWorkspace):
    TYPED, TYPES, A5_TYPES = "src", f"{INTEGERS} f16 f32", ""
    RULES = [
        _INDEX_TYPE,
        *plain_rows("src dst"),
        row_major("tmp"),
        not_empty("src"),
        one_valid(ROWS, "dst"),
        same_valid(COLS, "src dst"),
        with_scratch(same_dtype("src tmp"), _column_workspace),
    ]
    LINTS = [
        library_lacks("src", a3="i8 ui8 i16 i32"),
        on_a3(_rows_count_in_f16),
        # For 32-bit values it keeps the indices in `dst`, which it clears first (a2a3/TColReduceIdx.hpp).
        on_a3(when(lambda op: op.src.type.element_size == 4, read_after_dst("src"))),
    ]

    def _bytes_for(self, cols: int) -> int:
        """Two stretches of at most a repeat, or three of 2-byte elements (a2a3/TColReduceIdx.hpp)."""
        size = self.src.type.element_size
        return (3 if size == 2 else 2) * min(round_up(cols * size, BLOCK_BYTES), REPEAT_BYTES)

    def scratch_reach(self, arch: Arch) -> int:
        return 0 if arch.is_a5 else self._bytes_for(valid_at(self, self.src)[COLS] or 0)

    def scratch_need(self, arch: Arch) -> TileBufType:
        like_source = super().scratch_need(arch)
        short = not arch.is_a5 and like_source.size < self._bytes_for(like_source.cols)
        return like_source.replace(rows=3) if short else like_source


@irdl_op_definition
class TColArgMaxOp(ColumnArgReduction):
    """dst[0, j] = the row of the maximum of column j of src"""

    name = "pto.tcolargmax"


@irdl_op_definition
class TColArgMinOp(ColumnArgReduction):
    """dst[0, j] = the row of the minimum of column j of src"""

    name = "pto.tcolargmin"
