"""Comparisons, which pack one bit an element into a mask, and selections by such a mask."""

from __future__ import annotations

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, PipeEffects, Rule
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.extents import as_passed, most_valid_at
from ptopy.dialects.pto.rules import dtypes, on_a3, on_a5, row_major, same_dtype, same_valid_shape
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.vector.base import INTEGERS, WIDE, VectorOp, lanes_of, scratch_row
from ptopy.dialects.pto.vector.lints import library_lacks, library_wants_rows, one_pitch
from ptopy.dialects.pto.vector.rules import ROWS, alike, same_valid, scratch_is_large_enough, with_scratch
from ptopy.dialects.utils.constraints import SCALAR
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_operand_def, opt_prop_def, prop_def
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.utils.traversal import constant_of
from ptopy.target import Arch, Pipe, Space
from ptopy.target.units import REPEAT_BYTES, ceil_div

_MODE = Enum[str]("cmp")


def _one_bit_an_element(mask: str, data: str) -> Rule:
    def rule(op: VectorOp, arch: Arch) -> None:
        tile = getattr(op, mask).type
        least, found = ceil_div(getattr(op, data).type.valid_cols or 0, 8), tile.cols * tile.element_size
        if found < least:
            raise op.error(
                f"expects a row of {mask} to hold {least} bytes, one bit a column of {data}, got {found}"
            )

    return rule


def _a3_cannot_order_i32(op: Comparison, arch: Arch) -> None:
    """The library would test for equality instead, and say nothing."""
    if op.operands[0].type.dtype.endswith("i32") and op.mode() not in ("eq", "ne"):
        raise op.error(
            f"expects cmpMode to be eq or ne for i32 on {arch}, got {op.mode()}",
            "convert to f32 with tcvt first",
        )


def _one_stride_for_words(op: TCmpOp, arch: Arch) -> None:
    """a5/TCmp.hpp mixes up the strides of 32-bit sources."""
    src0, src1 = as_passed(op.src0), as_passed(op.src1)
    if src0.element_size == 4 and src0.cols != src1.cols and most_valid_at(op, op.src0)[ROWS] > 1:
        raise op.error(
            f"reads the wrong rows on {arch}, because src0 has {src0.cols} columns and src1 {src1.cols}",
            "copy one into a tile of the other's shape with pto.tmov",
        )


def _compared_as_f16(op: TCmpSOp, arch: Arch) -> None:
    """a2a3/TCmps.hpp. The bits up to those of f16's infinity keep their order, and equal only themselves."""
    number = constant_of(op.scalar)
    is_exact = op.mode() in ("eq", "ne") and number is not None and 0 < number <= 0x7C00
    if op.src.type.dtype.endswith("i16") and not is_exact:
        raise op.error(
            f"compares 16-bit integers as f16 on {arch}, which is right only from 0 to {0x7C00}",
            "convert with tcvt first",
        )


class Comparison(VectorOp):
    ATTRIBUTES_INSIDE = True
    IN_PLACE = False

    def mode(self) -> str:
        return unwrap(getattr(self, "cmp_mode", None)) or "eq"


@irdl_op_definition
class TCmpOp(Comparison):
    """Bit j of row i of dst = src0[i, j] compared with src1[i, j] by `cmpMode`"""

    name = "pto.tcmp"
    src0 = operand_def(TILE, READ)
    src1 = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)
    cmp_mode = opt_prop_def(_MODE, prop_name="cmpMode")

    TYPED, TYPES, A5_TYPES = "src0", "i32 f16 f32", f"i8 ui8 i16 ui16 ui32 {WIDE} bf16"
    RULES = [
        same_dtype("src0 src1"),
        dtypes("dst", "i8 ui8", a5="i16 ui16 i32 ui32"),
        same_valid_shape("src0 src1"),
        on_a3(same_valid(ROWS, "src0 dst")),
        _one_bit_an_element("dst", "src0"),
        on_a3(_a3_cannot_order_i32),
    ]
    LINTS = [on_a5(library_wants_rows("src0 src1 dst")), on_a5(_one_stride_for_words)]


