"""Loads and stores (a5/TLoad.hpp, a5/TStore.hpp, and register/t{load,store}_common.hpp).

As in the library, the view gives the number of lines and the valid shape gives their length.
"""

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from xdsl.ir import SSAValue

from ptopy.dialects.pto.flags import BarrierOp
from ptopy.dialects.pto.tile_type import PADS
from ptopy.dialects.pto.transfers import TLoadOp, TPrefetchOp, TStoreOp
from ptopy.dialects.pto.types import VIEW_RANK
from ptopy.dialects.scalars import wrapped
from ptopy.dialects.utils.attributes import scalar_type
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.vpto import control
from ptopy.dialects.vpto.copies import MteGmUbOp, MteUbGmOp
from ptopy.dialects.vpto.cube.loads import MteGmL1FracOp, MteGmL1Op
from ptopy.dialects.vpto.cube.stores import MteL0cGmOp
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.passes.vpto.expand.handles import Tile, View
from ptopy.passes.vpto.expand.numbers import Number
from ptopy.passes.vpto.expand.templates import fixpipe
from ptopy.target import DTYPES, Pipe, Space
from ptopy.target.cube import BLOCK_BYTES, BOX_LINES, is_fp4

# Of the five axes of a view in boxes, those that count its lines and those that run along them.
_BOXED_AXES = {"nz": ((2, 3), (0, 1, 4)), "mx_a_zz": ((0, 1, 3), (2, 4)), "mx_b_nn": ((0, 1, 3), (2, 4))}
_INFINITIES = {"f16": 0x7C00, "bf16": 0x7F80, "f32": 0x7F800000}
_AROUND_L2 = 4  # the cache control that allocates no line
_ATOMIC_TYPES = {
    "f32": control.SetAtomicF32Op,
    "f16": control.SetAtomicF16Op,
    "bf16": control.SetAtomicBF16Op,
    "i32": control.SetAtomicS32Op,
    "i16": control.SetAtomicS16Op,
    "i8": control.SetAtomicS8Op,
}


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


def _five_axes(x: Expansion, view: View) -> list[Axis]:
    return [Axis(x.number(1), x.number(0))] * (VIEW_RANK - len(view.shape)) + list(
        map(Axis, view.shape, view.strides)
    )


def _in_pairs(x: Expansion, tile: Tile, view: View) -> tuple[Tile, View]:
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


def _lines(x: Expansion, tile: Tile, view: View) -> Lines:
    axes, is_by_columns = _five_axes(x, view), view.layout == "dn" and len(view.shape) > 2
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


def _matrices(
    x: Expansion, lines: Lines, first: Number, offset: Number, depth: int = 0
) -> Iterator[tuple[Number, ...]]:
    """Loops over all axes but the innermost. Each trip gives its first line, its offset and its lines."""
    axis, inner = lines.axes[depth], lines.axes[depth + 1 :]
    if not inner:
        yield first, offset, (lines.total - first).at_most(axis.extent).at_least(0) if depth else lines.total
        return
    held = prod((each.extent for each in inner), start=x.number(1))
    for index in x.range(axis.extent):
        yield from _matrices(x, lines, first + index * held, offset + index * axis.stride, depth + 1)


def _plain_bursts(x: Expansion, tile: Tile, view: View) -> Bursts:
    lines, size = _lines(x, tile, view), tile.type.element_size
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


def _boxed_bursts(x: Expansion, tile: Tile, view: View) -> Bursts:
    """Both sides have boxes, so a burst is a strip, or else all the boxes of 16 lines of scales."""
    axes, size, is_nz = _five_axes(x, view), tile.type.element_size, view.layout == "nz"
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


def _is_boxed(view: View) -> bool:
    return view.layout in _BOXED_AXES and len(view.shape) > 2


