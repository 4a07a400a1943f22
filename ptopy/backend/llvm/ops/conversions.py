"""Conversions of registers."""

from ptopy.backend.llvm.lowering import Lowering, Results, lowers
from ptopy.backend.llvm.ops.registers import Name, intrinsic
from ptopy.backend.llvm.spelling import element
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.vpto.conversions import FOUR_BIT, VCvtOp, VExpDifOp, VMulsCvtOp, VTrcOp
from ptopy.target import DTYPES

ROUNDINGS = "RAFCZOH"  # in the order of their codes

# The immediates that follow the mask, where the rule of `_immediates` does not give them
_IRREGULAR = {
    ("f32", "s32"): "rounding sat",
    ("f16", "s16"): "rounding sat",
    ("bf16", "f16"): "sat rounding",
    ("f32", "s64"): "rounding sat part",
    ("bf16", "s32"): "rounding sat part",
    ("f16", "s32"): "rounding part",
    ("bf16", "f4e1m2x2"): "rounding part",
    ("bf16", "f4e2m1x2"): "rounding part",
    ("s64", "f32"): "rounding part",
}


def _immediates(op: VCvtOp) -> list[str]:
    source, target = DTYPES[op.input.type.dtype], DTYPES[op.result.type.dtype]
    if source.size == target.size:
        regular = "rounding"
    elif source.size < target.size:
        regular = "part"
    else:
        regular = "rounding sat part" if source.is_float else "sat part"
    return _IRREGULAR.get((element(source.name), element(target.name)), regular).split()


def takes_saturation(op: VCvtOp) -> bool:
    return "sat" in _immediates(op)


@lowers(VCvtOp)
def _convert(op: VCvtOp, b: Lowering) -> Results:
    dtypes = op.input.type.dtype, op.result.type.dtype
    kinds = "".join("f" if DTYPES[dtype].is_float else "i" for dtype in dtypes)
    stem = f"vcvt{kinds}{'2' * any(dtype in FOUR_BIT for dtype in dtypes)}"
    codes = {
        "rounding": ROUNDINGS.index(unwrap(op.rounding) or "R"),
        "sat": int(unwrap(op.saturation) == "SAT"),
        "part": op.part_number,
    }
    immediates = (codes[name] for name in _immediates(op))
    return intrinsic(b, Name(stem + ".{x.element}2{y.element}.x"), b[op.input], b[op.mask], *immediates)


@lowers(VTrcOp)
def _round(op: VTrcOp, b: Lowering) -> Results:
    return intrinsic(
        b, Name("vtrc.{x.element}.x"), b[op.input], ROUNDINGS.index(op.rounding.data), b[op.mask]
    )


@lowers(VMulsCvtOp)
def _scale_and_narrow(op: VMulsCvtOp, b: Lowering) -> Results:
    return intrinsic(b, Name("vmulscvt.{y.plain}"), *b.all(op.operands), op.part_number)


@lowers(VExpDifOp)
def _exp_of_difference(op: VExpDifOp, b: Lowering) -> Results:
    name = Name("vexpdif" + ".interleave" * (op.ratio > 1) + ".{x.plain}", "vexpdif.{x.signed}{y.element}")
    return intrinsic(b, name, *b.all(op.operands), op.part_number)
