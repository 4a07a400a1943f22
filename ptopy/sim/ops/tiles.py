"""Making, binding and viewing tiles. None of these ops touches a tile's bytes."""

from typing import Any

from xdsl.dialects.arith import AddiOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tiles import VIEW_SEMANTICS
from ptopy.dialects.utils.traversal import defining_op
from ptopy.sim.findings import Fault
from ptopy.sim.meanings import Function, meaning, prepared_meaning
from ptopy.sim.ops.scales import scale_buffer
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile


def valid_shape(
    core: Processor, type_: TileBufType, row: SSAValue | None = None, col: SSAValue | None = None
) -> tuple[int, int]:
    """A dynamic extent that is not given is the whole extent."""
    rows, cols = type_.valid_shape
    if rows is None:
        rows = type_.rows if row is None else _within(core, "valid_row", core[row], type_.rows)
    if cols is None:
        cols = type_.cols if col is None else _within(core, "valid_col", core[col], type_.cols)
    return rows, cols


def _within(core: Processor, name: str, extent: int, whole: int) -> int:
    """Real kernels pass the rows that remain, which may be more than a tile has, so this only warns."""
    if 0 <= extent <= whole:
        return extent
    taken = max(0, min(extent, whole))
    if not core.machine.has_guessed:
        message = f"expects {name} to be from 0 to {whole}, got {extent}; {taken} is used"
        core.machine.report(Fault("valid-shape", core.op, message, "warning"))
    return taken


def storage_address(core: Processor, op: Any, size: int) -> int:
    """The op's `addr`, or else storage that is its own on each core, as a planner would give it."""
    if op.addr is not None:
        return int(core[op.addr])
    inlined = core.calls.inlined  # each has tiles of its own
    return core.machine.unplaced((op, *inlined), f"%{op.results[0].name_hint or 'tile'}", size)


@prepared_meaning(pto.AllocTileOp)
def alloc_tile(op: pto.AllocTileOp) -> Function:
    result, type_, addr, row, col = op.result, op.result.type, op.addr, op.valid_row, op.valid_col
    rows, cols = type_.valid_shape
    static_shape = None if rows is None or cols is None else (rows, cols)
    is_subview = VIEW_SEMANTICS in op.attributes
    has_scale_buffer = type_.holds_mx_scales and addr is not None

    def execute(core: Processor, op: Operation) -> None:
        shape = static_shape or valid_shape(core, type_, row, col)
        if addr is None:
            start = storage_address(core, op, type_.size)
        elif is_subview and core.machine.has_guessed:
            start = _inside_parent(core, addr, type_, shape)
        else:
            start = int(core.values[addr])
        memory, address = core.machine.locate(core, type_.space, start)
        memory = scale_buffer(core, type_) if has_scale_buffer else memory
        core.values[result] = Tile(type_, memory, address, shape)

    return execute


def _inside_parent(core: Processor, address: SSAValue, parent: TileBufType, shape: tuple[int, int]) -> int:
    """A lowered subview is at its parent's address plus an offset, and a guess may take that too far."""
    base = address
    while isinstance(step := defining_op(base), AddiOp):
        base = step.lhs
    room = parent.size - parent.span_of(*shape)
    if not 0 <= core[address] - core[base] <= room and core.machine.is_guessed(core, [address]):
        return int(core[base]) + max(room, 0)
    return int(core[address])


@meaning(pto.DeclareTileOp)
def declare_tile(core: Processor, op: pto.DeclareTileOp) -> None:
    core[op.result] = Tile(op.result.type, None, 0, valid_shape(core, op.result.type))


@meaning(pto.TAssignOp)
def tassign(core: Processor, op: pto.TAssignOp) -> None:
    handle = core[op.tile]
    memory, address = core.machine.locate(core, op.tile.type.space, core[op.addr])
    if isinstance(handle, Tile):
        handle.memory, handle.address = memory, address
    else:
        handle = handle._replace(memory=memory, offset=address)
    core[op.tile] = core[op.result] = handle


