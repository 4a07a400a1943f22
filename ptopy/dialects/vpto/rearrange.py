"""Moving elements between lanes."""

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.utils.constraints import INDEX
from ptopy.dialects.utils.fields import operand_def, prop_def, result_def
from ptopy.dialects.utils.properties import Token
from ptopy.dialects.vpto.base import VREG, WIDE_INTEGERS, RegisterOp
from ptopy.dialects.vpto.types import VRegType
from ptopy.target import DTYPES, Arch


@irdl_op_definition
class VPackOp(RegisterOp):
    """The low half of each lane, gathered in one half of a register. The other half becomes zero."""

    name = "pto.vpack"
    input = operand_def(VREG)
    result = result_def(VREG)
    part = prop_def(Token(("LOWER", "HIGHER")))

    TOKENS = "part"
    TYPES = WIDE_INTEGERS

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if self.result.type is not (wanted := VRegType(f"ui{self.input.type.width * 4}")):
            raise self.error(f"expects the result to be {wanted}, got {self.result.type}")


class Unpack(RegisterOp):
    input = operand_def(VREG)
    part = operand_def(INDEX)
    result = result_def(VREG)

    TYPES = "i8 ui8 i16 ui16"

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        made = self.result.type
        if DTYPES[made.dtype].is_float or made.width != 2 * self.input.type.width:
            raise self.error(f"expects a result of integers twice as wide as the input's, got {made}")


@irdl_op_definition
class VSunpackOp(Unpack):
    """Half 0 or 1 of the lanes, extended by their signs."""

    name = "pto.vsunpack"


@irdl_op_definition
class VZunpackOp(Unpack):
    """Half 0 or 1 of the lanes, extended by zeros."""

    name = "pto.vzunpack"


class Shuffle(RegisterOp):
    lhs = operand_def(VREG)
    rhs = operand_def(VREG, same_as="lhs")
    low = result_def(VREG, same_as="lhs")
    high = result_def(VREG, same_as="lhs")


@irdl_op_definition
class VIntlvOp(Shuffle):
    """The lanes of two registers in turn."""

    name = "pto.vintlv"


@irdl_op_definition
class VDintlvOp(Shuffle):
    """The even lanes of two registers, and the odd ones."""

    name = "pto.vdintlv"
