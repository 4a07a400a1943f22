"""Comparisons, which make masks, and choices among lanes."""

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.utils.constraints import SCALAR
from ptopy.dialects.utils.fields import operand_def, prop_def, result_def
from ptopy.dialects.utils.properties import Token
from ptopy.dialects.vpto.base import (
    FLOATS,
    INTEGERS,
    MASK,
    VREG,
    RegisterOp,
    integers_fit,
    mask_fits,
    scalar_fits,
)


class Comparison(RegisterOp):
    relation = prop_def(Token(("eq", "ne", "lt", "le", "gt", "ge")), prop_name="cmp_mode")

    TOKENS = "relation"
    TYPES = f"{INTEGERS} bf16 {FLOATS}"
    RULES = [mask_fits("lhs")]

    @property
    def ignores_inactive_lanes(self) -> bool:
        return True


@irdl_op_definition
class VCmpOp(Comparison):
    """The active lanes in which lhs and rhs are in this relation."""

    name = "pto.vcmp"
    lhs = operand_def(VREG)
    rhs = operand_def(VREG, same_as="lhs")
    mask = operand_def(MASK)
    result = result_def(MASK, same_as="mask")


@irdl_op_definition
class VCmpsOp(Comparison):
    """The active lanes in which lhs and a scalar are in this relation."""

    name = "pto.vcmps"
    lhs = operand_def(VREG)
    rhs = operand_def(SCALAR)
    mask = operand_def(MASK)
    result = result_def(MASK, same_as="mask")

    RULES = [*Comparison.RULES, scalar_fits("rhs", "lhs")]


@irdl_op_definition
class VSelOp(RegisterOp):
    """lhs within the mask, and rhs outside it."""

    name = "pto.vsel"
    lhs = operand_def(VREG)
    rhs = operand_def(VREG, same_as="lhs")
    mask = operand_def(MASK)
    result = result_def(VREG, same_as="lhs")

    RULES = [mask_fits("lhs")]
    IS_LANEWISE = True

    @property
    def ignores_inactive_lanes(self) -> bool:
        return False


class Lookup(RegisterOp):
    input = operand_def(VREG)
    indices = operand_def(VREG)
    result = result_def(VREG, same_as="input")

    RULES = [integers_fit("indices", "input")]


@irdl_op_definition
class VSelrOp(Lookup):
    """input[indices] in each lane."""

    name = "pto.vselr"


@irdl_op_definition
class VSelrV2Op(Lookup):
    """A variant of `vselr`, of which the manual gives only the syntax."""

    name = "pto.vselrv2"
