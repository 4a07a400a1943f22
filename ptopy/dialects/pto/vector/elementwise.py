"""The everyday arithmetic on tiles, element by element."""

from __future__ import annotations

from collections.abc import Sequence
from struct import pack, unpack
from typing import ClassVar

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, PipeEffects, Rule
from ptopy.dialects.pto.extents import as_passed, valid_at
from ptopy.dialects.pto.rules import on_a3, on_a5, same_dtype, same_valid_shape
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.dialects.pto.vector.base import (
    FLOATS,
    NUMBERS,
    VECTOR_AND_SCALAR,
    WIDE,
    VectorOp,
    lanes_of,
    precision,
)
from ptopy.dialects.pto.vector.lints import library_lacks, read_after_dst, when
from ptopy.dialects.pto.vector.paths import (
    every_strip,
    for_a_scalar,
    for_one_tile,
    for_two_tiles,
    is_one_row,
    is_one_run,
    last_strip,
)
from ptopy.dialects.pto.vector.rules import (
    COLS,
    ROWS,
    alike,
    covers,
    same_valid,
    scratch_for_high_precision,
    scratch_is_large_enough,
    with_scratch,
)
from ptopy.dialects.utils.constraints import SCALAR
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_operand_def
from ptopy.dialects.utils.traversal import constant_of
from ptopy.target import Arch, Pipe
from ptopy.target.units import BLOCK_BYTES, MOST_REPEATS


def _from_the_first_rows(source: str) -> list[Rule]:
    return [same_dtype(f"{source} dst"), same_valid(COLS, f"{source} dst"), covers(ROWS, source, "dst")]


class Binary(VectorOp):
    src0 = operand_def(TILE, READ)
    src1 = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)

    FILLS_DESTINATION = True
    RULES = alike("src0 src1 dst")

    def is_one_instruction(self) -> bool:
        """Tiles of different widths go row by row (a2a3/TBinOp.hpp)."""
        tiles = [as_passed(tile) for tile in self.tiles()]
        return self.IN_PLACE and (len({tile.cols for tile in tiles}) == 1 or is_one_row(*tiles))

    def strip_starts(self, cols: int) -> Sequence[int]:
        widths = {as_passed(tile).cols for tile in (self.src0, self.src1, self.dst)}
        return every_strip(cols, self.dst.type) if len(widths) == 1 else last_strip(cols, self.dst.type)

    def passed_dst(self, arch: Arch) -> TileBufType | None:
        return None if arch.is_a5 else for_two_tiles(self.dst.type)


class Unary(VectorOp):
    src = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)

    FILLS_DESTINATION = True
    TYPES, A5_TYPES = FLOATS, ""
    RULES = alike("src dst")

    def is_one_instruction(self) -> bool:
        src, dst = as_passed(self.src), as_passed(self.dst)
        return self.scratch is None and (src.shape == dst.shape or is_one_run(src, dst))

    def strip_starts(self, cols: int) -> Sequence[int]:
        return every_strip(cols, self.dst.type)

    def passed_dst(self, arch: Arch) -> TileBufType | None:
        return None if arch.is_a5 or self.scratch else for_one_tile(self.dst.type, self.src.type)


def _walks_rows(op: ByScalar, arch: Arch) -> None:
    tiles = op.tiles()
    if all(tile.type.blayout == ROW_MAJOR for tile in tiles) or 0 in valid_at(op, tiles[-1]):
        return
    src, dst = map(as_passed, tiles)
    is_dense = dst.cols == 1 or (src.has_layout_of(dst) and dst.valid_rows == dst.rows)
    if not (is_dense and is_one_run(src, dst)):
        raise op.error(
            "has a col_major tile that is not one statically valid run, but the library walks rows",
            "use treshape to see it transposed",
        )


