"""The copies that a Vector core makes in bursts, and the registers that steer them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.utils.attributes import dtype_name
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.vpto.raw_copies import LoopSize, LoopStride
from ptopy.sim.dtypes import Array, as_elements, numpy_dtype
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vpto.control import mode
from ptopy.sim.processor import Processor
from ptopy.sim.values import Pointer, View
from ptopy.target import Pipe, Space
from ptopy.target.control import ATOMIC_KIND, ATOMIC_TYPE
from ptopy.target.units import BLOCK_BYTES

_PAD, _COUNTS, _STRIDES = "pad value", "loop counts", "loop strides"
_NOT_A_NUMBER = np.array([0xFF], np.uint8)
_ATOMICS = {"add": np.add, "max": np.maximum, "min": np.minimum}

_Load = pto.MteGmUbOp | pto.CopyGmToUbufOp
_Store = pto.MteUbGmOp | pto.CopyUbufToGmOp


class _Axis(NamedTuple):
    trips: int
    src_stride: int
    dst_stride: int


def _rows(core: Processor, start: Pointer, length: int, counts: Sequence[int], steps: Sequence[int]) -> View:
    """Runs of bytes. The innermost axis comes last."""
    shape = tuple(core.machine.extent(core, "each count and length", each) for each in (*counts, length))
    moves = [step for count, step in zip(counts, steps, strict=True) if count > 1]
    if start.memory.space is not Space.GM and any(each % BLOCK_BYTES for each in (start.offset, *moves)):
        raise op_error(core.op, f"expects each burst in vec to start at a multiple of {BLOCK_BYTES} bytes")
    return start._replace(dtype="ui8").view(shape, (*steps, 1))


@meaning(LoopSize)
def set_loop_size(core: Processor, op: LoopSize) -> None:
    core.state[_COUNTS, op.COPIES_ON] = {1: core[op.inner], 2: core[op.outer]}


@meaning(LoopStride)
def set_loop_stride(core: Processor, op: LoopStride) -> None:
    strides = (core[op.gm_stride], core[op.ub_stride])
    core.state.setdefault((_STRIDES, op.COPIES_ON), {})[op.LOOP] = strides


@meaning(pto.SetMovPadValOp)
def set_mov_pad_val(core: Processor, op: pto.SetMovPadValOp) -> None:
    _set_pad(core, op.value)


def _set_pad(core: Processor, value: SSAValue) -> None:
    element = as_elements(core[value], numpy_dtype(dtype_name(value.type)))
    core.state[_PAD] = element.reshape(1).view(np.uint8)


def _loops(core: Processor, op: _Load | _Store) -> list[_Axis]:
    """Inner loops first. An op's own loops go through the registers, and leave them at one trip."""
    if own := [core[value] for value in getattr(op, "loop", ())]:
        core.state[_COUNTS, core.pipe], core.state[_STRIDES, core.pipe] = {}, {}
        return [_Axis(*own[at : at + 3]) for at in range(0, len(own), 3)]
    loops, strides = [], core.state.get((_STRIDES, core.pipe), {})
    for number, trips in core.state.get((_COUNTS, core.pipe), {}).items():
        if trips > 1 and number not in strides:
            raise op.error(f"makes {trips} trips of loop {number}, whose strides are not set")
        in_gm, in_vec = strides.get(number, (0, 0))
        loops.append(_Axis(trips, in_gm, in_vec) if core.pipe is Pipe.MTE2 else _Axis(trips, in_vec, in_gm))
    return loops


def _axes(core: Processor, op: _Load | _Store) -> list[tuple[int, ...]]:
    """The counts, the source's strides and the destination's."""
    bursts = _Axis(core[op.count], core[op.src_stride], core[op.dst_stride])
    return list(zip(*reversed([bursts, *_loops(core, op)]), strict=True))


def _padding(core: Processor, op: _Load) -> tuple[Array, int, int]:
    """The bytes of the filler, and its bytes on the left and on the right. Without one, those are rubbish."""
    counts: Sequence[SSAValue]
    if isinstance(op, pto.CopyGmToUbufOp):
        has_value, counts = core[op.has_pad], (op.left_pad, op.right_pad)
    else:
        has_value, counts = bool(op.pad), op.pad[1:]
        if has_value:
            _set_pad(core, op.pad[0])
    size = op.dst.type.element_size
    left, right = [core.machine.extent(core, "the padding", core[n]) * size for n in counts] or (0, 0)
    return core.state.get(_PAD, _NOT_A_NUMBER)[:size] if has_value else _NOT_A_NUMBER, left, right


@meaning(pto.MteGmUbOp, pto.CopyGmToUbufOp, pipe=Pipe.MTE2)
def copy_in(core: Processor, op: _Load) -> None:
    counts, source_steps, target_steps = _axes(core, op)
    data = core.read(_rows(core, core[op.src], core[op.length], counts, source_steps))
    length, (filler, left, right) = data.shape[-1], _padding(core, op)
    padded = -(-(left + length + right) // BLOCK_BYTES) * BLOCK_BYTES
    target = _rows(core, core[op.dst], padded, counts, target_steps)
    if not core.has_data:
        core.write(target, 0)
        return
    rows = np.broadcast_to(np.resize(filler, padded), target.shape).copy()
    rows[..., left : left + length] = data
    core.write(target, rows)


@meaning(pto.MteUbGmOp, pto.CopyUbufToGmOp, pipe=Pipe.MTE3)
def copy_out(core: Processor, op: _Store) -> None:
    counts, source_steps, target_steps = _axes(core, op)
    data = core.read(_rows(core, core[op.src], core[op.length], counts, source_steps))
    target = _rows(core, core[op.dst], core[op.length], counts, target_steps)
    if (dtype := mode(core, ATOMIC_TYPE)) == "none":
        core.write(target, data)
        return
    if core.has_data:
        _accumulate(core, target, data, numpy_dtype(dtype))
    else:
        core.write(target, core.read(target))
    core.end_atomically()


def _accumulate(core: Processor, target: View, data: Array, dtype: np.dtype) -> None:
    """Burst by burst, since they may go to the same bytes."""
    *counts, length = target.shape
    if length % dtype.itemsize:
        raise op_error(core.op, f"expects atomic bursts of whole elements of {dtype}, got {length} bytes")
    combine = _ATOMICS[mode(core, ATOMIC_KIND)]
    for index in np.ndindex(*counts):
        burst = target.window((*index, 0), (*[1] * len(counts), length))
        core.write(burst, combine(core.read(burst).view(dtype), data[index].view(dtype)).view(np.uint8))


@meaning(pto.MteUbUbOp, pto.CopyUbufToUbufOp, pipe=Pipe.V)
def copy_within(core: Processor, op: pto.MteUbUbOp | pto.CopyUbufToUbufOp) -> None:
    length = core[op.length] * BLOCK_BYTES
    source, target = (
        _rows(core, core[pointer], length, [core[op.count]], [length + core[gap] * BLOCK_BYTES])
        for pointer, gap in ((op.src, op.src_gap), (op.dst, op.dst_gap))
    )
    core.write(target, core.read(source))
