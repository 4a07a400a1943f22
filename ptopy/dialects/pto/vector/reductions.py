"""Reductions of each row or each column to one value."""

from __future__ import annotations

from typing import Any

from ptopy.dialects.pto.base import TILE
from ptopy.dialects.pto.rules import on_a5, same_dtype
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileType
from ptopy.dialects.pto.vector.base import (
    BLOCK_BYTES,
    FLOATS,
    REPEAT_BYTES,
    VECTOR_AND_SCALAR,
    WIDE,
    VectorOp,
    ceil_div,
    largest_valid_shape,
    scratch_like,
    scratch_row,
)
from ptopy.dialects.pto.vector.rules import (
    COLS,
    ROWS,
    not_empty,
    one_valid,
    plain_rows,
    same_valid,
    scratch_is_large_enough,
    unboxed,
    unless_idle,
    with_scratch,
)
from ptopy.ir import BOOL, READ, WRITE, Operand, OptionalOperand, Prop
from ptopy.target import Arch, Space


def _column_vector(op: Any, arch: Arch) -> None:
    dst = op.dst.type
    if dst.blayout != ROW_MAJOR and dst.cols != 1:
        raise op.error(f"expects a col_major dst to have 1 column, got {dst.cols}")


ROW_LAYOUTS = [*plain_rows("src"), unboxed("dst"), _column_vector]
ROW_EXTENTS = [not_empty("src"), same_valid(ROWS, "src dst"), one_valid(COLS, "dst")]


class WithWorkspace(VectorOp):
    """A reduction whose call always takes `tmp`."""

    src = Operand(TILE, READ)
    tmp = OptionalOperand(TILE)
    dst = Operand(TILE, WRITE)

    in_place = False
    a3_events = VECTOR_AND_SCALAR

    def scratch_need(self, arch: Arch) -> TileType:
        return scratch_row(self.src.type.dtype) if arch.is_a5 else scratch_like(self.src.type)

    def scratch_bytes(self) -> int:
        return BLOCK_BYTES


_ROW_RULES = [
    same_dtype("src dst"),
    *ROW_LAYOUTS,
    unless_idle(*ROW_EXTENTS),
    with_scratch(scratch_is_large_enough),
]


class RowReduction(WithWorkspace):
    a5_types = f"i8 ui8 {WIDE}"
    rules = [*_ROW_RULES, with_scratch(same_dtype("src tmp"))]

    def scratch_reach(self, arch: Arch) -> int:
        """A2/A3 first folds a long row of floats into one repeat, in that row of `tmp`."""
        src, tmp = self.src.type, self.tmp
        rows, length = src.valid_rows, (src.valid_cols or 0) * src.element_size
        if arch.is_a5 or tmp is None or not rows or length <= REPEAT_BYTES or src.dtype not in FLOATS.split():
            return 0
        return (rows - 1) * tmp.type.cols * src.element_size + REPEAT_BYTES


class TRowSum(RowReduction):
    """dst[i, 0] = the sum of row i of src"""

    name = "pto.trowsum"
    a5_types = WIDE
    rules = _ROW_RULES


class TRowProd(RowReduction):
    """dst[i, 0] = the product of row i of src"""

    name = "pto.trowprod"
    a5_types = ""


class TRowMax(RowReduction):
    """dst[i, 0] = the maximum of row i of src"""

    name = "pto.trowmax"


class TRowMin(RowReduction):
    """dst[i, 0] = the minimum of row i of src"""

    name = "pto.trowmin"


class ColumnReduction(VectorOp):
    src = Operand(TILE, READ)
    dst = Operand(TILE, WRITE)

    in_place = False
    rules = [
        same_dtype("src dst"),
        *plain_rows("src dst"),
        unless_idle(same_valid(COLS, "src dst"), on_a5(not_empty("src"))),
    ]


def _wide_enough_for_pairs(op: Any, arch: Arch) -> None:
    least, found = op.src.type.valid_cols, op.tmp.type.cols
    if op.is_binary and least is not None and found < least:
        raise op.error(f"expects tmp to have at least {least} columns, as src has, for isBinary, got {found}")


class TColSum(ColumnReduction):
    """dst[0, j] = the sum of column j of src, in pairs if `isBinary`"""

    name = "pto.tcolsum"
    src = Operand(TILE, READ)
    tmp = OptionalOperand(TILE)
    dst = Operand(TILE, WRITE)
    is_binary = Prop(BOOL, False, key="isBinary")

    attributes_inside = True
    rules = [
        *ColumnReduction.rules,
        with_scratch(same_dtype("src tmp"), *plain_rows("tmp"), _wide_enough_for_pairs),
    ]

    @property
    def prints_defaults(self) -> bool:  # type: ignore[override]
        return self.tmp is not None

    def uses_scratch(self, arch: Arch) -> bool:
        return True

    def scratch_need(self, arch: Arch) -> TileType | None:
        src = self.src.type
        pairs = max(ceil_div(largest_valid_shape(src)[ROWS], 2), 1)
        return TileType.of(Space.VEC, src.dtype, pairs, src.cols) if self.is_binary else None

    def scratch_reach(self, arch: Arch) -> int:
        pairs = (self.src.type.valid_rows or 0) // 2 if self.is_binary else 0
        return 0 if self.tmp is None else pairs * self.tmp.type.cols * self.tmp.type.element_size


class TColProd(ColumnReduction):
    """dst[0, j] = the product of column j of src"""

    name = "pto.tcolprod"
    a5_types = "ui16 ui32 bf16"


class TColMax(ColumnReduction):
    """dst[0, j] = the maximum of column j of src"""

    name = "pto.tcolmax"


class TColMin(ColumnReduction):
    """dst[0, j] = the minimum of column j of src"""

    name = "pto.tcolmin"
