"""The part of a view that a tile is copied to or from, as lines and as bursts.

As in the library, the view gives the number of lines and the valid shape gives their length.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from ptopy.dialects.pto.types import VIEW_RANK
from ptopy.passes.vpto.expand.expansion import Expansion
from ptopy.passes.vpto.expand.handles import Tile, View
from ptopy.passes.vpto.expand.numbers import Number
from ptopy.target import Space
from ptopy.target.units import BOX_LINES

# Of the five axes of a view in boxes, those that count its lines and those that run along them.
_BOXED_AXES = {"nz": ((2, 3), (0, 1, 4)), "mx_a_zz": ((0, 1, 3), (2, 4)), "mx_b_nn": ((0, 1, 3), (2, 4))}


class Axis(NamedTuple):
    extent: Number
    stride: Number


class Lines(NamedTuple):
    """The part of a view that is copied. `axes` count its `total` lines, the innermost last.

    `step` is the stride within a line.
    """

    axes: Sequence[Axis]
    total: Number
    length: Number
    step: Number

    @property
    def is_dense(self) -> bool:
        """Whether the elements of a line are surely side by side."""
        return self.step.known == 1 or self.length.known in (0, 1)


class Bursts(NamedTuple):
    """Runs of `length` bytes. Each level is a count, and the bytes of a step in GM and in the tile."""

    length: Number
    levels: Sequence[tuple[Number, Number, Number]]  # the innermost first


def five_axes(x: Expansion, view: View) -> list[Axis]:
    return [Axis(x.number(1), x.number(0))] * (VIEW_RANK - len(view.shape)) + list(
        map(Axis, view.shape, view.strides)
    )


def in_pairs(x: Expansion, tile: Tile, view: View) -> tuple[Tile, View]:
    """FP4 lies two to a byte. A vec tile counts pairs and a mat tile values; a view may count either."""
    axis = -1 if view.strides[-1].known == 1 else -2
    shape, extents = list(tile.shape), list(view.shape)
    shape[axis] = shape[axis] if tile.type.space is Space.VEC else shape[axis].units(2)
    if view.layout in ("nd", "dn") and extents[axis] != shape[axis]:
        if extents[axis].known is None or shape[axis].known is None:
            raise x.refuse("of FP4 by a length that is not constant, which may count values or pairs")
        if extents[axis] == shape[axis] * 2:
            strides = [stride // 2 for stride in view.strides]
            extents[axis], strides[axis] = shape[axis], x.number(1)
            view = view._replace(shape=tuple(extents), strides=tuple(strides))
    return tile._replace(shape=(shape[0], shape[1])), view


def lines_of(x: Expansion, tile: Tile, view: View) -> Lines:
    axes, is_by_columns = five_axes(x, view), view.layout == "dn" and len(view.shape) > 2
    down, across = (axes[3:4], axes[:3] + axes[4:]) if is_by_columns else (axes[:4], axes[4:])
    listed, along = (
        [axis for axis in side if axis.extent.known != 1] for side in (down, across)[:: tile.order]
    )
    if len(along) > 1:
        raise x.refuse(f"between a {view.layout} view and a tile whose lines run the other way")
    (count, length), (whole, step) = tile.by_lines(tile.shape), along[0] if along else (x.number(1),) * 2
    if len(view.shape) >= 2 and tile.type.fractal != 32 and tile.type.space is not Space.ACC:
        count = x.number(tile.type.shape[:: tile.order][0])
    count = count.at_most(prod((axis.extent for axis in listed), start=x.number(1)))
    return Lines(listed or [Axis(x.number(1), x.number(0))], count, length.at_most(whole), step)


def matrices(
    x: Expansion, lines: Lines, first: Number, offset: Number, depth: int = 0
) -> Iterator[tuple[Number, ...]]:
    """Loops over all axes but the innermost. Each trip gives its first line, its offset and its lines."""
    axis, inner = lines.axes[depth], lines.axes[depth + 1 :]
    if not inner:
        yield first, offset, (lines.total - first).at_most(axis.extent).at_least(0) if depth else lines.total
        return
    held = prod((each.extent for each in inner), start=x.number(1))
    for index in x.range(axis.extent):
        yield from matrices(x, lines, first + index * held, offset + index * axis.stride, depth + 1)


def plain_bursts(x: Expansion, tile: Tile, view: View) -> Bursts:
    lines, size = lines_of(x, tile, view), tile.type.element_size
    if not lines.is_dense and lines.step.known is not None:
        raise x.refuse(f"with the elements of a line {lines.step.known} apart in GM")
    if len(lines.axes) == 1:
        return Bursts(
            lines.length * size, [(lines.total, lines.axes[0].stride * size, x.number(tile.pitch * size))]
        )
    levels, pitch = [], x.number(tile.pitch * size)
    for extent, stride in reversed(lines.axes):
        levels.append((extent, stride * size, pitch))
        pitch *= extent
    if None not in (pitch.known, lines.total.known) and pitch != lines.total * (tile.pitch * size):
        raise x.refuse("of a part of a view whose lines have several axes")
    return Bursts(lines.length * size, levels)


def boxed_bursts(x: Expansion, tile: Tile, view: View) -> Bursts:
    """Both sides have boxes, so a burst is a strip, or else all the boxes of 16 lines of scales."""
    axes, size, is_nz = five_axes(x, view), tile.type.element_size, view.layout == "nz"
    fits = tile.is_in_strips == is_nz and tile.order == (-1 if view.layout == "mx_b_nn" else 1)
    if tile.is_plain or not fits or axes[4].extent.known not in (None, tile.width):
        raise x.refuse(f"between a {view.layout} view and a tile that has other boxes")
    count, length = (
        extent.at_most(prod((axes[at].extent for at in side), start=x.number(1)))
        for extent, side in zip(tile.by_lines(tile.shape), _BOXED_AXES[view.layout], strict=True)
    )
    if is_nz:
        bursts, run, pitch = (
            length.units(tile.width),
            count * tile.width * size,
            tile.pitch * tile.width * size,
        )
    else:
        bursts, run = count.units(BOX_LINES), length.round_up(2) * BOX_LINES
        pitch = BOX_LINES * tile.type.shape[:: tile.order][1]
    if axes[0].extent.known == 1:
        return Bursts(run, [(bursts, axes[1].stride * size, x.number(pitch))])
    outer = (axes[0].extent, axes[0].stride * size, axes[1].extent * pitch)
    return Bursts(run, [(axes[1].extent, axes[1].stride * size, x.number(pitch)), outer])


def is_boxed(view: View) -> bool:
    return view.layout in _BOXED_AXES and len(view.shape) > 2
