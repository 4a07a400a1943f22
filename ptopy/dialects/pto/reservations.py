"""Local memory that a FIFO's consumer sets aside, and its address as the producer sees it."""

from __future__ import annotations

from xdsl.ir import SSAValue

from ptopy.dialects.constraints import I32
from ptopy.dialects.func import Func
from ptopy.dialects.functions import ops_of, owner
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.enums import SPACE
from ptopy.dialects.pto.peers import find_peer
from ptopy.ir import BOOL, INT32, STRING, SYMBOL, OptionalProp, Prop, Result, defining_op
from ptopy.target import Arch, Space

RESERVATION_ALIGNMENT = 256


class ReserveBuffer(PtoOp):
    """Set aside `size` bytes for the whole function. The planner gives an automatic one its `base`."""

    name = "pto.reserve_buffer"
    addr = Result(I32)
    buffer_name = Prop(STRING, key="name")
    size = Prop(INT32)
    space = Prop(SPACE, key="location")
    auto_alloc = Prop(BOOL, key="autoAlloc")
    base = OptionalProp(INT32)

    syntax = (
        "{name = $buffer_name, size = $size, location = $space, auto = $auto_alloc[?, base = $base?]}"
        "attr-dict -> type(addr)"
    )

    def check(self, arch: Arch) -> None:
        if self.size <= 0:
            raise self.error(f"expects 'size' to be greater than 0, got {self.size}")
        if self.space not in (Space.VEC, Space.MAT):
            raise self.error(f"expects 'location' to be vec or mat, got {self.space}")
        base, capacity = self.base, arch.memories[self.space].capacity
        if base is None:
            if not self.auto_alloc:
                raise self.error("expects 'base' when 'auto' is false")
        elif base < 0 or (base % RESERVATION_ALIGNMENT and not self.auto_alloc):
            raise self.error(
                f"expects 'base' to be aligned to {RESERVATION_ALIGNMENT} bytes and not negative, got {base}"
            )
        elif base + self.size > capacity:
            raise self.error(f"ends at byte {base + self.size}, but {self.space} holds {capacity} on {arch}")

    def check_context(self, arch: Arch) -> None:
        first = _reservation_in(owner(self), self.buffer_name)
        if first is not None and first is not self:
            problem = self.error(
                f"expects 'name' to be unique in the function, got '{self.buffer_name}' again"
            )
            raise problem.note("the first is here", first.where)


def _reservation_in(function: Func, name: str) -> ReserveBuffer | None:
    return next((op for op in ops_of(function, ReserveBuffer) if op.buffer_name == name), None)


class ImportReservedBuffer(PtoOp):
    """The address of a buffer that the function `peer_func` reserves."""

    name = "pto.import_reserved_buffer"
    addr = Result(I32)
    buffer_name = Prop(STRING, key="name")
    peer_func = Prop(SYMBOL)

    syntax = "props(buffer_name, peer_func)attr-dict -> type(addr)"

    def reservation(self) -> ReserveBuffer:
        peer = find_peer(self, self.peer_func)
        found = _reservation_in(peer, self.buffer_name)
        if found is None:
            problem = self.error(
                f"expects matching peer reserve_buffer, but @{peer.symbol} reserves no '{self.buffer_name}'"
            )
            raise problem.note("the peer is here", peer.where)
        return found

    def check_context(self, arch: Arch) -> None:
        self.reservation()
        key = (self.buffer_name, self.peer_func)
        imports = ops_of(owner(self), ImportReservedBuffer)
        first = next(op for op in imports if (op.buffer_name, op.peer_func) == key)
        if first is not self:
            problem = self.error(f"imports '{self.buffer_name}' from @{self.peer_func} a second time")
            raise problem.note("the first is here", first.where)


def reservation_behind(address: SSAValue | None) -> ReserveBuffer | None:
    """The reservation whose address this is, in this function or in a peer."""
    source = None if address is None else defining_op(address)
    if isinstance(source, ImportReservedBuffer):
        return source.reservation()
    return source if isinstance(source, ReserveBuffer) else None
