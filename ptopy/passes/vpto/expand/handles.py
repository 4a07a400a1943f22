"""What is left of a tile or a view: an address and extents."""

from __future__ import annotations

from typing import NamedTuple

from xdsl.ir import SSAValue

from ptopy.dialects.pto.tile_type import COMPACT_MODES, ROW_MAJOR, TileBufType
from ptopy.passes.vpto.expand.numbers import Number

Pair = tuple[Number, Number]


class Tile(NamedTuple):
    """`address` is in bytes and `shape` is the valid shape.

    A line is a row, or a column where columns are dense. In NZ and ZN order the lines are cut into strips,
    each a box wide, and a strip holds its part of every line.
    """

    type: TileBufType
    address: Number
    shape: Pair

    @property
    def order(self) -> int:
        """1 if its lines are rows and else -1, so that `pair[::order]` counts lines first."""
        return 1 if (self.type.slayout if self.type.is_boxed else self.type.blayout) == ROW_MAJOR else -1

    def by_lines(self, pair: Pair) -> Pair:
        return pair if self.order == 1 else (pair[1], pair[0])

    @property
    def is_plain(self) -> bool:
        """Whether each line is one run of elements."""
        return not self.type.is_boxed or (self.type.rows == 1 and self.order == 1)

    @property
    def is_in_strips(self) -> bool:
        return not self.is_plain and self.type.blayout != self.type.slayout

    @property
    def is_compact(self) -> bool:
        return COMPACT_MODES[self.type.compact] == "normal"

    @property
    def width(self) -> int:
        """The elements of a line in one box."""
        return self.type.box[:: self.order][1]

    @property
    def pitch(self) -> int:
        """The elements from one plain line to the next, or else the lines from one strip to the next."""
        if self.is_plain:
            return self.type.cols if self.type.is_boxed else self.type.strides[:: self.order][0]
        return self.type.strides[:: self.order][1]

    def window(self, corner: Pair, shape: Pair | None = None) -> Tile:
        """The tile that starts at this row and column, with the same strides."""
        assert self.is_plain or self.is_in_strips
        line, along = self.by_lines(corner)
        if self.is_plain:
            skipped = line * self.pitch + along
        else:
            skipped = (along // self.width * self.pitch + line) * self.width + along % self.width
        return Tile(self.type, self.address + skipped * self.type.element_size, shape or self.shape)


class View(NamedTuple):
    """Strides are in elements."""

    pointer: SSAValue
    dtype: str
    shape: tuple[Number, ...]
    strides: tuple[Number, ...]
    layout: str = "nd"


Handle = Tile | View
