"""The internal FIFO ops, which name their FIFO by a handle and map one to one onto the library."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition, traits_def

from ptopy.dialects.pto.base import PIPE_HANDLE, TENSOR_VIEW, PipeEffects, PtoOp
from ptopy.dialects.pto.fifo import BOTH, C2V, ENTRY, GM_BUFFER, POPPED_INTO, V2C, PipeInit, Transfer
from ptopy.dialects.pto.push_epilogue import check_converted, check_epilogue, scales_read_by
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.utils.constraints import I32, INTEGER
from ptopy.dialects.utils.fields import (
    SEGMENTED,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    result_def,
)
from ptopy.dialects.utils.properties import INT32, INT64_ARRAY, unwrap
from ptopy.dialects.utils.traits import Removable
from ptopy.dialects.utils.traversal import defining_op, users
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

    slot_num = prop_def(INT32)
    flag_base = opt_prop_def(INT32)
    frontend_id = opt_prop_def(INT32, prop_name="__pto.frontend_id")

    @property
    def pipe_id(self) -> int | None:
        return unwrap(self.frontend_id)

    @property
    def depth(self) -> int:
        return self.slot_num.value.data

    @property
    def flag_count(self) -> int:
        """A ready flag and a free flag for each direction."""
        return 4 if self.dir_mask.value.data == BOTH else 2

    def consumer_buffer(self, direction: int) -> SSAValue | None:
        if not self.dir_mask.value.data & direction:
            return None
        second = self.dir_mask.value.data == BOTH and direction == V2C
        return getattr(self, "peer_local_addr" if second else "local_addr")  # type: ignore[no-any-return]

    def slots(self, direction: int) -> Slots | None:
        base, size = self.consumer_buffer(direction), self.slot_size.value.data
        if base is None:
            return None
        if self.gm_ring is not None and self.local_depth == 1:  # each pop loads its tile there, and no more
            pops = (op for op in self.transfers() if isinstance(op, TPopOp) and op.is_on_tile)
            size = min(
                size, max((op.tile.type.size for op in pops if op.direction == direction), default=size)
            )
        return Slots(POPPED_INTO[direction], base, size, self.local_depth)

    def transfers(self) -> list[InternalTransfer]:
        return [op for op in users(self.results[0]) if isinstance(op, InternalTransfer)]

    def verify_context(self, arch: Arch) -> None:
        check_epilogue(self, arch)

    def uses_one_subblock(self, arch: Arch) -> bool:
        return arch.is_a5 and bool(self.nosplit)

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        buffers = len(self.operands) - (self.gm_ring is not None)
        needed = 2 if self.dir_mask.value.data == BOTH else 1
        if buffers and (buffers != needed or getattr(self, "local_addr") is None):  # noqa: B009
            raise self.error(
                "expects one consumer buffer for each direction of dir_mask "
                f"= {self.dir_mask.value.data}, got {buffers}"
            )
        if not 0 <= (unwrap(self.flag_base) or 0) <= CROSS_CORE_IDS - self.flag_count:
            raise self.error(
                f"expects its {self.flag_count} flags from flag_base = {unwrap(self.flag_base)} "
                f"to fit within {CROSS_CORE_IDS} hardware flag ids"
            )


@irdl_op_definition
class InitializeL2LPipeOp(InternalInit):
    """A FIFO on A5 whose producer writes straight into the consumer's local slots."""

    name = "pto.initialize_l2l_pipe"
    local_addr = operand_def(I32)
    peer_local_addr = opt_operand_def(I32)
    handle = result_def(PIPE_HANDLE)

    SYNTAX = (
        "props(dir_mask, slot_size, slot_num, flag_base, nosplit, acc_push_epilogue) "
        "($local_addr : type(local_addr)[?, $peer_local_addr : type(peer_local_addr)?])"
        "attr-dict -> type(handle)"
    )


@irdl_op_definition
class InitializeL2G2LPipeOp(InternalInit):
    """A FIFO whose entries pass through a ring in GM."""

    name = "pto.initialize_l2g2l_pipe"
    gm_addr = operand_def(GM_BUFFER)
    local_addr = opt_operand_def(I32)
    peer_local_addr = opt_operand_def(I32)
    handle = result_def(PIPE_HANDLE)
    irdl_options = SEGMENTED
    local_slot_num = opt_prop_def(INT32)

    SYNTAX = (
        "props(dir_mask, slot_size, slot_num, local_slot_num, flag_base, nosplit, acc_push_epilogue) "
        "($gm_addr : type(gm_addr)[?, $local_addr : type(local_addr)?]"
        "[?, $peer_local_addr : type(peer_local_addr)?])attr-dict -> type(handle)"
    )

    @property
    def gm_ring(self) -> SSAValue:
        return self.gm_addr

    @property
    def local_depth(self) -> int:
        return self.slot_num.value.data if self.local_slot_num is None else self.local_slot_num.value.data

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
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
        mask, payload = self.init.dir_mask.value.data, self.payload
        if mask != BOTH:
            return mask
        core = (None if payload is None else payload.type.space.core) or running_core(self)
        return C2V if (core is Core.CUBE) == self.PRODUCES else V2C

    @property
    def payload(self) -> SSAValue[Any] | None:
        first = self.operands[0]
        return None if first is self.handle else first

    @property
    def fifo_key(self) -> tuple[int | None, int]:
        """The same at both ends of a direction, once the FIFO has its flags."""
        return unwrap(self.init.flag_base), self.direction

    @property
    def is_on_tile(self) -> bool:
        return self.payload is not None and isinstance(self.payload.type, TileBufType)

    def copies(self) -> bool:
        """Whether it moves a tile's bytes."""
        return self.HANDS_OVER and self.is_on_tile and (self.PRODUCES or self.init.gm_ring is not None)

    def pipe(self, arch: Arch) -> Pipe | None:
        if self.PRODUCES:
            return _PUSH_PIPES[self.direction]
        return _DIRECT_POP_PIPES[self.direction] if self.init.gm_ring is None else Pipe.MTE2

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        """As a pop or an allocation has them. On A2/A3 their wait holds every pipe."""
        pipe = self.pipe(arch)
        if pipe is None or self.payload is None or not (arch.is_a5 or self.copies()):
            return ()
        return (PipeEffects(pipe, writes=[self.payload], signal=not self.copies()),)

    def verify_context(self, arch: Arch) -> None:
        core, around = self.core(arch), running_core(self)
        if around is not core:
            raise self.error(f"must be inside a {core} kernel function or section")
        check_converted(self)
        super().verify_context(arch)


