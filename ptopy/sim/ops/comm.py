"""Communication on one device: a remote view is simply another view, and each copy ends at once."""

import operator
from functools import reduce

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.comm import PointToPoint, SignalTest, StagedOp
from ptopy.dialects.utils.locations import op_error
from ptopy.sim.dtypes import Array, numpy_dtype
from ptopy.sim.events import Steps
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.views import pointer_to
from ptopy.sim.processor import Processor
from ptopy.sim.values import Pointer, View
from ptopy.target import Pipe

_REDUCTIONS = {"sum": np.add, "max": np.maximum, "min": np.minimum}


def _through_staging(core: Processor, op: StagedOp, *pipes: Pipe) -> None:
    """MTE2 fills the tiles, and each of `pipes` then reads them."""
    for tile in op.staging:
        core.scratch(tile)
    if isinstance(op, pto.CommTReduceOp):
        core.scratch(op.acc)  # the root's part is loaded straight into it
    for pipe in pipes:
        core.then(pipe)
        for tile in () if core.has_data else op.staging:
            core.read(tile)


def _check_chunks(core: Processor, op: StagedOp, view: View) -> None:
    """A large view goes in chunks, and the last is cut short only along a dynamic valid extent."""
    tile = core.tile(op.staging[0])
    if all(extent <= most for extent, most in zip(view.matrix_shape, tile.shape, strict=True)):
        return
    extents = (1, *view.shape)[-2:]
    if any(chunk and extent % chunk for extent, chunk in zip(extents, tile.type.valid_shape, strict=True)):
        message = (
            f"moves {extents[0]}x{extents[1]} elements in whole chunks of {tile.shape[0]}x{tile.shape[1]}"
        )
        core.depart(f"{message}, and so runs past its views", "give the tile valid=?x?", guessed=op.operands)


def _finish(core: Processor, op: StagedOp, moved: SSAValue) -> None:
    """Each of these ops ends with MTE2 waiting for its last store (comm/a2a3/, which A5 shares)."""
    _check_chunks(core, op, core.view(moved))
    core.then(Pipe.MTE2)


def _same_shape(core: Processor, source: View, target: View) -> None:
    if core.has_data and source.shape != target.shape:
        raise op_error(
            core.op, f"expects src and dst to have one shape, got {source.shape} and {target.shape}"
        )


@meaning(pto.CommTPutOp, pto.CommTGetOp, pipe=Pipe.MTE2)
def copy(core: Processor, op: PointToPoint) -> None:
    _same_shape(core, core.view(op.src), core.view(op.dst))
    content = core.read(op.src)
    _through_staging(core, op, Pipe.MTE3)
    if core.has_data and isinstance(op, pto.CommTPutOp) and op.atomic_type.data == "atomic_add":
        content = content + core.read(op.dst)
    core.write(op.dst, content)
    _finish(core, op, op.src)


def _share(whole: View, member: View, rank: int) -> View:
    """The rows of the root's view that belong to a member. A view of one axis is one row."""
    shape, strides = (1, *member.shape)[-max(len(member.shape), 2) :], whole.strides
    if len(strides) == 1:
        strides = (whole.shape[0] * strides[0], *strides)
    strides = ((0,) * len(shape) + strides)[-len(shape) :]
    start = Pointer(whole.memory, whole.offset, whole.dtype).moved(rank * shape[-2] * strides[-2])
    return start.view(member.shape, strides[-len(member.shape) :])


@meaning(pto.CommTBroadcastOp, pipe=Pipe.MTE2)
def tbroadcast(core: Processor, op: pto.CommTBroadcastOp) -> None:
    content = core.read(op.src)
    _through_staging(core, op, Pipe.MTE3)
    for member in op.group:
        core.write(member, content)
    _finish(core, op, op.src)


@meaning(pto.CommTScatterOp, pipe=Pipe.MTE2)
def tscatter(core: Processor, op: pto.CommTScatterOp) -> None:
    members = [core.view(member) for member in op.group]
    parts = [core.read(_share(core.view(op.src), member, rank)) for rank, member in enumerate(members)]
    _through_staging(core, op, Pipe.MTE3)
    for member, part in zip(members, parts, strict=True):
        core.write(member, part)
    _finish(core, op, op.group[0])


