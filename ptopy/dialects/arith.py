"""Constants and integer arithmetic. Integers are held signed, and i1 as 0 or 1."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, FloatAttr, IntegerAttr
from xdsl.ir import Attribute, SSAValue

from ptopy.backend.cpp import Expr, Writer, binary, cast, conditional, literal
from ptopy.dialects.constraints import ANY, I1, MERGE_COUNTS, SCALAR, SIGNLESS
from ptopy.ir import (
    INT64,
    Kind,
    Op,
    Operand,
    Prop,
    Result,
    constant_of,
    dtype_of,
    int_attr,
    same_type,
    scalar_type,
)
from ptopy.ir.format import Parsed, skip_promises, write
from ptopy.target import Arch, DType

if TYPE_CHECKING:
    from xdsl.printer import Printer


def dtype(value: SSAValue) -> DType:
    found = dtype_of(value.type)
    assert found is not None
    return found


def wrapped(number: int, bits: int) -> int:
    """`number` as a register of this width holds it."""
    return number & 1 if bits == 1 else (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def read_as(number: int, bits: int, unsigned: bool) -> int:
    """A held integer as an op of this signedness sees it: a signed i1 is 0 or -1."""
    return number % (1 << bits) if unsigned else -number if bits == 1 else number


def operand_as(expr: Expr, type_: DType, unsigned: bool) -> Expr:
    """`read_as` in C++. Unsigned values are at least 32 bits wide, so that none is promoted to `int`."""
    if type_.bits == 1:
        return expr if unsigned else Expr(f"-{cast('int32_t', expr)}", 2)
    if not unsigned:
        return expr
    if expr.integer is not None and type_.bits <= 32:
        return Expr(f"{expr.integer % (1 << type_.bits)}u")
    exact = cast(f"uint{type_.bits}_t", expr)
    return cast("uint32_t", exact) if type_.bits < 32 else exact


def narrowed(expr: Expr, type_: DType) -> Expr:
    return cast("bool", binary(expr, "&", Expr("1"))) if type_.bits == 1 else cast(type_.cpp, expr)


class Constant(Op):
    """An integer, a float, or the four counts that `tmrgsort` takes."""

    name = "arith.constant"
    result = Result(SCALAR | MERGE_COUNTS)
    value = Prop(Kind[Any]("an integer or a float", IntegerAttr | FloatAttr | DenseIntOrFPElementsAttr))

    syntax = "attr-dict $value"
    pure = True

    @classmethod
    def of(cls, number: float, type_: Attribute) -> Self:
        found = dtype_of(type_)
        assert found is not None
        stored = (
            FloatAttr(number, scalar_type(found.name))
            if found.is_float
            else int_attr(int(number), found.name)
        )
        return cls.from_groups((), [scalar_type(found.name)], {"value": stored}, {})

    @property
    def integer(self) -> int | None:  # type: ignore[override]
        stored: Any = self.properties.get("value")
        if type(stored) is not IntegerAttr:
            return None
        number: int = stored.value.data
        return 1 if number == -1 and dtype(self.result).bits == 1 else number

    @property
    def number(self) -> float:
        known = self.integer
        return self.value.value.data if known is None else known

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(cls.syntax)
        type_ = getattr(parsed.properties["value"], "type", parsed.properties["value"])
        if MERGE_COUNTS.accepts(type_):
            parsed.types["result"] = [type_]
            return
        found = dtype_of(type_)
        if found is None or not cls.prop_fields["value"].kind.accepts(parsed.properties["value"]):
            parsed.parser.raise_error(
                "expected an integer or a float of a type that the NPU has", parsed.start
            )
        parsed.types["result"] = [scalar_type(found.name)]

    def result_names(self) -> Sequence[str]:
        if (known := self.integer) is None:
            return ("cst",)
        type_ = dtype(self.result).name
        return (
            ("true" if known else "false",)
            if type_ == "i1"
            else (f"c{known}" + f"_{type_}" * (type_ != "index"),)
        )

    def check(self, arch: Arch) -> None:
        if not same_type(self.value.type, self.result.type):
            raise self.error(f"expects a value of its result's type, {self.result.type}, got {self.value}")
        if self.integer and not -(2**63) <= self.integer < 2 ** (63 + dtype(self.result).unsigned):
            raise self.error(f"expects a value that fits in 64 bits, got {self.integer}")

    def emit(self, cpp: Writer) -> None:
        if MERGE_COUNTS.accepts(self.result.type):  # a variable, since the library writes it
            counts = ", ".join(str(count % 2**16) for count in self.value.get_values())
            cpp.declare(self.result, Expr(f"{{{counts}}}"))
        else:
            cpp.bind(self.result, literal(self.number, dtype(self.result)))


def float_of(value: SSAValue) -> float | None:
    """The number that a float constant gives `value`, if one does."""
    op = getattr(value, "op", None)
    return op.number if isinstance(op, Constant) and isinstance(op.value, FloatAttr) else None


class IntegerBinary(Op):
    """`compute` sees the operands as signed or `unsigned` numbers, and gives None where that is undefined."""

    lhs = Operand(SIGNLESS, same_as="result")
    rhs = Operand(SIGNLESS, same_as="result")
    result = Result(SIGNLESS)

    syntax = " $lhs, $rhs attr-dict : type(result)"
    pure = True

    compute: ClassVar[Any]  # (int, int) -> int | None
    symbol_in_cpp: ClassVar[str] = ""
    unsigned: ClassVar[bool] = False
    wraps: ClassVar[bool] = False  # overflow is defined in the IR, but not for signed C++ types
    commutes: ClassVar[bool] = False
    neutral: ClassVar[int | None] = None  # a right operand that changes nothing
    absorbing: ClassVar[int | None] = None  # a right operand that is also the result
    idempotent: ClassVar[bool] = False

    @classmethod
    def of(cls, lhs: SSAValue, rhs: SSAValue) -> Self:
        return cls.from_groups([(lhs, rhs)], [lhs.type], {}, {})

    @classmethod
    def evaluate(cls, lhs: int, rhs: int, bits: int) -> int | None:
        found = cls.compute(read_as(lhs, bits, cls.unsigned), read_as(rhs, bits, cls.unsigned))
        return None if found is None else wrapped(found, bits)

    def fold(self) -> SSAValue | int | None:
        lhs, rhs = self.inputs
        left, right = constant_of(lhs), constant_of(rhs)
        if left is not None and right is not None:
            return self.evaluate(left, right, dtype(lhs).bits)
        if left is not None and self.commutes:
            lhs, right = rhs, left
        if right is None:
            return lhs if self.idempotent and lhs is rhs else None
        right = read_as(right, dtype(lhs).bits, False)
        return (
            lhs
            if right == self.neutral
            else wrapped(right, dtype(lhs).bits)
            if right == self.absorbing
            else None
        )

    def expression(self, lhs: Expr, rhs: Expr) -> Expr:
        return binary(lhs, self.symbol_in_cpp, rhs)

    def emit(self, cpp: Writer) -> None:
        type_ = dtype(self.result)
        lhs, rhs = self.inputs
        left, right = (cpp[lhs], cpp[rhs]) if self.symbol_in_cpp else (cpp.atom(lhs), cpp.atom(rhs))
        # An index is an offset, which is taken not to overflow.
        unsigned = self.unsigned or (self.wraps and type_.name != "index")
        if unsigned or type_.bits < 32:
            left, right = operand_as(left, type_, unsigned), operand_as(right, type_, unsigned)
            cpp.define(self.result, narrowed(self.expression(left, right), type_))
        else:
            cpp.define(self.result, self.expression(left, right))


class _Wrapping(IntegerBinary):
    wraps = True

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read("$lhs, $rhs")
        skip_promises(parsed)
        parsed.read("attr-dict : type(result)")


def _quotient(lhs: int, rhs: int) -> int:
    """Rounds towards zero."""
    return abs(lhs) // abs(rhs) * (1 if (lhs < 0) == (rhs < 0) else -1)


class AddI(_Wrapping):
    name = "arith.addi"
    compute, symbol_in_cpp, commutes, neutral = operator.add, "+", True, 0


class SubI(_Wrapping):
    name = "arith.subi"
    compute, symbol_in_cpp, neutral = operator.sub, "-", 0


class MulI(_Wrapping):
    name = "arith.muli"
    compute, symbol_in_cpp, commutes, neutral, absorbing = operator.mul, "*", True, 1, 0


class DivSI(IntegerBinary):
    name = "arith.divsi"
    compute, symbol_in_cpp, neutral = staticmethod(lambda a, b: _quotient(a, b) if b else None), "/", 1


class DivUI(IntegerBinary):
    name = "arith.divui"
    compute, symbol_in_cpp, neutral, unsigned = staticmethod(lambda a, b: a // b if b else None), "/", 1, True


class RemSI(IntegerBinary):
    name = "arith.remsi"
    compute, symbol_in_cpp = staticmethod(lambda a, b: a - b * _quotient(a, b) if b else None), "%"


class RemUI(IntegerBinary):
    name = "arith.remui"
    compute, symbol_in_cpp, unsigned = staticmethod(lambda a, b: a % b if b else None), "%", True


class _RoundedDivision(IntegerBinary):
    """C++ rounds towards zero, so an inexact quotient on the wrong side is moved by one."""

    rounds_up: ClassVar[bool]
    neutral = 1

    def expression(self, lhs: Expr, rhs: Expr) -> Expr:
        zero = Expr("0")
        moved = binary(binary(lhs, "%", rhs), "!=", zero)
        if not self.unsigned:
            signs = [Expr(f"({binary(side, '<', zero)})") for side in (lhs, rhs)]
            moved = binary(moved, "&&", binary(signs[0], "==" if self.rounds_up else "!=", signs[1]))
        return binary(binary(lhs, "/", rhs), "+" if self.rounds_up else "-", moved)


class CeilDivSI(_RoundedDivision):
    name = "arith.ceildivsi"
    compute, rounds_up = staticmethod(lambda a, b: -(-a // b) if b else None), True


class CeilDivUI(CeilDivSI):
    name = "arith.ceildivui"
    unsigned = True


class FloorDivSI(_RoundedDivision):
    name = "arith.floordivsi"
    compute, rounds_up = staticmethod(lambda a, b: a // b if b else None), False


class _Bitwise(IntegerBinary):
    commutes = True
    logical: ClassVar[str]

    def emit(self, cpp: Writer) -> None:
        if dtype(self.result).bits == 1:
            cpp.define(self.result, binary(cpp[self.lhs], self.logical, cpp[self.rhs]))
        else:
            super().emit(cpp)


class AndI(_Bitwise):
    name = "arith.andi"
    compute, symbol_in_cpp, logical, neutral, absorbing, idempotent = operator.and_, "&", "&&", -1, 0, True


class OrI(_Bitwise):
    name = "arith.ori"
    compute, symbol_in_cpp, logical, neutral, absorbing, idempotent = operator.or_, "|", "||", 0, -1, True


class XOrI(_Bitwise):
    name = "arith.xori"
    compute, symbol_in_cpp, logical, neutral = operator.xor, "^", "!=", 0


class ShLI(_Wrapping):
    name = "arith.shli"
    compute, symbol_in_cpp, neutral, unsigned = (
        staticmethod(lambda a, b: a << b if b < 64 else None),
        "<<",
        0,
        True,
    )


class ShRSI(IntegerBinary):
    name = "arith.shrsi"
    compute, symbol_in_cpp, neutral = staticmethod(lambda a, b: a >> b if 0 <= b < 64 else None), ">>", 0


class ShRUI(ShRSI):
    name = "arith.shrui"
    unsigned = True


class MaxSI(IntegerBinary):
    name = "arith.maxsi"
    compute, commutes, idempotent = max, True, True

    def expression(self, lhs: Expr, rhs: Expr) -> Expr:
        return conditional(binary(lhs, "<", rhs), rhs, lhs)


class MinSI(IntegerBinary):
    name = "arith.minsi"
    compute, commutes, idempotent = min, True, True

    def expression(self, lhs: Expr, rhs: Expr) -> Expr:
        return conditional(binary(lhs, "<", rhs), lhs, rhs)


class MaxUI(MaxSI):
    name = "arith.maxui"
    unsigned = True


class MinUI(MinSI):
    name = "arith.minui"
    unsigned = True


RELATIONS: dict[str, tuple[str, Callable[[Any, Any], bool]]] = {
    "eq": ("==", operator.eq),
    "ne": ("!=", operator.ne),
    "lt": ("<", operator.lt),
    "le": ("<=", operator.le),
    "gt": (">", operator.gt),
    "ge": (">=", operator.ge),
}


class Comparison(Op):
    """The predicate is stored as its position in `predicates`."""

    code = Prop(INT64, key="predicate")

    predicates: ClassVar[Sequence[str]]
    pure = True

    @classmethod
    def of(cls, predicate: str, lhs: SSAValue, rhs: SSAValue) -> Self:
        return cls.make(code=cls.predicates.index(predicate), lhs=lhs, rhs=rhs)

    @property
    def predicate(self) -> str:
        return self.predicates[self.code]

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        start, predicate = parsed.parser.pos, parsed.parser.parse_identifier_or_str_literal()
        if predicate not in cls.predicates:
            parsed.parser.raise_error(f"expected one of the predicates {', '.join(cls.predicates)}", start)
        parsed.properties["predicate"] = INT64.wrap(cls.predicates.index(predicate))
        parsed.read(", $lhs, $rhs")
        skip_promises(parsed)
        parsed.read("attr-dict : type(lhs)")

    def print(self, printer: Printer) -> None:
        printer.print_string(f" {self.predicate}")
        write(printer, self, ", $lhs, $rhs attr-dict : type(lhs)", elided=("predicate",))

    def check(self, arch: Arch) -> None:
        if not 0 <= self.code < len(self.predicates):
            raise self.error(f"expects a predicate from 0 to {len(self.predicates) - 1}, got {self.code}")


class CmpI(Comparison):
    name = "arith.cmpi"
    lhs = Operand(SIGNLESS)
    rhs = Operand(SIGNLESS, same_as="lhs")
    result = Result(I1)

    predicates = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")

    def evaluate(self, lhs: int, rhs: int, bits: int) -> int:
        unsigned = self.predicate[0] == "u"
        return int(
            RELATIONS[self.predicate[-2:]][1](read_as(lhs, bits, unsigned), read_as(rhs, bits, unsigned))
        )

    def fold(self) -> int | None:
        left, right = (0, 0) if self.lhs is self.rhs else map(constant_of, self.inputs)
        return None if left is None or right is None else self.evaluate(left, right, dtype(self.lhs).bits)

    def emit(self, cpp: Writer) -> None:
        predicate, sides = self.predicate, [cpp[value] for value in self.inputs]
        if len(predicate) == 3:
            sides = [operand_as(side, dtype(self.lhs), predicate[0] == "u") for side in sides]
        cpp.define(self.result, binary(sides[0], RELATIONS[predicate[-2:]][0], sides[1]))


class Select(Op):
    """condition ? then : otherwise"""

    name = "arith.select"
    condition = Operand(I1)
    then = Operand(ANY, same_as="result")
    otherwise = Operand(ANY, same_as="result")
    result = Result(ANY)

    syntax = " $condition, $then, $otherwise attr-dict : type(result)"
    pure = True

    def fold(self) -> SSAValue | None:
        known = 1 if self.then is self.otherwise else constant_of(self.condition)
        return None if known is None else self.then if known else self.otherwise

    def emit(self, cpp: Writer) -> None:
        choices = (cpp.passed(value, cpp.type_of(self.result)) for value in self.inputs[1:])
        chosen = conditional(cpp[self.condition], *choices)
        (cpp.define if dtype_of(self.result.type) else cpp.declare)(self.result, chosen)
