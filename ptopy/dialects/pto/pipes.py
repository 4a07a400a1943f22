"""The internal FIFO ops, which name their FIFO by a handle and map one to one onto the library."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import DenseArrayBase
from xdsl.ir import SSAValue

from ptopy.dialects.constraints import I32, INTEGER
from ptopy.dialects.pto.base import PIPE_HANDLE, TENSOR_VIEW, PtoOp
from ptopy.dialects.pto.fifo import (
    BOTH,
    C2V,
    ENTRY,
    GM_BUFFER,
    POPPED_INTO,
    V2C,
    PipeInit,
    Transfer,
)
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.pto.tile_type import TileType
from ptopy.ir import (
    INT32,
    Kind,
    Operand,
    OptionalOperand,
    OptionalProp,
    Phase,
    Prop,
    Result,
    defining_op,
    users,
)
from ptopy.target import CROSS_CORE_IDS, Arch, Core, Pipe, Space

_PUSH_PIPES = {C2V: Pipe.FIX, V2C: Pipe.MTE3}
_DIRECT_POP_PIPES = {C2V: Pipe.V, V2C: Pipe.MTE1}


class Slots:
    """The local ring of one direction: pop i gets `size` bytes at `base + i % count * size`."""

    __slots__ = ("base", "count", "size", "space")

    def __init__(self, space: Space, base: SSAValue, size: int, count: int) -> None:
        self.space = space
        self.base = base  # a constant, once reservations are resolved
        self.size = size
        self.count = count


class InternalInit(PipeInit):
    """For `dir_mask` 3, `local_addr` is the C2V buffer and `peer_local_addr` the V2C one."""

    slot_num = Prop(INT32)
    flag_base = OptionalProp(INT32)
    frontend_id = OptionalProp(INT32, key="__pto.frontend_id")

    @property
    def pipe_id(self) -> int | None:
        return self.frontend_id

    @property
    def depth(self) -> int:
        return self.slot_num

    @property
    def flag_count(self) -> int:
        """A ready flag and a free flag for each direction."""
        return 4 if self.dir_mask == BOTH else 2

    def consumer_buffer(self, direction: int) -> SSAValue | None:
        if not self.dir_mask & direction:
            return None
        second = self.dir_mask == BOTH and direction == V2C
        return getattr(self, "peer_local_addr" if second else "local_addr")  # type: ignore[no-any-return]

    def slots(self, direction: int) -> Slots | None:
        base = self.consumer_buffer(direction)
        return None if base is None else Slots(POPPED_INTO[direction], base, self.slot_size, self.local_depth)

    def transfers(self) -> list[InternalTransfer]:
        return [op for op in users(self.results[0]) if isinstance(op, InternalTransfer)]

    def uses_one_subblock(self, arch: Arch) -> bool:
        return arch.is_a5 and bool(self.nosplit)

    def check(self, arch: Arch) -> None:
        super().check(arch)
        buffers = len(self.inputs) - (self.gm_ring is not None)
        needed = 2 if self.dir_mask == BOTH else 1
        if buffers and (buffers != needed or getattr(self, "local_addr") is None):  # noqa: B009
            raise self.error(
                f"expects one consumer buffer for each direction of dir_mask = {self.dir_mask}, got {buffers}"
            )
        if not 0 <= (self.flag_base or 0) <= CROSS_CORE_IDS - self.flag_count:
            raise self.error(
                f"expects its {self.flag_count} flags from flag_base = {self.flag_base} "
                f"to fit within {CROSS_CORE_IDS} hardware flag ids"
            )


class InitializeL2LPipe(InternalInit):
    """A FIFO on A5 whose producer writes straight into the consumer's local slots."""

    name = "pto.initialize_l2l_pipe"
    local_addr = Operand(I32)
    peer_local_addr = OptionalOperand(I32)
    handle = Result(PIPE_HANDLE)

    syntax = (
        "props(dir_mask, slot_size, slot_num, flag_base, nosplit, acc_push_epilogue) "
        "($local_addr : type(local_addr)[?, $peer_local_addr : type(peer_local_addr)?])"
        "attr-dict -> type(handle)"
    )


class InitializeL2G2LPipe(InternalInit):
    """A FIFO whose entries pass through a ring in GM."""

    name = "pto.initialize_l2g2l_pipe"
    gm_addr = Operand(GM_BUFFER)
    local_addr = OptionalOperand(I32)
    peer_local_addr = OptionalOperand(I32)
    handle = Result(PIPE_HANDLE)
    local_slot_num = OptionalProp(INT32)

    syntax = (
        "props(dir_mask, slot_size, slot_num, local_slot_num, flag_base, nosplit, acc_push_epilogue) "
        "($gm_addr : type(gm_addr)[?, $local_addr : type(local_addr)?]"
        "[?, $peer_local_addr : type(peer_local_addr)?])attr-dict -> type(handle)"
    )

    @property
    def gm_ring(self) -> SSAValue[Any]:
        return self.gm_addr

    @property
    def local_depth(self) -> int:
        return self.slot_num if self.local_slot_num is None else self.local_slot_num

    def check(self, arch: Arch) -> None:
        super().check(arch)
        if self.local_addr is None and self.local_slot_num is not None:
            raise self.error("expects 'local_slot_num' only with a consumer buffer")


