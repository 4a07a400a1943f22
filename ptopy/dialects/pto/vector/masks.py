"""Comparisons, which pack one bit an element into a mask, and selections by such a mask."""

from __future__ import annotations

from typing import Any

from xdsl.ir import SSAValue

from ptopy.dialects.constraints import SCALAR
from ptopy.dialects.pto.base import TILE, Rule
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.rules import dtypes, on_a3, on_a5, row_major, same_dtype, same_valid_shape
from ptopy.dialects.pto.tile_type import TileType
from ptopy.dialects.pto.vector.base import (
    INTEGERS,
    VECTOR_AND_SCALAR,
    WIDE,
    VectorOp,
    ceil_div,
    scratch_row,
)
from ptopy.dialects.pto.vector.rules import (
    ROWS,
    alike,
    same_valid,
    scratch_is_large_enough,
    with_scratch,
)
from ptopy.ir import READ, WRITE, Operand, OptionalOperand, OptionalProp, Prop
from ptopy.target import Arch, Pipe, Space

_MODE = Enum[str]("cmp")


def _one_bit_an_element(mask: str, data: str) -> Rule:
    def rule(op: Any, arch: Arch) -> None:
        tile = getattr(op, mask).type
        least, found = ceil_div(getattr(op, data).type.valid_cols or 0, 8), tile.cols * tile.element_size
        if found < least:
            raise op.error(
                f"expects a row of {mask} to hold {least} bytes, one bit a column of {data}, got {found}"
            )

    return rule


def _a3_cannot_order_i32(op: Any, arch: Arch) -> None:
    """The library would test for equality instead, and say nothing."""
    if op.inputs[0].type.dtype.endswith("i32") and op.mode() not in ("eq", "ne"):
        raise op.error(
            f"expects cmpMode to be eq or ne for i32 on {arch}, got {op.mode()}",
            "convert to f32 with tcvt first",
        )


class Comparison(VectorOp):
    attributes_inside = True
    in_place = False

    def mode(self) -> str:
        return getattr(self, "cmp_mode", None) or "eq"


class TCmp(Comparison):
    """Bit j of row i of dst = src0[i, j] compared with src1[i, j] by `cmpMode`"""

    name = "pto.tcmp"
    src0 = Operand(TILE, READ)
    src1 = Operand(TILE, READ)
    dst = Operand(TILE, WRITE)
    cmp_mode = OptionalProp(_MODE, key="cmpMode")

    typed, types, a5_types = "src0", "i32 f16 f32", f"i8 ui8 i16 ui16 ui32 {WIDE} bf16"
    rules = [
        same_dtype("src0 src1"),
        dtypes("dst", "i8 ui8", a5="i16 ui16 i32 ui32"),
        same_valid_shape("src0 src1"),
        on_a3(same_valid(ROWS, "src0 dst")),
        _one_bit_an_element("dst", "src0"),
        on_a3(_a3_cannot_order_i32),
    ]


class TCmpS(Comparison):
    """Bit j of row i of dst = src[i, j] compared with the scalar by `cmpMode`"""

    name = "pto.tcmps"
    src = Operand(TILE, READ)
    scalar = Operand(SCALAR)
    dst = Operand(TILE, WRITE)
    cmp_mode = Prop(_MODE, "eq", key="cmpMode")

    typed, types, a5_types = "src", "i16 ui16 i32 f16 f32", f"i8 ui8 ui32 {WIDE} bf16"
    a3_events = (*VECTOR_AND_SCALAR, (Pipe.MTE2, Pipe.S, 0))
    rules = [
        dtypes("dst", INTEGERS),
        same_valid(ROWS, "src dst"),
        _one_bit_an_element("dst", "src"),
        on_a3(_a3_cannot_order_i32),
    ]


class Selection(VectorOp):
    types, a5_types = "i16 ui16 i32 ui32 f16 bf16 f32", f"i8 ui8 {WIDE}"

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        return [*super().kept_apart(arch), (self.inputs[-1], self.inputs[0])]


class TSel(Selection):
    """dst = src0 where the bit of mask is set, and else src1"""

    name = "pto.tsel"
    mask = Operand(TILE, READ)
    src0 = Operand(TILE, READ)
    src1 = Operand(TILE, READ)
    tmp = OptionalOperand(TILE)
    dst = Operand(TILE, WRITE)

    rules = [
        same_dtype("src0 src1 dst"),
        row_major("src0 src1 dst"),
        _one_bit_an_element("mask", "dst"),
        with_scratch(scratch_is_large_enough),
    ]

    def scratch_bytes(self) -> int:
        """One bit for each element of a repeat."""
        return 32 // self.dst.type.element_size

    def scratch_need(self, arch: Arch) -> TileType:
        return scratch_row("ui32") if arch.is_a5 else TileType.of(Space.VEC, "ui32", 1, 16)


class TSelS(Selection):
    """dst = src where the bit of mask is set, and else the scalar"""

    name = "pto.tsels"
    mask = Operand(TILE, READ)
    src = Operand(TILE, READ)
    tmp = OptionalOperand(TILE)
    scalar = Operand(SCALAR)
    dst = Operand(TILE, WRITE)

    a3_events = VECTOR_AND_SCALAR
    rules = [
        *alike("src dst"),
        on_a5(row_major("mask")),
        _one_bit_an_element("mask", "dst"),
        with_scratch(same_dtype("tmp dst")),
    ]

    def scratch_need(self, arch: Arch) -> TileType:
        dtype = self.dst.type.dtype
        return scratch_row(dtype) if arch.is_a5 else TileType.of(Space.VEC, dtype, 1, 16)
