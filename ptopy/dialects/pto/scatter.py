"""Spreading a tile's elements over another, and gathering whole blocks."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import SSAValue

from ptopy.dialects.pto.base import TILE, TileOp
from ptopy.dialects.pto.gather import MASK_PATTERNS, SCALAR_ROUND_TRIP, WORDS, MaskableOp
from ptopy.dialects.pto.rules import dtypes, in_space, may_equal, on_a3, row_major, same_dtype
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.pto.vector.rules import covers, same_element_size
from ptopy.ir import READ, WRITE, Operand, OptionalOperand, Phase
from ptopy.ir.format import Parsed
from ptopy.target import Arch, Pipe, Space


class TScatter(MaskableOp):
    """Zero `dst`, then `dst.flat[indexes[i, j]] = src[i, j]`; or spread `src` under a mask."""

    name = "pto.tscatter"
    src = Operand(TILE, READ)
    dst = Operand(TILE, WRITE)
    indexes = OptionalOperand(TILE, READ)

    rules = [
        in_space("src dst indexes", Space.VEC),
        dtypes("src", f"i8 ui8 {WORDS} bf16", a5="i64 ui64"),
        same_dtype("src dst"),
    ]

    @classmethod
    def parse_other_operands(cls, parsed: Parsed) -> None:
        parsed.read("$indexes : type(src, indexes)) outs($dst : type(dst)) attr-dict")

    def unmasked_syntax(self) -> str:
        return self.syntax

    def check(self, arch: Arch) -> None:
        if (self.indexes is None) == (self.mask_pattern is None):
            raise self.error("expects exactly one of indexes and a maskPattern")
        self.check_axis()
        super().check(arch)
        if self.mask_pattern is None:
            self._check_indexes(arch)
        else:
            self._check_spread(MASK_PATTERNS[self.mask_pattern][1], arch)

    def _check_indexes(self, arch: Arch) -> None:
        dtypes("indexes", "i32 ui32" if self.src.type.element_size >= 4 else "i16 ui16")(self, arch)
        for axis in (0, 1):
            covers(axis, "dst", "src")(self, arch)

    def _check_spread(self, step: int, arch: Arch) -> None:
        if self.axis is None:
            raise self.error('expects an axis, "row" or "col", with a maskPattern')
        row_major("src dst")(self, arch)
        factors = (1, step) if self.axis == "row" else (step, 1)
        wanted = [n and n * factor for n, factor in zip(self.src.type.valid_shape, factors, strict=True)]
        if not all(map(may_equal, wanted, found := self.dst.type.valid_shape)):
            raise self.error(
                f"expects dst to have the valid shape {shape_text(wanted)} for {self.mask_pattern}, "
                f"got {shape_text(found)}"
            )

    def covered(self) -> SSAValue | None:
        return None if self.mask_pattern == "P1111" else self.dst

    def _is_macro(self, arch: Arch) -> bool:
        """A2/A3 zeroes `dst` on the Vector pipe and then passes through the scalar unit."""
        return not arch.is_a5 and self.mask_pattern != "P1111"

    def phases(self, arch: Arch) -> Sequence[Phase]:
        (work,) = super().phases(arch)
        if not self._is_macro(arch) or self.axis == "col":
            return (work,)
        return Phase(Pipe.V, (), work.writes), Phase(Pipe.S, work.reads, work.writes)

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        return SCALAR_ROUND_TRIP if self._is_macro(arch) else ()


class TGatherB(TileOp):
    """Fill each 32-byte block of `dst` from the byte offset in `src` that `offsets` gives it."""

    name = "pto.tgatherb"
    src = Operand(TILE, READ)
    offsets = Operand(TILE, READ)
    dst = Operand(TILE, WRITE)

    in_place, ignores_rows = False, True
    rules = [
        in_space("src offsets dst", Space.VEC),
        on_a3(row_major("dst")),
        dtypes("offsets", "i32 ui32"),
        same_element_size("dst"),
    ]
