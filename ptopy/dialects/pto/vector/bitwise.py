"""Logic and shifts on integer tiles."""

from __future__ import annotations

from ptopy.dialects.constraints import INTEGER
from ptopy.dialects.pto.base import TILE
from ptopy.dialects.pto.rules import same_valid_shape
from ptopy.dialects.pto.tile_type import TileType
from ptopy.dialects.pto.vector.base import (
    INTEGERS,
    VECTOR_AND_SCALAR,
    WIDE,
    VectorOp,
    scratch_like,
    scratch_row,
)
from ptopy.dialects.pto.vector.elementwise import Binary, Unary
from ptopy.dialects.pto.vector.rules import (
    alike,
    check_apart_from_dst,
    scratch_matches_dst,
    with_scratch,
)
from ptopy.ir import READ, WRITE, Operand, OptionalOperand, constant_of
from ptopy.target import Arch


class Logic(Binary):
    types, a5_types = INTEGERS, ""


class TAnd(Logic):
    """dst = src0 & src1"""

    name = "pto.tand"


class TOr(Logic):
    """dst = src0 | src1"""

    name = "pto.tor"


class TNot(Unary):
    """dst = ~src"""

    name = "pto.tnot"
    types = INTEGERS


def _scratch_for_xor(dst: TileType, arch: Arch) -> TileType:
    """A2/A3 builds it from and, or and not."""
    return scratch_row(dst.dtype) if arch.is_a5 else scratch_like(dst)


class TXor(Logic):
    """dst = src0 ^ src1"""

    name = "pto.txor"
    src0 = Operand(TILE, READ)
    src1 = Operand(TILE, READ)
    tmp = OptionalOperand(TILE)
    dst = Operand(TILE, WRITE)

    in_place = False
    rules = [*Logic.rules, with_scratch(*scratch_matches_dst, same_valid_shape("tmp dst"))]

    def scratch_need(self, arch: Arch) -> TileType:
        return _scratch_for_xor(self.dst.type, arch)


class Shift(Logic):
    a5_types = WIDE
    a3_events = VECTOR_AND_SCALAR


class TShl(Shift):
    """dst = src0 << src1"""

    name = "pto.tshl"


class TShr(Shift):
    """dst = src0 >> src1, which keeps the sign unless the type is unsigned"""

    name = "pto.tshr"


class WithInteger(VectorOp):
    src = Operand(TILE, READ)
    scalar = Operand(INTEGER)
    dst = Operand(TILE, WRITE)

    types, a5_types = INTEGERS, ""
    rules = alike("src dst")


class LogicWithScalar(WithInteger):
    """The library first fills `dst` with the scalar."""

    in_place = False

    def check_context(self, arch: Arch) -> None:
        check_apart_from_dst(self, "src")


class TAndS(LogicWithScalar):
    """dst = src & scalar"""

    name = "pto.tands"


class TOrS(LogicWithScalar):
    """dst = src | scalar"""

    name = "pto.tors"


class TXorS(LogicWithScalar):
    """dst = src ^ scalar"""

    name = "pto.txors"
    src = Operand(TILE, READ)
    scalar = Operand(INTEGER)
    tmp = OptionalOperand(TILE)
    dst = Operand(TILE, WRITE)

    rules = [*WithInteger.rules, with_scratch(*scratch_matches_dst)]

    def scratch_need(self, arch: Arch) -> TileType:
        return _scratch_for_xor(self.dst.type, arch)


class ShiftByScalar(WithInteger):
    types, a5_types = "i16 ui16 i32 ui32", f"i8 ui8 {WIDE}"

    def check_context(self, arch: Arch) -> None:
        if (count := constant_of(self.scalar) or 0) < 0:
            raise self.error(f"expects a shift that is not negative, got {count}")


class TShlS(ShiftByScalar):
    """dst = src << scalar"""

    name = "pto.tshls"


class TShrS(ShiftByScalar):
    """dst = src >> scalar, which keeps the sign unless the type is unsigned"""

    name = "pto.tshrs"
