"""Memories, and the run-time values that refer to them."""

from __future__ import annotations

from functools import lru_cache
from itertools import starmap
from math import prod
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.sim.dtypes import Array, numpy_dtype
from ptopy.sim.footprint import EMPTY, Pattern, pattern_of
from ptopy.target import DTYPES, Space


class Memory:
    """A range of bytes: an argument, one space of one core, or a tile that has no address yet.

    `size` is None where it is unknown. `data` is None in the checker. `unwritten` is nonzero for each
    byte that holds nothing yet, and None where all bytes count as written.
    """

    __slots__ = ("data", "name", "size", "space", "unwritten")

    def __init__(self, name: str, space: Space, size: int | None, data: Array | None = None) -> None:
        self.name = name
        self.space = space
        self.size = size
        self.data = data
        self.unwritten: Array | None = None

    def allocate(self, blank: int = 0, spare: Array | None = None) -> Memory:
        """`spare` is two rows of this size, to use in place of new ones."""
        assert self.size is not None
        self.data, self.unwritten = np.empty((2, self.size), np.uint8) if spare is None else spare
        self.data.fill(blank)
        self.unwritten.fill(1)
        return self


class Footprint(NamedTuple):
    """The bytes of `pattern`, counted from `origin` in `memory`, which hold elements of this `shape`."""

    memory: Memory
    origin: int
    pattern: Pattern
    shape: tuple[int, ...]

    @property
    def low(self) -> int:
        return self.origin + self.pattern.low

    @property
    def high(self) -> int:
        return self.origin + self.pattern.high