class ByScalar(VectorOp):
    """One tile and a scalar (TBinSOp.hpp). Only the types tell the library that rows are adjacent."""

    LINTS: ClassVar[Sequence[Rule]] = [_walks_rows]

    def is_one_instruction(self) -> bool:
        """Otherwise A2/A3 has an instruction for each strip of 256 bytes."""
        src, dst = map(as_passed, self.tiles())
        is_one_strip = dst.cols <= lanes_of(dst) and dst.rows <= MOST_REPEATS and src.cols == dst.cols
        return self.IN_PLACE and (is_one_strip or is_one_run(src, dst))

    def strip_starts(self, cols: int) -> Sequence[int]:
        return every_strip(cols, self.operands[-1].type)

    def passed_dst(self, arch: Arch) -> TileBufType | None:
        src, dst = self.tiles()
        return None if arch.is_a5 else for_a_scalar(dst.type, src.type)


class WithScalar(ByScalar):
    """C++ converts the scalar to the element type."""

    src = operand_def(TILE, READ)
    scalar = operand_def(SCALAR)
    dst = operand_def(TILE, WRITE)

    FILLS_DESTINATION = True
    RULES = [same_dtype("src dst"), same_valid_shape("src dst")]


@irdl_op_definition
class TAddOp(Binary):
    """dst = src0 + src1"""

    name = "pto.tadd"


@irdl_op_definition
class TSubOp(Binary):
    """dst = src0 - src1"""

    name = "pto.tsub"


@irdl_op_definition
class TMulOp(Binary):
    """dst = src0 * src1"""

    name = "pto.tmul"
    A5_TYPES = f"ui16 ui32 {WIDE} bf16"


@irdl_op_definition
class TDivOp(Binary):
    """dst = src0 / src1; integers round toward zero"""

    name = "pto.tdiv"
    precision_type = precision("div")
    TYPES, A5_TYPES = FLOATS, f"i16 ui16 i32 ui32 {WIDE}"


@irdl_op_definition
class TMaxOp(Binary):
    """dst = max(src0, src1)"""

    name = "pto.tmax"


@irdl_op_definition
class TMinOp(Binary):
    """dst = min(src0, src1)"""

    name = "pto.tmin"


@irdl_op_definition
class TAbsOp(Unary):
    """dst = abs(src)"""

    name = "pto.tabs"
    A5_TYPES = "i8 i16 i32"


@irdl_op_definition
class TNegOp(ByScalar):
    """dst = -src"""

    name = "pto.tneg"
    src = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)

    FILLS_DESTINATION = True
    TYPES, A5_TYPES = NUMBERS, "i8 ui16 ui32 bf16"
    RULES = [*_from_the_first_rows("src"), on_a3(same_valid(ROWS, "src dst"))]
    LINTS = [_walks_rows]


@irdl_op_definition
class TExpOp(Unary):
    """dst = exp(src)"""

    name = "pto.texp"
    precision_type = precision("exp")


@irdl_op_definition
class TLogOp(Unary):
    """dst = ln(src)"""

    name = "pto.tlog"
    precision_type = precision("log")


@irdl_op_definition
class TSqrtOp(Unary):
    """dst = sqrt(src)"""

    name = "pto.tsqrt"
    precision_type = precision("sqrt")


class Division(ByScalar):
    """The scalar unit divides integers of up to 32 bits (TDivS.hpp)."""

    LINTS = [when(lambda op: not op.on_scalar_unit(), _walks_rows)]

    def on_scalar_unit(self) -> bool:
        tile = self.tiles()[-1].type
        return tile.dtype not in FLOATS.split() and tile.element_size <= 4

    def is_one_instruction(self) -> bool:
        return not self.on_scalar_unit() and super().is_one_instruction()

    def scalar_effects(self, arch: Arch) -> PipeEffects | None:
        """Only A2/A3 hands back to V."""
        src, dst = self.tiles()
        return PipeEffects(Pipe.S, [src], [dst]) if arch.is_a5 and self.on_scalar_unit() else None

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        return VECTOR_AND_SCALAR if self.on_scalar_unit() else ()


@irdl_op_definition
class TRecipOp(Division):
    """dst = 1 / src"""

    name = "pto.trecip"
    src = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)
    precision_type = precision("recip")

    FILLS_DESTINATION = True
    A5_TYPES = ""
    IN_PLACE = False
    RULES = Unary.RULES
    LINTS = [when(lambda op: not op.on_scalar_unit(), on_a3(read_after_dst("src")))]


