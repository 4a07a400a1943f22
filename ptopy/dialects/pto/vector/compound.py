"""Activations, and arithmetic of two steps."""

from __future__ import annotations

from typing import Any, ClassVar

from xdsl.ir import SSAValue

from ptopy.dialects.constraints import FLOAT, SCALAR
from ptopy.dialects.pto.base import TILE
from ptopy.dialects.pto.rules import dtypes, row_major, same_dtype, same_valid_shape
from ptopy.dialects.pto.tile_type import TileType
from ptopy.dialects.pto.vector.base import (
    BLOCK_BYTES,
    FLOATS,
    VECTOR_AND_SCALAR,
    VectorOp,
    ceil_div,
    largest_valid_shape,
    round_up,
    scratch_row,
)
from ptopy.dialects.pto.vector.elementwise import Binary, Unary
from ptopy.dialects.pto.vector.rules import (
    COLS,
    alike,
    check_apart_from_dst,
    check_valid_at_least,
    read_after_dst,
    same_shape,
    with_scratch,
)
from ptopy.ir import READ, READ_WRITE, WRITE, Operand, OptionalOperand
from ptopy.target import Arch, Space


class TRelu(Unary):
    """dst = max(src, 0)"""

    name = "pto.trelu"
    types = f"i32 {FLOATS}"


class TLRelu(VectorOp):
    """dst = src where it is positive, and else src * slope"""

    name = "pto.tlrelu"
    src = Operand(TILE, READ)
    slope = Operand(FLOAT)
    dst = Operand(TILE, WRITE)

    types, a5_types = FLOATS, ""
    rules = [same_dtype("src dst"), same_valid_shape("src dst")]


def _holds_the_signs(op: Any, arch: Arch) -> None:
    """One bit for each element, and a spare row for the selection."""
    rows, cols = op.dst.type.valid_shape
    if rows is not None and op.tmp.type.rows <= rows:
        raise op.error(f"expects tmp to have at least {rows + 1} rows on {arch}, got {op.tmp.type.rows}")
    check_valid_at_least(op, "tmp", COLS, cols and ceil_div(cols, 8), "for one bit a column of dst")


class TPRelu(Binary):
    """dst = src0 where it is positive, and else src0 * src1"""

    name = "pto.tprelu"
    src0 = Operand(TILE, READ)
    src1 = Operand(TILE, READ)
    tmp = OptionalOperand(TILE)
    dst = Operand(TILE, WRITE)

    types, a5_types = FLOATS, ""
    in_place = False
    a3_events = VECTOR_AND_SCALAR
    rules = [
        *Binary.rules,
        same_shape("src0 src1 dst"),
        row_major("tmp"),
        with_scratch(dtypes("tmp", "i8 ui8"), _holds_the_signs),
    ]
    doubts = [read_after_dst("src0")]

    def scratch_need(self, arch: Arch) -> TileType:
        if arch.is_a5:
            return scratch_row("ui8")
        rows, cols = largest_valid_shape(self.dst.type)
        size = ceil_div(cols, 8)
        whole = (self.dst.type.rows + 1, round_up(ceil_div(self.dst.type.cols, 8), BLOCK_BYTES))
        return TileType.of(Space.VEC, "ui8", *whole, valid_rows=rows, valid_cols=size)


def _same_or_widened(op: Any, arch: Arch) -> None:
    source, target = op.src.type.dtype, op.dst.type.dtype
    if source != target and (source, target) != ("f16", "f32"):
        raise op.error(f"expects src and dst to have one type, or f16 and f32, got {source} and {target}")


class TAxpy(VectorOp):
    """dst += src * scalar"""

    name = "pto.taxpy"
    src = Operand(TILE, READ)
    scalar = Operand(SCALAR)
    dst = Operand(TILE, READ_WRITE)

    types, a5_types = FLOATS, "bf16"
    keeps_destination = True
    rules = [_same_or_widened, same_dtype("src scalar"), same_shape("src dst"), same_valid_shape("src dst")]


def _a3_only(op: Any, arch: Arch) -> None:
    if arch.is_a5:
        raise op.error(f"needs A2/A3, but the target is {arch}", "use tadd and then trelu")


class TAddRelu(Binary):
    """dst = max(src0 + src1, 0)"""

    name = "pto.taddrelu"
    types = f"i16 {FLOATS}"
    rules = [_a3_only, *Binary.rules]


class ThenAdd(VectorOp):
    """An op on the first two operands, then an addition: the NPU library has no single call for these."""

    addend: ClassVar[str]

    def check_context(self, arch: Arch) -> None:
        check_apart_from_dst(self, self.addend, "it is read after dst is written; dst may be src0")

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        return [*super().kept_apart(arch), (self.inputs[-1], self.inputs[-2])]


class ThreeTiles(ThenAdd):
    src0 = Operand(TILE, READ)
    src1 = Operand(TILE, READ)
    src2 = Operand(TILE, READ)
    dst = Operand(TILE, WRITE)

    addend = "src2"
    rules = alike("src0 src1 src2 dst")


class TAddC(ThreeTiles):
    """dst = src0 + src1 + src2"""

    name = "pto.taddc"


class TSubC(ThreeTiles):
    """dst = src0 - src1 + src2"""

    name = "pto.tsubc"


class TwoTilesAndScalar(ThenAdd):
    src0 = Operand(TILE, READ)
    scalar = Operand(SCALAR)
    src1 = Operand(TILE, READ)
    dst = Operand(TILE, WRITE)

    addend = "src1"
    rules = Binary.rules


class TAddSC(TwoTilesAndScalar):
    """dst = src0 + scalar + src1"""

    name = "pto.taddsc"


class TSubSC(TwoTilesAndScalar):
    """dst = src0 - scalar + src1"""

    name = "pto.tsubsc"
