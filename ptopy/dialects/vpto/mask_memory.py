"""Loads and stores of masks, as 32 bytes of bits. `dist` doubles each bit, or drops every second one."""

from collections.abc import Callable
from typing import ClassVar

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition, traits_def

from ptopy.dialects.utils.constraints import INDEX
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_result_def, prop_def, result_def
from ptopy.dialects.utils.properties import Token
from ptopy.dialects.utils.traits import Removable
from ptopy.dialects.utils.traversal import constant_of
from ptopy.dialects.vpto.base import MASK, UB
from ptopy.dialects.vpto.memory import MOVED_AFTER, MOVED_ALONE, RegisterAccess
from ptopy.target import Arch
from ptopy.target.units import BLOCK_BYTES

_SIZES = {"NORM": BLOCK_BYTES, "US": BLOCK_BYTES // 2, "PK": BLOCK_BYTES // 2, "DS": BLOCK_BYTES * 2}


class MaskAccess(RegisterAccess):
    """The offset counts bytes. An immediate one is a constant, and counts units of the alignment."""

    IS_IMMEDIATE: ClassVar[bool] = False

    @property
    def size(self) -> int:
        """The bytes in memory."""
        return _SIZES[self.distribution(1)[0]]

    @property
    def alignment(self) -> int:
        return min(self.size, BLOCK_BYTES)

    @property
    def step_bytes(self) -> int:
        return self.alignment if self.IS_IMMEDIATE else 1

    def most_bytes(self, most: Callable[[SSAValue], int]) -> int:
        return self.size

    def verify_context(self, arch: Arch) -> None:
        super().verify_context(arch)
        if self.IS_IMMEDIATE and constant_of(self.step) is None:
            raise self.error("expects a constant offset", f"{self.name[:-1]}s takes any offset, in bytes")


class MaskLoad(MaskAccess):
    base = operand_def(UB, READ)
    offset = operand_def(INDEX)
    result = result_def(MASK)
    updated = opt_result_def(UB, same_as="base")
    dist = prop_def(Token(("NORM", "US", "DS")))

    SYNTAX = f" $base[$offset], $dist attr-dict : type(base, offset) -> type(result){MOVED_AFTER}"
    traits = traits_def(Removable())


class MaskStore(MaskAccess):
    value = operand_def(MASK)
    base = operand_def(UB, WRITE)
    offset = operand_def(INDEX)
    updated = opt_result_def(UB, same_as="base")
    dist = prop_def(Token(("NORM", "PK")))

    SYNTAX = f" $value, $base[$offset], $dist attr-dict : type(value, base, offset){MOVED_ALONE}"


@irdl_op_definition
class PLdsOp(MaskLoad):
    """A mask from memory, at an offset in bytes."""

    name = "pto.plds"


@irdl_op_definition
class PLdiOp(MaskLoad):
    """A mask from memory, at a constant offset in units of 32 bytes, or of 16 for `US`."""

    name = "pto.pldi"
    IS_IMMEDIATE = True


@irdl_op_definition
class PStsOp(MaskStore):
    """A mask to memory, at an offset in bytes."""

    name = "pto.psts"


@irdl_op_definition
class PStiOp(MaskStore):
    """A mask to memory, at a constant offset in units of 32 bytes, or of 16 for `PK`."""

    name = "pto.psti"
    IS_IMMEDIATE = True
