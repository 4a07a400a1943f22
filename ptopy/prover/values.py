"""Tiles, views and pointers whose addresses and extents are terms."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.prover.events import ANY_GM, Bytes
from ptopy.prover.terms import Term, term
from ptopy.sim.values import Footprint, Memory, Tile
from ptopy.target import DTYPES, Space


class Handle:
    """A tile's handle, or a FIFO's counter. Ops change what it holds, so the reader keeps that apart."""


class TileValue(NamedTuple):
    """`frame` lays the elements out. `limit` is a range of bytes that it is assumed not to leave."""

    type: TileBufType
    frame: TileBufType
    address: Term
    rows: Term
    cols: Term
    limit: tuple[Term, Term] | None = None

    def span(self) -> tuple[Term, Term]:
        """The range of bytes that its parts are assumed not to leave."""
        return self.limit or (self.address, self.address + self.frame.span_of(*self.type.shape))

    def whole(self) -> Bytes:
        """At its largest valid shape."""
        shape = self.rows.high, self.cols.high
        sample = Tile(self.type, Memory("", self.type.space, None), 0, shape, self.frame).footprint
        return bytes_of(self.type.space, self.type.space, self.address, sample)._replace(limit=self.limit)


class ViewValue(NamedTuple):
    """A pointer has no `shape`. `offset` is in bytes, and `strides` are in elements."""

    root: Hashable
    space: Space
    offset: Term
    dtype: str
    shape: tuple[Term, ...] = ()
    strides: tuple[Term, ...] = ()
    layout: str = "nd"

    def moved(self, elements: Term) -> ViewValue:
        return self._replace(offset=self.offset + elements * DTYPES[self.dtype].size)

    def pointer(self) -> ViewValue:
        return ViewValue(self.root, self.space, self.offset, self.dtype)

    def whole(self) -> Bytes:
        size = DTYPES[self.dtype].size
        axes = [(count, stride * size) for count, stride in zip(self.shape, self.strides, strict=True)]
        dense = next((axis for axis in axes if axis[1].value == size and axis[0].value != 1), None)
        rest = tuple(axis for axis in axes if axis is not dense and axis[0].value != 1)
        return Bytes(self.root, self.space, self.offset, dense[0] * size if dense else term(size), rest)


def bytes_of(root: Hashable, space: Space, base: Term, footprint: Footprint) -> Bytes:
    pattern = footprint.pattern
    axes = tuple((term(count), term(step)) for count, step in pattern.axes)
    return Bytes(root, space, base + footprint.low, term(pattern.length), axes, None, pattern)


class Unlike(Exception):
    """Two values differ in more than their numbers."""


def zipped(first: Any, second: Any, combine: Callable[[Term, Term], Term]) -> Any:
    """A value like both, with each pair of terms combined."""
    if isinstance(first, Term) and isinstance(second, Term):
        return combine(first, second)
    if isinstance(first, ViewValue) and isinstance(second, ViewValue) and first.root != second.root:
        first, second = first._replace(root=ANY_GM), second._replace(root=ANY_GM)
    if isinstance(first, TileValue) and isinstance(second, TileValue) and not (first.limit and second.limit):
        first, second = first._replace(limit=None), second._replace(limit=None)
    if isinstance(first, tuple) and type(first) is type(second) and len(first) == len(second):
        parts = [zipped(mine, theirs, combine) for mine, theirs in zip(first, second, strict=True)]
        return tuple(parts) if type(first) is tuple else type(first)(*parts)
    if first != second:
        raise Unlike
    return first
