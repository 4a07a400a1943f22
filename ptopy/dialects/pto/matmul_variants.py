"""Matrix products with a bias, and with a single row on the left."""

from __future__ import annotations

from typing import Any

from ptopy.dialects.constraints import ANY
from ptopy.dialects.pto.base import TILE, Rule
from ptopy.dialects.pto.matmul import (
    AccumulatingProduct,
    PlainProduct,
    Product,
    TMatmul,
    TMatmulAcc,
    plain_product,
)
from ptopy.dialects.pto.rules import in_space, on_a5, row_major, same_dtype
from ptopy.ir import READ, WRITE, Operand, OptionalResult
from ptopy.target import Arch, Space


def _bias_row(op: Any, arch: Arch) -> None:
    if (rows := op.bias.type.rows) != 1:
        raise op.error(f"expects bias to have one row, got {rows}")


BIAS = [in_space("bias", Space.BIAS), same_dtype("bias dst"), _bias_row, on_a5(row_major("bias"))]


def one_valid_row(name: str) -> Rule:
    def rule(op: Any, arch: Arch) -> None:
        if (rows := getattr(op, name).type.valid_rows) not in (None, 1):
            raise op.error(f"expects {name} to have one valid row, got {rows}")

    return rule


class BiasedProduct(Product):
    a = Operand(TILE, READ)
    b = Operand(TILE, READ)
    bias = Operand(TILE, READ)
    dst = Operand(TILE, WRITE)
    result = OptionalResult(ANY)


class TMatmulBias(BiasedProduct):
    """dst = a @ b + bias, with the bias added to each row"""

    name = "pto.tmatmul.bias"
    rules = [*plain_product("a", "b"), *BIAS]


class TGemv(PlainProduct):
    """dst = lhs @ rhs, where lhs is one row"""

    name = "pto.tgemv"
    rules = [*TMatmul.rules, one_valid_row("lhs")]


class TGemvAcc(AccumulatingProduct):
    """dst = acc_in + lhs @ rhs, where lhs is one row, and acc_in and dst must be the same bytes"""

    name = "pto.tgemv.acc"
    rules = [*TMatmulAcc.rules, one_valid_row("lhs")]


class TGemvBias(BiasedProduct):
    """dst = a @ b + bias, where a is one row"""

    name = "pto.tgemv.bias"
    rules = [*TMatmulBias.rules, one_valid_row("a")]
