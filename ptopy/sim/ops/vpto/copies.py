"""The copies that a Vector core makes in bursts."""

from collections.abc import Sequence

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.vpto.types import BLOCK_BYTES
from ptopy.sim.dtypes import held, numpy_dtype
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor
from ptopy.sim.values import Pointer, View
from ptopy.target import Pipe, Space


def _rows(core: Processor, start: Pointer, length: int, counts: Sequence[int], steps: Sequence[int]) -> View:
    """Runs of bytes. The innermost axis comes last."""
    shape = tuple(core.machine.extent(core, "each count and length", each) for each in (*counts, length))
    moves = [step for count, step in zip(counts, steps, strict=True) if count > 1]
    if start.memory.space is not Space.GM and any(each % BLOCK_BYTES for each in (start.offset, *moves)):
        raise op_error(core.op, f"expects each burst in vec to start at a multiple of {BLOCK_BYTES} bytes")
    return start._replace(dtype="ui8").view(shape, (*steps, 1))


def _axes(core: Processor, op: pto.MteGmUbOp | pto.MteUbGmOp) -> list[list[int]]:
    """The counts, the source's strides and the destination's."""
    values: list[SSAValue] = [op.count, op.src_stride, op.dst_stride, *op.loop]
    return [[core[value] for value in reversed(values[field::3])] for field in range(3)]


@meaning(pto.MteGmUbOp, pipe=Pipe.MTE2)
def mte_gm_ub(core: Processor, op: pto.MteGmUbOp) -> None:
    counts, source_steps, target_steps = _axes(core, op)
    data = core.read(_rows(core, core[op.src], core[op.length], counts, source_steps))
    length, size = data.shape[-1], op.dst.type.element_size
    left, right = [core.machine.extent(core, "the padding", core[n]) * size for n in op.pad[1:]] or (0, 0)
    padded = -(-(left + length + right) // BLOCK_BYTES) * BLOCK_BYTES
    target = _rows(core, core[op.dst], padded, counts, target_steps)
    if not core.has_data:
        core.write(target, 0)
        return
    filler = np.array([0xFF], np.uint8)  # without `pad`, the rest of the block is not a number
    if op.pad and (dtype := dtype_of(op.pad[0].type)):
        filler = np.array([held(core[op.pad[0]], dtype)], numpy_dtype(dtype.name)).view(np.uint8)
    rows = np.broadcast_to(np.resize(filler, padded), target.shape).copy()
    rows[..., left : left + length] = data
    core.write(target, rows)


@meaning(pto.MteUbGmOp, pipe=Pipe.MTE3)
def mte_ub_gm(core: Processor, op: pto.MteUbGmOp) -> None:
    counts, source_steps, target_steps = _axes(core, op)
    data = core.read(_rows(core, core[op.src], core[op.length], counts, source_steps))
    core.write(_rows(core, core[op.dst], core[op.length], counts, target_steps), data)


@meaning(pto.MteUbUbOp, pipe=Pipe.V)
def mte_ub_ub(core: Processor, op: pto.MteUbUbOp) -> None:
    length = core[op.length] * BLOCK_BYTES
    source, target = (
        _rows(core, core[pointer], length, [core[op.count]], [length + core[gap] * BLOCK_BYTES])
        for pointer, gap in ((op.src, op.src_gap), (op.dst, op.dst_gap))
    )
    core.write(target, core.read(source))
