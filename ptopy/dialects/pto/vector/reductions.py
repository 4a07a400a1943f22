"""Reductions of each row or each column to one value."""

from __future__ import annotations

from typing import Any

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE
from ptopy.dialects.pto.extents import as_passed, valid_at
from ptopy.dialects.pto.rules import on_a5, same_dtype
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType, largest_valid_shape
from ptopy.dialects.pto.vector.base import (
    FLOATS,
    VECTOR_AND_SCALAR,
    WIDE,
    VectorOp,
    lanes_of,
    scratch_like,
    scratch_row,
)
from ptopy.dialects.pto.vector.lints import writes_blocks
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
from ptopy.target.units import BLOCK_BYTES, REDUCED_BY_BLOCKS, REPEAT_BYTES, ceil_div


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


def _rows_of_scratch_are_apart(op: RowReduction, arch: Arch) -> None:
    if op.tmp is None or not (least := op.folded_bytes(arch)):
        return
    rows, cols = valid_at(op, op.src)
    is_copied = (cols or 0) < 2 * lanes_of(op.src.type)  # then a short `tmp` makes the library do nothing
    found = as_passed(op.tmp).cols * op.src.type.element_size
    if found < least and (rows != 1 or is_copied):
        raise op.error(
            f"needs {least} bytes in each row of tmp on {arch}, got {found}",
            "leave tmp out, and the compiler supplies one",
        )


class RowReduction(WithWorkspace):
    """A2/A3 finishes products and integers on the scalar unit, between two flags, in one block of `tmp`."""

    A5_TYPES = f"i8 ui8 {WIDE}"
    A3_EVENTS = VECTOR_AND_SCALAR
    RULES = [*_ROW_RULES, with_scratch(same_dtype("src tmp"))]
    LINTS = [_rows_of_scratch_are_apart]

    def folded_repeats(self, repeats: int) -> int:
        """How many repeats are left of a long row of floats after its first folding."""
        return 1

    def folded_bytes(self, arch: Arch) -> int:
        """What each row surely takes of its row of `tmp` (a2a3/TRowReduceOps.hpp)."""
        src, (rows, cols) = self.src.type, valid_at(self, self.src)
        if arch.is_a5 or rows == 0 or src.dtype not in FLOATS.split() or self._goes_by_blocks():
            return 0
        length = (cols or 0) * src.element_size
        return REPEAT_BYTES * self.folded_repeats(length // REPEAT_BYTES) if length > REPEAT_BYTES else 0

    def _goes_by_blocks(self) -> bool:
        src, dst = as_passed(self.src), self.dst.type
        is_whole = src.dtype == "f32" and src.valid_shape == src.shape in REDUCED_BY_BLOCKS
        return is_whole and dst.blayout != ROW_MAJOR and dst.valid_cols == 1

    def scratch_reach(self, arch: Arch) -> int:
        if self.tmp is None or arch.is_a5 or not self.folded_repeats(1):
            return 0
        if self._goes_by_blocks():
            return self.src.type.size // 8
        rows, row = valid_at(self, self.src)[ROWS] or 1, self.folded_bytes(arch)
        return row and (rows - 1) * as_passed(self.tmp).cols * self.src.type.element_size + row


@irdl_op_definition
class TRowSumOp(RowReduction):
    """dst[i, 0] = the sum of row i of src"""

    name = "pto.trowsum"
    A5_TYPES = WIDE
    RULES = _ROW_RULES

    def folded_repeats(self, repeats: int) -> int:
        return max(repeats // 2, 1)


@irdl_op_definition
class TRowProdOp(RowReduction):
    """dst[i, 0] = the product of row i of src"""

    name = "pto.trowprod"
    A5_TYPES = ""

    def folded_repeats(self, repeats: int) -> int:
        return 0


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
    LINTS = [writes_blocks]


def _wide_enough_for_pairs(op: Any, arch: Arch) -> None:
    _check_pairs_fit(op, op.src.type.valid_cols)


def _wide_enough_at_run_time(op: Any, arch: Arch) -> None:
    _check_pairs_fit(op, valid_at(op, op.src)[COLS])


def _check_pairs_fit(op: Any, least: int | None) -> None:
    found = op.tmp.type.cols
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
    LINTS = [*ColumnReduction.LINTS, with_scratch(_wide_enough_at_run_time)]

    @property
    def PRINTS_DEFAULTS(self) -> bool:  # type: ignore[override]
        return self.tmp is not None

    def uses_scratch(self, arch: Arch) -> bool:
        return True

    def sums_in_pairs(self, arch: Arch) -> bool:
        """Whether ptopy keeps the library's order: for f32 on A5, if `tmp` holds the pairs.

        Integers give one sum in any order, and narrow floats are summed in f32.
        """
        source, tmp = self.src.type, self.tmp
        has_room = tmp is not None and tmp.type.rows >= largest_valid_shape(source)[ROWS] // 2
        return arch.is_a5 and bool(self.is_binary) and source.dtype == "f32" and has_room

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        """Only the sum in pairs touches `tmp` (TColSum.hpp)."""
        return super().kept_apart(arch) if self.is_binary else [(self.dst, self.src)]

    def scratch_need(self, arch: Arch) -> TileBufType | None:
        src = scratch_like(self.src.type)
        pairs = max(ceil_div(largest_valid_shape(src)[ROWS], 2), 1)
        return TileBufType(Space.VEC, src.dtype, pairs, src.cols) if self.is_binary else None

    def scratch_reach(self, arch: Arch) -> int:
        pairs = (valid_at(self, self.src)[ROWS] or 0) // 2 if self.is_binary else 0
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