class InternalTransfer(Transfer):
    """A step that copies no tile only waits or signals on its pipe. It still has an effect on the entry,
    so that other pipes are ordered around it, but work on its own pipe needs no barrier against it.
    """

    @property
    def handle(self) -> SSAValue:
        return getattr(self, "pipe_handle")  # type: ignore[no-any-return]  # noqa: B009

    @property
    def init(self) -> InternalInit:
        source = defining_op(self.handle)
        if not isinstance(source, InternalInit):
            raise self.error("expects its pipe to come straight from an init op in the same function")
        return source

    @property
    def direction(self) -> int:
        mask, payload = self.init.dir_mask, self.payload
        if mask != BOTH:
            return mask
        core = (None if payload is None else payload.type.space.core) or running_core(self)
        return C2V if self.produces == (core is Core.CUBE) else V2C

    @property
    def payload(self) -> SSAValue[Any] | None:
        first = self.inputs[0]
        return None if first is self.handle else first

    @property
    def is_on_tile(self) -> bool:
        return self.payload is not None and isinstance(self.payload.type, TileType)

    def copies(self) -> bool:
        """Whether it moves a tile's bytes."""
        return self.hands_over and self.is_on_tile and (self.produces or self.init.gm_ring is not None)

    def pipe(self, arch: Arch) -> Pipe | None:
        if self.produces:
            return _PUSH_PIPES[self.direction]
        return _DIRECT_POP_PIPES[self.direction] if self.init.gm_ring is None else Pipe.MTE2

    def phases(self, arch: Arch) -> Sequence[Phase]:
        """As a pop or an allocation has them. On A2/A3 their wait holds every pipe."""
        pipe = self.pipe(arch)
        if pipe is None or self.payload is None or not (arch.is_a5 or self.copies()):
            return ()
        return (Phase(pipe, writes=[self.payload], signal=not self.copies()),)

    def check_context(self, arch: Arch) -> None:
        core, around = self.core(arch), running_core(self)
        if around is not core:
            raise self.error(f"must be inside a {core} kernel function or section")
        super().check_context(arch)


_HAND_OVER = (
    "($tile, $pipe_handle : type(tile, pipe_handle)) props(split)"
    "[? aiv_subblockid($aiv_subblockid)?]attr-dict"
)


class TAlloc(InternalTransfer):
    """Wait for a free slot in GM, and point `entry` at it."""

    name = "pto.talloc"
    entry = Operand(TENSOR_VIEW)
    pipe_handle = Operand(PIPE_HANDLE)

    syntax = "($entry, $pipe_handle : type(entry, pipe_handle)) props(split)attr-dict"
    produces = True

    def rebound(self) -> SSAValue:
        return self.entry


class TPush(InternalTransfer):
    """Copy a tile into the next slot and announce it, or announce a GM slot that is already written."""

    name = "pto.tpush"
    tile = Operand(ENTRY)
    pipe_handle = Operand(PIPE_HANDLE)
    aiv_subblockid = OptionalOperand(INTEGER)

    syntax = _HAND_OVER
    produces = hands_over = True

    def phases(self, arch: Arch) -> Sequence[Phase]:
        epilogue = self.init.acc_push_epilogue
        scales = () if epilogue is None else epilogue.tiles_read_by(self)
        return (Phase(_PUSH_PIPES[self.direction], reads=[self.tile, *scales], signal=not self.copies()),)


class TPop(InternalTransfer):
    """Wait for the next entry and bind `tile` to it. From a GM ring, a tile is also loaded."""

    name = "pto.tpop"
    tile = Operand(ENTRY)
    pipe_handle = Operand(PIPE_HANDLE)
    aiv_subblockid = OptionalOperand(INTEGER)

    syntax = _HAND_OVER
    produces, hands_over = False, True

    def rebound(self) -> SSAValue:
        return self.tile

    def slots(self) -> Slots | None:
        """The local bytes that `tile` may occupy afterwards; None if it is a view of GM."""
        return self.init.slots(self.direction) if self.is_on_tile else None


class TFree(InternalTransfer):
    """Give the oldest popped slot back. For a tile from a GM ring, the pop has already done so."""

    name = "pto.tfree"
    entry = OptionalOperand(ENTRY)
    pipe_handle = Operand(PIPE_HANDLE)

    syntax = "($(entry, pipe_handle) : type(entry, pipe_handle)) props(split)attr-dict"
    produces = False

    def phases(self, arch: Arch) -> Sequence[Phase]:
        """The producer may then overwrite the slot, which any of the pops may have taken."""
        pipe, direction = self.pipe(arch), self.direction
        if pipe is None or (pipe is Pipe.MTE2 and self.init.slots(direction) and not self._is_on_view()):
            return ()
        pops = (op for op in self.init.transfers() if isinstance(op, TPop))
        borrowed = [op.tile for op in pops if not op.copies() and op.direction == direction]
        return (Phase(pipe, writes=borrowed, signal=True),) if borrowed else ()


class DeclareGlobal(PtoOp):
    """A view of GM with no address yet, for `talloc` or `tpop` to bind. It has the strides of their ring."""

    name = "pto.declare_global"
    entry = Result(TENSOR_VIEW)
    strides = OptionalProp(Kind[Any]("an array of i64", DenseArrayBase), key="__pto.globaltensor_strides")

    syntax = "attr-dict -> type(entry)"
    removable = True

    def check(self, arch: Arch) -> None:
        if self.strides is not None and len(self.strides) != len(self.entry.type.shape):
            raise self.error(f"expects one stride for each axis of {self.entry.type}")
