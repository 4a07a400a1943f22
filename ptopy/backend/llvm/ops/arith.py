"""`arith` and `math`, on scalars and on packed values."""

from xdsl.dialects import arith, llvm, math
from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    UnrealizedConversionCastOp,
    VectorType,
    i1,
    i8,
)
from xdsl.ir import Attribute, Operation, SSAValue

from ptopy.backend.llvm import casts
from ptopy.backend.llvm.literals import float_bits
from ptopy.backend.llvm.lowering import Lowering, Results, lowers
from ptopy.backend.llvm.types import NATIVE_FLOATS, bits_in, integer
from ptopy.dialects.arith_extras import RemfOp
from ptopy.dialects.arith_meaning import UNSIGNED, IntegerCastOp, predicate_of
from ptopy.dialects.pto.negation import NegIOp
from ptopy.dialects.utils.attributes import dtype_name, dtype_of, same_type, scalar_type, text_of
from ptopy.dialects.utils.packed import lane_count, lane_type

_INSTRUCTIONS: dict[type[Operation], type[Operation]] = {
    arith.AddiOp: llvm.AddOp,
    arith.SubiOp: llvm.SubOp,
    arith.MuliOp: llvm.MulOp,
    arith.DivSIOp: llvm.SDivOp,
    arith.DivUIOp: llvm.UDivOp,
    arith.RemSIOp: llvm.SRemOp,
    arith.RemUIOp: llvm.URemOp,
    arith.AndIOp: llvm.AndOp,
    arith.OrIOp: llvm.OrOp,
    arith.XOrIOp: llvm.XOrOp,
    arith.ShLIOp: llvm.ShlOp,
    arith.ShRSIOp: llvm.AShrOp,
    arith.ShRUIOp: llvm.LShrOp,
    arith.AddfOp: llvm.FAddOp,
    arith.SubfOp: llvm.FSubOp,
    arith.MulfOp: llvm.FMulOp,
    arith.DivfOp: llvm.FDivOp,
    RemfOp: llvm.FRemOp,
    arith.NegfOp: llvm.FNegOp,
    arith.ExtFOp: llvm.FPExtOp,
    arith.TruncFOp: llvm.FPTruncOp,
    arith.SIToFPOp: llvm.SIToFPOp,
    arith.UIToFPOp: casts.UIToFPOp,
    arith.FPToSIOp: casts.FPToSIOp,
    arith.FPToUIOp: casts.FPToUIOp,
}
_STOCK_INTRINSICS: dict[type[Operation], str] = {
    arith.MaxSIOp: "smax",
    arith.MinSIOp: "smin",
    arith.MaxUIOp: "umax",
    arith.MinUIOp: "umin",
    arith.MaximumfOp: "maximum",
    arith.MinimumfOp: "minimum",
    arith.MaxnumfOp: "maxnum",
    arith.MinnumfOp: "minnum",
    math.AbsFOp: "fabs",
    math.ExpOp: "exp",
    math.LogOp: "log",
    math.SqrtOp: "sqrt",
    math.PowFOp: "pow",
    math.FmaOp: "fma",
    math.CeilOp: "ceil",
    math.FloorOp: "floor",
    math.RoundOp: "round",
    math.RoundEvenOp: "roundeven",
}


def _numbers(op: Operation, b: Lowering) -> list[SSAValue]:
    """The operands, if LLVM can compute with all the op's types."""
    for type_ in (*op.operand_types, *op.result_types):
        lane = dtype_of(lane_type(type_))
        if lane and lane.is_float and lane.name not in NATIVE_FLOATS:
            raise b.refuse(f"for {text_of(type_)}", "pto.convert widens a pair of narrow floats")
    return b.all(op.operands)


def _constant(b: Lowering, value: Attribute, type_: Attribute) -> SSAValue:
    """A vendor's float has no literal, so it is made from its byte."""
    if isinstance(value, IntegerAttr):
        return b.constant(value.value.data, type_)
    is_narrow = isinstance(lane_type(type_), llvm.LLVMStructType)
    if isinstance(value, FloatAttr):
        return b.constant(float_bits(value), i8) if is_narrow else b.literal(value, type_)
    assert isinstance(value, DenseIntOrFPElementsAttr) and isinstance(type_, VectorType)
    stored = VectorType(i8, [lane_count(type_)]) if is_narrow else type_
    return b.literal(DenseIntOrFPElementsAttr(stored, value.data), stored)


@lowers(arith.ConstantOp, llvm.ConstantOp)
def _constant_op(op: arith.ConstantOp | llvm.ConstantOp, b: Lowering) -> Results:
    return _constant(b, op.value, b.result_types[0])


@lowers(*_INSTRUCTIONS)
def _instruction(op: Operation, b: Lowering) -> Results:
    return b.make(_INSTRUCTIONS[type(op)], _numbers(op, b), b.result_types[0])


