"""The bytes of a view, given those of its source. `aliasing` finds the sources."""

from __future__ import annotations

from collections.abc import Sequence

from ptopy.analysis.footprint import Extent, Footprint, any_of
from ptopy.analysis.integers.expressions import (
    ZERO,
    Cycle,
    Linear,
)
from ptopy.dialects.pto.base import Reach
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.dialects.pto.views import PartitionViewOp


class Handle:
    """The bytes of a value, and what views of it count from. Without `start`, they stay within `bytes`.

    The bytes of a pointer are all that it may be moved to.
    """

    __slots__ = ("bytes", "start", "strides")

    def __init__(self, touched: Extent, start: Linear | None = None, strides: Sequence[int] = ()) -> None:
        self.bytes, self.start, self.strides = touched, start, strides

    def whole(self) -> Handle:
        return Handle(Extent.whole(self.bytes.space, self.bytes.root))


Place = Handle | Cycle[Handle] | tuple[Extent, ...]


def bytes_of(place: Place) -> Footprint:
    if isinstance(place, Handle):
        return place.bytes
    if isinstance(place, tuple):
        return place
    table = [entry.bytes for entry in place.table]
    table = [each.in_any_trip() if each.start.scope.depth else each for each in table]
    return Cycle(place.scope, table, place.phase, place.stride)


def widened(place: Place) -> tuple[Extent, ...]:
    return any_of(Extent.whole(extent.space, extent.root) for extent in any_of([bytes_of(place)]))


def tile_from(start: Linear, tile: TileBufType, root: object) -> Handle:
    return Handle(Extent(tile.space, root, start, tile.size), start, tile.strides)


def reinterpreted(source: Handle, tile: TileBufType) -> Handle:
    """A window with gaps keeps the strides of its source under any type."""
    if source.start is None or source.bytes.count > 1:
        return Handle(source.bytes.spanned())
    return tile_from(source.start, tile, source.bytes.root)


def gapless(source: Handle, _: None) -> Handle:
    return Handle(source.bytes.spanned())


def unknown_view(source: Handle, type_: object) -> Handle:
    return source.whole()


def subview(source: Handle, tile: TileBufType, row: Linear, col: Linear) -> Handle:
    around, size = source.bytes, tile.element_size
    if source.start is None:
        return source
    (per_row, per_col), (box_rows, box_cols) = source.strides, tile.box
    offset = ZERO.plus(row, per_row * size).plus(col, per_col * size)
    if tile.blayout == ROW_MAJOR:
        runs = (tile.cols * per_col * size, -(-tile.rows // box_rows), box_rows * per_row * size)
    else:
        runs = (tile.rows * per_row * size, -(-tile.cols // box_cols), box_cols * per_col * size)
    start = source.start.plus(offset)
    return Handle(Extent(around.space, around.root, start, *runs).inside(around), start, source.strides)


def moved(pointer: Handle, size: int, offset: Linear) -> Handle:
    return Handle(pointer.bytes, pointer.start and pointer.start.plus(offset, size))


def free_pointer(tile: Handle, _: None) -> Handle:
    return Handle(tile.whole().bytes, tile.start)


def reached(pointer: Handle, reach: Reach, offset: Linear = ZERO) -> Handle:
    """A load reads past the end of a tile that its pointer is bound to, but those lanes go unused."""
    if pointer.start is None:
        return pointer
    start, limit = pointer.start.plus(offset, reach.unit), pointer.bytes
    length = reach.length if start.terms else max(min(reach.length, limit.high - start.constant), 1)
    return Handle(Extent(limit.space, limit.root, start, length).inside(limit))


def tensor_view(pointer: Handle, size: int, *numbers: Linear) -> Handle:
    shape, strides = numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]
    if pointer.start is None or any(stride.terms or stride.constant < 0 for stride in strides):
        return pointer.whole()
    return _window(pointer.bytes, pointer.start, [stride.constant * size for stride in strides], shape, size)


def partition(view: Handle, op: PartitionViewOp, *numbers: Linear) -> Handle:
    """An extent that the type fixes holds whatever its operand is."""
    offsets, sizes, start = numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :], view.start
    if start is None:
        return view.whole()
    for offset, stride in zip(offsets, view.strides, strict=True):
        start = start.plus(offset, stride)
    shape = [
        size if fixed is None else Linear(fixed) for size, fixed in zip(sizes, op.stated_shape, strict=True)
    ]
    return _window(view.bytes, start, view.strides, shape, op.result.type.element_size)


def _window(
    within: Extent, start: Linear, strides: Sequence[int], shape: Sequence[Linear], size: int
) -> Handle:
    axes = zip((extent.high for extent in shape), strides, strict=True)
    return Handle(Extent.strided(within.space, within.root, start, size, axes), start, strides)
