"""Reductions of each row or each column to one value."""

from __future__ import annotations

from typing import Any

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE
from ptopy.dialects.pto.rules import on_a5, same_dtype
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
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
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_operand_def, prop_def
from ptopy.dialects.utils.properties import BOOL
from ptopy.target import Arch, Space


def _column_vector(op: WithWorkspace, arch: Arch) -> None:
    dst = op.dst.type
    if dst.blayout != ROW_MAJOR and dst.cols != 1:
        raise op.error(f"expects a col_major dst to have 1 column, got {dst.cols}")


ROW_LAYOUTS = [*plain_rows("src"), unboxed("dst"), _column_vector]
ROW_EXTENTS = [not_empty("src"), same_valid(ROWS, "src dst"), one_valid(COLS, "dst")]


class WithWorkspace(VectorOp):
    """A reduction whose call always takes `tmp`."""

    src = operand_def(TILE, READ)
    tmp = opt_operand_def(TILE)
    dst = operand_def(TILE, WRITE)

    IN_PLACE = False
    A3_EVENTS = VECTOR_AND_SCALAR

    def scratch_need(self, arch: Arch) -> TileBufType:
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
    A5_TYPES = f"i8 ui8 {WIDE}"
    RULES = [*_ROW_RULES, with_scratch(same_dtype("src tmp"))]

    def scratch_reach(self, arch: Arch) -> int:
        """A2/A3 first folds a long row of floats into one repeat, in that row of `tmp`."""
        src, tmp = self.src.type, self.tmp
        rows, length = src.valid_rows, (src.valid_cols or 0) * src.element_size
        if arch.is_a5 or tmp is None or not rows or length <= REPEAT_BYTES or src.dtype not in FLOATS.split():
            return 0
        return (rows - 1) * tmp.type.cols * src.element_size + REPEAT_BYTES


@irdl_op_definition
class TRowSumOp(RowReduction):
    """dst[i, 0] = the sum of row i of src"""

    name = "pto.trowsum"
    A5_TYPES = WIDE
    RULES = _ROW_RULES


@irdl_op_definition
class TRowProdOp(RowReduction):
    """dst[i, 0] = the product of row i of src"""

    name = "pto.trowprod"
    A5_TYPES = ""


@irdl_op_definition
class TRowMaxOp(RowReduction):
    """dst[i, 0] = the maximum of row i of src"""

    name = "pto.trowmax"


@irdl_op_definition
class TRowMinOp(RowReduction):
    """dst[i, 0] = the minimum of row i of src"""

    name = "pto.trowmin"


class ColumnReduction(VectorOp):
    src = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)

    IN_PLACE = False
    RULES = [
        same_dtype("src dst"),
        *plain_rows("src dst"),
        unless_idle(same_valid(COLS, "src dst"), on_a5(not_empty("src"))),
    ]


def _wide_enough_for_pairs(op: Any, arch: Arch) -> None:
    least, found = op.src.type.valid_cols, op.tmp.type.cols
    if op.is_binary and least is not None and found < least:
        raise op.error(f"expects tmp to have at least {least} columns, as src has, for isBinary, got {found}")


@irdl_op_definition
class TColSumOp(ColumnReduction):
    """dst[0, j] = the sum of column j of src, in pairs if `isBinary`"""

    name = "pto.tcolsum"
    src = operand_def(TILE, READ)
    tmp = opt_operand_def(TILE)
    dst = operand_def(TILE, WRITE)
    is_binary = prop_def(BOOL, False, prop_name="isBinary")

    ATTRIBUTES_INSIDE = True
    RULES = [
        *ColumnReduction.RULES,
        with_scratch(same_dtype("src tmp"), *plain_rows("tmp"), _wide_enough_for_pairs),
    ]

    @property
    def PRINTS_DEFAULTS(self) -> bool:  # type: ignore[override]
        return self.tmp is not None

    def uses_scratch(self, arch: Arch) -> bool:
        return True

    def scratch_need(self, arch: Arch) -> TileBufType | None:
        src = self.src.type
        pairs = max(ceil_div(largest_valid_shape(src)[ROWS], 2), 1)
        return TileBufType(Space.VEC, src.dtype, pairs, src.cols) if self.is_binary else None

    def scratch_reach(self, arch: Arch) -> int:
        pairs = (self.src.type.valid_rows or 0) // 2 if self.is_binary else 0
        return 0 if self.tmp is None else pairs * self.tmp.type.cols * self.tmp.type.element_size


@irdl_op_definition
class TColProdOp(ColumnReduction):
    """dst[0, j] = the product of column j of src"""

    name = "pto.tcolprod"
    A5_TYPES = "ui16 ui32 bf16"


@irdl_op_definition
class TColMaxOp(ColumnReduction):
    """dst[0, j] = the maximum of column j of src"""

    name = "pto.tcolmax"


@irdl_op_definition
class TColMinOp(ColumnReduction):
    """dst[0, j] = the minimum of column j of src"""

    name = "pto.tcolmin"
