"""The bytes of a tile or of its corner, and the bits that stand for them."""

from collections.abc import Collection
from typing import NamedTuple

from xdsl.ir import SSAValue

from ptopy.dialects.pto.extents import as_passed
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.dialects.pto.tiles import AllocTileOp
from ptopy.dialects.utils.traversal import constant_of
from ptopy.passes.memory.buffers import aligned
from ptopy.passes.optimize.storage.shapes import Shape
from ptopy.target import Space
from ptopy.target.cube import ACC_LINE

END = 1 << 32  # beyond every local address

_SPACE_STARTS = {space: 2 * END * number for number, space in enumerate(Space)}


class Runs(NamedTuple):
    space: Space
    start: int
    length: int
    number: int = 1
    pitch: int = 0

    def spans(self) -> list[tuple[int, int]]:
        first = _SPACE_STARTS[self.space] + self.start
        return [(first + n * self.pitch, first + n * self.pitch + self.length) for n in range(self.number)]


def reach_of(tile: TileBufType) -> int:
    """The Cube core fills whole boxes, also those of an accumulator or a right factor of one row."""
    if tile.space not in (Space.ACC, Space.RIGHT):
        return tile.size
    rows, cols = (ACC_LINE, ACC_LINE) if tile.space is Space.ACC else tile.box  # whatever its type says
    return max(tile.size, aligned(tile.rows, rows) * aligned(tile.cols, cols) * tile.element_size)


def whole_of(root: AllocTileOp) -> Runs:
    return Runs(root.tile.space, constant_of(root.addr) or 0, reach_of(root.tile))


def corner_of(value: SSAValue[TileBufType], start: int | None, shape: Shape) -> Runs | None:
    """Exactly the bytes of the first rows and columns, where the layout is simple enough to tell."""
    tile, frame = value.type, as_passed(value)
    if start is None or tile.compact or tile.dtype.startswith("!pto.f4") or 0 in shape:
        return None
    if shape == tile.shape and frame is tile:
        return Runs(tile.space, start, tile.size)
    if tile.is_boxed or shape[0] > tile.rows or shape[1] > tile.cols:
        return None
    (lines, length), pitch = (shape, frame.cols) if tile.blayout == ROW_MAJOR else (shape[::-1], frame.rows)
    if length == pitch:
        lines, length = 1, lines * length
    return Runs(tile.space, start, length * tile.element_size, lines, pitch * tile.element_size)


def masks_of(wanted: Collection[Runs], first_bit: int) -> tuple[dict[Runs, int], int]:
    """Memory is cut at both ends of every run, and each piece has a bit. Also gives the next free bit."""
    spans = {runs: runs.spans() for runs in wanted}
    ends = sorted({end for each in spans.values() for span in each for end in span})
    bits = {end: 1 << number for number, end in enumerate(ends, first_bit)}
    masks = {runs: sum(bits[high] - bits[low] for low, high in each) for runs, each in spans.items()}
    return masks, first_bit + len(ends)
