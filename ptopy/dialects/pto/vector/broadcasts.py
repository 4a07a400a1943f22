"""Ops that spread one value over each row or each column."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, Rule
from ptopy.dialects.pto.extents import as_passed, most_valid_at, valid_at
from ptopy.dialects.pto.rules import may_equal, on_a5, row_major, same_dtype, same_valid_shape
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType, largest_valid_shape
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.pto.vector.base import (
    FLOATS,
    INTEGERS,
    MOVABLE,
    VECTOR_AND_SCALAR,
    WIDE,
    VectorOp,
    has_long_rows,
    lanes_of,
    precision,
    scratch_row,
    with_dynamic_shape,
)
from ptopy.dialects.pto.vector.lints import NO_BUILD, read_after_dst, when, writes_blocks, writes_pairs
from ptopy.dialects.pto.vector.paths import every_strip
from ptopy.dialects.pto.vector.rules import (
    COLS,
    ROWS,
    not_empty,
    plain_rows,
    same_valid,
    scratch_for_high_precision,
    scratch_is_large_enough,
    unboxed,
    unless_idle,
    with_scratch,
)
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_operand_def
from ptopy.target import Arch
from ptopy.target.units import BLOCK_BYTES, MOST_REPEATS, REPEAT_BYTES, ceil_div

# A2/A3 widens each row's value to a block, eight rows a repeat and at most this many rows at once.
_ROWS_AT_ONCE = 256
_REPEATS_WHEN_LOOPING = 30


class Expand(VectorOp):
    src = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)

    TYPES, A5_TYPES = MOVABLE, WIDE
    IN_PLACE = False


def _one_valid_column(op: TRowExpandOp, arch: Arch) -> None:
    if (found := op.src.type.valid_cols or 1) != 1:
        raise op.error(f"has a src of {found} valid columns, but the {arch} library takes 1: {NO_BUILD}")


@irdl_op_definition
class TRowExpandOp(Expand):
    """dst[i, j] = src[i, 0]"""

    name = "pto.trowexpand"
    A3_EVENTS = VECTOR_AND_SCALAR  # around the scalar unit's read of each value (a2a3/TRowExpand.hpp)
    LINTS = [writes_pairs, on_a5(_one_valid_column)]
    RULES = [
        same_dtype("src dst"),
        unboxed("src"),
        *plain_rows("dst"),
        unless_idle(same_valid(ROWS, "src dst"), not_empty("src dst")),
    ]


@irdl_op_definition
class TColExpandOp(Expand):
    """dst[i, j] = src[0, j]"""

    name = "pto.tcolexpand"
    RULES = [same_dtype("src dst"), *plain_rows("src dst"), unless_idle(same_valid(COLS, "src dst"))]
    LINTS = [writes_blocks]


class Combine(VectorOp):
    """A whole tile combined with values that are spread over it. A2/A3 works in column strips or by rows."""

    FILLS_DESTINATION = True
    A5_TYPES = "i8 ui8 ui16 ui32 bf16"

    def spread_name(self) -> str:
        return "src1"

    def strip_starts(self, cols: int) -> Sequence[int]:
        return every_strip(cols, self.operands[-1].type)

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        return [*super().kept_apart(arch), (self.operands[-1], getattr(self, self.spread_name()))]


def _one_value_a_row(op: RowCombine, arch: Arch) -> None:
    name = op.spread_name()
    same_valid_shape(f"{'src0' if name == 'src1' else 'src1'} dst")(op, arch)
    same_valid(ROWS, f"{name} dst")(op, arch)
    spread = getattr(op, name).type
    width = BLOCK_BYTES // spread.element_size if spread.blayout == ROW_MAJOR else 1
    if not may_equal(spread.valid_cols, width):
        raise op.error(
            f"expects {name} to be one col_major column or one row_major 32-byte block for each row, "
            f"got {spread.blayout} with valid={shape_text(spread.valid_shape)}"
        )


def _scratch_is_for_a_column(op: RowCombine, arch: Arch) -> None:
    if not op.spreads_column():
        raise op.error(f"takes tmp on {arch} only with a col_major {op.spread_name()}, got row_major")


def _spread_rows_are_adjacent(op: RowCombine, arch: Arch) -> None:
    """TRowExpandBinOp.hpp steps from block to block. On A5 it steps down a column by the tile's width."""
    name = op.spread_name()
    spread = as_passed(getattr(op, name))
    column_step = (spread.cols if arch.is_a5 else 1) * spread.element_size
    taken = column_step if op.spreads_column() else BLOCK_BYTES
    if taken != (pitch := spread.offset_of(1, 0)) and most_valid_at(op, op.dst)[ROWS] > 1:
        raise op.error(
            f"takes the rows of {name} to be {taken} bytes apart on {arch}, but they are {pitch}",
            f"give {name} a tile of just one {'column' if op.spreads_column() else '32-byte block a row'}",
        )


