"""Binary ops on tiles whose valid shapes differ: where only one source is valid, it is copied."""

from __future__ import annotations

from typing import Any

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE
from ptopy.dialects.pto.extents import as_passed, most_valid_at, valid_at
from ptopy.dialects.pto.rules import dtypes, may_equal, on_a3, on_a5, row_major, same_dtype, same_valid_shape
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.pto.vector.base import INTEGERS, WIDE, VectorOp, lanes_of
from ptopy.dialects.pto.vector.elementwise import Binary
from ptopy.dialects.pto.vector.lints import check_neighbours, library_lacks, read_after_dst, tile_named
from ptopy.dialects.pto.vector.rules import COLS, ROWS, covers, same_shape, unless_idle
from ptopy.dialects.utils.fields import READ, WRITE, operand_def
from ptopy.target import Arch
from ptopy.target.units import BLOCK_BYTES


def _one_source_is_whole(op: Any, arch: Arch) -> None:
    whole, parts = op.dst.type.valid_shape, (op.src0.type.valid_shape, op.src1.type.valid_shape)
    if not any(all(map(may_equal, whole, part)) for part in parts):
        found = " and ".join(map(shape_text, parts))
        raise op.error(
            f"expects src0 or src1 to have dst's valid shape {shape_text(whole)} on {arch}, got {found}"
        )


def _copies_the_rest(op: Partial | PartialWithIndex, arch: Arch) -> None:
    """a2a3/TPartOp.hpp copies whole blocks of the larger source, or whole rows if the strides agree."""
    shapes = {name: valid_at(op, tile_named(op, name)) for name in ("src0", "src1")}
    whole, dst = valid_at(op, op.dst), as_passed(op.dst)
    part, other = ("src0", "src1") if shapes["src1"] == whole else ("src1", "src0")
    if None in (*whole, *shapes[part]) or shapes[part] == whole:
        return
    is_alike = as_passed(tile_named(op, other)).cols == dst.cols
    check_neighbours(op, arch, whole[COLS], dst.offset_of(1, 0) if is_alike else BLOCK_BYTES)
    if 0 not in shapes[part] and shapes[part][COLS] != whole[COLS]:
        read_after_dst(part)(op, arch)


_PARTIAL_LINTS = [on_a3(_copies_the_rest), on_a5(unless_idle(_one_source_is_whole))]


class Partial(Binary):
    FILLS_DESTINATION = False
    IN_PLACE = False
    RULES = [
        same_dtype("src0 src1 dst"),
        on_a3(row_major("src0 src1 dst")),
        unless_idle(
            *(covers(axis, "dst", source) for source in ("src0", "src1") for axis in (ROWS, COLS)),
            on_a3(_one_source_is_whole),
        ),
    ]
    LINTS = _PARTIAL_LINTS


@irdl_op_definition
class TPartAddOp(Partial):
    """dst = src0 + src1 where both are valid, and else the one that is"""

    name = "pto.tpartadd"


@irdl_op_definition
class TPartMulOp(Partial):
    """dst = src0 * src1 where both are valid, and else the one that is"""

    name = "pto.tpartmul"
    LINTS = [*_PARTIAL_LINTS, library_lacks("dst", a5=WIDE)]


@irdl_op_definition
class TPartMaxOp(Partial):
    """dst = max(src0, src1) where both are valid, and else the one that is"""

    name = "pto.tpartmax"


@irdl_op_definition
class TPartMinOp(Partial):
    """dst = min(src0, src1) where both are valid, and else the one that is"""

    name = "pto.tpartmin"


def _index_type(op: PartialWithIndex, arch: Arch) -> None:
    """An index is no narrower than its value."""
    dtypes("dst_idx", "i32 ui32" if op.dst.type.element_size > 2 else "i16 ui16 i32 ui32")(op, arch)


def _wide_indices_of_halves(op: PartialWithIndex, arch: Arch) -> None:
    """a2a3/TPartArgOp.hpp masks off half of each repeat, but steps by a whole one."""
    cols = min(most_valid_at(op, source)[COLS] for source in (op.src0, op.src1))
    if op.dst.type.element_size < op.dst_idx.type.element_size and cols > lanes_of(op.dst_idx.type):
        raise op.error(
            f"goes wrong on {arch} beyond 64 columns of f16 with 32-bit indices", "use 16-bit indices"
        )


_NO_FLOATS = f"{INTEGERS} {WIDE} bf16"
_PAIRS = ("src0 src0_idx", "src1 src1_idx", "dst dst_idx")


class PartialWithIndex(VectorOp):
    src0 = operand_def(TILE, READ)
    src1 = operand_def(TILE, READ)
    src0_idx = operand_def(TILE, READ)
    src1_idx = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)
    dst_idx = operand_def(TILE, WRITE)

    OUTS = "dst dst_idx"
    IN_PLACE = False
    SHAPE_RULES = [*map(same_shape, _PAIRS)]
    RULES = [
        *Partial.RULES,
        same_dtype("src0_idx src1_idx dst_idx"),
        _index_type,
        *map(same_valid_shape, _PAIRS),
    ]
    LINTS = [
        library_lacks("dst", a3=_NO_FLOATS, a5=_NO_FLOATS),
        on_a3(_copies_the_rest),
        on_a3(_wide_indices_of_halves),
    ]

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        return [*super().kept_apart(arch), *((self.dst_idx, source) for source in self.operands[:4])]


@irdl_op_definition
class TPartArgMaxOp(PartialWithIndex):
    """As `tpartmax`, and dst_idx = the index that came with each chosen value"""

    name = "pto.tpartargmax"


@irdl_op_definition
class TPartArgMinOp(PartialWithIndex):
    """As `tpartmin`, and dst_idx = the index that came with each chosen value"""

    name = "pto.tpartargmin"
