"""Filling mat, from GM or with a pattern."""

from collections.abc import Sequence

import numpy as np

from ptopy.dialects import pto
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.vpto.cube.loads import SMALL_LINE, RawBoxingLoad
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.boxes import Boxed, whole_boxes
from ptopy.sim.ops.views import pointer_to
from ptopy.sim.ops.vpto.cube.state import aligned, counted, overwrite, register
from ptopy.sim.processor import Processor
from ptopy.sim.values import Pointer
from ptopy.target import Pipe
from ptopy.target.cube import NZ_PARA
from ptopy.target.units import BLOCK_BYTES

_LOOP_STRIDES = (pto.SetLoop2StrideOutToL1Op, pto.SetLoop1StrideOutToL1Op)


def as_bytes(pointer: Pointer, skipped: int = 0) -> Pointer:
    return pointer._replace(dtype="ui8").moved(skipped)


def _load_rows(core: Processor, op: pto.MteGmL1Op | pto.CopyGmToCbufOp, loops: list[Sequence[int]]) -> None:
    """`loops` are counts and strides, the outermost first. Rows that follow each other are not padded."""
    counts, source_steps, target_steps = zip(
        *loops, [core[each] for each in (op.count, op.src_stride, op.dst_stride)], strict=True
    )
    length, shape = (
        counted(core, "length", op.length, 21),
        [counted(core, "each count", n, 21) for n in counts],
    )
    if target_steps[-1] == length:
        filled, spaced = (*shape[:-1], 1, shape[-1] * length), zip(shape[:-1], target_steps, strict=False)
    else:
        filled, spaced = (*shape, length), zip(shape, target_steps, strict=True)
    start = aligned(core, as_bytes(core[op.dst]), BLOCK_BYTES, *(step for n, step in spaced if n > 1))
    content = core.read(as_bytes(core[op.src]).view((*shape, length), (*source_steps, 1)))
    core.scratch(start.moved(filled[-1]).view((*filled[:-1], -filled[-1] % BLOCK_BYTES), (*target_steps, 1)))
    core.write(start.view((*shape, length), (*target_steps, 1)), content)


@meaning(pto.MteGmL1Op, pto.CopyGmToCbufOp, pipe=Pipe.MTE2)
def load_rows(core: Processor, op: pto.MteGmL1Op | pto.CopyGmToCbufOp) -> None:
    """A copy with no loops of its own has those of the registers."""
    if numbers := [core[value] for value in getattr(op, "loop", ())]:
        _load_rows(core, op, [numbers[at : at + 3] for at in reversed(range(0, len(numbers), 3))])
        overwrite(core, pto.SetLoopSizeOutToL1Op, *_LOOP_STRIDES)
        return
    loops = zip(core.state.get(pto.SetLoopSizeOutToL1Op, (1, 1)), _LOOP_STRIDES, strict=True)
    _load_rows(core, op, [[count, *register(core, strides)] for count, strides in loops if count != 1])


def _load_boxed(
    core: Processor, op: pto.MteGmL1FracOp | RawBoxingLoad, mode: str, group: Sequence[int]
) -> None:
    rows, cols = counted(core, "rows", op.rows, 16), counted(core, "cols", op.cols, 21)
    count, row_step, box_step, matrix_step = (counted(core, "each of dst_group", each, 16) for each in group)
    size, pitch = op.src.type.element_size, core[op.src_stride]
    jump = 0 if op.src_outer_stride is None else core[op.src_outer_stride]
    steps = (pitch, size, 1) if mode == "nd2nz" else (size, pitch, 1)
    if is_small := core[op.small_boxes]:
        cols = core.machine.extent(core, "cols, with small boxes,", cols, SMALL_LINE)
    for index in range(count if rows and cols else 0):
        content = core.read(as_bytes(core[op.src], index * jump).view((rows, cols, size), steps))
        start = aligned(core, as_bytes(core[op.dst], index * matrix_step * BLOCK_BYTES))
        width = SMALL_LINE * size if is_small else whole_boxes(cols * size, BLOCK_BYTES)
        lines = np.pad(content.reshape(rows, -1), ((0, 0), (0, width - cols * size))) if core.has_data else 0
        if is_small:
            run = start.view((whole_boxes(rows * width, BLOCK_BYTES),))
            core.write(run, np.pad(np.ravel(lines), (0, run.shape[0] - np.size(lines))))
        else:
            pitches = (box_step * BLOCK_BYTES, row_step * BLOCK_BYTES)
            Boxed(start, rows, width, BLOCK_BYTES, *pitches).write(core, lines)


@meaning(pto.MteGmL1FracOp, pipe=Pipe.MTE2)
def mte_gm_l1_frac(core: Processor, op: pto.MteGmL1FracOp) -> None:
    group = [core[each] for each in (op.count, op.row_step, op.box_step, op.matrix_step)]
    _load_boxed(core, op, op.mode.data, group)
    overwrite(core, pto.SetMte2NzParaOp)


@meaning(RawBoxingLoad, pipe=Pipe.MTE2)
def copy_gm_to_cbuf_multi(core: Processor, op: RawBoxingLoad) -> None:
    _load_boxed(core, op, op.MODE, list(NZ_PARA.unpack(*register(core, pto.SetMte2NzParaOp)).values()))


@meaning(pto.RawFillL1Op, pto.CreateCbufMatrixOp, pipe=Pipe.MTE2)
def fill(core: Processor, op: pto.RawFillL1Op | pto.CreateCbufMatrixOp) -> None:
    count, length, gap = (counted(core, name, getattr(op, name), 15) for name in ("count", "length", "gap"))
    start = as_bytes(pointer_to(core[op.dst]), core[op.offset] if isinstance(op, pto.RawFillL1Op) else 0)
    bits = unwrap(op.bits)
    block = 8 * BLOCK_BYTES // bits
    runs = aligned(core, start)._replace(dtype=f"ui{bits}")
    core.write(
        runs.view((count, length * block), ((length + gap) * block, 1)), core[op.pattern] % (1 << bits)
    )
