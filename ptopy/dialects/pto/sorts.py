"""Sorting (value, index) records of 8 bytes, largest value first."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition
from xdsl.printer import Printer

from ptopy.dialects.pto.base import TILE, TileOp
from ptopy.dialects.pto.extents import has_lowered_subview, valid_at
from ptopy.dialects.pto.rules import check_room, dtypes, in_space, row_major, same_dtype, types_of
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.vector.base import same_start
from ptopy.dialects.pto.vector.lints import OWN_TILE, check_row_reach, library_lacks, read_after_dst
from ptopy.dialects.utils.constraints import INTEGER, MERGE_COUNTS
from ptopy.dialects.utils.fields import (
    READ,
    SEGMENTED,
    WRITE,
    operand_def,
    opt_operand_def,
    prop_def,
    var_operand_def,
)
from ptopy.dialects.utils.format import Parsed, write
from ptopy.dialects.utils.properties import BOOL
from ptopy.dialects.utils.traversal import constant_of
from ptopy.target import Arch, Pipe, Space
from ptopy.target.units import MOST_REPEATS, ceil_div, round_up
from ptopy.target.words import RECORD_BYTES

RUN = 32  # the values that tsort32 sorts together
LISTS = 4  # the most that one merge takes
_BLOCK_MULTIPLE = 64


def _records_fit(op: TSort32Op, arch: Arch) -> None:
    """A short last run still gives 32 records."""
    dst, count = op.dst.type, valid_at(op, op.src)[1] or 0
    width = RECORD_BYTES // dst.element_size
    check_room(op, dst, dst.valid_rows, count * width)
    if count % RUN:
        check_row_reach(op, arch, round_up(count, RUN) * width)


def _last_instruction_has_runs(op: TSort32Op, arch: Arch) -> None:
    """TSort32.hpp gives the last instruction of a long row the remainder of its runs, even if that is 0."""
    cols = valid_at(op, op.src)[1] or 0
    runs = ceil_div(cols, RUN)
    is_split = _is_long(op.src.type, cols, arch) if cols % RUN else runs > MOST_REPEATS
    if is_split and runs % MOST_REPEATS == 0:
        raise op.error(
            f"does not sort the last {MOST_REPEATS} runs of a row of exactly {runs} on {arch}",
            "sort the row in two parts",
        )


def _is_long(src: TileBufType, cols: int, arch: Arch) -> bool:
    """Whether only a short last run goes through `tmp`, and not the whole row. A5 counts in bytes."""
    return cols * (src.element_size if arch.is_a5 else 1) > MOST_REPEATS * RUN


@irdl_op_definition
class TSort32Op(TileOp):
    """Pair each value with its index, and sort each run of 32 along a row."""

    name = "pto.tsort32"
    src = operand_def(TILE, READ)
    idx = operand_def(TILE, READ)
    tmp = opt_operand_def(TILE)
    dst = operand_def(TILE, WRITE)

    IN_PLACE = False
    RULES = [
        in_space("src idx tmp dst", Space.VEC),
        dtypes("src", "f16 f32"),
        same_dtype("src dst"),
        dtypes("idx", "ui32 i32"),
        row_major("src idx dst"),
    ]
    LINTS = [
        _records_fit,
        _last_instruction_has_runs,
        library_lacks("idx", a3="i32", a5="i32"),
        read_after_dst("src idx"),
    ]

    def _padded_cols(self) -> int:
        """The scratch that the library fills: a row that may end inside a run, padded to whole runs."""
        valid = self.src.type.valid_cols
        if valid is not None and valid % RUN == 0:
            return 0
        if (valid or 0) > MOST_REPEATS * RUN:
            return RUN  # it copies only the last run
        return min(-(-(valid or self.src.type.cols) // RUN), MOST_REPEATS) * RUN

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        src, cols = self.src.type, self._padded_cols()
        needed = (min(cols, RUN) if _is_long(src, src.valid_cols or 0, arch) else cols) * src.element_size
        if self.tmp is not None and src.valid_cols is not None and self.tmp.type.size < needed:
            raise self.error(
                f"expects tmp to hold {needed} bytes, a row of src padded to a multiple of {RUN} values, "
                f"got {self.tmp.type.size}"
            )

    def uses_scratch(self, arch: Arch) -> bool:
        return self._padded_cols() > 0

    def scratch_reach(self, arch: Arch) -> int:
        src, cols = self.src.type, valid_at(self, self.src)[1] or 0
        if cols % RUN == 0:
            return 0
        return (RUN if _is_long(src, cols, arch) else round_up(cols, RUN)) * src.element_size

    def scratch_need(self, arch: Arch) -> TileBufType | None:
        cols = self._padded_cols()
        return TileBufType(Space.VEC, self.src.type.dtype, 1, cols) if cols else None


def _blocks_fit(op: TMrgSortOp, arch: Arch) -> None:
    """A merge of whole tiles may keep only the front of its result."""
    if op.block_len is None:
        return
    cols, length = valid_at(op, op.srcs[0])[1], constant_of(op.block_len)
    check_room(op, op.dst.type, 1, cols)
    if cols and length and (rest := cols % (LISTS * length)):
        raise op.error(
            f"merges whole groups of {LISTS} blocks of {length}, and leaves out the last {rest} columns"
        )
    if cols != 0 and same_start(op.srcs[0], op.dst):
        raise op.error("writes dst before it has finished with src, so in place it goes wrong", OWN_TILE)


@irdl_op_definition
class TMrgSortOp(TileOp):
    """Merge sorted lists: every four blocks of one tile, or two to four whole tiles."""

    name = "pto.tmrgsort"
    srcs = var_operand_def(TILE, READ)
    block_len = opt_operand_def(INTEGER)
    dsts = var_operand_def(TILE, WRITE)
    tmp = opt_operand_def(TILE)
    excuted = opt_operand_def(MERGE_COUNTS)  # PTOAS's spelling
    irdl_options = SEGMENTED
    exhausted = prop_def(BOOL, False)

    IN_PLACE = False
    RULES = [
        in_space("srcs dsts tmp", Space.VEC),
        dtypes("srcs", "f16 f32"),
        same_dtype("srcs dsts tmp"),
        row_major("srcs dsts tmp"),
    ]
    LINTS = [_blocks_fit]

    @property
    def dst(self) -> SSAValue[TileBufType]:
        return self.dsts[0]

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read("ins($srcs")
        has_tmp = not parsed.parser.parse_optional_keyword("no_tmp")
        parsed.read("attr-dict : type(srcs)) outs($dsts : type(dsts)) attr-dict")

        def split_last(group: str, into: str) -> None:
            parts: Any
            for parts in (parsed.operands, parsed.types):
                parts[group], parts[into] = parts[group][:-1], parts[group][-1:]

        if len(parsed.operands["dsts"]) < 2:
            split_last("srcs", "block_len")
            return
        split_last("dsts", "excuted")
        if has_tmp:
            split_last("srcs", "tmp")

    def print(self, printer: Printer) -> None:
        if self.block_len is not None:
            syntax = " ins($(srcs, block_len) : type(srcs, block_len)) outs($dsts : type(dsts)) attr-dict"
        else:
            marker = " no_tmp" if self.tmp is None else ""
            syntax = (
                f" ins($(srcs, tmp){marker} props(exhausted) : type(srcs, tmp))"
                " outs($(dsts, excuted) : type(dsts, excuted)) attr-dict"
            )
        write(printer, self, syntax)

    def verify_op(self, arch: Arch) -> None:
        count, no_extras = len(self.srcs), self.tmp is None and self.excuted is None
        by_blocks = count == 1 and self.block_len is not None and no_extras
        by_tiles = 2 <= count <= LISTS and self.block_len is None and self.excuted is not None
        if len(self.dsts) != 1 or not (by_blocks or by_tiles):
            raise self.error(
                f"expects ins(src, blockLen) outs(dst), or ins(2 to {LISTS} sources, tmp) outs(dst, counts); "
                f"got {count} sources and {len(self.dsts)} destinations"
            )
        super().verify_op(arch)
        for name, type_ in types_of(self, "srcs dsts tmp"):
            if type_.rows != 1:
                raise self.error(f"expects {name} to have one row, got {type_.rows}")

    def verify_context(self, arch: Arch) -> None:
        needed = self._merged_cols()
        if self.tmp is not None and self.tmp.type.cols < needed and not has_lowered_subview(self):
            raise self.error(
                f"expects tmp to have at least {needed} columns, for dst and for all sources together, "
                f"got {self.tmp.type.cols}"
            )
        length, cols = constant_of(self.block_len), self.srcs[0].type.valid_cols
        if length is None:
            return
        if length <= 0 or length % _BLOCK_MULTIPLE:
            raise self.error(f"expects blockLen to be a positive multiple of {_BLOCK_MULTIPLE}, got {length}")
        if cols is not None and cols > MOST_REPEATS * LISTS * length:
            raise self.error(f"expects at most {MOST_REPEATS * LISTS} blocks of {length}, got {cols} columns")

    def _merged_cols(self) -> int:
        return max(self.dst.type.cols, sum(src.type.cols for src in self.srcs))

    def uses_scratch(self, arch: Arch) -> bool:
        return True

    def scratch_need(self, arch: Arch) -> TileBufType | None:
        if self.block_len is not None:
            return None
        return TileBufType(Space.VEC, self.dst.type.dtype, 1, self._merged_cols())

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        """Whole tiles are merged into `tmp`, and only then copied to `dst` (TMrgSort.hpp)."""
        return [pair for pair in super().kept_apart(arch) if self.tmp is None or self.tmp in pair]

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        return [(Pipe.V, Pipe.S, 0)] if self.exhausted else []
