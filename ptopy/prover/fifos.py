"""What the steps of a FIFO do on their own core. Waits for the other only add order, and are left out."""

from functools import partial

from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.pto.fifo import BOTH, C2V, FIRST_ODD_SPLIT, V2C, PipeInit, Transfer
from ptopy.dialects.pto.types import ViewType
from ptopy.dialects.utils.properties import unwrap
from ptopy.prover.events import Access, Bytes, CannotFollow, Fifo, FifoStep, Work
from ptopy.prover.handles import valid_shape
from ptopy.prover.scope import Scope, reads
from ptopy.prover.terms import remainder, term
from ptopy.prover.values import Handle, TileValue
from ptopy.sim.fifo import DIRECT_POP_PIPES, PUSH_PIPES, release_pipe
from ptopy.target import Core, Pipe, Space


@reads(pto.ReserveBufferOp, pto.ImportReservedBufferOp)
def _reservation(scope: Scope, op: pto.ReserveBufferOp | pto.ImportReservedBufferOp) -> None:
    buffer = op if isinstance(op, pto.ReserveBufferOp) else op.reservation()
    address = unwrap(buffer.base)
    scope[op.addr] = scope.shared.unplaced(buffer) if address is None else term(address)


@reads(PipeInit)
def _initialize(scope: Scope, op: PipeInit) -> None:
    """Each direction has a count of the entries taken, and the address of the last."""
    for direction in (C2V, V2C):
        is_again = (op, direction) in scope.values or scope.place.loops or scope.place.context
        scope[op, direction] = scope.new_handle((term(0), scope.shared.unplaced(op)))
        is_second = op.dir_mask.value.data == BOTH and direction == V2C
        flag, size = unwrap(getattr(op, "flag_base", None)), op.slot_size.value.data
        ring = None
        if flag is not None and op.gm_ring is not None and not scope.arch.is_a5 and not is_again:
            start = scope.pointer(op.gm_ring)
            ring = start.root, start.offset + is_second * op.depth * size
        scope[op, direction, Fifo] = Fifo(direction, (flag or 0) + 2 * is_second, op.depth, size, ring)
        if op.dir_mask.value.data & direction and (scope.kind is Core.CUBE) == (direction == C2V):
            scope.at_return.append(
                partial(scope.emit, FifoStep, scope[op, direction, Fifo], "drain", term(0))
            )
    scope.bind(op.results, [None] * len(op.results))


@reads(pto.DeclareGlobalOp)
def _declare_entry(scope: Scope, op: Operation) -> None:
    raise CannotFollow(op, "is an entry of a FIFO in GM, which the prover does not follow")


@reads(pto.SetQuantVectorOp)
def _scales(scope: Scope, op: Operation) -> None:
    raise CannotFollow(op, "gives later pushes a tile of scales, which the prover does not follow")


@reads(Transfer)
def _transfer(scope: Scope, op: Transfer) -> None:
    init, payload = op.init, op.payload
    if payload is not None and isinstance(payload.type, ViewType):
        raise CannotFollow(op, "hands over an entry in GM, which the prover does not follow")
    scope.shared.remote.append(op)
    scope.shared.decisive += [scope[op.subblock]] if op.subblock else []
    direction = C2V if (scope.kind is Core.CUBE) == op.PRODUCES else V2C
    handle: Handle = scope.values[init, direction]
    taken, last = scope.held[handle]
    is_staged, slot_size = init.stages_in_gm(scope.arch), init.slot_size.value.data
    if op.PRODUCES:
        scope.shared.decisive += [scope[payload].rows, scope[payload].cols]
        _touch(scope, PUSH_PIPES[direction], _with_any_pitch(scope[payload]), writes=False)
    elif op.HANDS_OVER:
        assert payload is not None
        if not isinstance(op, pto.TPopOp):
            rows, cols = valid_shape(scope, payload.type, op.valid_row, op.valid_col)  # type: ignore[attr-defined]
            scope[payload] = TileValue(payload.type, payload.type, term(0), rows, cols)
        # A5 steps through staged slots by the tile, and not by the slot.
        pitch = payload.type.size if is_staged and scope.arch.is_a5 else slot_size
        slot = remainder(taken, term(init.local_depth if is_staged else init.depth))
        address = scope[init.consumer_buffer(direction)] + slot * pitch
        tile = scope.held[scope.values[payload]] = scope[payload]._replace(address=address, limit=None)
        scope.shared.decisive += [tile.rows, tile.cols]
        scope.held[handle] = taken + 1, address
        _touch(
            scope, Pipe.MTE2 if is_staged else DIRECT_POP_PIPES[direction], tile.whole(), True, not is_staged
        )
    elif not is_staged:  # the other core may now overwrite the entry
        space = Space.VEC if direction == C2V else Space.MAT
        entry = scope[payload].whole() if payload is not None else Bytes(space, space, last, term(slot_size))
        _touch(scope, release_pipe(direction, is_staged, scope.arch), entry, True, signal=True)
    size = term(0)
    if op.HANDS_OVER:
        tile, lanes = scope[payload], 1 + (scope.kind is Core.VECTOR and op.split.value.data != 0)
        size = tile.rows * tile.cols * tile.type.element_size * lanes
    fifo = scope[init, direction, Fifo]
    is_plain = op.subblock is None and op.split.value.data < FIRST_ODD_SPLIT
    kind = "push" if op.PRODUCES else "pop" if op.HANDS_OVER else "free"
    scope.emit(FifoStep, fifo if is_plain else fifo._replace(ring=None), kind, size)


def _with_any_pitch(tile: TileValue) -> Bytes:
    """An accumulator may be read as packed, so all of it counts."""
    is_acc = tile.type.space is Space.ACC
    return (tile._replace(rows=term(tile.type.rows), cols=term(tile.type.cols)) if is_acc else tile).whole()


def _touch(scope: Scope, pipe: Pipe, bytes_: Bytes, writes: bool, signal: bool = False) -> None:
    scope.emit(Work, [Access(scope.op, pipe, writes, bytes_, scope.place, signal=signal)])
