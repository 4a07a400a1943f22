"""Matrix products with a bias, and with a single row on the left."""

from typing import Any

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, Rule
from ptopy.dialects.pto.matmul import (
    AccumulatingProduct,
    PlainProduct,
    Product,
    TMatmulAccOp,
    TMatmulOp,
    plain_product,
)
from ptopy.dialects.pto.rules import in_space, on_a5, row_major, same_dtype
from ptopy.dialects.utils.constraints import ANY
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_result_def
from ptopy.target import Arch, Space


def _bias_row(op: Any, arch: Arch) -> None:
    if (rows := op.bias.type.rows) != 1:
        raise op.error(f"expects bias to have one row, got {rows}")


BIAS = [in_space("bias", Space.BIAS), same_dtype("bias dst"), _bias_row, on_a5(row_major("bias"))]


def one_valid_row(name: str) -> Rule:
    def rule(op: Product, arch: Arch) -> None:
        if (rows := getattr(op, name).type.valid_rows) not in (None, 1):
            raise op.error(f"expects {name} to have one valid row, got {rows}")

    return rule


class BiasedProduct(Product):
    a = operand_def(TILE, READ)
    b = operand_def(TILE, READ)
    bias = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)
    result = opt_result_def(ANY)


@irdl_op_definition
class TMatmulBiasOp(BiasedProduct):
    """dst = a @ b + bias, with the bias added to each row"""

    name = "pto.tmatmul.bias"
    RULES = [*plain_product("a", "b"), *BIAS]


@irdl_op_definition
class TGemvOp(PlainProduct):
    """dst = lhs @ rhs, where lhs is one row"""

    name = "pto.tgemv"
    IS_GEMV = True
    RULES = [*TMatmulOp.RULES, one_valid_row("lhs")]


@irdl_op_definition
class TGemvAccOp(AccumulatingProduct):
    """dst = acc_in + lhs @ rhs, where lhs is one row, and acc_in and dst must be the same bytes"""

    name = "pto.tgemv.acc"
    IS_GEMV = True
    RULES = [*TMatmulAccOp.RULES, one_valid_row("lhs")]


@irdl_op_definition
class TGemvBiasOp(BiasedProduct):
    """dst = a @ b + bias, where a is one row"""

    name = "pto.tgemv.bias"
    IS_GEMV = True
    RULES = [*TMatmulBiasOp.RULES, one_valid_row("a")]