@meaning(pto.CommTGatherOp, pipe=Pipe.MTE2)
def tgather(core: Processor, op: pto.CommTGatherOp) -> None:
    parts = [core.read(member) for member in op.group]
    _through_staging(core, op, Pipe.MTE3)
    for rank, (member, part) in enumerate(zip(op.group, parts, strict=True)):
        core.write(_share(core.view(op.dst), core.view(member), rank), part)
    _finish(core, op, op.group[0])


@meaning(pto.CommTReduceOp, pipe=Pipe.MTE2)
def treduce(core: Processor, op: pto.CommTReduceOp) -> None:
    parts = [core.read(member) for member in op.group]
    parts.insert(0, parts.pop(op.root.value.data))  # the order decides how floats round
    _through_staging(core, op, *[Pipe.V] * (len(parts) > 1))
    if len(parts) > 1:
        core.scratch(op.acc)
    core.then(Pipe.MTE3)
    if not core.has_data:
        core.read(op.acc)
    core.write(
        _share(core.view(op.dst), core.view(op.group[0]), 0), reduce(_REDUCTIONS[op.reduce_op.data], parts)
    )
    _finish(core, op, op.group[0])


# Signals are meant to be raced for, and come from other devices, so the checker leaves them alone.


@meaning(pto.CommTNotifyOp, pipe=Pipe.S)
def tnotify(core: Processor, op: pto.CommTNotifyOp) -> None:
    """It flushes the signal's line, and drains the pipes only afterwards (comm/a2a3/TNotify.hpp)."""
    first = pointer_to(core.view(op.signal))
    if core.has_data:
        core.store(first, core[op.value] + (core.load(first) if op.notify_op.data == "atomic_add" else 0))
    core.flush(first)
    core.barrier(Pipe.ALL)


def _holds(core: Processor, op: SignalTest) -> bool:
    """Polling is no access: it is asked while other cores run."""
    signal = core.view(op.signal)
    assert signal.memory.data is not None
    elements: Array = signal.elements(signal.memory.data, numpy_dtype("i32"))[0]
    return bool(getattr(operator, op.cmp.data)(elements, core[op.cmp_value]).all())


@meaning(pto.CommTWaitOp, pipe=Pipe.S)
def twait(core: Processor, op: SignalTest) -> Steps[None]:
    core.flush(pointer_to(core.view(op.signal)))
    if core.has_data:
        core.read(op.signal)
        wanted = f"a signal in {core.view(op.signal).memory.name} to be {op.cmp.data} {core[op.cmp_value]}"
        yield from core.wait_until(lambda: _holds(core, op), wanted)


@meaning(pto.CommTTestOp, pipe=Pipe.S)
def ttest(core: Processor, op: pto.CommTTestOp) -> None:
    core.flush(pointer_to(core.view(op.signal)))
    if core.has_data:
        core.read(op.signal)
        core[op.result] = int(_holds(core, op))
    else:
        signal = core.view(op.signal)
        core[op.result] = int(core.machine.loaded(core, Pointer(signal.memory, signal.offset, "i32")) != 0)


# The value of a session is its scratch tile, if the kernel gave it one.


@meaning(pto.CommBuildAsyncSessionOp, pipe=Pipe.S)
def build_session(core: Processor, op: pto.CommBuildAsyncSessionOp) -> None:
    core.scratch(op.scratch)
    core[op.session] = core.tile(op.scratch).whole()


@meaning(pto.MakePrefetchAsyncContextOp, pto.GetPrefetchAsyncSessionOp)
def prefetch_handle(
    core: Processor, op: pto.MakePrefetchAsyncContextOp | pto.GetPrefetchAsyncSessionOp
) -> None:
    core[op.results[0]] = None


@meaning(pto.TPrefetchAsyncOp, pipe=Pipe.S)
def prefetch(core: Processor, op: pto.TPrefetchAsyncOp) -> None:
    core[op.event] = None


@meaning(pto.CommTPutAsyncOp, pto.CommTGetAsyncOp, pipe=Pipe.S)
def copy_async(core: Processor, op: pto.CommTPutAsyncOp | pto.CommTGetAsyncOp) -> None:
    core.flush()  # before it rings the doorbell (sdma_async_detail_post.hpp)
    core.scratch(core[op.session])
    core.write(op.dst, core.read(op.src))
    core[op.event] = None


@meaning(pto.CommWaitAsyncEventOp, pto.CommTestAsyncEventOp, pipe=Pipe.S)
def query_event(core: Processor, op: pto.CommWaitAsyncEventOp | pto.CommTestAsyncEventOp) -> None:
    core.scratch(core[op.session])
    core[op.completed] = 1
