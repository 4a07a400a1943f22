"""Attributes with one object per value, and the builtin scalar types."""

from __future__ import annotations

from abc import ABCMeta
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

from xdsl.dialects import builtin
from xdsl.dialects.builtin import (
    ArrayAttr,
    IndexType,
    IntegerAttr,
    IntegerType,
    Signedness,
    f32,
    i1,
    i8,
    i32,
    i64,
)
from xdsl.ir import Attribute, Data, TypeAttribute
from xdsl.parser import AttrParser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

from ptopy.target import DTYPES, DType


class PlainChecks(ABCMeta):
    """Makes `isinstance` a walk of the MRO. ABCMeta's own check is several times slower."""

    __instancecheck__ = type.__instancecheck__
    __subclasscheck__ = type.__subclasscheck__


class _Interning(PlainChecks):
    if not TYPE_CHECKING:

        def __call__(cls, *given, **named):
            """xDSL's parser hands the constructor what `parse_parameter` gave."""
            is_parsed = len(given) == 1 and type(given[0]) is tuple
            return cls.new(given[0]) if is_parsed else cls.__new__(cls, *given, **named)


class Interned(Data[Any], metaclass=_Interning):
    """An attribute or type with one object per value, so `is` compares and hashing is free.

    A subclass parses with `parse_parameter`, prints `parameter_text`, and may unpack `data` in `derive`.
    """

    _pool: ClassVar[dict[object, Any]]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._pool = {}

    def __new__(cls, data: object = ()) -> Self:
        return cls.new(data)

    @classmethod
    def new(cls, params: object) -> Self:
        found: Self | None = cls._pool.get(params)
        if found is None:
            found = object.__new__(cls)
            vars(found).update(data=params)
            vars(found).update(found.derive())
            cls._pool[params] = found
        return found

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> object:
        return ()

    def derive(self) -> dict[str, object]:
        """Further instance attributes, computed once from `data`."""
        return {}

    def parameter_text(self) -> str:
        """What follows the name, with its angle brackets."""
        return ""

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(self.parameter_text())

    def __str__(self) -> str:
        return ("!" if TypeAttribute in type(self).__mro__ else "#") + self.name + self.parameter_text()

    def __repr__(self) -> str:
        return str(self)

    def __reduce__(self) -> tuple[object, ...]:
        return self.new, (self.data,)

    __hash__ = object.__hash__
    __eq__ = object.__eq__


INDEX_TYPE = IndexType()

_SIGNEDNESS = {"i": Signedness.SIGNLESS, "s": Signedness.SIGNED, "u": Signedness.UNSIGNED}
_PREFIXES = {Signedness.SIGNLESS: "i", Signedness.SIGNED: "si", Signedness.UNSIGNED: "ui"}
_scalar_types: dict[str, TypeAttribute] = {
    "index": INDEX_TYPE,
    "i1": i1,
    "i8": i8,
    "i32": i32,
    "i64": i64,
    "f32": f32,
}
_dtypes_by_id = {id(type_): DTYPES[name] for name, type_ in _scalar_types.items()}


def register_scalar_type(type_: TypeAttribute) -> None:
    """Make a dialect's element type known to `scalar_type` and `dtype_of`."""
    _scalar_types[str(type_)] = type_
    _dtypes_by_id[id(type_)] = DTYPES[str(type_)]


def scalar_type(name: str) -> Any:
    """The one type object for a key of `DTYPES`."""
    if name not in _scalar_types:
        dtype = DTYPES[name]
        made = getattr(builtin, name) if dtype.is_float else IntegerType(dtype.bits, _SIGNEDNESS[name[0]])
        _scalar_types[name] = made
        _dtypes_by_id[id(made)] = dtype
    return _scalar_types[name]


def dtype_of(type_: Attribute) -> DType | None:
    """The scalar type that this is, or None for any other type."""
    found = _dtypes_by_id.get(id(type_))
    if found is not None or isinstance(type_, Interned):
        return found
    if type(type_) is IntegerType:
        return DTYPES.get(f"{_PREFIXES[type_.signedness.data]}{type_.width.data}")
    return DTYPES.get(type_.name)


def dtype_name(element: Attribute | str) -> str:
    """The key of `DTYPES` for an element type, which may be given as that key."""
    found = DTYPES.get(element) if isinstance(element, str) else dtype_of(element)
    if found is None:
        raise VerifyException(f"{element} cannot be an element type")
    return found.name


def text_of(attribute: Attribute) -> str:
    """`str(attribute)`, without starting a printer for a scalar type."""
    found = _dtypes_by_id.get(id(attribute))
    return found.name if found else str(attribute)


def same_type(a: Attribute, b: Attribute) -> bool:
    return a is b or a == b


@lru_cache(4096)
def int_attr(value: int, dtype: str) -> IntegerAttr:
    return IntegerAttr(value, scalar_type(dtype), truncate_bits=True)


def integers_in(array: ArrayAttr[IntegerAttr]) -> tuple[int, ...]:
    return tuple(each.value.data for each in array.data)


def is_array_of(kind: type[Attribute], attribute: Attribute) -> bool:
    return isinstance(attribute, ArrayAttr) and all(isinstance(each, kind) for each in attribute)
