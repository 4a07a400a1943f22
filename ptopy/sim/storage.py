"""A buffer's elements in the bytes of its memory, reached by the quickest way that is exact."""

from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.sim.dtypes import Array, as_elements, numpy_dtype
from ptopy.sim.values import Buffer, Footprint, Tile, box_steps

Axes = tuple[int, int, int, int]  # boxes down, rows of a box, boxes across, columns of a box


class Elements:
    """Those of a buffer that is not empty, in a memory that has data."""

    __slots__ = ("_array", "_index", "_marks", "_marks_index", "_shape", "footprint")

    def __init__(self, buffer: Buffer, footprint: Footprint) -> None:
        (memory, _, pattern, shape), dtype = footprint, numpy_dtype(buffer.dtype)
        assert memory.data is not None
        self.footprint, self._shape = footprint, shape
        self._array, self._index = _located(buffer, memory.data, dtype)
        self._marks: Array | None = None
        self._marks_index: Any = ...
        if memory.unwritten is None:
            return
        if not pattern.axes and pattern.length == prod(shape) * dtype.itemsize:  # not rounded up to boxes
            self._marks = memory.unwritten[footprint.low : footprint.high]
        else:
            self._marks, self._marks_index = _located(buffer, memory.unwritten, _bits(dtype))

    def fetch(self) -> Array:
        """A fresh array."""
        return np.array(self._array[self._index], order="C").reshape(self._shape)

    def has_unwritten(self) -> bool:
        return self._marks is not None and bool(np.count_nonzero(self._marks[self._marks_index]))

    def put(self, content: object) -> None:
        """`content` is cast and broadcast."""
        array = self._array
        array[self._index] = self._arranged(as_elements(content, array.dtype))
        if self._marks is not None:
            self._marks[self._marks_index] = 0

    def add(self, addend: Array) -> None:
        """As `put(addend + fetch())`, for an addend of the same shape and type."""
        if self._index is not ...:
            self.put(addend + self.fetch())
            return
        np.add(self._arranged(addend), self._array, out=self._array)
        if self._marks is not None:
            self._marks[self._marks_index] = 0

    def spoil(self, byte: int) -> None:
        """Fill them with this byte, and count them as unwritten."""
        bits = _bits(self._array.dtype)
        self._array.view(bits)[self._index] = _repeated(byte, bits)
        if self._marks is not None:
            self._marks[self._marks_index] = _repeated(1, self._marks.dtype)

    def _arranged(self, content: Array) -> Array:
        if self._index is not ... or self._array.shape == self._shape:
            return content
        whole = content if content.shape == self._shape else np.broadcast_to(content, self._shape)
        return whole.reshape(self._array.shape)


def _bits(dtype: np.dtype) -> np.dtype:
    return np.dtype(f"u{dtype.itemsize}")


def _repeated(byte: int, dtype: np.dtype) -> int:
    return int.from_bytes(bytes([byte]) * dtype.itemsize)


def _located(buffer: Buffer, data: Array, dtype: np.dtype) -> tuple[Array, Any]:
    """Whole boxes are an array of four axes, which is much quicker than an index of each element."""
    if type(buffer) is Tile and (found := _box_axes(buffer.frame, buffer.corner, buffer.shape)):
        offset, shape, steps = found
        return np.ndarray(shape, dtype, data, buffer.address + offset, steps), ...
    return buffer.elements(data, dtype)


@lru_cache(1 << 10)
def _box_axes(
    frame: TileBufType, corner: tuple[int, int], shape: tuple[int, int]
) -> tuple[int, Axes, Axes] | None:
    """The first byte, the extents and the steps in bytes, if the window is of whole boxes."""
    (rows, cols), (down, across) = box_steps(frame)
    if not frame.is_boxed or any(row % rows or col % cols for row, col in (corner, shape)):
        return None
    size, inner = frame.element_size, (cols, 1) if frame.slayout == ROW_MAJOR else (1, rows)
    return (
        (corner[0] // rows * down + corner[1] // cols * across) * size,
        (shape[0] // rows, rows, shape[1] // cols, cols),
        (down * size, inner[0] * size, across * size, inner[1] * size),
    )
