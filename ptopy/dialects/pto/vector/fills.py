"""Ops that fill a tile, or its padding."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile

from xdsl.ir import Operation, SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, PipeEffects
from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.extents import as_passed, most_valid_at, valid_at
from ptopy.dialects.pto.handles import may_be_resized
from ptopy.dialects.pto.rules import dtypes, known_elements, on_a3, row_major, same_dtype
from ptopy.dialects.pto.tile_type import COL_MAJOR, PADS, ROW_MAJOR, TileBufType
from ptopy.dialects.pto.tiles import SetValidShapeOp
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.pto.vector.base import (
    MOVABLE,
    VECTOR_AND_SCALAR,
    WIDE,
    VectorOp,
    filled_row_by_row,
    lanes_of,
    same_start,
)
from ptopy.dialects.pto.vector.lints import NO_BUILD, when, writes_pairs
from ptopy.dialects.pto.vector.rules import same_element_size, scratch_is_large_enough, with_scratch
from ptopy.dialects.utils.attributes import text_of
from ptopy.dialects.utils.constraints import INTEGER, SCALAR
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_operand_def, opt_prop_def, prop_def
from ptopy.dialects.utils.properties import BOOL, unwrap
from ptopy.dialects.utils.traversal import users
from ptopy.target import Arch, Pipe, Space
from ptopy.target.units import BLOCK_BYTES, MOST_REPEATS, REPEAT_BYTES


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
    LINTS = [when(lambda op: not op.in_mat(), writes_pairs)]

    def passed_dst(self, arch: Arch) -> TileBufType | None:
        return filled_row_by_row(self.dst.type, arch)

    def is_one_instruction(self) -> bool:
        dst = as_passed(self.dst)
        return dst.rows == 1 or dst.valid_cols == dst.cols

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


def _last_block_is_padded(op: TFillPadOp, arch: Arch) -> None:
    """a2a3/TFillPad.hpp trusts that the load of a tile with the same pad has done it."""
    src, (rows, cols) = op.src.type, valid_at(op, op.src)
    if rows == 0 or (cols is not None and cols * src.element_size % BLOCK_BYTES == 0):
        return
    if src.pad == op.dst.type.pad and not _is_only_loaded(op, arch):
        raise op.error(
            f"leaves the rest of the last valid 32 bytes of each row as it was on {arch}, because src and"
            " dst name the same pad",
            "give src pad=0",
        )
    if src.pad != op.dst.type.pad and src.element_size > 1 and (rows or 0) > 2 * MOST_REPEATS:
        raise op.error(
            f"pads the last valid 32 bytes of at most {2 * MOST_REPEATS} rows on {arch}, got {rows}"
        )


def _is_only_loaded(op: TFillPadOp, arch: Arch) -> bool:
    """Whether `src` surely holds what a load put there, under the valid shape that it has now."""
    earlier = takewhile(lambda each: not each.regions, _ops_before(op))
    for each in earlier:
        if isinstance(each, SetValidShapeOp) and each.source is op.src:
            return False
        if pipes := _writing_pipes(each, op.src, arch):
            return pipes == {Pipe.MTE2}
    pipes = {pipe for user in users(op.src) if user is not op for pipe in _writing_pipes(user, op.src, arch)}
    return pipes == {Pipe.MTE2} and not may_be_resized(op.src)


def _ops_before(op: Operation) -> Iterator[Operation]:
    while (before := op.prev_op) is not None:
        yield (op := before)


def _writing_pipes(op: Operation, tile: SSAValue, arch: Arch) -> set[Pipe]:
    return {effect.pipe for effect in pipe_effects(op, arch) if tile in effect.writes}


def _only_zeroes_in_mat(op: TFillPadOp, arch: Arch) -> None:
    dst = op.dst.type
    if (PADS[dst.pad], dst.blayout, dst.slayout) != ("zero", COL_MAJOR, ROW_MAJOR):
        raise op.error(f"pads mat only with zero, and only col_major tiles of row_major boxes: {NO_BUILD}")
    if not same_start(op.src, op.dst):
        raise op.error("only pads dst in mat, and copies nothing from src", "give one tile as both")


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
    LINTS = [
        when(VecOrMatFill.in_mat, _only_zeroes_in_mat),
        when(lambda op: not op.in_mat(), on_a3(_last_block_is_padded)),
    ]

    def verify_op(self, arch: Arch) -> None:
        if "mode" in self.attributes:
            raise self.error("does not accept 'mode': it follows from the shapes and the addresses")
        super().verify_op(arch)

    @property
    def KEEPS_DESTINATION(self) -> bool:  # type: ignore[override]
        return self.in_mat()

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        return VECTOR_AND_SCALAR if self.scalar_effects(arch) else ()

    def scalar_effects(self, arch: Arch) -> PipeEffects | None:
        """It pads the last block of a row of bytes, and sets no flag after that (a2a3/TFillPad.hpp)."""
        src, dst = self.src.type, self.dst.type
        pads_bytes = not arch.is_a5 and not self.in_mat() and dst.element_size == 1 and src.pad != dst.pad
        return PipeEffects(Pipe.S, (), [self.dst]) if pads_bytes else None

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


def _one_row(op: TCiOp, arch: Arch) -> None:
    if (rows := as_passed(op.dst).rows) != 1:
        raise op.error(f"has a dst in a tile of {rows} rows, but the library takes 1: {NO_BUILD}")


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
    LINTS = [_one_row]

    def pipe(self, arch: Arch) -> Pipe:
        """Without `tmp` the library runs a scalar loop."""
        return Pipe.S if self.tmp is None else Pipe.V

    def drops_scratch(self, arch: Arch) -> bool:
        """With `tmp`, a2a3/TCI.hpp counts down as -(S + j). The scalar loop stands in, between two flags."""
        return self.tmp is not None and bool(self.descending) and not arch.is_a5

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        return VECTOR_AND_SCALAR if self.drops_scratch(arch) else ()

    def scratch_bytes(self) -> int:
        return 768 if self.dst.type.element_size == 4 else 1792

    def scratch_reach(self, arch: Arch) -> int:
        """For a whole repeat of 32-bit numbers, one add runs 8 repeats from byte 512 (a2a3/TCI.hpp)."""
        dst = self.dst.type
        if arch.is_a5 or self.drops_scratch(arch) or dst.element_size != 4:
            return 0
        return 512 + 8 * REPEAT_BYTES if most_valid_at(self, self.dst)[1] >= lanes_of(dst) else 0
