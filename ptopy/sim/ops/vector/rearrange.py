"""Ops that move elements within vec, and the scalar unit's access to single ones."""

import numpy as np

from ptopy.dialects import pto
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.arithmetic import spoil_a3_scratch
from ptopy.sim.processor import Processor
from ptopy.target import Pipe


@meaning(pto.TConcatOp, pipe=Pipe.V)
def tconcat(core: Processor, op: pto.TConcatOp) -> None:
    dst = core.tile(op.dst)
    parts = [core.read(source, (dst.shape[0], core.tile(source).shape[1])) for source in (op.src0, op.src1)]
    joined = np.concatenate(parts, axis=1)
    core.write(dst.window(0, 0, *joined.shape), joined)


@meaning(pto.TConcatIdxOp, pipe=Pipe.V)
def tconcatidx(core: Processor, op: pto.TConcatIdxOp) -> None:
    dst = core.tile(op.dst)
    rows, cols = dst.shape
    first, second = (core.read(source, (rows, core.tile(source).shape[1])) for source in (op.src0, op.src1))
    lengths = [
        core.read(each, (rows, 1))[:, 0] // each.type.element_size for each in (op.src0_idx, op.src1_idx)
    ]
    if not core.has_data:
        core.write(dst, 0)
        return
    for row, (left, right) in enumerate(zip(*lengths, strict=True)):
        joined = np.concatenate([first[row, : max(left, 0)], second[row, : max(right, 0)]])[:cols]
        core.write(dst.window(row, 0, 1, len(joined)), joined)


@meaning(pto.TTransOp, pipe=Pipe.V)
def ttrans(core: Processor, op: pto.TTransOp) -> None:
    """It moves what is valid in `src`. Only strides of whole groups of blocks go through the scratch tile."""
    content = core.read(op.src).T
    row_bytes = op.src.type.cols * content.itemsize
    if op.dst.type.cols % (32 if content.itemsize == 1 else 16) == 0 and row_bytes in range(0, 256 * 32, 32):
        spoil_a3_scratch(core, op)
    core.write(core.tile(op.dst).window(0, 0, *content.shape), content)


@meaning(pto.TGetValOp, pipe=Pipe.S)
def tgetval(core: Processor, op: pto.TGetValOp) -> None:
    core[op.dst] = core.load(core.tile(op.src).pointer().moved(core[op.offset]))


@meaning(pto.TSetValOp, pipe=Pipe.S)
def tsetval(core: Processor, op: pto.TSetValOp) -> None:
    core.store(core.tile(op.dst).pointer().moved(core[op.offset]), core[op.val])
