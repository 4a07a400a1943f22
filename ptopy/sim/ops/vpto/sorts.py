"""Sorts and the transpose, from vec to vec."""

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.sorts import LISTS, RUN
from ptopy.sim.dtypes import held
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.sorts import merge_order
from ptopy.sim.ops.vpto.access import aligned
from ptopy.sim.ops.vpto.registers import unsigned
from ptopy.sim.processor import Processor
from ptopy.sim.values import Pointer
from ptopy.target import DTYPES, Pipe
from ptopy.target.units import BLOCK_BYTES, MOST_REPEATS
from ptopy.target.words import RECORD_BYTES

_MERGED = "VMS4_SR"
_SIDE = 16


def _start(core: Processor, value: SSAValue, alignment: int = BLOCK_BYTES) -> Pointer:
    pointer: Pointer = core[value]
    aligned(core, pointer, alignment)
    return pointer


@meaning(pto.VBitSortOp, pipe=Pipe.V)
def vbitsort(core: Processor, op: pto.VBitSortOp) -> None:
    shape = (core.machine.extent(core, "the repeats", core[op.repeats], MOST_REPEATS), RUN)
    values, indices = (core.read(_start(core, each).view(shape)) for each in (op.src, op.indices))
    order = np.argsort(-values.astype(np.float32), axis=1, kind="stable")
    fields = [unsigned(np.take_along_axis(each, order, 1)) for each in (values, indices)]
    core.write(_start(core, op.dst)._replace(dtype="ui32").view((*shape, 2)), np.stack(fields, axis=2))


@meaning(pto.VMrgSort4Op, pipe=Pipe.V)
def vmrgsort4(core: Processor, op: pto.VMrgSort4Op) -> None:
    """Each repeat moves all five pointers past as many records as the lists have."""
    counts, config = core[op.counts], core[op.config]
    lengths = [counts >> 16 * n & 0xFFFF if config >> 8 + n & 1 else 0 for n in range(LISTS)]
    sources = [_start(core, each, RECORD_BYTES) for each in (op.src0, op.src1, op.src2, op.src3)]
    target, width = _start(core, op.dst), RECORD_BYTES // op.dst.type.element_size
    for repeat in range(config & 0xFF):
        skipped = repeat * sum(lengths) * width
        lists = [core.read(p.moved(skipped).view((n, width))) for p, n in zip(sources, lengths, strict=True)]
        order = merge_order(lists, bool(config >> 12 & 1) and core.has_data)
        core.write(written := target.moved(skipped).view((len(order), width)), np.concatenate(lists)[order])
        taken = np.bincount(np.repeat(np.arange(LISTS), lengths)[order], minlength=LISTS)
        core.state[_MERGED] = written, taken.tolist()


@meaning(pto.GetVms4SrOp, pipe=Pipe.S)
def get_vms4_sr(core: Processor, op: pto.GetVms4SrOp) -> None:
    """It needs the sort to have ended, which the checker sees as a read of the first record."""
    written, taken = core.state.get(_MERGED, (None, [0] * LISTS))
    if written is not None:
        core.read(written.crop(1, 1))
    core.bind(op.results, [held(count, DTYPES["i16"]) for count in taken])


@meaning(pto.VTransposeOp, pipe=Pipe.V)
def vtranspose(core: Processor, op: pto.VTransposeOp) -> None:
    source, target = (_start(core, each).view((_SIDE, _SIDE)) for each in (op.src, op.dst))
    core.write(target, core.read(source).T)