def _burst_fields(x: Expansion, tile: Tile, view: View, *, is_load: bool) -> dict[str, object]:
    if not (_is_boxed(view) or tile.is_plain):
        raise x.refuse(f"between a {view.layout} view and boxes in {tile.type.space}")
    length, levels = (_boxed_bursts if _is_boxed(view) else _plain_bursts)(x, tile, view)
    order = 1 if is_load else -1
    (count, *strides), *loops = ((count, *steps[::order]) for count, *steps in levels)
    return {
        **dict(zip(("src", "dst")[::order], (view.pointer, x.start(tile)), strict=True)),
        **dict(zip(("src_stride", "dst_stride"), strides, strict=True)),
        "length": length,
        "count": count,
        "loop": [number for loop in loops for number in loop],
    }


def _pad(x: Expansion, tile: Tile) -> list[SSAValue]:
    """The bits for the rest of each line's last block. Floats of 8 bits get 0 (common/constants.hpp)."""
    dtype, kind = DTYPES[tile.type.dtype], PADS[tile.type.pad]
    if kind == "null" or not tile.is_plain:
        return []
    bits, sign = min(dtype.bits, 32), 1 << dtype.bits - 1
    highest = (
        _INFINITIES.get(dtype.name, 0) if dtype.is_float else 2 * sign - 1 if dtype.unsigned else sign - 1
    )
    lowest = 0 if dtype.unsigned or not highest else sign | highest * dtype.is_float
    pattern = {"zero": 0, "max": highest, "min": lowest}[kind]
    return [x.constant(wrapped(pattern, bits), scalar_type(f"i{bits}"))]


def _load_into_strips(x: Expansion, tile: Tile, view: View, cache: int) -> None:
    lines, size, zero = _lines(x, tile, view), tile.type.element_size, x.number(0)
    pitch, is_dense = lines.axes[-1].stride, lines.is_dense
    if not tile.is_in_strips or tile.width * size != BLOCK_BYTES:
        note = "a view of MX scales has five axes, of which the last two are 16 and 2" * (
            tile.type.fractal == 32
        )
        raise x.refuse("from a plain matrix into these boxes", note)
    if not is_dense and lines.step.known is None:  # the layout is a promise
        is_dense = pitch.known != 1 and (view.layout == "dn") == (tile.order == -1)
    if not is_dense and pitch.known not in (None, 1) and lines.total.known != 1:
        raise x.refuse("of a view that has neither its rows nor its columns side by side")
    for first, offset, count in _matrices(x, lines, zero, zero):
        x.emit(
            MteGmL1FracOp,
            src=x.moved(view.pointer, offset),
            dst=x.start(tile.window(tile.by_lines((first, zero)))),
            mode="nd2nz" if is_dense else "dn2nz",
            rows=count,
            cols=lines.length,
            src_stride=(pitch if is_dense else lines.step) * size,
            count=1,
            row_step=1,
            box_step=tile.pitch,
            matrix_step=0,
            cache=cache,
            small_boxes=0,
        )


def load(x: Expansion, tile: Tile, view: View, cache: int = 0) -> None:
    if is_fp4(view.dtype) and len(view.shape) >= 2:
        tile, view = _in_pairs(x, tile, view)
    if tile.type.space is Space.VEC:
        x.emit(MteGmUbOp, cache=cache, pad=_pad(x, tile), **_burst_fields(x, tile, view, is_load=True))
    elif tile.is_plain or _is_boxed(view):
        x.emit(MteGmL1Op, **_burst_fields(x, tile, view, is_load=True))
    else:
        _load_into_strips(x, tile, view, cache)


def store(x: Expansion, tile: Tile, view: View) -> None:
    """From vec."""
    if is_fp4(view.dtype) and len(view.shape) >= 2:
        tile, view = _in_pairs(x, tile, view)
    x.emit(MteUbGmOp, **_burst_fields(x, tile, view, is_load=False))


