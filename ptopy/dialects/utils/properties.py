"""The kinds of property: what each accepts, its short form, and the Python value that may stand for it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast, overload

from xdsl.dialects.builtin import DenseArrayBase, IntegerAttr, IntegerType, StringAttr, SymbolRefAttr, i1, i64
from xdsl.ir import Attribute, Data
from xdsl.parser import Parser
from xdsl.printer import Printer

from ptopy.diagnostics import either
from ptopy.dialects.utils.attributes import int_attr, same_type, scalar_type
from ptopy.dialects.utils.constraints import Constraint
from ptopy.target import DTYPES

A = TypeVar("A", bound=Attribute)
V = TypeVar("V")


class Kind(Constraint[A]):
    """The base takes attributes alone, and spells them in full."""

    PYTHON_TYPE = ""  # of the values that `wrap` takes

    def __init__(self, description: str, accepts: Callable[[Any], bool]) -> None:
        super().__init__(description, accepts)

    @staticmethod
    def of(kind: type[A], description: str) -> Kind[A]:  # type: ignore[override]
        return Kind(description, lambda attribute: isinstance(attribute, kind))

    def wrap(self, value: Any) -> A:
        """The attribute for a Python value."""
        return cast(A, value)

    def parse(self, parser: Parser) -> Attribute:
        """Read the short form, in which the op's syntax implies the kind, or the full one."""
        return parser.parse_attribute()

    def print(self, printer: Printer, attribute: A) -> None:
        """Print the short form."""
        printer.print_attribute(attribute)


class _Bool(Kind[IntegerAttr]):
    PYTHON_TYPE = "int"

    def __init__(self, description: str, dtype: str) -> None:
        type_, self.dtype = scalar_type(dtype), dtype
        super().__init__(description, lambda it: isinstance(it, IntegerAttr) and same_type(it.type, type_))

    def wrap(self, value: int) -> IntegerAttr:
        return int_attr(int(value), self.dtype)


class _Integer(_Bool):
    def parse(self, parser: Parser) -> IntegerAttr:
        start, value = parser.pos, parser.parse_integer(allow_boolean=False)
        limit = 1 << DTYPES[self.dtype].bits - 1
        if not -limit <= value < limit:
            parser.raise_error(f"{value} does not fit in {self.dtype}", start)
        return self.wrap(value)

    def print(self, printer: Printer, attribute: IntegerAttr) -> None:
        printer.print_int(attribute.value.data)


class Token(Kind[StringAttr]):
    """A string from a fixed list, or any string if there is no list."""

    PYTHON_TYPE = "str"

    def __init__(self, choices: Iterable[str] = (), description: str = "") -> None:
        self.choices = listed = list(choices)
        described = description or (either([f'"{each}"' for each in listed]) if listed else "a string")
        super().__init__(
            described, lambda it: isinstance(it, StringAttr) and (not listed or it.data in listed)
        )

    def wrap(self, value: str) -> StringAttr:
        return StringAttr(value)

    def parse(self, parser: Parser) -> Attribute:
        return StringAttr(parser.parse_str_literal())


class Keyword(Token):
    """A token that is written without quotes."""

    def parse(self, parser: Parser) -> Attribute:
        keyword = parser.parse_optional_keyword_in(self.choices)
        return StringAttr(keyword or parser.raise_error(f"expected {either(self.choices)}"))

    def print(self, printer: Printer, attribute: StringAttr) -> None:
        printer.print_string(attribute.data)


class Flag(Kind[IntegerAttr]):
    """True where the op's syntax has this keyword."""

    PYTHON_TYPE = "bool"

    def __init__(self, keyword: str) -> None:
        self.choices = [keyword]
        super().__init__(BOOL.description, BOOL.accepts)

    def wrap(self, value: bool) -> IntegerAttr:
        return BOOL.wrap(value)

    def parse(self, parser: Parser) -> Attribute:
        parser.parse_keyword(self.choices[0])
        return self.wrap(True)

    def print(self, printer: Printer, attribute: IntegerAttr) -> None:
        printer.print_string(self.choices[0] if attribute else "")


class _Symbol(Kind[SymbolRefAttr]):
    PYTHON_TYPE = "str"

    def wrap(self, value: str) -> SymbolRefAttr:
        return SymbolRefAttr(value)


class _Integers(Kind[DenseArrayBase[IntegerType]]):
    PYTHON_TYPE = "Sequence[int]"

    def wrap(self, value: Iterable[int]) -> DenseArrayBase[IntegerType]:
        return DenseArrayBase.from_list(i64, list(value))

    def parse(self, parser: Parser) -> Attribute:
        return self.wrap(
            parser.parse_comma_separated_list(parser.Delimiter.SQUARE, lambda: unwrap(INT64.parse(parser)))
        )

    def print(self, printer: Printer, attribute: DenseArrayBase[IntegerType]) -> None:
        printer.print_string(str(list(attribute.get_values())))


INT8, INT32, INT64 = (_Integer(f"an {dtype} attribute", dtype) for dtype in ("i8", "i32", "i64"))
BOOL = _Bool("true or false", "i1")
STRING = Token()
SYMBOL = _Symbol(
    "a symbol such as @name", lambda it: isinstance(it, SymbolRefAttr) and not it.nested_references
)
INT64_ARRAY = _Integers("an array of i64", lambda it: isinstance(it, DenseArrayBase) and it.elt_type == i64)


@overload
def unwrap(attribute: IntegerAttr) -> int: ...
@overload
def unwrap(attribute: IntegerAttr | None) -> int | None: ...
@overload
def unwrap(attribute: Data[V] | None) -> V | None: ...
def unwrap(attribute: IntegerAttr | Data[V] | None) -> object:
    """The Python value of a property that may be absent."""
    if type(attribute) is IntegerAttr:
        return bool(attribute) if same_type(attribute.type, i1) else attribute.value.data
    return None if attribute is None else cast(Data[V], attribute).data
