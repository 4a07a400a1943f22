"""Products of MX matrices, in which each run of 32 elements along K has a scale."""

from __future__ import annotations

from typing import Any

from xdsl.ir import SSAValue

from ptopy.dialects.constraints import ANY
from ptopy.dialects.pto.base import TILE, Rule, TileOp
from ptopy.dialects.pto.fixpipe import FP4
from ptopy.dialects.pto.layout_rules import fractal, layouts
from ptopy.dialects.pto.matmul import Product, accumulator, factors, product_of, used_shape
from ptopy.dialects.pto.matmul_variants import BIAS, one_valid_row
from ptopy.dialects.pto.mx import GROUP
from ptopy.dialects.pto.rules import a5_only, in_space, same_valid_shape
from ptopy.dialects.pto.types import shape_text
from ptopy.ir import READ, READ_WRITE, WRITE, Operand, OptionalResult
from ptopy.target import Arch, Space


def _scales_of(matrix_name: str, name: str) -> Rule:
    def rule(op: Any, arch: Arch) -> None:
        in_space(name, Space.SCALING)(op, arch)
        matrix, scales = getattr(op, matrix_name).type, getattr(op, name).type
        is_left = matrix.space is Space.LEFT
        whole, used = (
            (rows, -(-cols // GROUP)) if is_left else (-(-rows // GROUP), cols)
            for rows, cols in (matrix.shape, used_shape(matrix))
        )
        if used_shape(scales) != used and (scales.shape != whole or None not in matrix.valid_shape):
            raise op.error(
                f"expects {name} to be {shape_text(used)}, a scale for every {GROUP} elements of "
                f"{matrix_name} along K, got {shape_text(used_shape(scales))}"
            )

    return rule


def _nonempty(op: Any, arch: Arch) -> None:
    if 0 in (*op.a.type.valid_shape, *op.b.type.valid_shape):
        raise op.error("expects M, K and N to be at least 1, got 0")


_SCALED = [
    a5_only,
    *product_of("a", "b"),
    factors("a", "b", "f8E4M3FN f8E5M2", FP4),
    _nonempty,
    _scales_of("a", "a_scale"),
    _scales_of("b", "b_scale"),
]
_MATMUL = [*_SCALED, layouts("a_scale", "ZZ"), layouts("b_scale", "NN"), fractal("a_scale b_scale", 32)]
_GEMV = [*_SCALED, one_valid_row("a")]


class MxProduct(Product):
    a = Operand(TILE, READ)
    a_scale = Operand(TILE, READ)
    b = Operand(TILE, READ)
    b_scale = Operand(TILE, READ)
    dst = Operand(TILE, WRITE)
    result = OptionalResult(ANY)


class TMatmulMx(MxProduct):
    """dst = (a * a_scale) @ (b * b_scale)"""

    name = "pto.tmatmul.mx"
    rules = _MATMUL


class AccumulatingMxProduct(Product):
    c_in = Operand(TILE, READ)
    a = Operand(TILE, READ)
    a_scale = Operand(TILE, READ)
    b = Operand(TILE, READ)
    b_scale = Operand(TILE, READ)
    dst = Operand(TILE, READ_WRITE)
    result = OptionalResult(ANY)


class TMatmulMxAcc(AccumulatingMxProduct):
    """dst = c_in + (a * a_scale) @ (b * b_scale), where c_in and dst must be the same bytes"""

    name = "pto.tmatmul.mx.acc"
    rules = [*_MATMUL, *accumulator("c_in")]


class BiasedMxProduct(Product):
    a = Operand(TILE, READ)
    a_scale = Operand(TILE, READ)
    b = Operand(TILE, READ)
    b_scale = Operand(TILE, READ)
    bias = Operand(TILE, READ)
    dst = Operand(TILE, WRITE)
    result = OptionalResult(ANY)


class TMatmulMxBias(BiasedMxProduct):
    """dst = (a * a_scale) @ (b * b_scale) + bias"""

    name = "pto.tmatmul.mx.bias"
    rules = [*_MATMUL, *BIAS]


class TGemvMx(MxProduct):
    """dst = (a * a_scale) @ (b * b_scale), where a is one row"""

    name = "pto.tgemv.mx"
    rules = _GEMV


class TGemvMxAcc(AccumulatingMxProduct):
    """dst = c_in + (a * a_scale) @ (b * b_scale), for one row; c_in and dst must be the same bytes"""

    name = "pto.tgemv.mx.acc"
    rules = [*_GEMV, *accumulator("c_in"), same_valid_shape("c_in dst")]


class TGemvMxBias(BiasedMxProduct):
    """dst = (a * a_scale) @ (b * b_scale) + bias, where a is one row"""

    name = "pto.tgemv.mx.bias"
    rules = [*_GEMV, *BIAS, same_valid_shape("bias dst")]


class TGetScaleAddr(TileOp):
    """Point a scaling tile at the place where the hardware looks for the scales of a left or right tile."""

    name = "pto.tget_scale_addr"
    src = Operand(TILE)
    dst = Operand(TILE)

    runs_on = None  # it changes the handle, and no bytes
    rules = [a5_only, in_space("src", Space.LEFT, Space.RIGHT), _scales_of("src", "dst")]

    def rebound(self) -> SSAValue:
        return self.dst