@meaning(pto.SetValidShapeOp)
def set_validshape(core: Processor, op: pto.SetValidShapeOp) -> None:
    core[op.source].shape = valid_shape(core, op.source.type, op.valid_row, op.valid_col)


@meaning(pto.GetValidShapeOp)
def get_validshape(core: Processor, op: pto.GetValidShapeOp) -> None:
    core.bind(op.results, core[op.source].shape)


@meaning(pto.TileValidRowsOp, pto.TileValidColsOp)
def valid_extent(core: Processor, op: Operation) -> None:
    core[op.results[0]] = core[op.operands[0]].shape[type(op) is pto.TileValidColsOp]


def _offset(core: Processor, axis: int, offset: SSAValue, whole: int, extent: int) -> int:
    """A guess is kept where the whole window fits."""
    if core[offset] > whole - extent >= 0 and core.machine.is_guessed(core, [offset]):
        return whole - max(extent, 1)
    return core.machine.extent(core, f"the offset on axis {axis}", core[offset], whole - 1)


@meaning(pto.SubviewOp)
def subview(core: Processor, op: pto.SubviewOp) -> None:
    source, type_ = core.tile(op.source), op.result.type
    shape = valid_shape(core, type_, op.valid_row, op.valid_col)
    row, col = (
        _offset(core, axis, op.offsets[axis], source.type.shape[axis], shape[axis]) for axis in (0, 1)
    )
    start = source.window(row, col, 1, 1).pointer()
    core[op.result] = Tile(type_, start.memory, start.offset, shape, source.frame)


@meaning(pto.TReshapeOp)
def treshape(core: Processor, op: pto.TReshapeOp) -> None:
    source, type_ = core.tile(op.src), op.result.type
    frame = reshaped_frame(source.type, source.frame, type_)
    core[op.result] = Tile(type_, source.memory, source.address, valid_shape(core, type_), frame)


def reshaped_frame(source: TileBufType, frame: TileBufType, result: TileBufType) -> TileBufType:
    """A window keeps the strides of its source if it keeps its rows, transposed or not."""
    for order in (-1, 1) if frame is not source and result.size == source.size else ():
        if (result.shape[::order], result.strides[::order]) == (source.shape, source.strides):
            rows, cols = frame.shape[::order]
            return result.replace(rows=rows, cols=cols)
    return result


@meaning(pto.TileBufAddrOp)
def tile_address(core: Processor, op: pto.TileBufAddrOp) -> None:
    core[op.result] = core.tile(op.src).pointer(op.result.type.dtype)


@meaning(pto.BitcastOp)
def bitcast(core: Processor, op: pto.BitcastOp) -> None:
    source, type_ = core.tile(op.src), op.result.type
    frame = source.frame.replace(dtype=type_.dtype) if type_.size == source.type.size else None
    core[op.result] = Tile(type_, source.memory, source.address, source.shape, frame)


@meaning(pto.AllocMultiTileOp)
def alloc_multi_tile(core: Processor, op: pto.AllocMultiTileOp) -> None:
    """Its value is the list of its slots."""
    type_, alignment = op.tile, core.arch.memories[op.tile.space].alignment
    stride = -(-type_.size // alignment) * alignment
    addresses = op.slot_addresses(core.arch) if op.addr is None else None
    if addresses is None:
        base = storage_address(core, op, stride * op.count)
        addresses = [base + slot * stride for slot in range(op.count)]
    shape = valid_shape(core, type_, op.valid_row, op.valid_col)
    core[op.result] = [Tile(type_, *core.machine.locate(core, type_.space, at), shape) for at in addresses]


@meaning(pto.MultiTileGetOp)
def multi_tile_get(core: Processor, op: pto.MultiTileGetOp) -> None:
    slots = core[op.source]
    core[op.result] = slots[core.machine.extent(core, "the slot", core[op.slot], len(slots) - 1)].copy()