_ROW_TYPES = [same_dtype("src0 src1 dst"), row_major("dst")]
_ROW_SHAPES = unless_idle(_one_value_a_row, not_empty("dst"))
_ROW_SCRATCH = unless_idle(with_scratch(_scratch_is_for_a_column))
_SCRATCH_TYPE = with_scratch(same_dtype("tmp dst"))


class RowCombine(Combine):
    """Either source may be the one that is spread. If it is row-major, each row holds a 32-byte block."""

    src0 = operand_def(TILE, READ)
    src1 = operand_def(TILE, READ)
    tmp = opt_operand_def(TILE)
    dst = operand_def(TILE, WRITE)

    HAS_OWN_SCRATCH = True
    RULES = [*_ROW_TYPES, _ROW_SHAPES, _ROW_SCRATCH]
    LINTS: ClassVar[Sequence[Rule]] = [_spread_rows_are_adjacent]
    SHAPE_RULES = [unless_idle(with_scratch(scratch_is_large_enough))]

    def spread_name(self) -> str:
        src0, src1, dst = self.src0.type, self.src1.type, self.dst.type
        if src1.blayout != ROW_MAJOR:
            return "src1"
        narrower = src0.cols < largest_valid_shape(dst)[COLS] <= src1.cols
        differs = not may_equal(src0.valid_cols, dst.valid_cols)
        return "src0" if src0.blayout != ROW_MAJOR or narrower or differs else "src1"

    def passed_dst(self, arch: Arch) -> TileBufType | None:
        """a5/TRowExpandBinOp.hpp steps through the source by the width of a narrow, statically full `dst`."""
        dst, whole = self.dst.type, (self.src0 if self.spread_name() == "src1" else self.src1).type
        is_flat = arch.is_a5 and dst.valid_cols == dst.cols < lanes_of(dst) and dst.rows > 1
        return with_dynamic_shape(dst) if is_flat and whole.cols != dst.cols else None

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        """A2/A3 has copied all of a short column to scratch before it writes `dst`."""
        pairs, spread = super().kept_apart(arch), getattr(self, self.spread_name())
        is_copied = not arch.is_a5 and self.spreads_column() and spread.type.rows < _ROWS_AT_ONCE
        return [pair for pair in pairs if not is_copied or pair != (self.dst, spread)]

    def spreads_column(self) -> bool:
        return bool(getattr(self, self.spread_name()).type.blayout != ROW_MAJOR)

    def scratch_bytes(self) -> int:
        rows = largest_valid_shape(self.dst.type)[ROWS]
        return REPEAT_BYTES * min(ceil_div(rows, 8), _REPEATS_WHEN_LOOPING)

    def scratch_reach(self, arch: Arch) -> int:
        """It loops only from 256 rows on (a2a3/TRowExpandBinOp.hpp)."""
        rows = valid_at(self, self.dst)[ROWS] or 0
        return REPEAT_BYTES * ceil_div(rows, 8) if rows < _ROWS_AT_ONCE and not arch.is_a5 else 0

    def scratch_need(self, arch: Arch) -> TileBufType | None:
        if arch.is_a5 or not self.spreads_column():
            return None
        return scratch_row(self.dst.type.dtype, _ROWS_AT_ONCE * BLOCK_BYTES)


@irdl_op_definition
class TRowExpandAddOp(RowCombine):
    """dst[i, j] = src0[i, j] + src1[i, 0]"""

    name = "pto.trowexpandadd"


class LooseRowCombine(RowCombine):
    """PTOAS takes sources of any shape for these."""

    RULES = [*_ROW_TYPES, _ROW_SCRATCH]
    LINTS = [unless_idle(_one_value_a_row, not_empty("dst"), _spread_rows_are_adjacent)]


