"""Powers and remainders."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from ptopy.dialects.constraints import SCALAR
from ptopy.dialects.pto.base import TILE, Rule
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
    read_after_dst,
    scratch_matches_dst,
    with_scratch,
)
from ptopy.dialects.scf import For
from ptopy.dialects.scf_while import While
from ptopy.ir import READ, WRITE, Operand, OptionalOperand, Phase, ops_in, walk
from ptopy.target import DTYPES, Arch, Space


def _precise_only_for_a5_floats(op: Any, arch: Arch) -> None:
    if op.precision_type != HIGH_PRECISION:
        return
    if not arch.is_a5:
        raise op.error(f"needs A5 for precisionType high_precision, but the target is {arch}")
    if not op.on_floats():
        raise op.error(f"expects f16, bf16 or f32 for precisionType high_precision, got {op.dst.type.dtype}")


def _for_floats(rule: Rule) -> Rule:
    def guarded(op: Any, arch: Arch) -> None:
        if op.on_floats():
            rule(op, arch)

    return guarded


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
    doubts = [_for_floats(read_after_dst("base exp"))]


class TPowS(Power):
    """dst = src ** scalar"""

    name = "pto.tpows"
    src = Operand(TILE, READ)
    scalar = Operand(SCALAR)
    dst = Operand(TILE, WRITE)
    tmp = OptionalOperand(TILE)

    rules = [*alike("src dst"), same_dtype("scalar dst"), *_POWER_RULES]
    doubts = [_for_floats(read_after_dst("src"))]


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

    def converts_sources(self, arch: Arch) -> bool:
        """A2/A3 turns integer sources into f32 where they lie. It turns back all but `trem`'s divisor."""
        return not arch.is_a5 and not DTYPES[self.inputs[0].type.dtype].is_float

    def phases(self, arch: Arch) -> Sequence[Phase]:
        phases = super().phases(arch)
        if self.converts_sources(arch):
            phases[0].writes = [*phases[0].writes, *phases[0].reads]
        return phases


def _divisor_is_used_up(op: Any, arch: Arch) -> None:
    """It sees the plain cases: a later read of the same tile, in the same block or on the next trip."""
    if not op.converts_sources(arch):
        return
    loop = op.enclosing if isinstance(op.enclosing, For | While) else None
    block = ops_in(op.parent)
    place = block.index(op) + 1
    later = block[place:] + (block[:place] if loop else [])
    touches = (phase for each in later for inner in (each, *walk(each)) for phase in inner.phases(arch))
    first = next((phase for phase in touches if op.src1 in (*phase.reads, *phase.writes)), None)
    if op.src0 is op.src1 or (first is not None and op.src1 in first.reads):
        raise op.error(
            f"overwrites an integer src1 on {arch}, but it is read again", "divide by a copy of it"
        )


class TRem(Remainder):
    """dst = src0 mod src1, with the sign of src1; on A2/A3 it overwrites an integer src1"""

    name = "pto.trem"
    src0 = Operand(TILE, READ)
    src1 = Operand(TILE, READ)
    tmp = OptionalOperand(TILE)
    dst = Operand(TILE, WRITE)
    precision_type = precision("rem")

    prints_defaults = True
    scratch_rows = 2
    rules = [*Binary.rules, *_REMAINDER_RULES]
    doubts = [read_after_dst("src0 src1"), _divisor_is_used_up]


class TRemS(Remainder):
    """dst = src mod scalar, with the sign of the scalar"""

    name = "pto.trems"
    src = Operand(TILE, READ)
    scalar = Operand(SCALAR)
    tmp = OptionalOperand(TILE)
    dst = Operand(TILE, WRITE)

    scratch_rows = 1
    rules = [*alike("src dst"), same_dtype("scalar dst"), *_REMAINDER_RULES]
    doubts = [read_after_dst("src")]


class TFmod(Binary):
    """dst = src0 mod src1, with the sign of src0"""

    name = "pto.tfmod"
    precision_type = precision("fmod")

    a5_types = "ui16 ui32"
    in_place = False
    doubts = [read_after_dst("src0 src1")]


class TFmodS(WithScalar):
    """dst = src mod scalar, with the sign of src"""

    name = "pto.tfmods"
    a5_types = TFmod.a5_types
    in_place = False
    rules = [*alike("src dst"), same_dtype("scalar dst")]
    doubts = [read_after_dst("src")]
