"""Scalar arithmetic on integers, and constants."""

from functools import lru_cache

from xdsl.dialects import arith
from xdsl.dialects.arith import AddUIExtendedOp, MulSIExtendedOp, MulUIExtendedOp
from xdsl.dialects.builtin import DenseIntOrFPElementsAttr
from xdsl.ir import Operation

from ptopy.backend.cpp.expr import UNARY, Expr, binary, call, cast, conditional, literal
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.arith_meaning import UNSIGNED, IntegerBinaryOp, IntegerCastOp, number_of, predicate_of
from ptopy.dialects.pto.negation import NegIOp
from ptopy.dialects.scalars import dtype
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.traversal import constant_of
from ptopy.syntax.internals import operands_of
from ptopy.target import DType

RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_OPERATORS: dict[type[Operation], str] = {
    arith.AddiOp: "+", arith.SubiOp: "-", arith.MuliOp: "*", arith.DivSIOp: "/", arith.DivUIOp: "/",
    arith.RemSIOp: "%", arith.RemUIOp: "%", arith.AndIOp: "&", arith.OrIOp: "|", arith.XOrIOp: "^",
    arith.ShLIOp: "<<", arith.ShRSIOp: ">>", arith.ShRUIOp: ">>",
}  # fmt: skip
_LOGICAL: dict[type[Operation], str] = {arith.AndIOp: "&&", arith.OrIOp: "||", arith.XOrIOp: "!="}
_WRAPPING = (
    arith.AddiOp,
    arith.SubiOp,
    arith.MuliOp,
)  # overflow is defined in the IR, but not for signed C++
_HIGH_PRODUCT = """static AICORE inline uint64_t ptopy_high_product(uint64_t a, uint64_t b, bool is_signed) {
  uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
  uint64_t middle = a1 * b0 + (a0 * b0 >> 32);
  uint64_t high = a1 * b1 + (middle >> 32) + (((uint32_t)middle + a0 * b1) >> 32);
  return is_signed ? high - (a >> 63) * b - (b >> 63) * a : high;
}"""


def operand_as(expr: Expr, type_: DType, unsigned: bool) -> Expr:
    """`read_as` in C++. Unsigned values are at least 32 bits wide, so that none is promoted to `int`."""
    if type_.bits == 1:
        return expr if unsigned else Expr(f"-{cast('int32_t', expr)}", UNARY)
    if not unsigned:
        return expr
    if expr.integer is not None and type_.bits <= 32:
        return Expr(f"{expr.integer % (1 << type_.bits)}u")
    exact = cast(f"uint{type_.bits}_t", expr)
    return cast("uint32_t", exact) if type_.bits < 32 else exact


def narrowed(expr: Expr, type_: DType) -> Expr:
    return cast("bool", binary(expr, "&", Expr("1"))) if type_.bits == 1 else cast(type_.cpp, expr)


_integer_literal = lru_cache(4096)(literal)


@FORMS.of(arith.ConstantOp)
def _constant(cpp: Writer, op: arith.ConstantOp) -> None:
    (result,) = op.results
    if (integer := constant_of(result)) is not None:
        cpp.bind(result, _integer_literal(integer, dtype(result)))
    elif isinstance(op.value, DenseIntOrFPElementsAttr):  # a variable, since the library writes it
        counts = ", ".join(str(count % 2**16) for count in op.value.get_values())
        cpp.declare(op.result, Expr(f"{{{counts}}}"))
    else:
        cpp.bind(op.result, literal(number_of(op), dtype(op.result)))


@FORMS.of(IntegerBinaryOp)
def _binary(cpp: Writer, op: Operation) -> None:
    kind, (lhs, rhs), (result,) = type(op), operands_of(op), op.results
    type_ = dtype(result)
    left, right = (cpp[lhs], cpp[rhs]) if kind in _OPERATORS else (cpp.atom(lhs), cpp.atom(rhs))
    # An index is an offset, which is taken not to overflow.
    unsigned = kind in UNSIGNED or (kind in _WRAPPING and type_.name != "index")
    if type_.bits == 1 and kind in _LOGICAL:
        cpp.define(result, binary(left, _LOGICAL[kind], right))
    elif unsigned or type_.bits < 32:
        left, right = operand_as(left, type_, unsigned), operand_as(right, type_, unsigned)
        cpp.define(result, narrowed(_expression(kind, left, right), type_))
    else:
        cpp.define(result, _expression(kind, left, right))