def store_from_acc(
    x: Expansion, tile: Tile, drain: fixpipe.Drain, view: View, is_atomic: bool = False
) -> None:
    form: dict[str, object] = {"sid": 0, "cache": 0}
    if is_atomic:
        form |= {"atomic_type": view.dtype.replace("si", "i").replace("i", "s"), "atomic_op": "add"}
    if _is_boxed(view):
        outer, strips, boxes, rows, width = _five_axes(x, view)
        if view.layout != "nz" or outer.extent.known != 1:
            raise x.refuse(f"from acc to a {view.layout} view of this shape")
        shape = (
            tile.shape[0].at_most(boxes.extent * rows.extent),
            tile.shape[1].at_most(strips.extent * width.extent),
        )
        form |= fixpipe.into_strips(x, view.dtype, width.extent.known) | {"dst_stride": strips.stride}
        x.emit(
            MteL0cGmOp, dst=view.pointer, **form, **fixpipe.fields(x, drain._replace(shape=shape), view.dtype)
        )
        return
    lines, zero = _lines(x, tile, view), x.number(0)
    pitch = lines.axes[-1].stride
    if lines.is_dense or (lines.step.known is None and view.layout != "dn"):
        form |= {"layout": "nz2nd", "dst_stride": pitch}
    elif pitch.known in (None, 1) or lines.total.known == 1:
        form |= {"layout": "nz2dn", "layout_option": 1, "dst_stride": lines.step}
    else:
        raise x.refuse("to a view that has neither its rows nor its columns side by side")
    if len(lines.axes) > 1 and drain.phase in ("partial", "final"):
        raise x.refuse("with a phase, to a view whose rows have several axes")
    for first, offset, count in _matrices(x, lines, zero, zero):
        part = drain._replace(shape=(count, lines.length)).rows(first, count)
        x.emit(MteL0cGmOp, dst=x.moved(view.pointer, offset), **form, **fixpipe.fields(x, part, view.dtype))


@template(TLoadOp)
def _tload(x: Expansion, op: TLoadOp) -> None:
    if (
        len(op.operands) > 2 + (op.offset is not None)
        or op.init_out_buffer
        or unwrap(op.pad_mode) not in (None, "PadNull")
    ):
        raise x.refuse("with padding or initialization", "give the tile type a pad, or use pto.tfillpad")
    load(x, x.tile(op.dst), x.view(op.src), _AROUND_L2 * (unwrap(op.cache_policy) == "l2_bypass"))


@template(TStoreOp)
def _tstore(x: Expansion, op: TStoreOp) -> None:
    tile, view = x.tile(op.src), x.view(op.dst)
    if tile.type.space is Space.ACC:
        drain = fixpipe.with_options(x, op, fixpipe.whole(x, tile, tile.is_compact), has_phase=op.fp is None)
        store_from_acc(x, tile, drain, view, op.is_atomic)
    elif op.is_atomic:
        x.emit(_ATOMIC_TYPES[view.dtype.replace("si", "i")])
        x.emit(control.SetAtomicAddOp)
        store(x, tile, view)
        x.emit(control.SetAtomicNoneOp)
    else:
        store(x, tile, view)


@template(TPrefetchOp)
def _tprefetch(x: Expansion, op: TPrefetchOp) -> None:
    """All of the view passes through the tile, a piece at a time and in no promised order."""
    tile, view = x.tile(op.dst), x.view(op.src)
    if tile.type.space is not Space.VEC:
        raise x.refuse(f"into {tile.type.space}")
    *axes, along = _five_axes(x, view)
    if view.layout == "dn" and along.stride.known != 1:
        axes[-1], along = along, axes[-1]
    if along.stride.known not in (None, 1) and along.extent.known != 1:
        raise x.refuse(f"with the elements of a line {along.stride.known} apart in GM")
    size, zero, (height, width) = tile.type.element_size, x.number(0), tile.type.shape[:: tile.order]
    lines = Lines(axes, prod((axis.extent for axis in axes), start=x.number(1)), along.extent, along.stride)
    for _, offset, count in _matrices(x, lines, zero, zero):
        for line in x.range(count, height):
            for first in x.range(along.extent, width):
                if (skipped := offset + line * axes[-1].stride + first).known != 0:
                    x.emit(BarrierOp, drained=Pipe.MTE2)  # the piece before went to the same bytes
                x.emit(
                    MteGmUbOp,
                    src=x.moved(view.pointer, skipped),
                    dst=x.start(tile, view.dtype),
                    cache=0,
                    length=(along.extent - first).at_most(width) * size,
                    count=(count - line).at_most(height),
                    src_stride=axes[-1].stride * size,
                    dst_stride=width * size,
                )
