"""Elements of vec at even distances: a plain tile, a part of it, its transpose, or a line that is spread."""

from __future__ import annotations

from typing import NamedTuple

from xdsl.ir import SSAValue

from ptopy.passes.vpto.expand.expansion import Expansion
from ptopy.passes.vpto.expand.handles import Pair, Tile
from ptopy.passes.vpto.expand.numbers import Number
from ptopy.target import DTYPES
from ptopy.target.units import BLOCK_BYTES

Extent = Number | int


class Matrix(NamedTuple):
    """`address` is in bytes and `strides` are in elements. It lies within a tile of `room` bytes.

    `is_aligned` says that `address` is a multiple of 32. With `repeats`, a row is one block over and over.
    """

    address: Number
    dtype: str
    shape: Pair
    strides: Pair
    room: int
    is_aligned: bool
    repeats: bool = False

    @staticmethod
    def of(tile: Tile) -> Matrix:
        """An address that is known only at run time is taken to be aligned, as the library needs it."""
        strides = tile.by_lines((tile.address.scalars.number(tile.pitch), tile.address.scalars.number(1)))
        dtype, is_aligned = tile.type.dtype.replace("si", "i"), not tile.address.cuts(BLOCK_BYTES)
        return Matrix(tile.address, dtype, tile.shape, strides, tile.type.size, is_aligned)

    @property
    def size(self) -> int:
        return DTYPES[self.dtype].size

    def _pair(self, first: Extent, second: Extent) -> Pair:
        return self.address.scalars.number(first), self.address.scalars.number(second)

    def offset(self, row: Extent, col: Extent) -> Number:
        return self.strides[0] * row + self.strides[1] * col

    def aligns(self, row: Extent = 0, col: Extent = 0) -> bool:
        """Whether that element surely starts a block."""
        for index, stride in zip(self._pair(row, col), self.strides, strict=True):
            factors = [1 if each.known is None else each.known for each in (index, stride)]
            if factors[0] * factors[1] * self.size % BLOCK_BYTES:
                return False
        return self.is_aligned

    def at(self, row: Extent, col: Extent) -> Matrix:
        """From this corner on."""
        address = self.address + self.offset(row, col) * self.size
        return self._replace(address=address, is_aligned=self.aligns(row, col))

    def shaped(self, rows: Extent, cols: Extent) -> Matrix:
        return self._replace(shape=self._pair(rows, cols))

    def strided(self, down: Extent, across: Extent) -> Matrix:
        return self._replace(strides=self._pair(down, across))

    def every(self, down: int, across: int) -> Matrix:
        """Each n-th row and column. With 0, the first stands for all."""
        return self.strided(self.strides[0] * down, self.strides[1] * across)

    def transposed(self) -> Matrix:
        return self._replace(shape=self.shape[::-1], strides=self.strides[::-1])

    def as_bits(self) -> Matrix:
        return self._replace(dtype=f"ui{8 * self.size}")

    def words(self) -> tuple[Matrix, Matrix]:
        """The low and the high halves of elements of 64 bits."""
        low = self._replace(dtype="ui32").every(2, 2)
        return low, low._replace(address=self.address + low.size, is_aligned=False)


def matrix(x: Expansion, value: SSAValue) -> Matrix:
    if not (tile := x.tile(value)).is_plain:
        raise x.refuse("on a tile in boxes", "move it to a row-major tile first")
    return Matrix.of(tile)


def whole(x: Expansion, value: SSAValue) -> Matrix:
    """With the parts that are not valid."""
    return matrix(x, value).shaped(*x.tile(value).type.shape)
