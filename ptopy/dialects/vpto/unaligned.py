"""Streams of loads and stores at any address.

Memory is touched in blocks of 32 bytes, and an `!pto.align` holds the part of a block that lies between two
accesses. So a stream of stores ends with a flush. `vstur` and `vstar` add the special register AR, which
counts bytes, to their pointer.
"""

from collections.abc import Callable

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition, traits_def

from ptopy.dialects.pto.rules import dtypes
from ptopy.dialects.utils.constraints import I32, INDEX
from ptopy.dialects.utils.fields import (
    READ,
    WRITE,
    operand_def,
    opt_operand_def,
    opt_result_def,
    prop_def,
    result_def,
)
from ptopy.dialects.utils.properties import Token
from ptopy.dialects.utils.traits import Removable
from ptopy.dialects.utils.traversal import constant_of
from ptopy.dialects.vpto.base import ALIGN, MASK, UB, VREG, VectorOp
from ptopy.dialects.vpto.memory import MOVED_AFTER, MOVED_ALONE, RegisterAccess
from ptopy.dialects.vpto.types import REGISTER_BYTES
from ptopy.target import Arch

_SPECIAL_REGISTER = Token(("AR",))
_IMMEDIATES = range(-128, 128)


@irdl_op_definition
class VLdasOp(RegisterAccess):
    """Start a stream of loads."""

    name = "pto.vldas"
    base = operand_def(UB, READ)
    result = result_def(ALIGN)

    SYNTAX = " $base attr-dict : type(base) -> type(result)"
    traits = traits_def(Removable())


@irdl_op_definition
class VLdusOp(RegisterAccess):
    """The next register of a stream. The offset only moves the returned pointer."""

    name = "pto.vldus"
    base = operand_def(UB, READ)
    align = operand_def(ALIGN)
    offset = opt_operand_def(INDEX)
    result = result_def(VREG)
    next_align = result_def(ALIGN)
    updated = opt_result_def(UB, same_as="base")

    SYNTAX = (
        " $(base, align, offset) attr-dict : type(base, align, offset)"
        f" -> type(result, next_align){MOVED_AFTER}"
    )
    traits = traits_def(Removable())

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if (self.offset is None) != (self.updated is None):
            raise self.error("expects both an increment and an updated pointer, or neither")


@irdl_op_definition
class UvldOp(RegisterAccess):
    """One register from any address: a stream of one load."""

    name = "pto.uvld"
    base = operand_def(UB, READ)
    offset = operand_def(INDEX)
    result = result_def(VREG)

    SYNTAX = " $base[$offset] attr-dict : type(base) -> type(result)"
    traits = traits_def(Removable())

    def most_bytes(self, most: Callable[[SSAValue], int]) -> int:
        return REGISTER_BYTES


@irdl_op_definition
class InitAlignOp(VectorOp):
    """Start a stream of stores."""

    name = "pto.init_align"
    result = result_def(ALIGN)

    SYNTAX = "attr-dict : type(result)"
    traits = traits_def(Removable())


@irdl_op_definition
class VStusOp(RegisterAccess):
    """Add the first `offset` elements of a register to a stream, at the pointer itself."""

    name = "pto.vstus"
    align = operand_def(ALIGN)
    offset = operand_def(I32)
    value = operand_def(VREG)
    base = operand_def(UB, WRITE)
    next_align = result_def(ALIGN)
    updated = opt_result_def(UB, same_as="base")

    SYNTAX = (
        " $(align, offset, value, base) attr-dict : type(align, offset, value, base)"
        f" -> type(next_align){MOVED_AFTER}"
    )


@irdl_op_definition
class VSturOp(RegisterAccess):
    """Add the lanes that `vsqz` kept to a stream. `POST_UPDATE` moves AR past them."""

    name = "pto.vstur"
    align = operand_def(ALIGN)
    value = operand_def(VREG)
    base = operand_def(UB, WRITE)
    next_align = result_def(ALIGN)
    mode = prop_def(Token(("NO_POST_UPDATE", "POST_UPDATE")))

    SYNTAX = " $align, $value, $base, $mode attr-dict : type(align, value, base) -> type(next_align)"

    @property
    def moves_ar(self) -> bool:
        return self.mode.data == "POST_UPDATE"


@irdl_op_definition
class PStuOp(RegisterAccess):
    """Add a mask to a stream, as one bit for each lane, and move the pointer past them."""

    name = "pto.pstu"
    align = operand_def(ALIGN)
    value = operand_def(MASK)
    base = operand_def(UB, WRITE)
    next_align = result_def(ALIGN)
    updated = result_def(UB, same_as="base")

    SYNTAX = " $(align, value, base) attr-dict : type(align, value, base) -> type(next_align, updated)"

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if (bits := self.value.type.width * 8) == 8:
            raise self.error("expects a mask of b16 or b32, got b8", "pto.psts stores any mask")
        dtypes("base", f"ui{bits} i{bits}")(self, arch)


@irdl_op_definition
class VStasOp(RegisterAccess):
    """Flush a stream of stores that ends at the pointer plus the offset."""

    name = "pto.vstas"
    align = operand_def(ALIGN)
    base = operand_def(UB, WRITE)
    offset = operand_def(I32)
    updated = opt_result_def(UB, same_as="base")

    SYNTAX = f" $(align, base, offset) attr-dict : type(align, base, offset){MOVED_ALONE}"


@irdl_op_definition
class VStarOp(RegisterAccess):
    """Flush a stream of stores that ends at the pointer plus AR."""

    name = "pto.vstar"
    align = operand_def(ALIGN)
    base = operand_def(UB, WRITE)

    SYNTAX = " $align, $base attr-dict : type(align, base)"


@irdl_op_definition
class SprClrOp(VectorOp):
    """Set AR to 0."""

    name = "pto.sprclr"
    special = prop_def(_SPECIAL_REGISTER, prop_name="spr")

    SYNTAX = " $special attr-dict"


class SprStore(RegisterAccess):
    base = operand_def(UB, WRITE)
    offset = operand_def(I32)
    updated = opt_result_def(UB, same_as="base")
    special = prop_def(_SPECIAL_REGISTER, prop_name="spr")

    SYNTAX = f" $special, $base[$offset] attr-dict : type(base, offset){MOVED_ALONE}"
    RULES = [dtypes("base", "ui32 i32")]


@irdl_op_definition
class SprStiOp(SprStore):
    """AR to memory, at a constant offset in words."""

    name = "pto.sprsti"

    def verify_context(self, arch: Arch) -> None:
        super().verify_context(arch)
        if constant_of(self.offset) not in _IMMEDIATES:
            raise self.error(
                f"expects a constant offset from {_IMMEDIATES[0]} to {_IMMEDIATES[-1]}",
                "pto.sprsts takes any offset, in bytes",
            )


@irdl_op_definition
class SprStsOp(SprStore):
    """AR to memory, at an offset in bytes."""

    name = "pto.sprsts"

    @property
    def step_bytes(self) -> int:
        return 1
