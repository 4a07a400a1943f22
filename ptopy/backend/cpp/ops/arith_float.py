"""Scalar floats. Each result gets a variable of its own, so that C++ cannot fuse a multiply with an add."""

from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue

from ptopy.backend.cpp.expr import Expr, binary, call, cast, conditional, unary
from ptopy.backend.cpp.ops.arith import RELATIONS, narrowed, operand_as
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.arith_extras import RemfOp
from ptopy.dialects.arith_meaning import UNSIGNED, predicate_of
from ptopy.dialects.scalars import dtype

_OPERATORS: dict[type[Operation], str] = {
    arith.AddfOp: "+",
    arith.SubfOp: "-",
    arith.MulfOp: "*",
    arith.DivfOp: "/",
}
BUILTINS: dict[type[Operation], str] = {RemfOp: "fmod"}
_EXTREMA = (arith.MaximumfOp, arith.MinimumfOp, arith.MaxnumfOp, arith.MinnumfOp)
# Each unordered predicate is the negation of an ordered one.
_OPPOSITES = dict(
    zip("ueq ugt uge ult ule une uno".split(), "one ole olt oge ogt oeq ord".split(), strict=True)
)


def _widened(cpp: Writer, value: SSAValue) -> Expr:
    """The scalar unit has no arithmetic below f32. Rounding an f32 result again is still exact."""
    return cast("float", cpp.atom(value)) if dtype(value).bits < 32 else cpp.atom(value)


def _declare_rounded(cpp: Writer, result: SSAValue, expr: Expr) -> None:
    cpp.declare(result, cast(dtype(result).cpp, expr) if dtype(result).bits < 32 else expr)


def _builtin(name: str, op: Operation, *arguments: Expr) -> Expr:
    return call(f"__builtin_{name}{'' if dtype(op.results[0]).bits == 64 else 'f'}", *arguments)


@FORMS.of(arith.NegfOp, *_OPERATORS, *BUILTINS, *_EXTREMA)
def arithmetic(cpp: Writer, op: Operation) -> None:
    kind, operands = type(op), [_widened(cpp, value) for value in op.operands]
    if kind in _OPERATORS:
        expr = binary(operands[0], _OPERATORS[kind], operands[1])
    elif kind in BUILTINS:
        expr = _builtin(BUILTINS[kind], op, *operands)
    else:
        expr = unary("-", *operands) if kind is arith.NegfOp else _extremum(op, *operands)
    _declare_rounded(cpp, op.results[0], expr)


def _extremum(op: Operation, a: Expr, b: Expr) -> Expr:
    beats = ">" if isinstance(op, arith.MaximumfOp | arith.MaxnumfOp) else "<"
    nan = binary(a, "!=", a) if isinstance(op, arith.MaximumfOp | arith.MinimumfOp) else binary(b, "!=", b)
    sign_wins = binary(_builtin("copysign", op, Expr("1"), a), beats, Expr("0"))
    tie = Expr(f"({binary(binary(a, '==', b), '&&', sign_wins)})")
    return conditional(binary(binary(nan, "||", binary(a, beats, b)), "||", tie), a, b)


@FORMS.of(arith.CmpfOp)
def _compare(cpp: Writer, op: arith.CmpfOp) -> None:
    predicate, (a, b) = predicate_of(op), (_widened(cpp, value) for value in op.operands)
    if predicate in ("true", "false"):
        cpp.bind(op.result, Expr(predicate))
        return
    ordered = _OPPOSITES.get(predicate, predicate)
    if ordered == "ord":
        test = binary(binary(a, "==", a), "&&", binary(b, "==", b))
    elif ordered == "one":
        test = binary(binary(a, "<", b), "||", binary(a, ">", b))
    else:
        test = binary(a, RELATIONS[ordered[1:]], b)
    cpp.define(op.result, test if ordered == predicate else unary("!", test))


@FORMS.of(arith.ExtFOp, arith.TruncFOp)
def _resize(cpp: Writer, op: Operation) -> None:
    cpp.declare(op.results[0], cast(dtype(op.results[0]).cpp, cpp[op.operands[0]]))


@FORMS.of(arith.SIToFPOp, arith.UIToFPOp)
def _to_float(cpp: Writer, op: Operation) -> None:
    """The NPU's compiler casts only between floats and signed types."""
    (source,), (result,) = op.operands, op.results
    real, unsigned = "double" if dtype(result).bits == 64 else "float", type(op) in UNSIGNED
    if unsigned and dtype(source).bits == 64:
        # Half of a large number fits a signed type. Its last bit is kept, so that it rounds the same.
        number, one = cpp.atom(source), Expr("1")
        half = binary(
            cast("int64_t", binary(cast("uint64_t", number), ">>", one)), "|", binary(number, "&", one)
        )
        large = binary(cast(real, half), "*", Expr("2"))
        _declare_rounded(cpp, result, conditional(binary(number, "<", Expr("0")), large, cast(real, number)))
        return
    number = operand_as(cpp[source], dtype(source), unsigned)
    _declare_rounded(cpp, result, cast(real, cast("int64_t", number) if unsigned else number))


@FORMS.of(arith.FPToSIOp, arith.FPToUIOp)
def _to_integer(cpp: Writer, op: Operation) -> None:
    target, number, unsigned = dtype(op.results[0]), _widened(cpp, op.operands[0]), type(op) in UNSIGNED
    if unsigned and target.bits == 64:
        top = Expr("0x1p63f")
        large = binary(cast("int64_t", binary(number, "-", top)), "^", Expr("INT64_MIN"))
        number = conditional(binary(number, "<", top), cast("int64_t", number), large)
    elif unsigned or target.bits == 1:
        number = cast("int64_t", number)
    cpp.define(op.results[0], narrowed(number, target))


@FORMS.of(arith.BitcastOp)
def _bitcast(cpp: Writer, op: arith.BitcastOp) -> None:
    cpp.declare(op.result, call("__builtin_bit_cast", dtype(op.result).cpp, cpp.typed(op.input)))
