"""Arithmetic on 32-bit integers that gives a second result, from which wider integers are built."""

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.utils.fields import operand_def, result_def
from ptopy.dialects.vpto.base import MASK, VREG, RegisterOp, mask_fits


class WordOp(RegisterOp):
    TYPES = "i32 ui32"
    RULES = [mask_fits("lhs")]
    IS_LANEWISE = True


class WithCarryOut(WordOp):
    lhs = operand_def(VREG)
    rhs = operand_def(VREG, same_as="lhs")
    mask = operand_def(MASK)
    result = result_def(VREG, same_as="lhs")
    carry = result_def(MASK, same_as="mask")


class WithCarries(WordOp):
    lhs = operand_def(VREG)
    rhs = operand_def(VREG, same_as="lhs")
    carry_in = operand_def(MASK, same_as="mask")
    mask = operand_def(MASK)
    result = result_def(VREG, same_as="lhs")
    carry = result_def(MASK, same_as="mask")


@irdl_op_definition
class VAddcOp(WithCarryOut):
    """lhs + rhs, and the lanes that carry."""

    name = "pto.vaddc"


@irdl_op_definition
class VSubcOp(WithCarryOut):
    """lhs - rhs, and the lanes that do not borrow."""

    name = "pto.vsubc"


@irdl_op_definition
class VAddcsOp(WithCarries):
    """lhs + rhs + carry_in, and the lanes that carry."""

    name = "pto.vaddcs"


@irdl_op_definition
class VSubcsOp(WithCarries):
    """lhs - rhs - (1 - carry_in), and the lanes that do not borrow."""

    name = "pto.vsubcs"


@irdl_op_definition
class VMullOp(WordOp):
    """The two halves of lhs * rhs."""

    name = "pto.vmull"
    lhs = operand_def(VREG)
    rhs = operand_def(VREG, same_as="lhs")
    mask = operand_def(MASK)
    low = result_def(VREG, same_as="lhs")
    high = result_def(VREG, same_as="lhs")