@irdl_op_definition
class TCmpSOp(Comparison):
    """Bit j of row i of dst = src[i, j] compared with the scalar by `cmpMode`"""

    name = "pto.tcmps"
    src = operand_def(TILE, READ)
    scalar = operand_def(SCALAR)
    dst = operand_def(TILE, WRITE)
    cmp_mode = prop_def(_MODE, "eq", prop_name="cmpMode")

    TYPED, TYPES, A5_TYPES = "src", "i16 ui16 i32 f16 f32", f"i8 ui8 ui32 {WIDE} bf16"
    RULES = [
        dtypes("dst", INTEGERS),
        same_valid(ROWS, "src dst"),
        _one_bit_an_element("dst", "src"),
        on_a3(_a3_cannot_order_i32),
    ]
    LINTS = [
        library_wants_rows("dst"),
        library_lacks("dst", a3="i8 i16 ui16 i32 ui32"),
        on_a3(_compared_as_f16),
    ]


def _mask_is_walked_in_bytes(op: TSelOp, arch: Arch) -> None:
    """a5/TSel.hpp"""
    mask, (rows, cols) = op.mask.type, most_valid_at(op, op.dst)
    if rows > 1 and mask.element_size > 1 and op.dst.type.element_size < 8:
        raise op.error(
            f"takes the row length of mask for bytes on {arch}, but its elements are {mask.dtype}",
            "give mask the element type ui8",
        )
    if op.dst.type.element_size == 1 and cols > REPEAT_BYTES:
        raise op.error(f"reads the wrong bits of mask on {arch} beyond {REPEAT_BYTES} columns of bytes")


class Selection(VectorOp):
    TYPES, A5_TYPES = "i16 ui16 i32 ui32 f16 bf16 f32", f"i8 ui8 {WIDE}"

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        return [*super().kept_apart(arch), (self.operands[-1], self.operands[0])]

    def outruns(self, source: SSAValue) -> bool:
        """The mask has one bit for an element, whatever its type."""
        mask, dst = self.operands[0], self.operands[-1]
        return (source is mask and most_valid_at(self, dst)[1] > lanes_of(dst.type)) or super().outruns(
            source
        )


@irdl_op_definition
class TSelOp(Selection):
    """dst = src0 where the bit of mask is set, and else src1"""

    name = "pto.tsel"
    mask = operand_def(TILE, READ)
    src0 = operand_def(TILE, READ)
    src1 = operand_def(TILE, READ)
    tmp = opt_operand_def(TILE)
    dst = operand_def(TILE, WRITE)

    RULES = [
        same_dtype("src0 src1 dst"),
        row_major("src0 src1 dst"),
        _one_bit_an_element("mask", "dst"),
        with_scratch(scratch_is_large_enough),
    ]
    LINTS = [one_pitch("dst src0 src1"), on_a5(_mask_is_walked_in_bytes)]

    def scratch_bytes(self) -> int:
        """One bit for each element of a repeat."""
        return 32 // self.dst.type.element_size

    def scratch_need(self, arch: Arch) -> TileBufType:
        return scratch_row("ui32") if arch.is_a5 else TileBufType(Space.VEC, "ui32", 1, 16)


@irdl_op_definition
class TSelSOp(Selection):
    """dst = src where the bit of mask is set, and else the scalar"""

    name = "pto.tsels"
    mask = operand_def(TILE, READ)
    src = operand_def(TILE, READ)
    tmp = opt_operand_def(TILE)
    scalar = operand_def(SCALAR)
    dst = operand_def(TILE, WRITE)

    A3_EVENTS = ((Pipe.S, Pipe.V, 0),)
    RULES = [
        *alike("src dst"),
        on_a5(row_major("mask")),
        _one_bit_an_element("mask", "dst"),
        with_scratch(same_dtype("tmp dst")),
    ]
    LINTS = [library_lacks("dst", a5="bf16")]

    def scalar_effects(self, arch: Arch) -> PipeEffects | None:
        """It stores the scalar in `tmp` before any wait (a2a3/TSels.hpp)."""
        return None if arch.is_a5 or self.tmp is None else PipeEffects(Pipe.S, (), [self.tmp])

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        """The scalar has left `tmp` for a register before `dst` is written."""
        return [pair for pair in super().kept_apart(arch) if pair != (self.tmp, self.dst)]

    def scratch_need(self, arch: Arch) -> TileBufType:
        dtype = self.dst.type.dtype
        return scratch_row(dtype) if arch.is_a5 else TileBufType(Space.VEC, dtype, 1, 16)