@irdl_op_definition
class TRowExpandSubOp(LooseRowCombine):
    """dst[i, j] = src0[i, j] - src1[i, 0]"""

    name = "pto.trowexpandsub"


@irdl_op_definition
class TRowExpandMulOp(LooseRowCombine):
    """dst[i, j] = src0[i, j] * src1[i, 0]"""

    name = "pto.trowexpandmul"


@irdl_op_definition
class TRowExpandDivOp(LooseRowCombine):
    """dst[i, j] = src0[i, j] / src1[i, 0]"""

    name = "pto.trowexpanddiv"
    precision_type = precision("div")
    PRINTS_DEFAULTS = True
    TYPES, A5_TYPES = FLOATS, f"{INTEGERS} bf16"
    RULES = [*LooseRowCombine.RULES, scratch_for_high_precision]


@irdl_op_definition
class TRowExpandMaxOp(RowCombine):
    """dst[i, j] = max(src0[i, j], src1[i, 0])"""

    name = "pto.trowexpandmax"

    RULES = [*RowCombine.RULES, _SCRATCH_TYPE]


@irdl_op_definition
class TRowExpandMinOp(RowCombine):
    """dst[i, j] = min(src0[i, j], src1[i, 0])"""

    name = "pto.trowexpandmin"

    RULES = [*RowCombine.RULES, _SCRATCH_TYPE]


@irdl_op_definition
class TRowExpandExpDifOp(RowCombine):
    """dst[i, j] = exp(src0[i, j] - src1[i, 0])"""

    name = "pto.trowexpandexpdif"
    PREFERS_OWN_SCRATCH = True
    RULES = [*RowCombine.RULES, _SCRATCH_TYPE]
    TYPES, A5_TYPES = FLOATS, ""


class ColumnCombine(Combine):
    src0 = operand_def(TILE, READ)
    src1 = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)

    RULES = [
        same_dtype("src0 src1 dst"),
        row_major("src0 src1 dst"),
        unless_idle(same_valid_shape("src0 dst"), same_valid(COLS, "src1 dst")),
    ]
    LINTS = [when(lambda op: most_valid_at(op, op.dst)[ROWS] > 1, read_after_dst("src1"))]

    def passed_dst(self, arch: Arch) -> TileBufType | None:
        """For a statically full `dst`, a2a3/TColExpandBinOp.hpp puts the rows and strides in 8 bits."""
        dst = self.dst.type
        rows = largest_valid_shape(dst)[ROWS]
        overflows = rows > MOST_REPEATS or (rows > 1 and any(map(has_long_rows, (dst, self.src0.type))))
        return (
            with_dynamic_shape(dst) if overflows and not arch.is_a5 and dst.valid_cols == dst.cols else None
        )


@irdl_op_definition
class TColExpandAddOp(ColumnCombine):
    """dst[i, j] = src0[i, j] + src1[0, j]"""

    name = "pto.tcolexpandadd"


@irdl_op_definition
class TColExpandSubOp(ColumnCombine):
    """dst[i, j] = src0[i, j] - src1[0, j]"""

    name = "pto.tcolexpandsub"


@irdl_op_definition
class TColExpandMulOp(ColumnCombine):
    """dst[i, j] = src0[i, j] * src1[0, j]"""

    name = "pto.tcolexpandmul"


@irdl_op_definition
class TColExpandDivOp(ColumnCombine):
    """dst[i, j] = src0[i, j] / src1[0, j]"""

    name = "pto.tcolexpanddiv"
    precision_type = precision("div")
    TYPES, A5_TYPES = FLOATS, f"{INTEGERS} bf16"


@irdl_op_definition
class TColExpandMaxOp(ColumnCombine):
    """dst[i, j] = max(src0[i, j], src1[0, j])"""

    name = "pto.tcolexpandmax"


@irdl_op_definition
class TColExpandMinOp(ColumnCombine):
    """dst[i, j] = min(src0[i, j], src1[0, j])"""

    name = "pto.tcolexpandmin"


@irdl_op_definition
class TColExpandExpDifOp(ColumnCombine):
    """dst[i, j] = exp(src0[i, j] - src1[0, j])"""

    name = "pto.tcolexpandexpdif"
    TYPES, A5_TYPES = FLOATS, ""
