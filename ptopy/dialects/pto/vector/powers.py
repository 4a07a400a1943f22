"""Powers and remainders."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from xdsl.dialects.scf import ForOp, WhileOp
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, PipeEffects
from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.extents import as_passed, most_valid_at
from ptopy.dialects.pto.rules import on_a3, row_major, same_dtype, same_valid_shape
from ptopy.dialects.pto.tile_type import TileBufType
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
from ptopy.dialects.pto.vector.lints import library_lacks, read_after_dst, when
from ptopy.dialects.pto.vector.paths import for_a_scalar
from ptopy.dialects.pto.vector.rules import (
    COLS,
    ROWS,
    alike,
    check_valid_at_least,
    covers,
    scratch_matches_dst,
    with_scratch,
)
from ptopy.dialects.utils.constraints import SCALAR
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_operand_def
from ptopy.dialects.utils.traversal import ops_in, walk
from ptopy.target import DTYPES, Arch, Space
from ptopy.target.units import BLOCK_BYTES, MOST_REPEATS, REPEAT_BYTES, ceil_div


def _precise_only_for_a5_floats(op: Any, arch: Arch) -> None:
    if op.precision_type.data != HIGH_PRECISION:
        return
    if not arch.is_a5:
        raise op.error(f"needs A5 for precisionType high_precision, but the target is {arch}")
    if not op.on_floats():
        raise op.error(f"expects f16, bf16 or f32 for precisionType high_precision, got {op.dst.type.dtype}")


_POWER_RULES = [_precise_only_for_a5_floats, with_scratch(*scratch_matches_dst, same_valid_shape("tmp dst"))]


_BF16_IS_PRECISE_ONLY = when(
    lambda op: op.precision_type.data != HIGH_PRECISION, library_lacks("dst", a5="bf16")
)


class Power(VectorOp):
    """A2/A3 does integers, and the special cases of floats, on the scalar unit between two flags."""

    precision_type = precision("pow")

    PRINTS_DEFAULTS = True
    TYPES, A5_TYPES = f"{INTEGERS} f32", "f16 bf16"
    IN_PLACE = False
    A3_EVENTS = VECTOR_AND_SCALAR

    def on_floats(self) -> bool:
        return DTYPES[self.operands[0].type.dtype].is_float

    def uses_scratch(self, arch: Arch) -> bool:
        return not arch.is_a5 and self.on_floats()

    def scratch_need(self, arch: Arch) -> TileBufType:
        """The call takes a `tmp` for integers too (common/pto_instr.hpp)."""
        dst = self.operands[2].type
        return scratch_like(dst) if self.on_floats() else scratch_row(dst.dtype)


@irdl_op_definition
class TPowOp(Power):
    """dst = base ** exp"""

    name = "pto.tpow"
    base = operand_def(TILE, READ)
    exp = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)
    tmp = opt_operand_def(TILE)

    RULES = [*alike("base exp dst"), *_POWER_RULES]
    LINTS = [when(Power.on_floats, on_a3(read_after_dst("base exp"))), _BF16_IS_PRECISE_ONLY]


def _reaches_all_columns(op: TPowSOp, arch: Arch) -> None:
    """Both `tmp` and `dst` are results of a loop of a2a3/TBinSOp.hpp."""
    if for_a_scalar(as_passed(op.dst), as_passed(op.src)):
        raise op.error(
            f"leaves out columns on {arch}, because its rows are over "
            f"{MOST_REPEATS * BLOCK_BYTES} bytes apart",
            "copy src into a narrower tile with pto.tmov",
        )


@irdl_op_definition
class TPowSOp(Power):
    """dst = src ** scalar"""

    name = "pto.tpows"
    src = operand_def(TILE, READ)
    scalar = operand_def(SCALAR)
    dst = operand_def(TILE, WRITE)
    tmp = opt_operand_def(TILE)

    RULES = [*alike("src dst"), same_dtype("scalar dst"), *_POWER_RULES]
    LINTS = [
        when(Power.on_floats, on_a3(read_after_dst("src")), on_a3(_reaches_all_columns)),
        _BF16_IS_PRECISE_ONLY,
    ]


def _enough_scratch_rows(op: Remainder, arch: Arch) -> None:
    check_valid_at_least(op, "tmp", ROWS, op.SCRATCH_ROWS, f"on {arch}")


_REMAINDER_RULES = [
    row_major("tmp"),
    with_scratch(same_dtype("tmp dst"), _enough_scratch_rows, covers(COLS, "tmp", "dst")),
]


class Remainder(VectorOp):
    SCRATCH_ROWS: ClassVar[int]

    TYPES, A5_TYPES = "i32 f32", f"i16 ui16 ui32 {WIDE} f16"
    IN_PLACE = False

    def scratch_need(self, arch: Arch) -> TileBufType:
        dst = self.operands[-1].type
        if arch.is_a5:
            return scratch_row(dst.dtype)
        return TileBufType(Space.VEC, dst.dtype, self.SCRATCH_ROWS, dst.cols)

    def converts_sources(self, arch: Arch) -> bool:
        """A2/A3 turns integer sources into f32 where they lie. It turns back all but `trem`'s divisor."""
        return not arch.is_a5 and not DTYPES[self.operands[0].type.dtype].is_float

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        effects = super().pipe_effects(arch)
        if self.converts_sources(arch):
            effects[0].writes = [*effects[0].writes, *effects[0].reads]
        return effects


