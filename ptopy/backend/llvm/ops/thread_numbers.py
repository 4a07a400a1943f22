"""The SIMT ops on one thread's numbers: maths, conversions, and accesses to memory."""

from xdsl.dialects import llvm
from xdsl.dialects.builtin import VectorType, bf16, f16, i32, i64
from xdsl.ir import Attribute, Operation, SSAValue

from ptopy.backend.llvm.lowering import Lowering, Results, lowers
from ptopy.backend.llvm.ops.conversions import ROUNDINGS
from ptopy.backend.llvm.ops.pointers import element_at
from ptopy.backend.llvm.spelling import element
from ptopy.backend.llvm.types import bits_in, integer, size_of
from ptopy.dialects.scalars import dtype
from ptopy.dialects.utils.packed import lane_count, lane_type
from ptopy.dialects.vpto.simt import maths
from ptopy.dialects.vpto.simt.atomics import AtomicOp
from ptopy.dialects.vpto.simt.convert import ConvertOp
from ptopy.dialects.vpto.simt.memory import LOAD_L2, STORE_L2, LdgOp, StgOp
from ptopy.target import Space
from ptopy.target.cube import is_fp4

_STOCK_INTRINSICS: dict[type[Operation], str] = {
    maths.SqrtOp: "sqrt",
    maths.ExpOp: "exp",
    maths.LogOp: "log",
    maths.PowOp: "pow",
    maths.FMinOp: "minnum",
    maths.FMaxOp: "maxnum",
}
_ROUNDED = {"f32": "f", "f16": "h", "bf16": "y"}


@lowers(*_STOCK_INTRINSICS)
def _stock_intrinsic(op: Operation, b: Lowering) -> Results:
    return b.stock(_STOCK_INTRINSICS[type(op)], *b.all(op.operands))


@lowers(maths.RoundingOp)
def _round(op: maths.RoundingOp, b: Lowering) -> Results:
    name = f"{op.name.removeprefix('pto.')}.{_ROUNDED[dtype(op.input).name]}"
    return b.call(name, b[op.input], gives=b.result_types)


@lowers(maths.FmaOp)
def _fma(op: maths.FmaOp, b: Lowering) -> Results:
    name = f"ffma.{lane_type(op.result.type)}{'x2' * (lane_count(op.result.type) > 1)}.rrr"
    return b.call(name, *b.all(op.operands), gives=b.result_types)


@lowers(maths.PrmtOp)
def _permute(op: maths.PrmtOp, b: Lowering) -> Results:
    return b.call("prmt", *b.all(op.operands), gives=[i32])


@lowers(maths.MulI32ToI64Op)
def _whole_product(op: maths.MulI32ToI64Op, b: Lowering) -> Results:
    return b.call(f"mul.i32toi64.{'u' * op.is_unsigned}i", *b.all(op.operands), gives=[i64])


@lowers(maths.MulHiOp)
def _high_half(op: maths.MulHiOp, b: Lowering) -> Results:
    """Read as unsigned, a negative factor of 64 bits adds the other one to the high half."""
    lhs, rhs = b.all(op.operands)
    if bits_in(lhs.type) == 32:
        return b.call(f"mulhi.{'u' * op.is_unsigned}i", lhs, rhs, gives=[i32])
    high = b.query("mul64hi.ui", lhs, rhs)
    for factor, other in () if op.is_unsigned else ((lhs, rhs), (rhs, lhs)):
        high = b.binary(llvm.SubOp, high, b.binary(llvm.AndOp, b.binary(llvm.AShrOp, factor, 63), other))
    return high


def _number(lane: str, count: int) -> str:
    """`s32`, `fp16` or `f16x2`, for a key of `DTYPES`."""
    if count > 1:
        return element(lane) + "x2" * (not is_fp4(lane))
    return f"fp{lane[1:]}" if lane in ("f16", "f32") else element(lane)


@lowers(ConvertOp)
def _convert(op: ConvertOp, b: Lowering) -> Results:
    def passed(lane: str, type_: Attribute) -> Attribute:
        return VectorType(bf16, [2]) if (lane, op.lanes) == ("bf16", 2) else type_  # not as an i32

    source, target = op.route
    given = b.bitcast(b[op.input], passed(source, b[op.input].type))
    name = f"{_number(source, op.lanes)}.to.{_number(target, op.lanes)}"
    modes = ROUNDINGS.index(op.rounding.data.upper()), int(op.saturates)
    return b.call(name, given, *modes, gives=[passed(target, b.result_types[0])])


@lowers(AtomicOp)
def _atomic(op: AtomicOp, b: Lowering) -> Results:
    type_, space = op.value.type, "G" if op.ptr.type.space is Space.GM else "S"
    number = _number("u" * op.is_unsigned + str(lane_type(type_)).lstrip("su"), lane_count(type_))
    name = f"atom.{op.name.rpartition('_')[2].upper()}.{space}.{number}"
    return b.call(name, *b.all(op.operands), STORE_L2.choices.index(op.l2cache.data), gives=b.result_types)


def _element(op: LdgOp | StgOp, b: Lowering) -> SSAValue:
    return element_at(b, op.ptr, b[op.offset])


@lowers(LdgOp)
def _load(op: LdgOp, b: Lowering) -> Results:
    (type_,) = b.result_types
    name, word = f"ldg.{op.l1cache.data}.s{size_of(type_) * 8}", i64 if size_of(type_) == 8 else i32
    (loaded,) = b.call(name, _element(op, b), LOAD_L2.choices.index(op.l2cache.data), gives=[word])
    return b.resized(loaded, integer(bits_in(type_)))


@lowers(StgOp)
def _store(op: StgOp, b: Lowering) -> None:
    value = b[op.value]
    bits = size_of(value.type) * 8
    passed = b.bitcast(value, f16) if bits == 16 else b.bits(value, i64 if bits == 64 else i32)
    b.call(f"stg.{op.l1cache.data}.b{bits}", _element(op, b), passed, STORE_L2.choices.index(op.l2cache.data))
