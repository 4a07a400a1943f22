"""The properties that an op class declares. They are stored as attributes and read as Python values."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, TypeVar

from xdsl.dialects.builtin import IntegerAttr, StringAttr, SymbolRefAttr
from xdsl.ir import Attribute

from ptopy.ir.attrs import int_attr, same_type, scalar_type
from ptopy.target import DTYPES

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

    from ptopy.ir.op import Op

V = TypeVar("V")


class Kind(Generic[V]):
    """How one kind of property is stored, checked and spelled. The base keeps the attribute itself."""

    def __init__(self, description: str, stored_as: Any = Attribute) -> None:
        self.description = description
        self.stored_as = stored_as

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, self.stored_as)

    def wrap(self, value: V) -> Attribute:
        return value  # type: ignore[return-value]

    def unwrap(self, attribute: Any) -> V:
        return attribute  # type: ignore[no-any-return]

    def parse(self, parser: Parser) -> Attribute:
        """Read the short form, in which the op's syntax implies the kind, or the full one."""
        return parser.parse_attribute()

    def print(self, printer: Printer, attribute: Any) -> None:
        """Print the short form."""
        printer.print_attribute(attribute)


class _Integer(Kind[int]):
    def __init__(self, dtype: str) -> None:
        super().__init__(f"an {dtype} attribute")
        self.dtype = dtype

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, IntegerAttr) and same_type(attribute.type, scalar_type(self.dtype))

    def wrap(self, value: int) -> Attribute:
        return int_attr(value, self.dtype)

    def unwrap(self, attribute: Any) -> int:
        return attribute.value.data  # type: ignore[no-any-return]

    def parse(self, parser: Parser) -> Attribute:
        start, value = parser.pos, parser.parse_integer(allow_boolean=False)
        limit = 1 << DTYPES[self.dtype].bits - 1
        if not -limit <= value < limit:
            parser.raise_error(f"{value} does not fit in {self.dtype}", start)
        return self.wrap(value)

    def print(self, printer: Printer, attribute: Any) -> None:
        printer.print_string(str(attribute.value.data))


class _Bool(Kind[bool]):
    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, IntegerAttr) and same_type(attribute.type, scalar_type("i1"))

    def wrap(self, value: bool) -> Attribute:
        return int_attr(int(value), "i1")

    def unwrap(self, attribute: Any) -> bool:
        return bool(attribute.value.data)


class _String(Kind[str]):
    def wrap(self, value: str) -> Attribute:
        return StringAttr(value)

    def unwrap(self, attribute: Any) -> str:
        return attribute.data  # type: ignore[no-any-return]


class _Symbol(Kind[str]):
    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, SymbolRefAttr) and not attribute.nested_references.data

    def wrap(self, value: str) -> Attribute:
        return SymbolRefAttr(value)

    def unwrap(self, attribute: Any) -> str:
        return attribute.root_reference.data  # type: ignore[no-any-return]


INT8, INT32, INT64 = _Integer("i8"), _Integer("i32"), _Integer("i64")
BOOL = _Bool("true or false")
STRING = _String("a string", StringAttr)
SYMBOL = _Symbol("a symbol such as @name")


class PropField(Generic[V]):
    """`key` is the name in the IR, if it is not the Python name."""

    required = False

    def __init__(self, kind: Kind[V], default: V | None = None, *, key: str = "") -> None:
        self.kind = kind
        self.default = default
        self.key = key

    def __set_name__(self, owner: type, name: str) -> None:
        self.key = self.key or name

    def __set__(self, op: Op, value: V | None) -> None:
        if value is None:
            op.properties.pop(self.key, None)
        else:
            op.properties[self.key] = self.kind.wrap(value)

    def __get__(self, op: Op, owner: object = None) -> Any:
        if op is None:
            return self
        stored = op.properties.get(self.key)
        return self.default if stored is None else self.kind.unwrap(stored)


class Prop(PropField[V]):
    """A property that always has a value: it is required unless it has a default."""

    required = True

    if TYPE_CHECKING:

        def __get__(self, op: Op, owner: object = None) -> V: ...


class OptionalProp(PropField[V]):
    """A property that reads None when it is absent."""

    if TYPE_CHECKING:

        def __get__(self, op: Op, owner: object = None) -> V | None: ...
