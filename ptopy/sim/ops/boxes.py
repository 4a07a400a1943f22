"""Matrices as the Cube core's instructions address them: by a pointer and strides, with no tile's type."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ptopy.sim.dtypes import Array, numpy_dtype
from ptopy.sim.ops.vector.rounding import decoded
from ptopy.sim.processor import Processor
from ptopy.sim.values import Pointer, View
from ptopy.target import DTYPES
from ptopy.target.cube import BOX_BYTES, is_fp4, line_length
from ptopy.target.units import BLOCK_BYTES, BOX_LINES


def whole_boxes(extent: int, unit: int = BOX_LINES) -> int:
    return -(-extent // unit) * unit


class Boxed(NamedTuple):
    """A matrix in strips of `width` columns. Steps are in elements."""

    start: Pointer
    rows: int
    cols: int
    width: int
    strip_step: int
    row_step: int
    col_step: int = 1

    def _parts(self) -> list[View]:
        """The whole strips, and the rest."""
        strips, rest = divmod(self.cols, self.width)
        steps = (self.row_step, self.strip_step, self.col_step)
        return [
            self.start.view((self.rows, strips, self.width), steps),
            self.start.moved(strips * self.strip_step).view((self.rows, 1, rest), steps),
        ]

    @property
    def span(self) -> View:
        """With the last strip taken whole."""
        return self._replace(cols=whole_boxes(self.cols, self.width))._parts()[0]

    def read(self, core: Processor, *, may_be_unwritten: bool = False) -> Array:
        parts = [core.read(part, may_be_unwritten=may_be_unwritten) for part in self._parts()]
        if not core.has_data:
            return np.broadcast_to(np.zeros((), parts[0].dtype), (self.rows, self.cols))
        return np.hstack([each.reshape(self.rows, each.shape[1] * each.shape[2]) for each in parts])

    def write(self, core: Processor, content: Array | int) -> None:
        pieces = np.hsplit(np.broadcast_to(content, self[1:3]), [self.cols - self.cols % self.width])
        for part, piece in zip(self._parts(), pieces, strict=True):
            core.write(part, piece.reshape(part.shape) if core.has_data else 0)


def packed_factor(start: Pointer, lines: int, depth: int, is_row: bool = False) -> Boxed:
    """As a product reads it: `lines` is M or N, and `depth` is K. GEMV has its left factor as a plain row."""
    width = BLOCK_BYTES // DTYPES[start.dtype].size
    depth = -(-depth // 2) if is_fp4(start.dtype) else depth
    return Boxed(start, lines, depth, width, width if is_row else whole_boxes(lines) * width, width)


def _unpaired(pairs: Array) -> Array:
    """The first of each pair is in the low bits."""
    return np.stack([pairs & 0xF, pairs >> 4], -1).reshape(*pairs.shape[:-1], 2 * pairs.shape[-1])


def read_factor(core: Processor, start: Pointer, lines: int, depth: int, is_row: bool = False) -> Array:
    content = packed_factor(start, lines, depth, is_row).read(core)
    if not core.has_data:
        return np.broadcast_to(np.zeros((), numpy_dtype(start.dtype)), (lines, depth))
    return decoded(content, start.dtype)[:, :depth]


def load_boxes(
    core: Processor,
    source: Pointer,
    target: Pointer,
    counts: tuple[int, int],
    strides: tuple[int, int],
    is_transposed: bool,
) -> None:
    """`counts` of boxes along M and K. `strides` are the boxes in a step of K, on each side."""
    (down, across), dtype, line = counts, source.dtype, line_length(source.dtype)
    size = DTYPES[dtype].size

    def boxes(start: Pointer, rows: int, strips: int, stride: int) -> View:
        steps = (BLOCK_BYTES // size, stride * BOX_BYTES // size, 1)
        return start._replace(dtype=f"ui{8 * size}").view((rows, strips, BLOCK_BYTES // size), steps)

    window = boxes(source, down * BOX_LINES, across, strides[0])
    if not is_transposed:
        core.carry(window, boxes(target, down * BOX_LINES, across, strides[1]))
        return
    square = max(line, BOX_LINES)
    if down * BOX_LINES % square or across * line % square:
        raise ValueError(
            f"{dtype} is transposed in squares of {square}, got {down * BOX_LINES}x{across * line}"
        )
    turned = boxes(target, across * line, down * BOX_LINES // line, strides[1])
    core.carry(window, turned, partial(_transposed, is_fp4(dtype), turned.shape))


def _transposed(is_paired: bool, shape: tuple[int, ...], boxes: Array) -> Array:
    matrix = boxes.reshape(len(boxes), -1)
    if not is_paired:
        return matrix.T.reshape(shape)
    values = _unpaired(matrix).T
    return np.asarray(values[:, ::2] | values[:, 1::2] << 4).reshape(shape)