@lowers(*_STOCK_INTRINSICS)
def _stock_intrinsic(op: Operation, b: Lowering) -> Results:
    return b.stock(_STOCK_INTRINSICS[type(op)], *_numbers(op, b))


@lowers(math.RsqrtOp)
def _rsqrt(op: math.RsqrtOp, b: Lowering) -> Results:
    (type_,) = b.result_types
    one: Attribute = FloatAttr(1.0, scalar_type(dtype_name(lane_type(type_))))
    if isinstance(type_, VectorType):
        one = DenseIntOrFPElementsAttr.from_list(type_, [1.0] * lane_count(type_))
    return b.make(llvm.FDivOp, [b.literal(one, type_), b.stock("sqrt", b[op.operand])], type_)


@lowers(math.AbsIOp)
def _abs(op: math.AbsIOp, b: Lowering) -> Results:
    return b.stock("abs", b[op.operand], b.constant(0, i1))  # the least integer wraps, and is no poison


@lowers(NegIOp)
def _negate(op: NegIOp, b: Lowering) -> Results:
    return b.binary(llvm.SubOp, b.constant(0, b.result_types[0]), b[op.input])


@lowers(arith.FloorDivSIOp, arith.CeilDivSIOp, arith.CeilDivUIOp)
def _rounded_quotient(op: Operation, b: Lowering) -> Results:
    """The truncated quotient, moved by one if it is inexact and lies on the wrong side."""
    (lhs, rhs), is_floor = b.all(op.operands), isinstance(op, arith.FloorDivSIOp)
    kinds = (llvm.UDivOp, llvm.URemOp) if type(op) in UNSIGNED else (llvm.SDivOp, llvm.SRemOp)
    quotient, remainder = (b.make(kind, [lhs, rhs], lhs.type) for kind in kinds)
    moves = b.compare("ne", remainder, 0)
    if type(op) not in UNSIGNED:
        signs = b.binary(llvm.XOrOp, lhs, rhs)
        moves = b.binary(llvm.AndOp, moves, b.compare("slt" if is_floor else "sge", signs, 0))
    return b.binary(llvm.SubOp if is_floor else llvm.AddOp, quotient, b.resized(moves, lhs.type))


@lowers(arith.AddUIExtendedOp)
def _add_with_carry(op: arith.AddUIExtendedOp, b: Lowering) -> Results:
    total = b.binary(llvm.AddOp, b[op.lhs], b[op.rhs])
    return total, b.compare("ult", total, b[op.lhs])


@lowers(arith.MulSIExtendedOp, arith.MulUIExtendedOp)
def _whole_product(op: Operation, b: Lowering) -> Results:
    type_ = b.result_types[0]
    wide, signed = integer(2 * bits_in(type_)), type(op) not in UNSIGNED
    lhs, rhs = (b.resized(each, wide, signed=signed) for each in b.all(op.operands))
    product = b.binary(llvm.MulOp, lhs, rhs)
    return b.resized(product, type_), b.resized(b.binary(llvm.LShrOp, product, bits_in(type_)), type_)


@lowers(arith.CmpiOp)
def _compare_integers(op: arith.CmpiOp, b: Lowering) -> Results:
    return b.compare(predicate_of(op), b[op.lhs], b[op.rhs])


@lowers(arith.CmpfOp)
def _compare_floats(op: arith.CmpfOp, b: Lowering) -> Results:
    return b.make(llvm.FCmpOp, _numbers(op, b), i1, predicate=op.predicate)  # both number them alike


@lowers(arith.SelectOp)
def _select(op: arith.SelectOp, b: Lowering) -> Results:
    return b.make(llvm.SelectOp, b.all(op.operands), b.result_types[0])


@lowers(IntegerCastOp)
def _integer_cast(op: Operation, b: Lowering) -> Results:
    return b.resized(b[op.operands[0]], b.result_types[0], signed=type(op) not in UNSIGNED)


@lowers(arith.BitcastOp, llvm.BitcastOp)
def _same_bits(op: Operation, b: Lowering) -> Results:
    return b[op.operands[0]]


@lowers(UnrealizedConversionCastOp)
def _unrealized_cast(op: UnrealizedConversionCastOp, b: Lowering) -> Results:
    """An integer keeps its value, as it does in the C++."""
    (given,), (type_,) = op.inputs, b.result_types
    source, target = dtype_of(given.type), dtype_of(op.outputs[0].type)
    if source and target and not (source.is_float or target.is_float) and target.bits > 1:
        assert isinstance(type_, IntegerType)
        return b.resized(b[given], type_, signed=not source.unsigned and source.bits > 1)
    if source is not target or not same_type(b[given].type, type_):
        raise b.refuse(f"from {text_of(given.type)} to {text_of(op.outputs[0].type)}")
    return b[given]
