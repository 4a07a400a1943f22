"""Comparisons, which make masks, and the choice between two registers."""

from __future__ import annotations

from ptopy.dialects.constraints import SCALAR
from ptopy.dialects.vpto.base import FLOATS, INTEGERS, MASK, VREG, RegisterOp, Token, mask_fits, scalar_fits
from ptopy.ir import Operand, Prop, Result


class Comparison(RegisterOp):
    relation = Prop(Token(("eq", "ne", "lt", "le", "gt", "ge")), key="cmp_mode")

    tokens = "relation"
    types = f"{INTEGERS} bf16 {FLOATS}"
    rules = [mask_fits("lhs")]


class VCmp(Comparison):
    """The active lanes in which lhs and rhs are in this relation."""

    name = "pto.vcmp"
    lhs = Operand(VREG)
    rhs = Operand(VREG, same_as="lhs")
    mask = Operand(MASK)
    result = Result(MASK, same_as="mask")


class VCmps(Comparison):
    """The active lanes in which lhs and a scalar are in this relation."""

    name = "pto.vcmps"
    lhs = Operand(VREG)
    rhs = Operand(SCALAR)
    mask = Operand(MASK)
    result = Result(MASK, same_as="mask")

    rules = [*Comparison.rules, scalar_fits("rhs", "lhs")]


class VSel(RegisterOp):
    """lhs within the mask, and rhs outside it."""

    name = "pto.vsel"
    lhs = Operand(VREG)
    rhs = Operand(VREG, same_as="lhs")
    mask = Operand(MASK)
    result = Result(VREG, same_as="lhs")

    rules = [mask_fits("lhs")]
    is_lanewise = True