class View(NamedTuple):
    """Strided elements. `offset` is in bytes and `strides` are in elements."""

    memory: Memory
    offset: int
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    layout: str = "nd"

    @property
    def footprint(self) -> Footprint:
        pattern = _view_pattern(self.dtype, self.shape, self.strides)
        return Footprint(self.memory, self.offset, pattern, self.shape)

    @property
    def matrix_shape(self) -> tuple[int, int]:
        """The last axis gives the columns, and the others together the rows."""
        shape = self.shape
        return shape if len(shape) == 2 else (prod(shape[:-1]), prod(shape[-1:]))

    def window(self, starts: tuple[int, ...], shape: tuple[int, ...]) -> View:
        skipped = sum(starmap(mul, zip(starts, self.strides, strict=True)))
        offset = self.offset + skipped * DTYPES[self.dtype].size
        return View(self.memory, offset, self.dtype, shape, self.strides, self.layout)

    def crop(self, rows: int, cols: int) -> View:
        """The least window that holds the first `rows` by `cols` of `matrix_shape`."""
        if self.shape == (rows, cols) and rows:
            return self
        if not self.shape:
            return self if rows and cols else self._replace(shape=(0,), strides=(1,))
        shape = [min(cols, self.shape[-1]) if rows else 0]
        for extent in reversed(self.shape[:-1]):
            shape.insert(0, min(rows, extent))
            rows = -(-rows // max(extent, 1))
        return View(self.memory, self.offset, self.dtype, tuple(shape), self.strides, self.layout)

    def elements(self, data: Array, dtype: np.dtype) -> tuple[Array, Any]:
        """An array over `data`, and the index that selects these elements from it."""
        steps = [stride * dtype.itemsize for stride in self.strides]
        return np.ndarray(self.shape, dtype, data, self.offset, steps), ...


@lru_cache(1 << 12)
def _view_pattern(dtype: str, shape: tuple[int, ...], strides: tuple[int, ...]) -> Pattern:
    size = DTYPES[dtype].size
    return pattern_of(size, [(count, stride * size) for count, stride in zip(shape, strides, strict=True)])


class Pointer(NamedTuple):
    """`offset` is in bytes."""

    memory: Memory
    offset: int
    dtype: str

    def moved(self, elements: int) -> Pointer:
        return Pointer(self.memory, self.offset + elements * DTYPES[self.dtype].size, self.dtype)

    def view(self, shape: tuple[int, ...] = (), strides: tuple[int, ...] | None = None) -> View:
        """By default one element; without strides, dense and row-major."""
        if strides is None:
            strides = tuple(prod(shape[axis + 1 :]) for axis in range(len(shape)))
        return View(self.memory, self.offset, self.dtype, shape, strides)


class Tile:
    """A handle on a local buffer. `shape` is the valid shape, and `memory` is None until it is bound.

    `frame` is the type that lays the elements out, which for a subview is its source's. `corner` is
    the first element of a window.
    """

    __slots__ = ("address", "corner", "frame", "memory", "shape", "type")

    def __init__(
        self,
        type_: TileBufType,
        memory: Memory | None,
        address: int,
        shape: tuple[int, int],
        frame: TileBufType | None = None,
        corner: tuple[int, int] = (0, 0),
    ) -> None:
        self.type = type_
        self.memory = memory
        self.address = address
        self.shape = shape
        self.frame = frame or type_
        self.corner = corner

    @property
    def dtype(self) -> str:
        return self.type.dtype

    @property
    def space(self) -> Space:
        return self.type.space

    @property
    def state(self) -> tuple[object, ...]:
        return self.memory, self.address, self.shape, self.frame, self.corner

    def copy(self) -> Tile:
        return Tile(self.type, self.memory, self.address, self.shape, self.frame, self.corner)

    def window(self, row: int, col: int, rows: int, cols: int) -> Tile:
        """A part, which may reach beyond the valid shape."""
        corner = (self.corner[0] + row, self.corner[1] + col)
        return Tile(self.type, self.memory, self.address, (rows, cols), self.frame, corner)

    def crop(self, rows: int, cols: int) -> Tile:
        shape = (min(rows, self.shape[0]), min(cols, self.shape[1]))
        return Tile(self.type, self.memory, self.address, shape, self.frame, self.corner)

    def whole(self) -> Tile:
        """All of it, valid or not."""
        return Tile(self.type, self.memory, self.address, self.type.shape, self.frame, self.corner)

    def pointer(self, dtype: str | None = None) -> Pointer:
        """To its first element, for ops that ignore rows."""
        assert self.memory is not None, "the tile has no storage"
        return Pointer(self.memory, self.first_byte, dtype or self.dtype)

    @property
    def first_byte(self) -> int:
        skipped = int(_offsets(self.frame, self.corner, (1, 1))[0, 0]) if self.corner != (0, 0) else 0
        return self.address + skipped * self.type.element_size

    @property
    def footprint(self) -> Footprint:
        assert self.memory is not None, "the tile has no storage"
        pattern = _tile_pattern(self.frame, self.corner, self.shape)
        return Footprint(self.memory, self.address, pattern, self.shape)

    @property
    def end(self) -> int:
        """The address after its footprint."""
        return self.address + _tile_pattern(self.frame, self.corner, self.shape).high

    @property
    def written(self) -> Footprint:
        """L1 is filled line by line, so a write there leaves the rest of a box alone."""
        if self.memory is None or self.frame.space is not Space.MAT:
            return self.footprint
        pattern = _line_pattern(self.frame, self.corner, self.shape)
        return Footprint(self.memory, self.address, pattern, self.shape)

    def elements(self, data: Array, dtype: np.dtype) -> tuple[Array, Any]:
        """An array over `data`, and the index that selects these elements from it."""
        if not self.frame.is_boxed:
            return self.pointer().view(self.shape, self.frame.strides).elements(data, dtype)
        flat = np.ndarray((len(data) - self.address) // dtype.itemsize, dtype, data, self.address)
        return flat, _offsets(self.frame, self.corner, self.shape)


def box_steps(frame: TileBufType) -> tuple[tuple[int, int], tuple[int, int]]:
    """The shape of a box, and the elements from one box to the next down and across."""
    (rows, cols), (down, across) = frame.box, frame.strides
    if frame.rows < rows and frame.blayout == ROW_MAJOR:  # a single row has boxes of one row
        rows = across = frame.rows
    return (rows, cols), (rows * down, cols * across)


@lru_cache(256)
def _offsets(frame: TileBufType, corner: tuple[int, int], shape: tuple[int, int]) -> Array:
    box, steps = box_steps(frame)
    inner = (box[1], 1) if frame.slayout == ROW_MAJOR else (1, box[0])
    along = []
    for axis in (0, 1):
        boxes, within = np.divmod(np.arange(shape[axis]) + corner[axis], box[axis])
        along.append(boxes * steps[axis] + within * inner[axis])
    return np.asarray(np.add.outer(*along))


@lru_cache(1 << 12)
def _tile_pattern(frame: TileBufType, corner: tuple[int, int], shape: tuple[int, int]) -> Pattern:
    by_boxes = frame.is_boxed and frame.space is not Space.VEC and not frame.rows % frame.box[0]
    return (_box_pattern if by_boxes else _line_pattern)(frame, corner, shape)


def _box_pattern(frame: TileBufType, corner: tuple[int, int], shape: tuple[int, int]) -> Pattern:
    """The Cube core moves whole boxes, so a box counts when any element of it does."""
    if min(shape) <= 0:
        return EMPTY
    (box, steps), size = box_steps(frame), frame.element_size
    first = [corner[axis] // box[axis] for axis in (0, 1)]
    counts = [-(-(corner[axis] + shape[axis]) // box[axis]) - first[axis] for axis in (0, 1)]
    low = (first[0] * steps[0] + first[1] * steps[1]) * size
    return pattern_of(box[0] * box[1] * size, [(counts[axis], steps[axis] * size) for axis in (0, 1)], low)


@lru_cache(1 << 12)
def _line_pattern(frame: TileBufType, corner: tuple[int, int], shape: tuple[int, int]) -> Pattern:
    """In NZ and ZN order, the lines of one box run on into those of the next. Only the valid ones count."""
    if not frame.is_boxed or frame.blayout == frame.slayout or min(shape) <= 0:
        return _box_pattern(frame, corner, shape)
    (box, steps), size = box_steps(frame), frame.element_size
    lines, across = (0, 1) if frame.slayout == ROW_MAJOR else (1, 0)
    first, end = corner[across] // box[across], -(-(corner[across] + shape[across]) // box[across])
    low = (corner[lines] * box[across] + first * steps[across]) * size
    return pattern_of(shape[lines] * box[across] * size, [(end - first, steps[across] * size)], low)


Buffer = Tile | View


def zeros_for(buffer: Buffer) -> Array:
    """What a read gives in the checker. It takes no room, whatever the shape."""
    return _zeros(buffer.dtype, buffer.shape)


@lru_cache(1 << 10)
def _zeros(dtype: str, shape: tuple[int, ...]) -> Array:
    return np.broadcast_to(np.zeros((), numpy_dtype(dtype)), shape)
