"""C++ expressions, bracketed by a table of precedence, and exact literals."""

from __future__ import annotations

import math
import struct
from functools import lru_cache

from ptopy.dialects.nans import nan_bits
from ptopy.target import DType

ATOM, POSTFIX, UNARY, CONDITIONAL = 0, 1, 2, 13
_BINARY = {
    operator: level
    for level, operators in enumerate(
        ("* / %", "+ -", "<< >>", "< <= > >=", "== !=", "&", "^", "|", "&&", "||"), 3
    )
    for operator in operators.split()
}
_SHIFT = _BINARY["<<"]


class Expr:
    """`integer` is the value, if known. `narrow` marks a 64-bit value that C++ sees as an `int`."""

    __slots__ = ("integer", "narrow", "precedence", "text")

    def __init__(
        self, text: str, precedence: int = ATOM, integer: int | None = None, narrow: bool = False
    ) -> None:
        self.text = text
        self.precedence = precedence
        self.integer = integer
        self.narrow = narrow

    def within(self, precedence: int) -> str:
        """The text, in brackets unless it binds at least this tightly."""
        return self.text if self.precedence <= precedence else f"({self.text})"

    def __str__(self) -> str:
        return self.text

    # Offsets are built from these two, which are 64-bit and leave out what is trivial.

    def __add__(self, other: Expr) -> Expr:
        if self.integer is not None and other.integer is not None:
            return index_literal(self.integer + other.integer)
        return other if self.integer == 0 else self if other.integer == 0 else binary(self, "+", other)

    def __mul__(self, other: Expr) -> Expr:
        if self.integer == 0 or other.integer == 1:
            return self
        if other.integer == 0 or self.integer == 1:
            return other
        if self.integer is not None and other.integer is not None:
            return index_literal(self.integer * other.integer)
        return binary(self, "*", other)


def binary(left: Expr, operator: str, right: Expr) -> Expr:
    level = _BINARY[operator]
    if left.narrow and (level == _SHIFT or (right.narrow and level < _SHIFT)):
        left = cast("int64_t", left)
    # Few readers know how shifts and bitwise operators rank, so their operands always get brackets.
    unfamiliar = level == _SHIFT or operator in ("&", "^", "|")
    first, second = (
        left.within(UNARY if unfamiliar else level),
        right.within(UNARY if unfamiliar else level - 1),
    )
    return Expr(f"{first} {operator} {second}", level, narrow=unfamiliar and left.narrow and right.narrow)


def unary(operator: str, operand: Expr) -> Expr:
    return Expr(operator + operand.within(POSTFIX), UNARY)


def cast(type_: str, operand: Expr) -> Expr:
    return Expr(f"({type_}){operand.within(UNARY)}", UNARY)


def conditional(condition: Expr, then: Expr, otherwise: Expr) -> Expr:
    a, b, c = (part.within(CONDITIONAL - 1) for part in (condition, then, otherwise))
    return Expr(f"{a} ? {b} : {c}", CONDITIONAL, narrow=then.narrow and otherwise.narrow)


def call(function: str, *arguments: Expr | str) -> Expr:
    return Expr(f"{function}({', '.join(map(str, arguments))})", POSTFIX)


@lru_cache(4096, typed=True)
def index_literal(value: int) -> Expr:
    value = (value + 2**63) % 2**64 - 2**63
    if value == -(2**63):
        return Expr("INT64_MIN", ATOM, value)
    return Expr(str(value), UNARY if value < 0 else ATOM, value, narrow=abs(value) < 2**31)


def literal(value: float, dtype: DType) -> Expr:
    """A constant that has exactly this value and, but for `narrow` ones, this type."""
    if (
        dtype.is_float
        and math.isnan(value)
        and (bits := nan_bits(value, dtype.name)) != nan_bits(math.nan, dtype.name)
    ):
        return call("__builtin_bit_cast", dtype.cpp, cast(f"uint{dtype.bits}_t", Expr(f"{bits:#x}u")))
    if dtype.is_float:
        exact = _float_literal(value, double=dtype.bits == 64)
        return exact if dtype.bits >= 32 else cast(dtype.cpp, exact)
    number = int(value)
    if dtype.bits == 1:
        return Expr("true" if number else "false", ATOM, int(bool(number)))
    if dtype.unsigned:
        number %= 1 << dtype.bits
        plain = Expr(f"{number}u", ATOM, number)
    elif dtype.bits == 64:
        return index_literal(number)
    else:
        plain = Expr(
            "INT32_MIN" if number == -(2**31) else str(number), UNARY if number < 0 else ATOM, number
        )
    return plain if dtype.bits == 32 else Expr(cast(dtype.cpp, plain).text, UNARY, number)


def _float_literal(value: float, double: bool) -> Expr:
    suffix = "" if double else "f"
    if math.isnan(value):
        text = f'__builtin_nan{suffix}("")'
    elif math.isinf(value):
        text = f"__builtin_inf{suffix}()"
    else:
        text = repr(abs(value) if double else _shortest_single(abs(value))) + suffix
    return Expr(f"-{text}", UNARY) if math.copysign(1, value) < 0 else Expr(text)


@lru_cache(1024)
def _shortest_single(value: float) -> float:
    """The decimal with the fewest digits that rounds to the same f32."""
    wanted = struct.pack("f", value)
    for digits in range(1, 9):
        candidate = float(f"{value:.{digits}g}")
        # C++ rounds the decimal once. That agrees with rounding this double, unless it lies on a tie.
        around = (math.nextafter(candidate, 0), math.nextafter(candidate, math.inf))
        if candidate < 3.4028235e38 and all(struct.pack("f", each) == wanted for each in around):
            return candidate
    return float(f"{value:.9g}")


def string_literal(text: str) -> str:
    """Anything that could end the string, a line or a comment is escaped."""
    escaped = (
        chr(byte)
        if 32 <= byte < 127 and chr(byte) not in '"\\?/'
        else "\\n"
        if byte == 10
        else f"\\{byte:03o}"
        for byte in text.encode("utf-8", "surrogateescape")
    )
    return f'"{"".join(escaped)}"'


def comment(text: str) -> str:
    """Nothing is left that could end the line or join the next to it, as a backslash or `??/` would."""
    escaped = (char if " " <= char <= "~" and char not in "\\?" else f"<U+{ord(char):04X}>" for char in text)
    return f"// {''.join(escaped)}"