_HAND_OVER = (
    "($tile, $pipe_handle : type(tile, pipe_handle)) props(split)"
    "[? aiv_subblockid($aiv_subblockid)?]attr-dict"
)


@irdl_op_definition
class TAllocOp(InternalTransfer):
    """Wait for a free slot in GM, and point `entry` at it."""

    name = "pto.talloc"
    entry = operand_def(TENSOR_VIEW)
    pipe_handle = operand_def(PIPE_HANDLE)

    SYNTAX = "($entry, $pipe_handle : type(entry, pipe_handle)) props(split)attr-dict"
    PRODUCES = True

    def rebound(self) -> SSAValue:
        return self.entry


@irdl_op_definition
class TPushOp(InternalTransfer):
    """Copy a tile into the next slot and announce it, or announce a GM slot that is already written."""

    name = "pto.tpush"
    tile = operand_def(ENTRY)
    pipe_handle = operand_def(PIPE_HANDLE)
    aiv_subblockid = opt_operand_def(INTEGER)

    SYNTAX = _HAND_OVER
    PRODUCES = HANDS_OVER = True

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        return (
            PipeEffects(
                _PUSH_PIPES[self.direction],
                reads=[self.tile, *scales_read_by(self)],
                signal=not self.copies(),
            ),
        )


@irdl_op_definition
class TPopOp(InternalTransfer):
    """Wait for the next entry and bind `tile` to it. From a GM ring, a tile is also loaded."""

    name = "pto.tpop"
    tile = operand_def(ENTRY)
    pipe_handle = operand_def(PIPE_HANDLE)
    aiv_subblockid = opt_operand_def(INTEGER)

    SYNTAX = _HAND_OVER
    PRODUCES, HANDS_OVER = False, True

    def rebound(self) -> SSAValue:
        return self.tile

    def slots(self) -> Slots | None:
        """The local bytes that `tile` may occupy afterwards; None if it is a view of GM."""
        return self.init.slots(self.direction) if self.is_on_tile else None


@irdl_op_definition
class TFreeOp(InternalTransfer):
    """Give the oldest popped slot back. For a tile from a GM ring, the pop has already done so."""

    name = "pto.tfree"
    entry = opt_operand_def(ENTRY)
    pipe_handle = operand_def(PIPE_HANDLE)

    SYNTAX = "($(entry, pipe_handle) : type(entry, pipe_handle)) props(split)attr-dict"
    PRODUCES = False

    def pipe(self, arch: Arch) -> Pipe | None:
        """a5/TPush.hpp: the Cube core returns its credits on MTE1, even for a slot that MTE2 reads."""
        return Pipe.MTE1 if arch.is_a5 and self.direction == V2C else super().pipe(arch)

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        """The producer may then overwrite the slot, which any of the pops may have taken."""
        pipe, direction = self.pipe(arch), self.direction
        if pipe is None or (self.init.gm_ring and self.init.slots(direction) and not self._is_on_view()):
            return ()
        pops = (op for op in self.init.transfers() if isinstance(op, TPopOp))
        borrowed = [op.tile for op in pops if not op.copies() and op.direction == direction]
        return (PipeEffects(pipe, writes=borrowed, signal=True),) if borrowed else ()


@irdl_op_definition
class DeclareGlobalOp(PtoOp):
    """A view of GM with no address yet, for `talloc` or `tpop` to bind. It has the strides of their ring."""

    name = "pto.declare_global"
    entry = result_def(TENSOR_VIEW)
    strides = opt_prop_def(INT64_ARRAY, prop_name="__pto.globaltensor_strides")

    SYNTAX = "attr-dict -> type(entry)"
    traits = traits_def(Removable())

    def verify_op(self, arch: Arch) -> None:
        if self.strides is not None and len(self.strides) != len(self.entry.type.shape):
            raise self.error(f"expects one stride for each axis of {self.entry.type}")
