"""Activations, and arithmetic of two steps."""

from __future__ import annotations

from typing import Any, ClassVar

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE
from ptopy.dialects.pto.rules import dtypes, on_a3, row_major, same_dtype, same_valid_shape
from ptopy.dialects.pto.tile_type import TileBufType, largest_valid_shape
from ptopy.dialects.pto.vector.base import FLOATS, VectorOp, scratch_row
from ptopy.dialects.pto.vector.elementwise import Binary, ByScalar, Unary
from ptopy.dialects.pto.vector.lints import library_lacks, read_after_dst
from ptopy.dialects.pto.vector.paths import for_a_scalar
from ptopy.dialects.pto.vector.rules import (
    COLS,
    alike,
    check_apart_from_dst,
    check_valid_at_least,
    same_shape,
    with_scratch,
)
from ptopy.dialects.utils.constraints import FLOAT, SCALAR
from ptopy.dialects.utils.fields import READ, READ_WRITE, WRITE, operand_def, opt_operand_def
from ptopy.target import Arch, Space
from ptopy.target.units import BLOCK_BYTES, ceil_div, round_up


@irdl_op_definition
class TReluOp(Unary):
    """dst = max(src, 0)"""

    name = "pto.trelu"
    TYPES = f"i32 {FLOATS}"


@irdl_op_definition
class TLReluOp(ByScalar):
    """dst = src where it is positive, and else src * slope"""

    name = "pto.tlrelu"
    src = operand_def(TILE, READ)
    slope = operand_def(FLOAT)
    dst = operand_def(TILE, WRITE)

    TYPES, A5_TYPES = FLOATS, ""
    RULES = [same_dtype("src dst"), same_valid_shape("src dst")]


def _holds_the_signs(op: Any, arch: Arch) -> None:
    """One bit for each element, and a spare row for the selection."""
    rows, cols = op.dst.type.valid_shape
    if rows is not None and op.tmp.type.rows <= rows:
        raise op.error(f"expects tmp to have at least {rows + 1} rows on {arch}, got {op.tmp.type.rows}")
    check_valid_at_least(op, "tmp", COLS, cols and ceil_div(cols, 8), "for one bit a column of dst")


@irdl_op_definition
class TPReluOp(Binary):
    """dst = src0 where it is positive, and else src0 * src1"""

    name = "pto.tprelu"
    src0 = operand_def(TILE, READ)
    src1 = operand_def(TILE, READ)
    tmp = opt_operand_def(TILE)
    dst = operand_def(TILE, WRITE)

    TYPES, A5_TYPES = FLOATS, ""
    IN_PLACE = False
    SHAPE_RULES = [same_shape("src0 src1 dst")]
    RULES = [
        *Binary.RULES,
        row_major("tmp"),
        with_scratch(dtypes("tmp", "i8 ui8"), _holds_the_signs),
    ]
    LINTS = [on_a3(read_after_dst("src0")), library_lacks("tmp", a3="i8")]

    def scratch_need(self, arch: Arch) -> TileBufType:
        if arch.is_a5:
            return scratch_row("ui8")
        rows, cols = largest_valid_shape(self.dst.type)
        size = ceil_div(cols, 8)
        whole = (self.dst.type.rows + 1, round_up(ceil_div(self.dst.type.cols, 8), BLOCK_BYTES))
        return TileBufType(Space.VEC, "ui8", *whole, valid_rows=rows, valid_cols=size)


def _same_or_widened(op: TAxpyOp, arch: Arch) -> None:
    source, target = op.src.type.dtype, op.dst.type.dtype
    if source != target and (source, target) != ("f16", "f32"):
        raise op.error(f"expects src and dst to have one type, or f16 and f32, got {source} and {target}")


@irdl_op_definition
class TAxpyOp(ByScalar):
    """dst += src * scalar"""

    name = "pto.taxpy"
    src = operand_def(TILE, READ)
    scalar = operand_def(SCALAR)
    dst = operand_def(TILE, READ_WRITE)

    TYPES, A5_TYPES = FLOATS, "bf16"
    KEEPS_DESTINATION = True
    RULES = [_same_or_widened, same_dtype("src scalar"), same_valid_shape("src dst")]
    SHAPE_RULES = [same_shape("src dst")]
    LINTS = [*ByScalar.LINTS, library_lacks("dst", a5="bf16")]

    def is_one_instruction(self) -> bool:
        """It widens in column strips (a2a3/TAxpy.hpp)."""
        return self.src.type.dtype == self.dst.type.dtype and super().is_one_instruction()


def _a3_only(op: TAddReluOp, arch: Arch) -> None:
    if arch.is_a5:
        raise op.error(f"needs A2/A3, but the target is {arch}", "use tadd and then trelu")


@irdl_op_definition
class TAddReluOp(Binary):
    """dst = max(src0 + src1, 0)"""

    name = "pto.taddrelu"
    TYPES = f"i16 {FLOATS}"
    RULES = [_a3_only, *Binary.RULES]


class ThenAdd(VectorOp):
    """An op on the first two operands, then an addition: the NPU library has no single call for these."""

    ADDEND: ClassVar[str]

    def verify_context(self, arch: Arch) -> None:
        check_apart_from_dst(self, self.ADDEND, "it is read after dst is written; dst may be src0")

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        return [*super().kept_apart(arch), (self.operands[-1], self.operands[-2])]


class ThreeTiles(ThenAdd):
    src0 = operand_def(TILE, READ)
    src1 = operand_def(TILE, READ)
    src2 = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)

    ADDEND = "src2"
    RULES = alike("src0 src1 src2 dst")


@irdl_op_definition
class TAddCOp(ThreeTiles):
    """dst = src0 + src1 + src2"""

    name = "pto.taddc"


@irdl_op_definition
class TSubCOp(ThreeTiles):
    """dst = src0 - src1 + src2"""

    name = "pto.tsubc"


class TwoTilesAndScalar(ThenAdd):
    src0 = operand_def(TILE, READ)
    scalar = operand_def(SCALAR)
    src1 = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)

    ADDEND = "src1"
    RULES = Binary.RULES

    def passed_dst(self, arch: Arch) -> TileBufType | None:
        return None if arch.is_a5 else for_a_scalar(self.dst.type, self.src0.type)


@irdl_op_definition
class TAddSCOp(TwoTilesAndScalar):
    """dst = src0 + scalar + src1"""

    name = "pto.taddsc"


@irdl_op_definition
class TSubSCOp(TwoTilesAndScalar):
    """dst = src0 - scalar + src1"""

    name = "pto.tsubsc"
