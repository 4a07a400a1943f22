"""The everyday arithmetic on tiles, element by element."""

from collections.abc import Sequence

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, PipeEffects, Rule
from ptopy.dialects.pto.rules import on_a3, on_a5, same_dtype, same_valid_shape
from ptopy.dialects.pto.tile_type import TileBufType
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
from ptopy.dialects.utils.constraints import SCALAR
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_operand_def
from ptopy.target import Arch, Pipe


def _from_the_first_rows(source: str) -> list[Rule]:
    return [same_dtype(f"{source} dst"), same_valid(COLS, f"{source} dst"), covers(ROWS, source, "dst")]


class Binary(VectorOp):
    src0 = operand_def(TILE, READ)
    src1 = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)

    FILLS_DESTINATION = True
    RULES = alike("src0 src1 dst")


class Unary(VectorOp):
    src = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)

    FILLS_DESTINATION = True
    TYPES, A5_TYPES = FLOATS, ""
    RULES = alike("src dst")


class WithScalar(VectorOp):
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
class TNegOp(Unary):
    """dst = -src"""

    name = "pto.tneg"
    TYPES, A5_TYPES = NUMBERS, "i8 ui16 ui32 bf16"
    RULES = [*_from_the_first_rows("src"), on_a3(same_valid(ROWS, "src dst"))]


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


@irdl_op_definition
class TRecipOp(Unary):
    """dst = 1 / src"""

    name = "pto.trecip"
    precision_type = precision("recip")
    TYPES = NUMBERS
    IN_PLACE = False
    LINTS = [read_after_dst("src")]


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


@irdl_op_definition
class TAddSOp(WithScalar):
    """dst = src + scalar"""

    name = "pto.tadds"


@irdl_op_definition
class TSubSOp(WithScalar):
    """dst = src - scalar"""

    name = "pto.tsubs"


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
class TMulSOp(VectorOp):
    """dst = src0 * scalar"""

    name = "pto.tmuls"
    src0 = operand_def(TILE, READ)
    scalar = operand_def(SCALAR)
    dst = operand_def(TILE, WRITE)

    RULES = [*_from_the_first_rows("src0"), on_a3(same_valid(ROWS, "src0 dst"))]


@irdl_op_definition
class TDivSOp(VectorOp):
    """dst = src / scalar, where either operand may be the tile and the other is a scalar"""

    name = "pto.tdivs"
    src = operand_def(TILE | SCALAR, READ)
    scalar = operand_def(TILE | SCALAR, READ)
    dst = operand_def(TILE, WRITE)
    precision_type = precision("div")

    PRINTS_DEFAULTS = True
    A5_TYPES = f"i8 ui16 ui32 {WIDE}"
    LINTS = [read_after_dst("scalar")]

    def verify_op(self, arch: Arch) -> None:
        tiles = [name for name in ("src", "scalar") if isinstance(getattr(self, name).type, TileBufType)]
        if len(tiles) != 1:
            raise self.error(f"expects one tile and one scalar in ins, got {len(tiles)} tiles")
        super().verify_op(arch)
        for rule in (same_dtype, same_valid_shape):
            rule(f"{tiles[0]} dst")(self, arch)

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        return (PipeEffects(Pipe.V, self.buffers()[:1], [self.dst]),)

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        """A2/A3 first fills `dst` with the scalar. In place it is wrong, or multiplies by a reciprocal."""
        return [] if arch.is_a5 else [(self.dst, self.buffers()[0])]

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        """The scalar unit divides integers."""
        return () if self.dst.type.dtype in FLOATS.split() else VECTOR_AND_SCALAR
