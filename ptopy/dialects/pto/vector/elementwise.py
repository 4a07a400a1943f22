"""The everyday arithmetic on tiles, element by element."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import SSAValue

from ptopy.dialects.constraints import SCALAR
from ptopy.dialects.pto.base import TILE, Rule
from ptopy.dialects.pto.rules import on_a3, on_a5, same_dtype, same_valid_shape
from ptopy.dialects.pto.tile_type import TileType
from ptopy.dialects.pto.vector.base import (
    BLOCK_BYTES,
    FLOATS,
    NUMBERS,
    VECTOR_AND_SCALAR,
    WIDE,
    VectorOp,
    precision,
)
from ptopy.dialects.pto.vector.rules import (
    COLS,
    ROWS,
    alike,
    covers,
    read_after_dst,
    same_valid,
    scratch_for_high_precision,
    scratch_is_large_enough,
    with_scratch,
)
from ptopy.ir import READ, WRITE, Operand, OptionalOperand, Phase
from ptopy.target import Arch, Pipe


def _from_the_first_rows(source: str) -> list[Rule]:
    return [same_dtype(f"{source} dst"), same_valid(COLS, f"{source} dst"), covers(ROWS, source, "dst")]


class Binary(VectorOp):
    src0 = Operand(TILE, READ)
    src1 = Operand(TILE, READ)
    dst = Operand(TILE, WRITE)

    fills_destination = True
    rules = alike("src0 src1 dst")


class Unary(VectorOp):
    src = Operand(TILE, READ)
    dst = Operand(TILE, WRITE)

    fills_destination = True
    types, a5_types = FLOATS, ""
    rules = alike("src dst")


class WithScalar(VectorOp):
    """C++ converts the scalar to the element type."""

    src = Operand(TILE, READ)
    scalar = Operand(SCALAR)
    dst = Operand(TILE, WRITE)

    fills_destination = True
    rules = [same_dtype("src dst"), same_valid_shape("src dst")]


class TAdd(Binary):
    """dst = src0 + src1"""

    name = "pto.tadd"


class TSub(Binary):
    """dst = src0 - src1"""

    name = "pto.tsub"


class TMul(Binary):
    """dst = src0 * src1"""

    name = "pto.tmul"
    a5_types = f"ui16 ui32 {WIDE} bf16"


class TDiv(Binary):
    """dst = src0 / src1; integers round toward zero"""

    name = "pto.tdiv"
    precision_type = precision("div")
    types, a5_types = FLOATS, f"i16 ui16 i32 ui32 {WIDE}"


class TMax(Binary):
    """dst = max(src0, src1)"""

    name = "pto.tmax"


class TMin(Binary):
    """dst = min(src0, src1)"""

    name = "pto.tmin"


class TAbs(Unary):
    """dst = abs(src)"""

    name = "pto.tabs"
    a5_types = "i8 i16 i32"


class TNeg(Unary):
    """dst = -src"""

    name = "pto.tneg"
    types, a5_types = NUMBERS, "i8 ui16 ui32 bf16"
    rules = [*_from_the_first_rows("src"), on_a3(same_valid(ROWS, "src dst"))]


class TExp(Unary):
    """dst = exp(src)"""

    name = "pto.texp"
    precision_type = precision("exp")


class TLog(Unary):
    """dst = ln(src)"""

    name = "pto.tlog"
    precision_type = precision("log")


class TSqrt(Unary):
    """dst = sqrt(src)"""

    name = "pto.tsqrt"
    precision_type = precision("sqrt")


class TRecip(Unary):
    """dst = 1 / src"""

    name = "pto.trecip"
    precision_type = precision("recip")
    types = NUMBERS
    in_place = False
    doubts = [read_after_dst("src")]


class TRsqrt(Unary):
    """dst = 1 / sqrt(src)"""

    name = "pto.trsqrt"
    src = Operand(TILE, READ)
    dst = Operand(TILE, WRITE)
    tmp = OptionalOperand(TILE)
    precision_type = precision("rsqrt")

    prints_defaults = True
    in_place = False
    rules = [*Unary.rules, scratch_for_high_precision, with_scratch(scratch_is_large_enough)]

    def uses_scratch(self, arch: Arch) -> bool:
        return True

    def scratch_bytes(self) -> int:
        return BLOCK_BYTES


class TAddS(WithScalar):
    """dst = src + scalar"""

    name = "pto.tadds"


class TSubS(WithScalar):
    """dst = src - scalar"""

    name = "pto.tsubs"


class TMaxS(WithScalar):
    """dst = max(src, scalar)"""

    name = "pto.tmaxs"

    rules = [*_from_the_first_rows("src"), on_a5(same_valid(ROWS, "src dst"))]


class TMinS(WithScalar):
    """dst = min(src, scalar)"""

    name = "pto.tmins"


class TMulS(VectorOp):
    """dst = src0 * scalar"""

    name = "pto.tmuls"
    src0 = Operand(TILE, READ)
    scalar = Operand(SCALAR)
    dst = Operand(TILE, WRITE)

    rules = [*_from_the_first_rows("src0"), on_a3(same_valid(ROWS, "src0 dst"))]


class TDivS(VectorOp):
    """dst = src / scalar, where either operand may be the tile and the other is a scalar"""

    name = "pto.tdivs"
    src = Operand(TILE | SCALAR, READ)
    scalar = Operand(TILE | SCALAR, READ)
    dst = Operand(TILE, WRITE)
    precision_type = precision("div")

    prints_defaults = True
    a5_types = f"i8 ui16 ui32 {WIDE}"
    doubts = [read_after_dst("scalar")]

    def check(self, arch: Arch) -> None:
        tiles = [name for name in ("src", "scalar") if isinstance(getattr(self, name).type, TileType)]
        if len(tiles) != 1:
            raise self.error(f"expects one tile and one scalar in ins, got {len(tiles)} tiles")
        super().check(arch)
        for rule in (same_dtype, same_valid_shape):
            rule(f"{tiles[0]} dst")(self, arch)

    def phases(self, arch: Arch) -> Sequence[Phase]:
        return (Phase(Pipe.V, self.buffers()[:1], [self.dst]),)

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        """A2/A3 first fills `dst` with the scalar. In place it is wrong, or multiplies by a reciprocal."""
        return [] if arch.is_a5 else [(self.dst, self.buffers()[0])]

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        """The scalar unit divides integers."""
        return () if self.dst.type.dtype in FLOATS.split() else VECTOR_AND_SCALAR
