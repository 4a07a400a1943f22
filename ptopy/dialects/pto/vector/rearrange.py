"""Ops that move elements within vec without changing them."""

from __future__ import annotations

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE
from ptopy.dialects.pto.rules import check_room, dtypes, on_a3, on_a5, row_major, same_dtype
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.dialects.pto.vector.base import (
    BLOCK_BYTES,
    INTEGERS,
    MOVABLE,
    VECTOR_AND_SCALAR,
    VectorOp,
    largest_valid_shape,
    round_up,
    scratch_like,
    scratch_row,
)
from ptopy.dialects.pto.vector.rules import (
    ROWS,
    not_empty,
    same_element_size,
    same_valid,
    scratch_is_large_enough,
    unless_idle,
    when_static,
    with_scratch,
)
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_operand_def
from ptopy.target import Arch, Pipe

_LONGEST_STRIDE = 255  # in blocks


class Rearrange(VectorOp):
    TYPES, A5_TYPES = MOVABLE, ""
    IN_PLACE = False


def _both_parts_fit(op: TConcatOp, arch: Arch) -> None:
    total = (op.src0.type.valid_cols or 0) + (op.src1.type.valid_cols or 0)
    if total > op.dst.type.cols:
        raise op.error(f"expects dst to have room for {total} columns, got {op.dst.type.cols}")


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
    A3_EVENTS = TConcatOp.A3_EVENTS
    RULES = [
        same_dtype("src0 src1 dst"),
        same_dtype("src0_idx src1_idx"),
        dtypes("src0_idx", INTEGERS),
        row_major("src0 src1 src0_idx src1_idx dst"),
        same_valid(ROWS, "src0 src1 src0_idx src1_idx dst"),
        unless_idle(not_empty("src0_idx src1_idx")),
    ]


def _whole_blocks(op: TTransOp, arch: Arch) -> None:
    for name, tile in (("src", op.src.type), ("dst", op.dst.type)):
        length = (tile.cols if tile.blayout == ROW_MAJOR else tile.rows) * tile.element_size
        if length % BLOCK_BYTES:
            raise op.error(f"expects the lines of {name} to be 32-byte aligned, got {length} bytes")


def _transpose_fits(op: TTransOp, arch: Arch) -> None:
    rows, cols = op.src.type.valid_shape
    check_room(op, op.dst.type, cols, rows)


@irdl_op_definition
class TTransOp(Rearrange):
    """dst[j, i] = src[i, j]"""

    name = "pto.ttrans"
    src = operand_def(TILE, READ)
    tmp = opt_operand_def(TILE)
    dst = operand_def(TILE, WRITE)

    A3_EVENTS = (
        *VECTOR_AND_SCALAR,
        *((pipe, Pipe.MTE3, 0) for pipe in (Pipe.V, Pipe.S)),
        *((Pipe.MTE3, pipe, 0) for pipe in (Pipe.V, Pipe.S)),
    )
    A5_TYPES = "f8E4M3 f8E4M3FN f8E5M2 !pto.f8E8M0 !pto.hif8"
    RULES = [
        same_element_size("src dst"),
        same_dtype("src dst"),
        on_a3(row_major("src")),
        on_a3(same_dtype("src tmp")),
        on_a5(_whole_blocks),
        with_scratch(when_static(scratch_is_large_enough)),
    ]
    LINTS = [_transpose_fits]

    def _rows_at_once(self) -> int:
        return 32 if self.src.type.element_size == 1 else 16

    def uses_scratch(self, arch: Arch) -> bool:
        """A2/A3 transposes whole blocks through `tmp` if the strides allow, and else element by element."""
        blocks, spare = divmod(self.src.type.cols * self.src.type.element_size, BLOCK_BYTES)
        aligned = not spare and blocks <= _LONGEST_STRIDE and self.dst.type.cols % self._rows_at_once() == 0
        return aligned and not arch.is_a5

    def scratch_bytes(self) -> int:
        src = self.src.type
        rows, cols = largest_valid_shape(src)
        return round_up(rows, self._rows_at_once()) * round_up(cols * src.element_size, BLOCK_BYTES)

    def scratch_need(self, arch: Arch) -> TileBufType:
        src = self.src.type
        if not self.uses_scratch(arch):
            return scratch_row(src.dtype)
        fits = src.size >= self.scratch_bytes()
        return scratch_like(src if fits else src.replace(rows=round_up(src.rows, self._rows_at_once())))
