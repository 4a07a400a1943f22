"""Local memory that a FIFO's consumer sets aside, and its address as the producer sees it."""

from collections.abc import Sequence
from functools import partial

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.enums import SPACE
from ptopy.dialects.pto.functions import owner
from ptopy.dialects.pto.peers import Choice, find_peer, only_public
from ptopy.dialects.utils.constraints import I32
from ptopy.dialects.utils.fields import opt_prop_def, prop_def, result_def
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.utils.properties import BOOL, INT32, STRING, SYMBOL, unwrap
from ptopy.dialects.utils.traversal import defining_op, ops_of
from ptopy.target import Arch, Space

RESERVATION_ALIGNMENT = 256
LINK = "pto.reservation"  # a number that an import shares with its reservation, once peers are resolved


@irdl_op_definition
class ReserveBufferOp(PtoOp):
    """Set aside `size` bytes for the whole function. The planner gives an automatic one its `base`."""

    name = "pto.reserve_buffer"
    addr = result_def(I32)
    buffer_name = prop_def(STRING, prop_name="name")
    size = prop_def(INT32)
    space = prop_def(SPACE, prop_name="location")
    auto_alloc = prop_def(BOOL, prop_name="autoAlloc")
    base = opt_prop_def(INT32)

    SYNTAX = (
        "{name = $buffer_name, size = $size, location = $space, auto = $auto_alloc[?, base = $base?]}"
        "attr-dict -> type(addr)"
    )

    def verify_op(self, arch: Arch) -> None:
        if self.size.value.data <= 0:
            raise self.error(f"expects 'size' to be greater than 0, got {self.size.value.data}")
        if self.space.data not in (Space.VEC, Space.MAT):
            raise self.error(f"expects 'location' to be vec or mat, got {self.space.data}")
        base, capacity = unwrap(self.base), arch.memories[self.space.data].capacity
        if base is None:
            if not self.auto_alloc:
                raise self.error("expects 'base' when 'auto' is false")
        elif base < 0 or (base % RESERVATION_ALIGNMENT and not self.auto_alloc):
            raise self.error(
                f"expects 'base' to be aligned to {RESERVATION_ALIGNMENT} bytes and not negative, got {base}"
            )
        elif base + self.size.value.data > capacity:
            raise self.error(
                f"ends at byte {base + self.size.value.data}, "
                f"but {self.space.data} holds {capacity} on {arch}"
            )

    def verify_context(self, arch: Arch) -> None:
        first = _reservation_in(owner(self), self.buffer_name.data)
        if first is not None and first is not self:
            problem = self.error(
                f"expects 'name' to be unique in the function, got '{self.buffer_name.data}' again"
            )
            raise problem.note("the first is here", place_of(first))


def _reservation_in(function: FuncOp, name: str) -> ReserveBufferOp | None:
    return next((op for op in ops_of(function, ReserveBufferOp) if op.buffer_name.data == name), None)


@irdl_op_definition
class ImportReservedBufferOp(PtoOp):
    """The address of a buffer that the function `peer_func` reserves."""

    name = "pto.import_reserved_buffer"
    addr = result_def(I32)
    buffer_name = prop_def(STRING, prop_name="name")
    peer_func = prop_def(SYMBOL)

    SYNTAX = "props(buffer_name, peer_func)attr-dict -> type(addr)"

    def _linked(self, site: Operation, name: str, candidates: Sequence[FuncOp]) -> FuncOp:
        link = self.attributes.get(LINK)
        for function in candidates if link is not None else ():
            if any(op.attributes.get(LINK) == link for op in ops_of(function, ReserveBufferOp)):
                return function
        return only_public(site, name, candidates)

    def reservation(self, choose: Choice | None = None) -> ReserveBufferOp:
        reserved = partial(_reservation_in, name=self.buffer_name.data)
        name = self.peer_func.root_reference.data
        peer = find_peer(self, name, choose or self._linked, lambda each: reserved(each) is not None)
        found = reserved(peer)
        if found is None:
            problem = self.error(
                f"expects matching peer reserve_buffer, but @{peer.sym_name.data} "
                f"reserves no '{self.buffer_name.data}'"
            )
            raise problem.note("the peer is here", place_of(peer))
        return found

    def verify_context(self, arch: Arch) -> None:
        self.reservation()
        key = (self.buffer_name.data, self.peer_func.root_reference.data)
        imports = ops_of(owner(self), ImportReservedBufferOp)
        first = next(op for op in imports if (op.buffer_name.data, op.peer_func.root_reference.data) == key)
        if first is not self:
            problem = self.error(
                f"imports '{self.buffer_name.data}' from @{self.peer_func.root_reference.data} a second time"
            )
            raise problem.note("the first is here", place_of(first))


def reservation_behind(address: SSAValue | None) -> ReserveBufferOp | None:
    """The reservation whose address this is, in this function or in a peer."""
    source = None if address is None else defining_op(address)
    if isinstance(source, ImportReservedBufferOp):
        return source.reservation()
    return source if isinstance(source, ReserveBufferOp) else None
