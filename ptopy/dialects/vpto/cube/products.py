"""Matrix products on raw pointers. Each matrix is packed: its boxes lie as close as M, K and N allow."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, ClassVar

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.fixpipe import FP4, FP8
from ptopy.dialects.pto.rules import dtypes, same_dtype
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.constraints import I64
from ptopy.dialects.utils.fields import FIELDS, READ, READ_WRITE, WRITE, operand_def, opt_prop_def
from ptopy.dialects.utils.properties import Flag, Keyword
from ptopy.dialects.vpto.cube.base import BT, L0A, L0B, L0C, CubeOp, numbers
from ptopy.target import DTYPES, Arch, Pipe

_PLAIN_FAMILIES = ("i8 si8 ui8", "f16", "bf16", "f32", FP8, "!pto.hif8")
_MX_FAMILIES = (FP8, FP4)


def _matrices(effect: int) -> tuple[SSAValue[PtrType], ...]:
    return operand_def(L0A, READ), operand_def(L0B, READ), operand_def(L0C, effect)


class PointerProduct(CubeOp):
    if TYPE_CHECKING:
        lhs: SSAValue[PtrType]
        rhs: SSAValue[PtrType]
        dst: SSAValue[PtrType]

    RUNS_ON = Pipe.M
    IS_SCALED: ClassVar[bool] = False  # by the MX scales beside each factor

    @property
    def bias_row(self) -> SSAValue[PtrType] | None:
        return getattr(self, "bias", None)

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        left, right = self.lhs.type.dtype, self.rhs.type.dtype
        families = _MX_FAMILIES if self.IS_SCALED else _PLAIN_FAMILIES
        if not any({left, right} <= set(family.split()) for family in families):
            raise self.error(f"cannot multiply {left} by {right}")
        dtypes("dst", "f32" if DTYPES[left].is_float else "i32")(self, arch)
        if self.bias_row is not None:
            same_dtype("bias dst")(self, arch)


class ShapedProduct(PointerProduct):
    """With M = 1 the left factor is one plain row, unless `disable_gemv`. `n_dir` only orders the work."""

    if TYPE_CHECKING:
        m: SSAValue
        n: SSAValue
        k: SSAValue
    unit_flag = opt_prop_def(Keyword(("check_only", "check_and_set")))
    disable_gemv = opt_prop_def(Flag("disable_gemv"))
    saturation = opt_prop_def(Keyword(("sat", "nosat")))
    tf32_mode = opt_prop_def(Keyword(("round_even", "round_away")))
    n_dir = opt_prop_def(Flag("n_dir"))

    ACCUMULATES: ClassVar[bool] = False
    RANGES = dict.fromkeys("mnk", range(1 << 12))

    @classmethod
    @cache
    def syntax(cls) -> str:
        names = ", ".join(field.name for field in FIELDS[cls].operands)
        clauses = "[? unit_flag($unit_flag)?][? $disable_gemv?][? $saturation?][? tf32_mode($tf32_mode)?]"
        return f" $({names}){clauses}[? $n_dir?] attr-dict : type({names})"

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        dtype = self.lhs.type.dtype
        if self.tf32_mode is not None and dtype != "f32":
            raise self.error(f"expects tf32_mode only with factors of f32, got {dtype}")
        if self.saturation is not None and not DTYPES[dtype].is_float:
            raise self.error(f"expects {self.saturation.data} only with factors of floats, got {dtype}")


class FreshProduct(ShapedProduct):
    lhs, rhs, dst = _matrices(WRITE)
    m, n, k = numbers(3)


class AddedProduct(ShapedProduct):
    lhs, rhs, dst = _matrices(READ_WRITE)
    m, n, k = numbers(3)

    ACCUMULATES = True


class ProductWithBias(ShapedProduct):
    lhs, rhs, dst = _matrices(WRITE)
    bias = operand_def(BT, READ)
    m, n, k = numbers(3)


@irdl_op_definition
class MadOp(FreshProduct):
    """dst[m, n] = lhs[m, k] @ rhs[k, n]"""

    name = "pto.mad"
    RULES = []


@irdl_op_definition
class MadAccOp(AddedProduct):
    """dst[m, n] += lhs[m, k] @ rhs[k, n]"""

    name = "pto.mad_acc"
    RULES = []


@irdl_op_definition
class MadBiasOp(ProductWithBias):
    """dst[m, n] = lhs[m, k] @ rhs[k, n] + bias[n]"""

    name = "pto.mad_bias"


@irdl_op_definition
class MadMxOp(FreshProduct):
    """`mad`, where each 32 elements along K have a scale."""

    name = "pto.mad_mx"
    IS_SCALED = True


@irdl_op_definition
class MadMxAccOp(AddedProduct):
    """`mad_acc`, where each 32 elements along K have a scale."""

    name = "pto.mad_mx_acc"
    IS_SCALED = True


@irdl_op_definition
class MadMxBiasOp(ProductWithBias):
    """`mad_bias`, where each 32 elements along K have a scale."""

    name = "pto.mad_mx_bias"
    IS_SCALED = True


class RawProduct(PointerProduct):
    """`word` holds the shape and the clauses, apart from those that CTRL holds."""

    if TYPE_CHECKING:
        word: SSAValue


class RawPlainProduct(RawProduct):
    lhs, rhs, dst = _matrices(READ_WRITE)
    word = operand_def(I64)


class RawProductWithBias(RawProduct):
    lhs, rhs, dst = _matrices(READ_WRITE)
    bias = operand_def(BT, READ)
    word = operand_def(I64)


@irdl_op_definition
class MadRawOp(RawPlainProduct):
    """`mad` or `mad_acc`, by a word of controls."""

    name = "pto.mad_raw"


@irdl_op_definition
class MadBiasRawOp(RawProductWithBias):
    """`mad_bias`, by a word of controls."""

    name = "pto.mad_bias_raw"


@irdl_op_definition
class MadMxRawOp(RawPlainProduct):
    """`mad_mx` or `mad_mx_acc`, by a word of controls."""

    name = "pto.mad_mx_raw"
    IS_SCALED = True


@irdl_op_definition
class MadMxBiasRawOp(RawProductWithBias):
    """`mad_mx_bias`, by a word of controls."""

    name = "pto.mad_mx_bias_raw"
    IS_SCALED = True
