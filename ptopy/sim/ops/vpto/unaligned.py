"""Streams of unaligned loads and stores, and the special registers behind them.

In the checker a mask from data has all the lanes that it may have, so a squeezed stream is at its longest.
"""

from typing import NamedTuple

import numpy as np

from ptopy.dialects import pto
from ptopy.dialects.vpto.types import REGISTER_BYTES
from ptopy.dialects.vpto.unaligned import SprStore
from ptopy.sim.dtypes import Array
from ptopy.sim.findings import Fault
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vpto.access import address, as_bytes, in_bytes, load, set_loaded, stepped, store
from ptopy.sim.ops.vpto.demand import needed_bytes
from ptopy.sim.ops.vpto.registers import compute
from ptopy.sim.processor import Processor
from ptopy.sim.values import Pointer
from ptopy.target import Core, Pipe
from ptopy.target.units import BLOCK_BYTES

_AR, _SQUEEZED = "AR", "SQZN"
_NOTHING = np.zeros(0, np.uint8)


class _Stream(NamedTuple):
    """Where the next access should start. `held` are the bytes before it that are not yet stored."""

    end: Pointer | None = None
    held: Array = _NOTHING


def _report_gap(core: Processor, message: str, fix: str) -> None:
    """Trips that the checker leaves out make gaps of their own."""
    if core.kind is Core.VECTOR and not core.machine.has_blind_spot:
        core.machine.report(Fault("broken-stream", core.op, message, "warning", fix=fix))


def _block_of(pointer: Pointer) -> Pointer:
    return in_bytes(pointer).moved(-(pointer.offset % BLOCK_BYTES))


@meaning(pto.VLdasOp, pipe=Pipe.V)
def vldas(core: Processor, op: pto.VLdasOp) -> None:
    """The loads that follow read memory themselves."""
    core[op.result] = _Stream(core[op.base])


@meaning(pto.UvldOp, pto.VLdusOp, pipe=Pipe.V)
def load_unaligned(core: Processor, op: pto.UvldOp | pto.VLdusOp) -> None:
    start = address(core, op, op.base.type.element_size)
    set_loaded(core, op.result, load(core, start, REGISTER_BYTES, needed_bytes(core, op.result)))
    if isinstance(op, pto.UvldOp):
        return
    end = core[op.align].end
    if start.offset % BLOCK_BYTES and (end is None or _block_of(end) != _block_of(start)):
        message = f"loads from byte {start.offset}, but its align value holds another block"
        _report_gap(core, message, "start a stream at this address with pto.vldas")
    core[op.next_align] = _Stream(start.moved(REGISTER_BYTES) if op.updated is None else core[op.updated])


@meaning(pto.InitAlignOp)
def init_align(core: Processor, op: pto.InitAlignOp) -> None:
    core[op.result] = _Stream()


def _resumed(core: Processor, stream: _Stream, at: Pointer) -> Array:
    """The held bytes, if they end at this address."""
    if not stream.held.size or stream.end == at:
        return stream.held
    assert stream.end is not None
    message = f"goes on at byte {at.offset} with a stream that ends at byte {stream.end.offset}"
    _report_gap(core, f"{message}, so its last {stream.held.size} bytes are lost", "flush it where it ends")
    return _NOTHING


def _appended(core: Processor, stream: _Stream, at: Pointer, content: Array) -> _Stream:
    """Store up to the end of the last whole block."""
    held = _resumed(core, stream, at)
    both, end = np.concatenate([held, content.ravel()]), at.moved(content.size)
    if (stored := max(both.size - end.offset % BLOCK_BYTES, 0)) > 0:
        store(core, at.moved(-held.size), both[:stored])
    return _Stream(end, both[stored:])


@meaning(pto.VStusOp, pipe=Pipe.V)
def vstus(core: Processor, op: pto.VStusOp) -> None:
    count = core.machine.extent(core, "the offset", core[op.offset], REGISTER_BYTES // op.step_bytes)
    content = as_bytes(core[op.value], op.step_bytes)[:count]
    core[op.next_align] = _appended(core, core[op.align], in_bytes(core[op.base]), content)
    stepped(core, op)


@meaning(pto.PStuOp, pipe=Pipe.V)
def pstu(core: Processor, op: pto.PStuOp) -> None:
    packed = np.packbits(core[op.value].lanes(REGISTER_BYTES // op.value.type.width), bitorder="little")
    core[op.next_align] = _appended(core, core[op.align], in_bytes(core[op.base]), packed)
    core[op.updated] = core[op.base].moved(packed.size // op.step_bytes)


@meaning(pto.VSqzOp)
def vsqz(core: Processor, op: pto.VSqzOp) -> None:
    compute(core, op, lambda _, lanes, active: lanes[active])
    if op.is_stored:
        core.state[_SQUEEZED] = int(core[op.mask].lanes(op.input.type.lanes).sum()) * op.input.type.width


def _after_ar(core: Processor, pointer: Pointer) -> Pointer:
    return in_bytes(pointer).moved(core.state.get(_AR, 0))


@meaning(pto.VSturOp, pipe=Pipe.V)
def vstur(core: Processor, op: pto.VSturOp) -> None:
    if (size := core.state.pop(_SQUEEZED, None)) is None:
        note = "store each result of pto.vsqz once, before the next is made; pto.vstus takes a count"
        _report_gap(core, "has no length to store, so it may store anything", note)
        size = 0
    content = as_bytes(core[op.value])[:size]
    core[op.next_align] = _appended(core, core[op.align], _after_ar(core, core[op.base]), content)
    if op.moves_ar:
        core.state[_AR] = core.state.get(_AR, 0) + size


@meaning(pto.VStasOp, pto.VStarOp, pipe=Pipe.V)
def flush(core: Processor, op: pto.VStasOp | pto.VStarOp) -> None:
    end = address(core, op, 1) if isinstance(op, pto.VStasOp) else _after_ar(core, core[op.base])
    if (held := _resumed(core, core[op.align], end)).size:
        store(core, end.moved(-held.size), held)


@meaning(pto.SprClrOp)
def sprclr(core: Processor, op: pto.SprClrOp) -> None:
    core.state[_AR] = 0


@meaning(SprStore, pipe=Pipe.V)
def store_ar(core: Processor, op: SprStore) -> None:
    word = np.array([core.state.get(_AR, 0)], np.uint32)
    store(core, address(core, op, word.itemsize), as_bytes(word))
