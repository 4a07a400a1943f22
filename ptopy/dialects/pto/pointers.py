"""Pointer arithmetic, and scalar loads and stores."""

from __future__ import annotations

from xdsl.ir import SSAValue

from ptopy.dialects.constraints import INDEX, SCALAR
from ptopy.dialects.pto.base import PTR, PtoOp
from ptopy.dialects.pto.rules import same_dtype
from ptopy.ir import READ, WRITE, Operand, Result
from ptopy.target import Arch, Core, Pipe, Space


class AddPtr(PtoOp):
    """A pointer moved by a number of elements."""

    name = "pto.addptr"
    ptr = Operand(PTR)
    offset = Operand(INDEX)
    result = Result(PTR, same_as="ptr")

    syntax = " $ptr, $offset attr-dict : bare_type(ptr) -> bare_type(result)"
    pure = True

    def aliased(self) -> SSAValue:
        return self.ptr


class ScalarAccess(PtoOp):
    """One element, read or written by the scalar unit."""

    ptr = Operand(PTR)
    offset = Operand(INDEX)

    runs_on = Pipe.S
    settles_core = False
    rules = [same_dtype("ptr value")]

    def core(self, arch: Arch) -> Core | None:
        return self.ptr.type.space.core


class ScalarLoad(ScalarAccess):
    ptr = Operand(PTR, READ)
    offset = Operand(INDEX)
    value = Result(SCALAR)

    syntax = " $ptr[$offset] attr-dict : bare_type(ptr) -> type(value)"
    removable = True


class LoadScalar(ScalarLoad):
    """ptr[offset]"""

    name = "pto.load_scalar"


class ScalarStore(ScalarAccess):
    ptr = Operand(PTR, WRITE)
    offset = Operand(INDEX)
    value = Operand(SCALAR)

    syntax = " $value, $ptr[$offset] attr-dict : bare_type(ptr), type(value)"

    def dirties_cache(self) -> bool:
        return self.ptr.type.space is Space.GM


class StoreScalar(ScalarStore):
    """ptr[offset] = value"""

    name = "pto.store_scalar"


class Load(ScalarLoad):
    """`load_scalar` under the name that PTOAS 0.64 gave it."""

    name = "pto.load"


class Store(ScalarStore):
    """`store_scalar` under the name that PTOAS 0.64 gave it."""

    name = "pto.store"
