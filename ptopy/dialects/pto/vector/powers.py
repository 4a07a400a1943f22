"""Powers and remainders."""

from __future__ import annotations

from typing import Any, ClassVar

from ptopy.dialects.constraints import SCALAR
from ptopy.dialects.pto.base import TILE
from ptopy.dialects.pto.rules import row_major, same_dtype, same_valid_shape
from ptopy.dialects.pto.tile_type import TileType
from ptopy.dialects.pto.vector.base import (
    HIGH_PRECISION,
    INTEGERS,
    VECTOR_AND_SCALAR,
    WIDE,
    VectorOp,
    precision,
    scratch_like,
    scratch_row,
)
from ptopy.dialects.pto.vector.elementwise import Binary, WithScalar
from ptopy.dialects.pto.vector.rules import (
    COLS,
    ROWS,
    alike,
    check_valid_at_least,
    covers,
    scratch_matches_dst,
    with_scratch,
)
from ptopy.ir import READ, WRITE, Operand, OptionalOperand
from ptopy.target import DTYPES, Arch, Space


def _precise_only_for_a5_floats(op: Any, arch: Arch) -> None:
    if op.precision_type != HIGH_PRECISION:
        return
    if not arch.is_a5:
        raise op.error(f"needs A5 for precisionType high_precision, but the target is {arch}")
    if not op.on_floats():
        raise op.error(f"expects f16, bf16 or f32 for precisionType high_precision, got {op.dst.type.dtype}")


_POWER_RULES = [_precise_only_for_a5_floats, with_scratch(*scratch_matches_dst, same_valid_shape("tmp dst"))]


class Power(VectorOp):
    precision_type = precision("pow")

    prints_defaults = True
    types, a5_types = f"{INTEGERS} f32", "f16 bf16"
    in_place = False
    a3_events = VECTOR_AND_SCALAR

    def on_floats(self) -> bool:
        return DTYPES[self.inputs[0].type.dtype].is_float

    def scratch_need(self, arch: Arch) -> TileType | None:
        return scratch_like(self.inputs[2].type) if self.on_floats() else None


class TPow(Power):
    """dst = base ** exp"""

    name = "pto.tpow"
    base = Operand(TILE, READ)
    exp = Operand(TILE, READ)
    dst = Operand(TILE, WRITE)
    tmp = OptionalOperand(TILE)

    rules = [*alike("base exp dst"), *_POWER_RULES]


class TPowS(Power):
    """dst = src ** scalar"""

    name = "pto.tpows"
    src = Operand(TILE, READ)
    scalar = Operand(SCALAR)
    dst = Operand(TILE, WRITE)
    tmp = OptionalOperand(TILE)

    rules = [*alike("src dst"), same_dtype("scalar dst"), *_POWER_RULES]


def _enough_scratch_rows(op: Any, arch: Arch) -> None:
    check_valid_at_least(op, "tmp", ROWS, op.scratch_rows, f"on {arch}")


_REMAINDER_RULES = [
    row_major("tmp"),
    with_scratch(same_dtype("tmp dst"), _enough_scratch_rows, covers(COLS, "tmp", "dst")),
]


class Remainder(VectorOp):
    scratch_rows: ClassVar[int]

    types, a5_types = "i32 f32", f"i16 ui16 ui32 {WIDE} f16"
    in_place = False

    def scratch_need(self, arch: Arch) -> TileType:
        dst = self.inputs[-1].type
        if arch.is_a5:
            return scratch_row(dst.dtype)
        return TileType.of(Space.VEC, dst.dtype, self.scratch_rows, dst.cols)


class TRem(Remainder):
    """dst = src0 mod src1, with the sign of src1"""

    name = "pto.trem"
    src0 = Operand(TILE, READ)
    src1 = Operand(TILE, READ)
    tmp = OptionalOperand(TILE)
    dst = Operand(TILE, WRITE)
    precision_type = precision("rem")

    prints_defaults = True
    scratch_rows = 2
    rules = [*Binary.rules, *_REMAINDER_RULES]


class TRemS(Remainder):
    """dst = src mod scalar, with the sign of the scalar"""

    name = "pto.trems"
    src = Operand(TILE, READ)
    scalar = Operand(SCALAR)
    tmp = OptionalOperand(TILE)
    dst = Operand(TILE, WRITE)

    scratch_rows = 1
    rules = [*alike("src dst"), same_dtype("scalar dst"), *_REMAINDER_RULES]


class TFmod(Binary):
    """dst = src0 mod src1, with the sign of src0"""

    name = "pto.tfmod"
    precision_type = precision("fmod")

    a5_types = "ui16 ui32"
    in_place = False


class TFmodS(WithScalar):
    """dst = src mod scalar, with the sign of src"""

    name = "pto.tfmods"
    a5_types = TFmod.a5_types
    in_place = False
    rules = [*alike("src dst"), same_dtype("scalar dst")]
