"""Logic and shifts on integer tiles."""

from __future__ import annotations

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE
from ptopy.dialects.pto.extents import as_passed, most_valid_at, valid_at
from ptopy.dialects.pto.rules import may_equal, same_valid_shape
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.pto.vector.base import (
    INTEGERS,
    VECTOR_AND_SCALAR,
    WIDE,
    VectorOp,
    filled_row_by_row,
    scratch_like,
    scratch_row,
)
from ptopy.dialects.pto.vector.elementwise import Binary, ByScalar, Unary
from ptopy.dialects.pto.vector.lints import tile_named, writes_pairs
from ptopy.dialects.pto.vector.rules import alike, check_apart_from_dst, scratch_matches_dst, with_scratch
from ptopy.dialects.utils.constraints import INTEGER
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_operand_def
from ptopy.dialects.utils.traversal import constant_of
from ptopy.target import Arch


class Logic(Binary):
    TYPES, A5_TYPES = INTEGERS, ""
    LINTS = [writes_pairs]

    def is_one_instruction(self) -> bool:
        """A2/A3 has 16-bit lanes only, and takes other widths row by row (a2a3/TAnd.hpp)."""
        return self.dst.type.element_size == 2 and super().is_one_instruction()


@irdl_op_definition
class TAndOp(Logic):
    """dst = src0 & src1"""

    name = "pto.tand"


@irdl_op_definition
class TOrOp(Logic):
    """dst = src0 | src1"""

    name = "pto.tor"


@irdl_op_definition
class TNotOp(Unary):
    """dst = ~src"""

    name = "pto.tnot"
    TYPES = INTEGERS
    LINTS = [writes_pairs]


def _scratch_for_xor(dst: TileBufType, arch: Arch) -> TileBufType:
    """A2/A3 builds it from and, or and not."""
    return scratch_row(dst.dtype) if arch.is_a5 else scratch_like(dst)


def _scratch_is_like_dst(op: TXorOp | TXorSOp, arch: Arch) -> None:
    """The first step takes its extents from `tmp`, and the last from `dst` (a2a3/TXor.hpp)."""
    tmp = tile_named(op, "tmp")
    wanted, found, most = valid_at(op, op.dst), valid_at(op, tmp), most_valid_at(op, tmp)
    if 0 not in wanted and any(
        (need or 0) > room or not may_equal(need, has)
        for need, has, room in zip(wanted, found, most, strict=True)
    ):
        raise op.error(
            f"needs a tmp with the valid shape of dst on {arch}, "
            f"{shape_text(wanted)}, got {shape_text(most)}",
            "leave tmp out",
        )


@irdl_op_definition
class TXorOp(Logic):
    """dst = src0 ^ src1"""

    name = "pto.txor"
    src0 = operand_def(TILE, READ)
    src1 = operand_def(TILE, READ)
    tmp = opt_operand_def(TILE)
    dst = operand_def(TILE, WRITE)

    IN_PLACE = False
    RULES = [*Logic.RULES, with_scratch(*scratch_matches_dst, same_valid_shape("tmp dst"))]
    LINTS = [*Logic.LINTS, with_scratch(_scratch_is_like_dst)]

    def scratch_need(self, arch: Arch) -> TileBufType:
        return _scratch_for_xor(self.dst.type, arch)


class Shift(Binary):
    """A2/A3 shifts on the scalar unit, between two flags (a2a3/TShl.hpp)."""

    TYPES, A5_TYPES = INTEGERS, WIDE
    A3_EVENTS = VECTOR_AND_SCALAR

    def is_one_instruction(self) -> bool:
        return False


@irdl_op_definition
class TShlOp(Shift):
    """dst = src0 << src1"""

    name = "pto.tshl"


@irdl_op_definition
class TShrOp(Shift):
    """dst = src0 >> src1, which keeps the sign unless the type is unsigned"""

    name = "pto.tshr"


class WithInteger(VectorOp):
    src = operand_def(TILE, READ)
    scalar = operand_def(INTEGER)
    dst = operand_def(TILE, WRITE)

    TYPES, A5_TYPES = INTEGERS, ""
    RULES = alike("src dst")


class LogicWithScalar(WithInteger):
    """A2/A3 first fills `dst` with the scalar (a2a3/TBitwiseSOp.hpp). A5 works register by register."""

    LINTS = [writes_pairs]

    def verify_context(self, arch: Arch) -> None:
        if not arch.is_a5:
            check_apart_from_dst(self, "src")

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        return super().kept_apart(arch) + ([] if arch.is_a5 else [(self.dst, self.src)])

    def passed_dst(self, arch: Arch) -> TileBufType | None:
        return filled_row_by_row(self.dst.type, arch)


@irdl_op_definition
class TAndSOp(LogicWithScalar):
    """dst = src & scalar"""

    name = "pto.tands"


@irdl_op_definition
class TOrSOp(LogicWithScalar):
    """dst = src | scalar"""

    name = "pto.tors"


def _scratch_is_filled(op: TXorSOp, arch: Arch) -> None:
    """The library starts its first step with a fill of `tmp`."""
    if op.tmp is not None and filled_row_by_row(as_passed(op.tmp), arch):
        raise op.error(f"has a tmp with a static valid width that {arch} cannot fill", "leave tmp out")


@irdl_op_definition
class TXorSOp(LogicWithScalar):
    """dst = src ^ scalar"""

    name = "pto.txors"
    src = operand_def(TILE, READ)
    scalar = operand_def(INTEGER)
    tmp = opt_operand_def(TILE)
    dst = operand_def(TILE, WRITE)

    RULES = [*WithInteger.RULES, with_scratch(*scratch_matches_dst)]
    LINTS = [*LogicWithScalar.LINTS, with_scratch(_scratch_is_like_dst, _scratch_is_filled)]

    def scratch_need(self, arch: Arch) -> TileBufType:
        scratch = _scratch_for_xor(self.dst.type, arch)
        return filled_row_by_row(scratch, arch) or scratch


class ShiftByScalar(WithInteger, ByScalar):
    TYPES, A5_TYPES = "i16 ui16 i32 ui32", f"i8 ui8 {WIDE}"

    def verify_context(self, arch: Arch) -> None:
        if (count := constant_of(self.scalar) or 0) < 0:
            raise self.error(f"expects a shift that is not negative, got {count}")


@irdl_op_definition
class TShlSOp(ShiftByScalar):
    """dst = src << scalar"""

    name = "pto.tshls"


@irdl_op_definition
class TShrSOp(ShiftByScalar):
    """dst = src >> scalar, which keeps the sign unless the type is unsigned"""

    name = "pto.tshrs"