def _divisor_is_used_up(op: Any, arch: Arch) -> None:
    """It sees the plain cases: a later read of the same tile, in the same block or on the next trip."""
    if not op.converts_sources(arch):
        return
    loop = op.parent_op() if isinstance(op.parent_op(), ForOp | WhileOp) else None
    block = ops_in(op.parent)
    place = block.index(op) + 1
    later = block[place:] + (block[:place] if loop else [])
    touches = (
        effect for each in later for inner in (each, *walk(each)) for effect in pipe_effects(inner, arch)
    )
    first = next((effect for effect in touches if op.src1 in (*effect.reads, *effect.writes)), None)
    if op.src0 is op.src1 or (first is not None and op.src1 in first.reads):
        raise op.error(
            f"overwrites an integer src1 on {arch}, but it is read again", "divide by a copy of it"
        )


@irdl_op_definition
class TRemOp(Remainder):
    """dst = src0 mod src1, with the sign of src1; on A2/A3 it overwrites an integer src1"""

    name = "pto.trem"
    src0 = operand_def(TILE, READ)
    src1 = operand_def(TILE, READ)
    tmp = opt_operand_def(TILE)
    dst = operand_def(TILE, WRITE)
    precision_type = precision("rem")

    PRINTS_DEFAULTS = True
    SCRATCH_ROWS = 2
    RULES = [*Binary.RULES, *_REMAINDER_RULES]
    LINTS = [on_a3(read_after_dst("src0 src1")), _divisor_is_used_up]

    def scratch_reach(self, arch: Arch) -> int:
        """a2a3/TRem.hpp keeps a mask one stride of `dst` in, and first fills a repeat or a row there."""
        dst, (rows, cols) = as_passed(self.dst), most_valid_at(self, self.dst)
        if arch.is_a5 or not rows:
            return 0
        filled = cols * dst.element_size if self.converts_sources(arch) else REPEAT_BYTES
        return dst.cols * dst.element_size + max(filled, ceil_div(cols, 8))

    def scratch_need(self, arch: Arch) -> TileBufType:
        usual = super().scratch_need(arch)
        if usual.size >= (reach := self.scratch_reach(arch)):
            return usual
        return TileBufType(Space.VEC, usual.dtype, 2, scratch_row(usual.dtype, ceil_div(reach, 2)).cols)


@irdl_op_definition
class TRemSOp(Remainder):
    """dst = src mod scalar, with the sign of the scalar"""

    name = "pto.trems"
    src = operand_def(TILE, READ)
    scalar = operand_def(SCALAR)
    tmp = opt_operand_def(TILE)
    dst = operand_def(TILE, WRITE)

    SCRATCH_ROWS = 1
    RULES = [*alike("src dst"), same_dtype("scalar dst"), *_REMAINDER_RULES]
    LINTS = [on_a3(read_after_dst("src"))]

    def scratch_reach(self, arch: Arch) -> int:
        """One row at a time (a2a3/TRemS.hpp)."""
        rows, cols = most_valid_at(self, self.dst)
        return 0 if arch.is_a5 or not rows else cols * self.dst.type.element_size


_FMOD_TYPES = library_lacks("dst", a3="i16 i32 f16")


@irdl_op_definition
class TFmodOp(Binary):
    """dst = src0 mod src1, with the sign of src0"""

    name = "pto.tfmod"
    precision_type = precision("fmod")

    A5_TYPES = "ui16 ui32"
    IN_PLACE = False
    LINTS = [on_a3(read_after_dst("src0 src1")), _FMOD_TYPES]


@irdl_op_definition
class TFmodSOp(WithScalar):
    """dst = src mod scalar, with the sign of src"""

    name = "pto.tfmods"
    A5_TYPES = TFmodOp.A5_TYPES
    IN_PLACE = False
    RULES = [*alike("src dst"), same_dtype("scalar dst")]
    LINTS = [on_a3(read_after_dst("src")), _FMOD_TYPES]
