"""Spreading a tile's elements over another, and gathering whole blocks."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, PipeEffects, TileOp
from ptopy.dialects.pto.extents import as_passed, most_valid_at
from ptopy.dialects.pto.gather import MASK_PATTERNS, SCALAR_ROUND_TRIP, WORDS, MaskableOp
from ptopy.dialects.pto.rules import dtypes, in_space, may_equal, on_a3, row_major, same_dtype
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.pto.vector.base import lanes_of
from ptopy.dialects.pto.vector.lints import check_row_reach, read_after_dst, when
from ptopy.dialects.pto.vector.rules import covers, same_element_size
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_operand_def
from ptopy.dialects.utils.format import Parsed
from ptopy.dialects.utils.properties import unwrap
from ptopy.target import Arch, Pipe, Space
from ptopy.target.units import round_up


def _rows_of_bytes(op: TScatterOp, arch: Arch) -> None:
    """a2a3/TScatter.hpp copies a row of bytes as that many 16-bit lanes."""
    cols, dst = most_valid_at(op, op.src)[1], op.dst.type
    if op.covered() and unwrap(op.axis) == "col" and dst.element_size == 1 and 2 * cols > dst.cols:
        raise op.error(f"copies {2 * cols} bytes of each row on {arch}, but the rows of dst have {dst.cols}")


@irdl_op_definition
class TScatterOp(MaskableOp):
    """Zero `dst`, then `dst.flat[indexes[i, j]] = src[i, j]`; or spread `src` under a mask."""

    name = "pto.tscatter"
    src = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)
    indexes = opt_operand_def(TILE, READ)

    RULES = [
        in_space("src dst indexes", Space.VEC),
        dtypes("src", f"i8 ui8 {WORDS} bf16", a5="i64 ui64"),
        same_dtype("src dst"),
    ]
    LINTS = [when(lambda op: op.covered(), read_after_dst("src indexes")), on_a3(_rows_of_bytes)]

    @classmethod
    def parse_other_operands(cls, parsed: Parsed) -> None:
        parsed.read("$indexes : type(src, indexes)) outs($dst : type(dst)) attr-dict")

    def unmasked_syntax(self) -> str:
        return self.syntax()

    def verify_op(self, arch: Arch) -> None:
        if (self.indexes is None) == (self.mask_pattern is None):
            raise self.error("expects exactly one of indexes and a maskPattern")
        self.check_axis()
        super().verify_op(arch)
        if self.mask_pattern is None:
            self._check_indexes(arch)
        else:
            self._check_spread(MASK_PATTERNS[self.mask_pattern.data][1], arch)

    def _check_indexes(self, arch: Arch) -> None:
        dtypes("indexes", "i32 ui32" if self.src.type.element_size >= 4 else "i16 ui16")(self, arch)
        for axis in (0, 1):
            covers(axis, "dst", "src")(self, arch)

    def _check_spread(self, step: int, arch: Arch) -> None:
        if self.axis is None:
            raise self.error('expects an axis, "row" or "col", with a maskPattern')
        row_major("src dst")(self, arch)
        factors = (1, step) if self.axis.data == "row" else (step, 1)
        wanted = [n and n * factor for n, factor in zip(self.src.type.valid_shape, factors, strict=True)]
        if not all(map(may_equal, wanted, found := self.dst.type.valid_shape)):
            raise self.error(
                f"expects dst to have the valid shape {shape_text(wanted)} for {unwrap(self.mask_pattern)}, "
                f"got {shape_text(found)}"
            )

    def covered(self) -> SSAValue | None:
        return None if unwrap(self.mask_pattern) == "P1111" else self.dst

    def _is_macro(self, arch: Arch) -> bool:
        """A2/A3 zeroes `dst` on the Vector pipe and then passes through the scalar unit."""
        return not arch.is_a5 and unwrap(self.mask_pattern) != "P1111"

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        (work,) = super().pipe_effects(arch)
        if not self._is_macro(arch) or unwrap(self.axis) == "col":
            return (work,)
        return PipeEffects(Pipe.V, (), work.writes), PipeEffects(Pipe.S, work.reads, work.writes)

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        return SCALAR_ROUND_TRIP if self._is_macro(arch) else ()


def _whole_repeats(op: TGatherBOp, arch: Arch) -> None:
    """a2a3/TGatherB.hpp ends all rows with one unmasked instruction, which takes 8 offsets for each."""
    (rows, cols), lanes = most_valid_at(op, op.dst), lanes_of(op.dst.type)
    if cols % lanes == 0:
        return
    if rows > 1 and (pitch := as_passed(op.offsets).cols) != 8:
        raise op.error(
            f"takes the offsets for the ends of its rows 8 apart on {arch}, "
            f"but the rows of offsets have {pitch}",
            f"make the valid columns of dst a multiple of {lanes}",
        )
    check_row_reach(op, arch, round_up(cols, lanes))


@irdl_op_definition
class TGatherBOp(TileOp):
    """Fill each 32-byte block of `dst` from the byte offset in `src` that `offsets` gives it."""

    name = "pto.tgatherb"
    src = operand_def(TILE, READ)
    offsets = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)

    IN_PLACE, IGNORES_ROWS = False, True
    RULES = [
        in_space("src offsets dst", Space.VEC),
        on_a3(row_major("dst")),
        dtypes("offsets", "i32 ui32"),
        same_element_size("dst"),
    ]
    LINTS = [read_after_dst("src"), on_a3(_whole_repeats)]
