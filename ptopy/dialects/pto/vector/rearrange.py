"""Ops that move elements within vec without changing them."""

from __future__ import annotations

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, PipeEffects, TileOp
from ptopy.dialects.pto.extents import as_passed, most_valid_at, valid_at
from ptopy.dialects.pto.rules import check_room, dtypes, on_a3, on_a5, row_major, same_dtype
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType, largest_valid_shape
from ptopy.dialects.pto.vector.base import (
    INTEGERS,
    MOVABLE,
    VECTOR_AND_SCALAR,
    VectorOp,
    lanes_of,
    scratch_like,
    scratch_row,
)
from ptopy.dialects.pto.vector.fills import TExpandSOp
from ptopy.dialects.pto.vector.lints import (
    NO_BUILD,
    check_neighbours,
    library_wants_rows,
    read_after_dst,
    tile_named,
)
from ptopy.dialects.pto.vector.rules import (
    COLS,
    ROWS,
    not_empty,
    same_element_size,
    same_valid,
    scratch_is_large_enough,
    unless_idle,
    when_static,
)
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_operand_def
from ptopy.dialects.utils.traversal import constant_of, users
from ptopy.target import Arch, Pipe
from ptopy.target.units import BLOCK_BYTES, round_up


class Rearrange(VectorOp):
    TYPES, A5_TYPES = MOVABLE, ""
    IN_PLACE = False


def _both_parts_fit(op: TConcatOp, arch: Arch) -> None:
    total = (op.src0.type.valid_cols or 0) + (op.src1.type.valid_cols or 0)
    if total > op.dst.type.cols:
        raise op.error(f"expects dst to have room for {total} columns, got {op.dst.type.cols}")


def _offsets_fit_an_element(op: TConcatOp | TConcatIdxOp, arch: Arch) -> None:
    """a5/TConcat.hpp scatters src1 by offsets that are only as wide as its elements."""
    dst, (rows, cols) = as_passed(op.dst), most_valid_at(op, op.dst)
    if (rows - 1) * dst.cols + cols > (most := 256**dst.element_size):
        raise op.error(f"reaches only the first {most} elements of a dst of {dst.dtype} on {arch}")


def _second_part_ends_a_block(op: TConcatOp, arch: Arch) -> None:
    first, second = (valid_at(op, source)[COLS] for source in (op.src0, op.src1))
    if first is not None and second is not None and op.scalar_effects(arch) is None:
        check_neighbours(op, arch, first + second, BLOCK_BYTES)


@irdl_op_definition
class TConcatOp(Rearrange):
    """Each row of dst = the valid part of that row of src0, then of src1"""

    name = "pto.tconcat"
    src0 = operand_def(TILE, READ)
    src1 = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)

    A3_EVENTS = (*VECTOR_AND_SCALAR, (Pipe.MTE2, Pipe.S, 0))
    RULES = [
        same_dtype("src0 src1 dst"),
        row_major("src0 src1 dst"),
        same_valid(ROWS, "src0 src1 dst"),
        _both_parts_fit,
    ]
    LINTS = [read_after_dst("src1"), on_a3(_second_part_ends_a_block), on_a5(_offsets_fit_an_element)]

    def scalar_effects(self, arch: Arch) -> PipeEffects | None:
        """If src0 may end inside a block, it copies src1 and sets no flag after that (a2a3/TConcat.hpp)."""
        cols = valid_at(self, self.src0)[COLS]
        if arch.is_a5 or (cols is not None and cols * self.dst.type.element_size % BLOCK_BYTES == 0):
            return None
        return PipeEffects(Pipe.S, [self.src1], [self.dst])


def _lengths_can_be_copied(op: TConcatIdxOp, arch: Arch) -> None:
    """a2a3/TConcat.hpp takes one repeat off each part, even an empty one, and masks the last by all of it.

    The lengths are data, so this sees only those that one `texpands` gives.
    """
    lanes, left = lanes_of(op.dst.type), valid_at(op, op.dst)[COLS]
    for name in ("src0_idx", "src1_idx"):
        given = _filled_with(tile_named(op, name), arch)
        if given is None or left is None or 0 in valid_at(op, op.dst):
            return
        length = min(given // op.src0_idx.type.element_size, left)
        if length == 0 or (length > lanes and length % lanes):
            raise op.error(
                f"copies a wrong number of elements on {arch} for the length {length} in {name}",
                f"a part must have 1 to {lanes} elements, or a multiple of {lanes}",
            )
        if length * op.dst.type.element_size % BLOCK_BYTES:  # the scalar unit copies the second part
            return
        left -= length


def _filled_with(tile: SSAValue, arch: Arch) -> int | None:
    """The constant in a tile that only one op writes, if that is a fill."""
    writers = [user for user in users(tile) if not isinstance(user, TileOp) or _writes(user, tile, arch)]
    is_filled = len(writers) == 1 and isinstance(writers[0], TExpandSOp)
    return constant_of(writers[0].operands[0]) if is_filled else None


def _writes(op: TileOp, tile: SSAValue, arch: Arch) -> bool:
    return any(tile in effect.writes for effect in op.pipe_effects(arch))


@irdl_op_definition
class TConcatIdxOp(Rearrange):
    """As `tconcat`, but the length of each part is idx[i, 0] divided by the bytes of an index"""

    name = "pto.tconcatidx"
    src0 = operand_def(TILE, READ)
    src1 = operand_def(TILE, READ)
    src0_idx = operand_def(TILE, READ)
    src1_idx = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)

    KEEPS_DESTINATION = True
    A3_EVENTS = (*TConcatOp.A3_EVENTS, (Pipe.S, Pipe.MTE3, 0))
    RULES = [
        same_dtype("src0 src1 dst"),
        same_dtype("src0_idx src1_idx"),
        dtypes("src0_idx", INTEGERS),
        row_major("src0 src1 src0_idx src1_idx dst"),
        same_valid(ROWS, "src0 src1 src0_idx src1_idx dst"),
        unless_idle(not_empty("src0_idx src1_idx")),
    ]
    LINTS = [read_after_dst("src1"), on_a3(_lengths_can_be_copied), on_a5(_offsets_fit_an_element)]

    def scalar_effects(self, arch: Arch) -> PipeEffects | None:
        """It reads the lengths with no wait for V (a2a3/TConcat.hpp)."""
        return None if arch.is_a5 else PipeEffects(Pipe.S, [self.src0_idx, self.src1_idx])


