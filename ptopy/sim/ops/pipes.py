"""The FIFO ops, frontend and internal, and the buffers that their consumers reserve."""

from typing import Any

import numpy as np
from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.pto.fifo import BOTH, C2V, POPPED_INTO, V2C, PipeInit, Transfer
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.types import ViewType
from ptopy.dialects.utils.properties import unwrap
from ptopy.sim.counters import other_side
from ptopy.sim.dtypes import Array
from ptopy.sim.events import Steps
from ptopy.sim.fifo import DIRECT_POP_PIPES, PUSH_PIPES, End, Entry, release_pipe
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.pop_limits import check_direct_pop, check_staged_pop
from ptopy.sim.ops.push_epilogue import pushed_content
from ptopy.sim.ops.tiles import valid_shape
from ptopy.sim.ops.views import pointer_to
from ptopy.sim.processor import Processor
from ptopy.sim.values import Pointer, Tile, View
from ptopy.target import DTYPES, Arch, Pipe, Space


@meaning(pto.ReserveBufferOp, pto.ImportReservedBufferOp)
def reserved_address(core: Processor, op: pto.ReserveBufferOp | pto.ImportReservedBufferOp) -> None:
    buffer = op if isinstance(op, pto.ReserveBufferOp) else op.reservation()
    address = unwrap(buffer.base)
    if address is None:
        address = core.machine.unplaced(
            buffer, f"the buffer '{buffer.buffer_name.data}'", buffer.size.value.data, reserved=True
        )
    core[op.addr] = address


@meaning(PipeInit)
def initialize(core: Processor, op: PipeInit) -> None:
    if core.arch.is_a5 and op.stages_in_gm(core.arch) and op.dir_mask.value.data == BOTH:
        message = "goes both ways through GM, where A5's library moves no tile and waits on the wrong flag"
        core.depart(message, "use one FIFO for each direction")
    for direction in (C2V, V2C):
        if op.dir_mask.value.data & direction:
            core.state[op, direction] = End(core, op, direction)
    core.bind(op.results, [None] * len(op.results))


@meaning(pto.DeclareGlobalOp)
def declare_global(core: Processor, op: Operation) -> None:
    core[op.results[0]] = None


def _end(core: Processor, op: Transfer) -> End:
    init, direction = op.init, op.init.dir_mask.value.data
    if direction == BOTH:
        direction = C2V if (core.kind == "cube") == op.PRODUCES else V2C
    end: End | None = core.state.get((init, direction))
    if end is None or end.produces != op.PRODUCES:
        raise op.error(f"runs on {core.name}, which has no such end of this FIFO")
    end.last, end.split = op, op.split.value.data
    return end


def _lane(core: Processor, op: Transfer) -> int:
    return core.lane if op.subblock is None else int(core[op.subblock])


def _split_axis(op: Transfer) -> int | None:
    return (op.split.value.data - 1) % 2 if op.split.value.data else None


def _check_fits(end: End, size: int) -> None:
    if size > end.init.slot_size.value.data:
        end.fault(
            "fifo-overrun",
            f"needs {size} bytes of a slot of {end}, which has {end.init.slot_size.value.data}",
        )


# Rings in GM


def _ring_slot(core: Processor, end: End, slot: int, dtype: str) -> Pointer:
    if end.init.gm_ring is None:
        raise end.init.error(f"needs a gm_slot_buffer on {core.arch}, where entries pass through GM")
    start = pointer_to(core[end.init.gm_ring])
    return Pointer(start.memory, start.offset + slot * end.init.slot_size.value.data, dtype)


def _staged_part(core: Processor, op: Transfer, end: End, slot: int, dtype: str, shape: Any) -> View:
    """This core's part of a staged tile. The entry is dense, and the odd half is the first core's."""
    slot += end.init.depth * (end.init.dir_mask.value.data == BOTH and end.direction == V2C)
    (rows, cols), lane, is_odd = shape, _lane(core, op), op.split.value.data > 2
    axis = _split_axis(op) if core.kind == "vector" else None
    pitch, skipped = cols, 0
    if axis == 0:
        skipped = lane * (rows + is_odd) * cols
    elif axis == 1:
        pitch, skipped = 2 * cols + is_odd * (2 * lane - 1), lane * (cols + is_odd)
    part = _ring_slot(core, end, slot, dtype).moved(skipped).view((rows, cols), (pitch, 1))
    _check_fits(end, skipped * DTYPES[dtype].size + part.footprint.pattern.high if rows and cols else 0)
    return part


def _bind_entry(core: Processor, op: Transfer, end: End, slot: int) -> None:
    """Point a view at a slot. It has the strides of the ring's view."""
    entry, ring = op.payload, end.init.gm_ring
    assert entry is not None and ring is not None
    model: View = core.view(ring)
    shape = tuple(model.shape[axis] if n is None else n for axis, n in enumerate(entry.type.shape))
    rows, cols = (1, 1, *shape)[-2:]
    axis = _split_axis(op) if core.kind == "vector" else None
    skipped = 0 if axis is None else core.lane * (cols if axis else rows * cols)
    start = _ring_slot(core, end, slot, entry.type.dtype).moved(skipped)
    core[entry] = model._replace(offset=start.offset, shape=shape)


# Rings in the consumer's memory


def _local_slot(core: Processor, end: End, owner: Processor, slot: int, size: int = 0) -> tuple[Any, int]:
    buffer = end.init.consumer_buffer(end.direction)
    assert buffer is not None
    address = core[buffer] + slot * (size or end.init.slot_size.value.data)
    return core.machine.locate(owner, POPPED_INTO[end.direction], address)


