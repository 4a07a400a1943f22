"""Loads and stores (a5/TLoad.hpp, a5/TStore.hpp, and register/t{load,store}_common.hpp)."""

from math import prod

from xdsl.ir import SSAValue

from ptopy.dialects.pto.flags import BarrierOp
from ptopy.dialects.pto.tile_type import PADS
from ptopy.dialects.pto.transfers import TLoadOp, TPrefetchOp, TStoreOp
from ptopy.dialects.scalars import wrapped
from ptopy.dialects.utils.attributes import scalar_type
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.vpto import control
from ptopy.dialects.vpto.copies import MteGmUbOp, MteUbGmOp
from ptopy.dialects.vpto.cube.loads import MteGmL1FracOp, MteGmL1Op
from ptopy.dialects.vpto.cube.stores import MteL0cGmOp
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.passes.vpto.expand.handles import Tile, View
from ptopy.passes.vpto.expand.lines import (
    Lines,
    boxed_bursts,
    five_axes,
    in_pairs,
    is_boxed,
    lines_of,
    matrices,
    plain_bursts,
)
from ptopy.passes.vpto.expand.templates import fixpipe
from ptopy.target import DTYPES, Pipe, Space
from ptopy.target.cube import is_fp4
from ptopy.target.units import BLOCK_BYTES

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


def _burst_fields(x: Expansion, tile: Tile, view: View, *, is_load: bool) -> dict[str, object]:
    if not (is_boxed(view) or tile.is_plain):
        raise x.refuse(f"between a {view.layout} view and boxes in {tile.type.space}")
    length, levels = (boxed_bursts if is_boxed(view) else plain_bursts)(x, tile, view)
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
    lines, size, zero = lines_of(x, tile, view), tile.type.element_size, x.number(0)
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
    for first, offset, count in matrices(x, lines, zero, zero):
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
        tile, view = in_pairs(x, tile, view)
    if tile.type.space is Space.VEC:
        x.emit(MteGmUbOp, cache=cache, pad=_pad(x, tile), **_burst_fields(x, tile, view, is_load=True))
    elif tile.is_plain or is_boxed(view):
        x.emit(MteGmL1Op, **_burst_fields(x, tile, view, is_load=True))
    else:
        _load_into_strips(x, tile, view, cache)


def store(x: Expansion, tile: Tile, view: View) -> None:
    """From vec."""
    if is_fp4(view.dtype) and len(view.shape) >= 2:
        tile, view = in_pairs(x, tile, view)
    x.emit(MteUbGmOp, **_burst_fields(x, tile, view, is_load=False))


def store_from_acc(
    x: Expansion, tile: Tile, drain: fixpipe.Drain, view: View, is_atomic: bool = False
) -> None:
    form: dict[str, object] = {"sid": 0, "cache": 0}
    if is_atomic:
        form |= {"atomic_type": view.dtype.replace("si", "i").replace("i", "s"), "atomic_op": "add"}
    if is_boxed(view):
        outer, strips, boxes, rows, width = five_axes(x, view)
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
    lines, zero = lines_of(x, tile, view), x.number(0)
    pitch = lines.axes[-1].stride
    if lines.is_dense or (lines.step.known is None and view.layout != "dn"):
        form |= {"layout": "nz2nd", "dst_stride": pitch}
    elif pitch.known in (None, 1) or lines.total.known == 1:
        form |= {"layout": "nz2dn", "layout_option": 1, "dst_stride": lines.step}
    else:
        raise x.refuse("to a view that has neither its rows nor its columns side by side")
    if len(lines.axes) > 1 and drain.phase in ("partial", "final"):
        raise x.refuse("with a phase, to a view whose rows have several axes")
    for first, offset, count in matrices(x, lines, zero, zero):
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
    *axes, along = five_axes(x, view)
    if view.layout == "dn" and along.stride.known != 1:
        axes[-1], along = along, axes[-1]
    if along.stride.known not in (None, 1) and along.extent.known != 1:
        raise x.refuse(f"with the elements of a line {along.stride.known} apart in GM")
    size, zero, (height, width) = tile.type.element_size, x.number(0), tile.type.shape[:: tile.order]
    lines = Lines(axes, prod((axis.extent for axis in axes), start=x.number(1)), along.extent, along.stride)
    for _, offset, count in matrices(x, lines, zero, zero):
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
