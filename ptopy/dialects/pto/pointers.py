"""Pointer arithmetic, and scalar loads and stores."""

from collections.abc import Callable

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition, traits_def
from xdsl.traits import Pure

from ptopy.dialects.pto.base import PTR, PtoOp, Reach
from ptopy.dialects.pto.rules import same_dtype
from ptopy.dialects.utils.constraints import INDEX
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, result_def
from ptopy.dialects.utils.packed import SCALAR_OR_PACKED
from ptopy.dialects.utils.traits import Removable
from ptopy.target import Arch, Core, Pipe, Space


@irdl_op_definition
class AddPtrOp(PtoOp):
    """A pointer moved by a number of elements."""

    name = "pto.addptr"
    ptr = operand_def(PTR)
    offset = operand_def(INDEX)
    result = result_def(PTR, same_as="ptr")

    SYNTAX = " $ptr, $offset attr-dict : bare_type(ptr) -> bare_type(result)"
    traits = traits_def(Pure())

    def view_source(self) -> SSAValue:
        return self.ptr


class ScalarAccess(PtoOp):
    """One element, read or written by the scalar unit."""

    ptr = operand_def(PTR)
    offset = operand_def(INDEX)

    RUNS_ON = Pipe.S
    SETTLES_CORE = False
    RULES = [same_dtype("ptr value")]

    def reach(self, most: Callable[[SSAValue], int]) -> Reach:
        return Reach(self.offset, self.ptr.type.element_size, self.ptr.type.element_size)

    def core(self, arch: Arch) -> Core | None:
        return self.ptr.type.space.core


class ScalarLoad(ScalarAccess):
    ptr = operand_def(PTR, READ)
    offset = operand_def(INDEX)
    value = result_def(SCALAR_OR_PACKED)

    SYNTAX = " $ptr[$offset] attr-dict : bare_type(ptr) -> type(value)"
    traits = traits_def(Removable())


@irdl_op_definition
class LoadScalarOp(ScalarLoad):
    """ptr[offset]"""

    name = "pto.load_scalar"


class ScalarStore(ScalarAccess):
    ptr = operand_def(PTR, WRITE)
    offset = operand_def(INDEX)
    value = operand_def(SCALAR_OR_PACKED)

    SYNTAX = " $value, $ptr[$offset] attr-dict : bare_type(ptr), type(value)"

    def dirties_cache(self) -> bool:
        return self.ptr.type.space is Space.GM


@irdl_op_definition
class StoreScalarOp(ScalarStore):
    """ptr[offset] = value"""

    name = "pto.store_scalar"


@irdl_op_definition
class LoadOp(ScalarLoad):
    """`load_scalar` under the name that PTOAS 0.64 gave it."""

    name = "pto.load"


@irdl_op_definition
class StoreOp(ScalarStore):
    """`store_scalar` under the name that PTOAS 0.64 gave it."""

    name = "pto.store"