def _fill_slot(core: Processor, end: End, part: Tile, content: Array) -> None:
    _check_fits(end, part.footprint.pattern.high)
    core.write(part, content)


def _push_to_vectors(
    core: Processor, op: Transfer, end: End, slot: int, type_: TileBufType, content: Array
) -> None:
    axis = _split_axis(op)
    if axis is not None:
        type_ = type_.replace(**{("rows", "cols")[axis]: type_.shape[axis] // 2})
    for consumer in other_side(core):
        part = content if axis is None else np.array_split(content, 2, axis)[consumer.lane]
        if axis is not None or consumer.lane == 0:
            _fill_slot(core, end, Tile(type_, *_local_slot(core, end, consumer, slot), part.shape), part)


def _push_to_cube(core: Processor, op: Transfer, end: End, slot: int, tile: Tile, content: Array) -> None:
    axis, shape, corner = _split_axis(op), list(tile.type.shape), [0, 0]
    if axis is not None:
        shape[axis], corner[axis] = 2 * shape[axis], _lane(core, op) * tile.shape[axis]
    layout = {"blayout": tile.type.blayout, "slayout": tile.type.slayout}
    type_ = TileBufType(Space.MAT, tile.dtype, shape[0], shape[1], **layout)
    for consumer in other_side(core):
        whole = Tile(type_, *_local_slot(core, end, consumer, slot), type_.shape)
        _fill_slot(core, end, whole.window(corner[0], corner[1], *tile.shape), content)


# The four steps


def _producer_pipe(op: Transfer, arch: Arch) -> Pipe:
    return PUSH_PIPES[op.direction]


def _consumer_pipe(op: Transfer, arch: Arch) -> Pipe:
    return Pipe.MTE2 if op.init.stages_in_gm(arch) else DIRECT_POP_PIPES[op.direction]


def _release_pipe(op: Transfer, arch: Arch) -> Pipe:
    return release_pipe(op.direction, op.init.stages_in_gm(arch), arch)


def _is_on_view(op: Transfer) -> bool:
    return op.payload is not None and isinstance(op.payload.type, ViewType)


@meaning(pto.TAllocOp, pto.TAllocToAicOp, pto.TAllocToAivOp, pipe=_producer_pipe, crosses_cores=True)
def talloc(core: Processor, op: Transfer) -> Steps[None]:
    end = _end(core, op)
    _bind_entry(core, op, end, (yield from end.acquire()))


@meaning(pto.TPushOp, pto.TPushToAicOp, pto.TPushToAivOp, pipe=_producer_pipe, crosses_cores=True)
def tpush(core: Processor, op: Transfer) -> Steps[None]:
    end = _end(core, op)
    if not _is_on_view(op):
        tile, pitch = core.tile(op.operands[0]).copy(), 0
        slot = yield from end.acquire()
        type_, content = pushed_content(core, end, op.operands[0])
        if end.is_staged:
            part = _staged_part(core, op, end, slot, type_.dtype, tile.shape)
            core.write(part, content)
            pitch = part.strides[0]
        elif end.direction == C2V:
            _push_to_vectors(core, op, end, slot, type_, content)
        else:
            _push_to_cube(core, op, end, slot, tile, content)
        end.entries[end.taken - 1] = Entry(op, op.operands[0], tile, pitch)
    end.announce()


@meaning(pto.TPopOp, pto.TPopFromAicOp, pto.TPopFromAivOp, pipe=_consumer_pipe, crosses_cores=True)
def tpop(core: Processor, op: pto.TPopOp | pto.TPopFromAicOp | pto.TPopFromAivOp) -> Steps[None]:
    end = _end(core, op)
    number = yield from end.receive()
    if _is_on_view(op):
        _bind_entry(core, op, end, number % end.init.depth)
        return
    if not isinstance(op, pto.TPopOp):
        core[op.tile] = Tile(
            op.tile.type, None, 0, valid_shape(core, op.tile.type, op.valid_row, op.valid_col)
        )
    tile: Tile = core[op.tile]
    if not end.is_staged:
        tile.memory, tile.address = _local_slot(core, end, core, number % end.init.depth)
        check_direct_pop(end, number, tile)
        for observer in core.machine.observers:
            observer.received(core, tile)
        return
    size = tile.type.size if core.arch.is_a5 else 0  # A5 steps by the tile, and not by the slot
    tile.memory, tile.address = _local_slot(core, end, core, number % end.init.local_depth, size)
    _check_local_slot(end, number)
    part = _staged_part(core, op, end, number % end.init.depth, tile.dtype, tile.shape)
    end.entries[number] = Entry(op, op.tile, tile.copy(), part.strides[0])
    check_staged_pop(end, number, _split_axis(op) if core.kind == "vector" else None, _lane(core, op))
    core.write(tile, core.read(part))
    end.release()


def _check_local_slot(end: End, number: int) -> None:
    """Nothing but `tfree` says that a staged tile is done with, and the hardware does not need it."""
    slots = end.init.local_depth
    if number - end.freed >= slots and any(not step.HANDS_OVER for step in end.init.transfers()):
        message = f"loads entry {number} of {end} over entry {number - slots}, which is not freed"
        end.fault("fifo-overrun", message, "free it first, or raise local_slot_num", is_certain=False)


@meaning(pto.TFreeOp, pto.TFreeFromAicOp, pto.TFreeFromAivOp, pipe=_release_pipe, crosses_cores=True)
def tfree(core: Processor, op: Transfer) -> None:
    end = _end(core, op)
    if end.freed == end.taken:
        end.fault("fifo-misuse", f"frees an entry of {end}, but none is popped")
        return
    end.free()
