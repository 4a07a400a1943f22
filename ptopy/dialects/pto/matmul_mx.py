"""Products of MX matrices, in which each run of 32 elements along K has a scale."""

from typing import Any

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, Rule, TileOp
from ptopy.dialects.pto.fixpipe import FP4
from ptopy.dialects.pto.layout_rules import fractal, layouts
from ptopy.dialects.pto.matmul import Product, accumulator, factors, product_of
from ptopy.dialects.pto.matmul_variants import BIAS, one_valid_row
from ptopy.dialects.pto.mx import GROUP
from ptopy.dialects.pto.rules import a5_only, in_space, same_valid_shape
from ptopy.dialects.pto.tile_type import largest_valid_shape
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.utils.constraints import ANY
from ptopy.dialects.utils.fields import READ, READ_WRITE, WRITE, operand_def, opt_result_def
from ptopy.target import Arch, Space


def _scales_of(matrix_name: str, name: str) -> Rule:
    def rule(op: TileOp, arch: Arch) -> None:
        in_space(name, Space.SCALING)(op, arch)
        matrix, scales = getattr(op, matrix_name).type, getattr(op, name).type
        is_left = matrix.space is Space.LEFT
        whole, used = (
            (rows, -(-cols // GROUP)) if is_left else (-(-rows // GROUP), cols)
            for rows, cols in (matrix.shape, largest_valid_shape(matrix))
        )
        if largest_valid_shape(scales) != used and (scales.shape != whole or None not in matrix.valid_shape):
            raise op.error(
                f"expects {name} to be {shape_text(used)}, a scale for every {GROUP} elements of "
                f"{matrix_name} along K, got {shape_text(largest_valid_shape(scales))}"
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
    a = operand_def(TILE, READ)
    a_scale = operand_def(TILE, READ)
    b = operand_def(TILE, READ)
    b_scale = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)
    result = opt_result_def(ANY)


@irdl_op_definition
class TMatmulMxOp(MxProduct):
    """dst = (a * a_scale) @ (b * b_scale)"""

    name = "pto.tmatmul.mx"
    RULES = _MATMUL


class AccumulatingMxProduct(Product):
    c_in = operand_def(TILE, READ)
    a = operand_def(TILE, READ)
    a_scale = operand_def(TILE, READ)
    b = operand_def(TILE, READ)
    b_scale = operand_def(TILE, READ)
    dst = operand_def(TILE, READ_WRITE)
    result = opt_result_def(ANY)


@irdl_op_definition
class TMatmulMxAccOp(AccumulatingMxProduct):
    """dst = c_in + (a * a_scale) @ (b * b_scale), where c_in and dst must be the same bytes"""

    name = "pto.tmatmul.mx.acc"
    RULES = [*_MATMUL, *accumulator("c_in")]


class BiasedMxProduct(Product):
    a = operand_def(TILE, READ)
    a_scale = operand_def(TILE, READ)
    b = operand_def(TILE, READ)
    b_scale = operand_def(TILE, READ)
    bias = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)
    result = opt_result_def(ANY)


@irdl_op_definition
class TMatmulMxBiasOp(BiasedMxProduct):
    """dst = (a * a_scale) @ (b * b_scale) + bias"""

    name = "pto.tmatmul.mx.bias"
    RULES = [*_MATMUL, *BIAS]


@irdl_op_definition
class TGemvMxOp(MxProduct):
    """dst = (a * a_scale) @ (b * b_scale), where a is one row"""

    name = "pto.tgemv.mx"
    IS_GEMV = True
    RULES = _GEMV


@irdl_op_definition
class TGemvMxAccOp(AccumulatingMxProduct):
    """dst = c_in + (a * a_scale) @ (b * b_scale), for one row; c_in and dst must be the same bytes"""

    name = "pto.tgemv.mx.acc"
    IS_GEMV = True
    RULES = [*_GEMV, *accumulator("c_in"), same_valid_shape("c_in dst")]


@irdl_op_definition
class TGemvMxBiasOp(BiasedMxProduct):
    """dst = (a * a_scale) @ (b * b_scale) + bias, where a is one row"""

    name = "pto.tgemv.mx.bias"
    IS_GEMV = True
    RULES = [*_GEMV, *BIAS, same_valid_shape("bias dst")]


@irdl_op_definition
class TGetScaleAddrOp(TileOp):
    """Point a scaling tile at the place where the hardware looks for the scales of a left or right tile."""

    name = "pto.tget_scale_addr"
    src = operand_def(TILE)
    dst = operand_def(TILE)

    RUNS_ON = None  # it changes the handle, and no bytes
    RULES = [a5_only, in_space("src", Space.LEFT, Space.RIGHT), _scales_of("src", "dst")]

    def rebound(self) -> SSAValue:
        return self.dst