@irdl_op_definition
class TRsqrtOp(Unary):
    """dst = 1 / sqrt(src)"""

    name = "pto.trsqrt"
    src = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)
    tmp = opt_operand_def(TILE)
    precision_type = precision("rsqrt")

    PRINTS_DEFAULTS = True
    IN_PLACE = False
    RULES = [*Unary.RULES, scratch_for_high_precision, with_scratch(scratch_is_large_enough)]

    def uses_scratch(self, arch: Arch) -> bool:
        return True

    def scratch_bytes(self) -> int:
        return BLOCK_BYTES

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        """a5/TRsqrt.hpp never touches `tmp`."""
        return [(self.dst, self.src)] if arch.is_a5 else super().kept_apart(arch)


@irdl_op_definition
class TAddSOp(WithScalar):
    """dst = src + scalar"""

    name = "pto.tadds"


def _negated_as_float(op: TSubSOp, arch: Arch) -> None:
    """a2a3/TSubS.hpp"""
    number = constant_of(op.scalar) if op.dst.type.dtype.endswith("i32") else None
    if number is not None and (rounded := int(unpack("f", pack("f", number))[0])) != number:
        raise op.error(
            f"subtracts {rounded} and not {number}: the {arch} library negates the scalar as an f32",
            "add its negative with pto.tadds",
        )


@irdl_op_definition
class TSubSOp(WithScalar):
    """dst = src - scalar"""

    name = "pto.tsubs"
    LINTS = [*ByScalar.LINTS, on_a3(_negated_as_float)]


@irdl_op_definition
class TMaxSOp(WithScalar):
    """dst = max(src, scalar)"""

    name = "pto.tmaxs"

    RULES = [*_from_the_first_rows("src"), on_a5(same_valid(ROWS, "src dst"))]


@irdl_op_definition
class TMinSOp(WithScalar):
    """dst = min(src, scalar)"""

    name = "pto.tmins"


@irdl_op_definition
class TMulSOp(ByScalar):
    """dst = src0 * scalar"""

    name = "pto.tmuls"
    src0 = operand_def(TILE, READ)
    scalar = operand_def(SCALAR)
    dst = operand_def(TILE, WRITE)

    RULES = [*_from_the_first_rows("src0"), on_a3(same_valid(ROWS, "src0 dst"))]
    LINTS = [*ByScalar.LINTS, library_lacks("dst", a5="i8 ui8")]


@irdl_op_definition
class TDivSOp(Division):
    """dst = src / scalar, where either operand may be the tile and the other is a scalar"""

    name = "pto.tdivs"
    src = operand_def(TILE | SCALAR, READ)
    scalar = operand_def(TILE | SCALAR, READ)
    dst = operand_def(TILE, WRITE)
    precision_type = precision("div")

    PRINTS_DEFAULTS = True
    A5_TYPES = f"i8 ui16 ui32 {WIDE}"
    LINTS = [
        *Division.LINTS,
        when(lambda op: not op.on_scalar_unit(), on_a3(read_after_dst("scalar"))),
        when(lambda op: op.src in op.tiles(), library_lacks("dst", a5="i8")),
    ]

    def verify_op(self, arch: Arch) -> None:
        tiles = [name for name in ("src", "scalar") if isinstance(getattr(self, name).type, TileBufType)]
        if len(tiles) != 1:
            raise self.error(f"expects one tile and one scalar in ins, got {len(tiles)} tiles")
        super().verify_op(arch)
        for rule in (same_dtype, same_valid_shape):
            rule(f"{tiles[0]} dst")(self, arch)

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        effects = super().pipe_effects(arch)
        effects[0].reads = self.tiles()[:1]
        return effects

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        """A2/A3 first fills `dst` with the scalar. In place it is wrong, or multiplies by a reciprocal."""
        return [] if arch.is_a5 else [(self.dst, self.buffers()[0])]