def _whole_blocks(op: TTransOp, arch: Arch) -> None:
    for name, tile in (("src", op.src.type), ("dst", op.dst.type)):
        length = (tile.cols if tile.blayout == ROW_MAJOR else tile.rows) * tile.element_size
        if length % BLOCK_BYTES:
            raise op.error(f"expects the lines of {name} to be 32-byte aligned, got {length} bytes")


def _transpose_fits(op: TTransOp, arch: Arch) -> None:
    rows, cols = op.src.type.valid_shape
    check_room(op, op.dst.type, cols, rows)


def _holds_the_blocks(op: TTransOp, arch: Arch) -> None:
    if op.tmp is not None and op.goes_by_blocks(op.src.type, op.dst.type):
        scratch_is_large_enough(op, arch)


def _transposed_in_place(op: TTransOp, arch: Arch) -> None:
    if op.uses_scratch(arch):
        check_neighbours(op, arch, valid_at(op, op.src)[ROWS], BLOCK_BYTES)
    else:
        read_after_dst("src")(op, arch)


def _offsets_fit(op: TTransOp, arch: Arch) -> None:
    """a5/TTrans.hpp gathers or scatters narrow elements by 16-bit offsets."""
    src = as_passed(op.src)
    indexed = as_passed(op.dst) if src.rows < src.cols else src
    if src.element_size < 4 and indexed.rows * indexed.cols > 1 << 16:
        raise op.error(f"transposes at most {1 << 16} elements of {op.src.type.dtype} on {arch}: {NO_BUILD}")


@irdl_op_definition
class TTransOp(Rearrange):
    """dst[j, i] = src[i, j]"""

    name = "pto.ttrans"
    src = operand_def(TILE, READ)
    tmp = opt_operand_def(TILE)
    dst = operand_def(TILE, WRITE)

    A3_EVENTS = VECTOR_AND_SCALAR
    A5_TYPES = "f8E4M3 f8E4M3FN f8E5M2 !pto.f8E8M0 !pto.hif8"
    RULES = [
        same_element_size("src dst"),
        same_dtype("src dst"),
        on_a3(row_major("src")),
        on_a3(same_dtype("src tmp")),
        on_a5(_whole_blocks),
    ]
    SHAPE_RULES = [on_a3(when_static(_holds_the_blocks))]
    LINTS = [_transpose_fits, _transposed_in_place, on_a5(library_wants_rows("src")), on_a5(_offsets_fit)]

    def _rows_at_once(self) -> int:
        return 32 if self.src.type.element_size == 1 else 16

    def goes_by_blocks(self, src: TileBufType, dst: TileBufType) -> bool:
        """Through `tmp` if the strides allow, and else on the scalar unit (a2a3/TTrans.hpp)."""
        return src.offset_of(1, 0) % BLOCK_BYTES == 0 and dst.strides[ROWS] % self._rows_at_once() == 0

    def uses_scratch(self, arch: Arch) -> bool:
        return not arch.is_a5 and self.goes_by_blocks(as_passed(self.src), as_passed(self.dst))

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        """All of `src` is in `tmp` before `dst` is written."""
        pairs = super().kept_apart(arch)
        return [pair for pair in pairs if pair != (self.dst, self.src)] if self.uses_scratch(arch) else pairs

    def scratch_reach(self, arch: Arch) -> int:
        rows, cols = (extent or 0 for extent in valid_at(self, self.src))
        return self._bytes_for(rows, cols) if self.uses_scratch(arch) else 0

    def scratch_bytes(self) -> int:
        return self._bytes_for(*largest_valid_shape(self.src.type))

    def _bytes_for(self, rows: int, cols: int) -> int:
        return round_up(rows, self._rows_at_once()) * round_up(cols * self.src.type.element_size, BLOCK_BYTES)

    def scratch_need(self, arch: Arch) -> TileBufType:
        src = self.src.type
        if not self.uses_scratch(arch):
            return scratch_row(src.dtype)
        fits = src.size >= self.scratch_bytes()
        return scratch_like(src if fits else src.replace(rows=round_up(src.rows, self._rows_at_once())))