def _expression(kind: type[Operation], lhs: Expr, rhs: Expr) -> Expr:
    if kind in _OPERATORS:
        return binary(lhs, _OPERATORS[kind], rhs)
    if kind in (arith.MaxSIOp, arith.MaxUIOp):
        return conditional(binary(lhs, "<", rhs), rhs, lhs)
    if kind in (arith.MinSIOp, arith.MinUIOp):
        return conditional(binary(lhs, "<", rhs), lhs, rhs)
    # C++ rounds towards zero, so an inexact quotient on the wrong side is moved by one.
    zero, rounds_up = Expr("0"), kind is not arith.FloorDivSIOp
    moved = binary(binary(lhs, "%", rhs), "!=", zero)
    if kind not in UNSIGNED:
        signs = [Expr(f"({binary(side, '<', zero)})") for side in (lhs, rhs)]
        moved = binary(moved, "&&", binary(signs[0], "==" if rounds_up else "!=", signs[1]))
    return binary(binary(lhs, "/", rhs), "+" if rounds_up else "-", moved)


@FORMS.of(arith.CmpiOp)
def _compare(cpp: Writer, op: arith.CmpiOp) -> None:
    predicate, sides = predicate_of(op), [cpp[value] for value in op.operands]
    if len(predicate) == 3:
        sides = [operand_as(side, dtype(op.lhs), predicate[0] == "u") for side in sides]
    cpp.define(op.result, binary(sides[0], RELATIONS[predicate[-2:]], sides[1]))


@FORMS.of(arith.SelectOp)
def _select(cpp: Writer, op: arith.SelectOp) -> None:
    choices = (cpp.passed(value, cpp.type_of(op.result)) for value in op.operands[1:])
    chosen = conditional(cpp[op.cond], *choices)
    (cpp.define if dtype_of(op.result.type) else cpp.declare)(op.result, chosen)


@FORMS.of(IntegerCastOp)
def _cast(cpp: Writer, op: Operation) -> None:
    source, target, expr = dtype(op.operands[0]), dtype(op.results[0]), cpp[op.operands[0]]
    if source.bits < target.bits:
        expr = operand_as(expr, source, type(op) in UNSIGNED)
    cpp.define(op.results[0], expr if source.bits == target.bits else narrowed(expr, target))


@FORMS.of(NegIOp)
def negate(cpp: Writer, op: Operation) -> None:
    """For `math.absi`, only a negative value."""
    value, type_ = cpp.atom(op.operands[0]), dtype(op.results[0])
    expr = narrowed(binary(Expr("0"), "-", operand_as(value, type_, True)), type_)
    if not isinstance(op, NegIOp):
        expr = conditional(binary(value, "<", Expr("0")), expr, value)
    cpp.define(op.results[0], expr)


@FORMS.of(AddUIExtendedOp)
def _add_extended(cpp: Writer, op: AddUIExtendedOp) -> None:
    type_ = dtype(op.sum)
    lhs, rhs = (operand_as(cpp.atom(value), type_, True) for value in op.operands)
    cpp.declare(op.sum, narrowed(binary(lhs, "+", rhs), type_))
    if cpp.is_needed(op.overflow):
        cpp.declare(op.overflow, binary(operand_as(cpp[op.sum], type_, True), "<", lhs))


@FORMS.of(MulSIExtendedOp, MulUIExtendedOp)
def _multiply_extended(cpp: Writer, op: Operation) -> None:
    (low, high), type_, unsigned = op.results, dtype(op.operands[0]), type(op) in UNSIGNED
    lhs, rhs = (cast("uint64_t", operand_as(cpp.atom(value), type_, unsigned)) for value in op.operands)
    whole = binary(lhs, "*", rhs)
    if cpp.is_needed(low):
        cpp.declare(low, narrowed(whole, type_))
    if cpp.is_needed(high) and type_.bits < 64:
        cpp.declare(high, narrowed(binary(whole, ">>", Expr(str(type_.bits))), type_))
    elif cpp.is_needed(high):
        cpp.preamble["ptopy_high_product"] = _HIGH_PRODUCT
        cpp.declare(high, narrowed(call("ptopy_high_product", lhs, rhs, str(not unsigned).lower()), type_))
