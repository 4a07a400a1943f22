"""Ops that fill a tile, or its padding."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.rules import dtypes, known_elements, on_a3, row_major, same_dtype
from ptopy.dialects.pto.tile_type import PADS, TileBufType
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.pto.vector.base import MOVABLE, VECTOR_AND_SCALAR, WIDE, VectorOp, same_start, scratch_row
from ptopy.dialects.pto.vector.rules import same_element_size, scratch_is_large_enough, with_scratch
from ptopy.dialects.utils.attributes import text_of
from ptopy.dialects.utils.constraints import INTEGER, SCALAR
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_operand_def, opt_prop_def, prop_def
from ptopy.dialects.utils.properties import BOOL, unwrap
from ptopy.target import Arch, Pipe, Space


class VecOrMatFill(VectorOp):
    """In mat, the Cube core's load unit does the filling."""

    SPACES = (Space.VEC, Space.MAT)

    def in_mat(self) -> bool:
        return self.operands[-1].type.space is Space.MAT

    def pipe(self, arch: Arch) -> Pipe:
        return Pipe.MTE2 if self.in_mat() else Pipe.V


def _row_major_in_vec(op: TExpandSOp, arch: Arch) -> None:
    if not op.in_mat():
        row_major("dst")(op, arch)


@irdl_op_definition
class TExpandSOp(VecOrMatFill):
    """dst = scalar"""

    name = "pto.texpands"
    scalar = operand_def(SCALAR)
    dst = operand_def(TILE, WRITE)

    FILLS_DESTINATION = True
    TYPES, A5_TYPES = MOVABLE, WIDE
    RULES = [on_a3(_row_major_in_vec)]

    def covered(self) -> SSAValue | None:
        return self.dst if self.in_mat() else None


def _pad_is_named(op: TFillPadOp, arch: Arch) -> None:
    pad = PADS[op.dst.type.pad]
    if pad == "null":
        raise op.error("expects dst to name the value to fill with, got pad=0", "1 is zero, 2 max and 3 min")
    if op.pad_value is not None and not op.in_mat():
        raise op.error("takes padValue only for tiles in mat, got vec")
    if unwrap(op.pad_value) not in (None, pad):
        raise op.error(f"expects padValue to be {pad}, the pad of dst, got {unwrap(op.pad_value)}")


def _padded_tile_holds_source(op: TFillPadOp, arch: Arch) -> None:
    src, dst = op.src.type, op.dst.type
    if Space.MAT in (src.space, dst.space) and src != dst:
        raise op.error(f"expects one type for src and dst in mat, got {text_of(src)} and {text_of(dst)}")
    if dst.rows < src.rows or dst.cols < src.cols:
        raise op.error(f"expects dst to be at least {shape_text(src.shape)}, got {shape_text(dst.shape)}")


@irdl_op_definition
class TFillPadOp(VecOrMatFill):
    """dst = src where src is valid, and the pad value of dst's type everywhere else"""

    name = "pto.tfillpad"
    src = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)
    pad_value = opt_prop_def(Enum[str]("pad_value"), prop_name="padValue")

    TYPES = ""
    RULES = [
        known_elements("src dst"),
        same_element_size("src dst"),
        _pad_is_named,
        _padded_tile_holds_source,
    ]

    def verify_op(self, arch: Arch) -> None:
        if "mode" in self.attributes:
            raise self.error("does not accept 'mode': it follows from the shapes and the addresses")
        super().verify_op(arch)

    @property
    def KEEPS_DESTINATION(self) -> bool:  # type: ignore[override]
        return self.in_mat()

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        return () if arch.is_a5 or self.in_mat() else VECTOR_AND_SCALAR

    def covered(self) -> SSAValue:
        return self.dst

    def expands(self) -> bool:
        return self.src.type.shape != self.dst.type.shape

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        """Only the author may choose the form that works in place."""
        return [] if same_start(self.src, self.dst) and not self.expands() else [(self.dst, self.src)]


def _more_than_one_column(op: TCiOp, arch: Arch) -> None:
    if op.dst.type.cols == 1:
        raise op.error("expects dst to have more than 1 column: the sequence runs along a row")


@irdl_op_definition
class TCiOp(VectorOp):
    """dst[0, j] = S + j, or S - j if `descending`"""

    name = "pto.tci"
    s = operand_def(INTEGER)
    tmp = opt_operand_def(TILE)
    dst = operand_def(TILE, WRITE)
    descending = prop_def(BOOL, False)

    PRINTS_DEFAULTS = True
    TYPES, A5_TYPES = "i16 ui16 i32 ui32", ""
    RULES = [
        same_dtype("s dst"),
        _more_than_one_column,
        with_scratch(dtypes("tmp", "i32 ui32 f32"), row_major("tmp"), scratch_is_large_enough),
    ]

    def pipe(self, arch: Arch) -> Pipe:
        """Without `tmp` the library runs a scalar loop."""
        return Pipe.S if self.tmp is None else Pipe.V

    def scratch_bytes(self) -> int:
        return 768 if self.dst.type.element_size == 4 else 1792

    def scratch_need(self, arch: Arch) -> TileBufType | None:
        return None if arch.is_a5 else scratch_row("f32", self.scratch_bytes())
