"""Memrefs, which older IR has for pointers, views and tiles. In C++ one is its first element's address."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from xdsl.dialects.builtin import DYNAMIC_INDEX, DenseArrayBase, MemRefType, StridedLayoutAttr, i64
from xdsl.ir import Attribute, SSAValue

from ptopy.backend.cpp import Expr, Writer
from ptopy.backend.cpp.expr import index_literal
from ptopy.dialects.constraints import INDEX, SCALAR
from ptopy.dialects.pto.enums import SPACE
from ptopy.dialects.pto.types import PtrType
from ptopy.ir import (
    BOOL,
    Constraint,
    Kind,
    Op,
    Operand,
    Operands,
    OptionalProp,
    Prop,
    Result,
    defining_op,
    dtype_of,
)
from ptopy.ir.format import Parsed, write
from ptopy.target import Arch, Space

if TYPE_CHECKING:
    from xdsl.printer import Printer

Extent = int | SSAValue
_DYNAMIC = -(2**63)  # in the lists of static offsets, sizes and strides


def pointer_type(type_: Attribute) -> PtrType | None:
    """The pointer that a memref is passed as; None for any other type."""
    if not isinstance(type_, MemRefType) or (dtype := dtype_of(type_.element_type)) is None:
        return None
    space = SPACE.unwrap(type_.memory_space) if SPACE.accepts(type_.memory_space) else Space.GM
    return PtrType((dtype.name, space))


MEMREF: Constraint[Any] = Constraint(
    "a ranked memref of scalars", lambda type_: pointer_type(type_) is not None
)


def layout_of(value: SSAValue[Any], user: Op) -> tuple[list[Extent], list[Extent]]:
    """The sizes and strides of a memref, from the ops that made it or else from its type."""
    source = defining_op(value)
    if isinstance(source, Cast):
        return layout_of(source.source, user)
    if isinstance(source, Window):
        return source.layout()
    sizes, layout = value.type.get_shape(), value.type.layout
    strides: Any = layout.get_strides() if isinstance(layout, StridedLayoutAttr) else value.type.get_strides()
    if None in (strides or [None]) or (DYNAMIC_INDEX in sizes and len(sizes) > 1):
        raise user.error(
            f"needs the sizes and strides of {value.type}", "state them with memref.reinterpret_cast"
        )
    return list(sizes), list(strides)


class MemrefOp(Op):
    def result_names(self) -> tuple[str]:
        return (self.name.removeprefix("memref."),)


class Alloc(MemrefOp):
    """A buffer in a local memory. The parser turns it into a `pto.alloc_tile`."""

    name = "memref.alloc"
    result = Result(MEMREF)

    syntax = "() attr-dict : type(result)"
    removable = True


class Cast(MemrefOp):
    """The same memref, with more or fewer of its sizes known."""

    name = "memref.cast"
    source = Operand(MEMREF)
    result = Result(MEMREF)

    syntax = " $source attr-dict : type(source) to type(result)"
    pure = True

    def check(self, arch: Arch) -> None:
        if pointer_type(self.source.type) is not pointer_type(self.result.type):
            raise self.error(
                f"expects one element type and space, got {self.source.type} to {self.result.type}"
            )

    def aliased(self) -> SSAValue:
        return self.source

    def emit(self, cpp: Writer) -> None:
        cpp.bind(self.result, cpp[self.source])


class ElementAccess(Op):
    """One element of a memref. The parser turns it into the `pto` op that does the same."""

    memref: Operand[Any]
    indices: Operands[Any]
    value: Operand[Any] | Result[Any]
    nontemporal = OptionalProp(BOOL)  # only a hint

    def check(self, arch: Arch) -> None:
        type_ = self.memref.type
        if len(self.indices) != type_.get_num_dims():
            raise self.error(f"expects an index for each axis of {type_}, got {len(self.indices)}")
        if dtype_of(self.value.type) != dtype_of(type_.element_type):
            raise self.error(f"expects an element of {type_}, got {self.value.type}")

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(cls.syntax)
        pointer = pointer_type(parsed.types["memref"][0])
        if pointer is None:
            parsed.parser.raise_error(f"'{cls.name}' op expects {MEMREF.description}", parsed.start)
        parsed.types["value"] = [pointer.element]


class Load(ElementAccess):
    """memref[indices]"""

    name = "memref.load"
    memref = Operand(MEMREF)
    indices = Operands(INDEX)
    value = Result(SCALAR)

    syntax = " $memref[$indices] attr-dict : type(memref)"


class Store(ElementAccess):
    """memref[indices] = value"""

    name = "memref.store"
    value = Operand(SCALAR)
    memref = Operand(MEMREF)
    indices = Operands(INDEX)

    syntax = " $value, $memref[$indices] attr-dict : type(memref)"


_STATIC: Kind[Any] = Kind("an array of i64", DenseArrayBase)


class Window(MemrefOp):
    """Each list mixes numbers, kept in a property, with values, which fill its dynamic places."""

    source = Operand(MEMREF)
    offsets = Operands(INDEX)
    sizes = Operands(INDEX)
    strides = Operands(INDEX)
    result = Result(MEMREF)
    static_offsets = Prop(_STATIC)
    static_sizes = Prop(_STATIC)
    static_strides = Prop(_STATIC)

    leads: ClassVar[dict[str, str]]  # the text before each list
    pure = True
    check = Cast.check
    aliased = Cast.aliased

    def mixed(self, name: str) -> list[Extent]:
        static, values = getattr(self, f"static_{name}").get_values(), list(getattr(self, name))
        if static.count(_DYNAMIC) != len(values):
            raise self.error(f"expects a value for each dynamic place in its {name}")
        return [values.pop(0) if number == _DYNAMIC else number for number in static]

    def layout(self) -> tuple[list[Extent], list[Extent]]:
        raise NotImplementedError

    def check_context(self, arch: Arch) -> None:
        if {len(part) for part in self.layout()} != {self.result.type.get_num_dims()}:
            raise self.error(f"expects a size and a stride for each axis of {self.result.type}")

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parser = parsed.parser
        parsed.read("$source")
        for name, lead in cls.leads.items():
            parsed.read(lead)
            entries = parser.parse_comma_separated_list(
                parser.Delimiter.SQUARE,
                lambda: parser.parse_optional_unresolved_operand() or parser.parse_integer(),
            )
            parsed.operands[name] = [entry for entry in entries if not isinstance(entry, int)]
            static = [entry if isinstance(entry, int) else _DYNAMIC for entry in entries]
            parsed.properties[f"static_{name}"] = DenseArrayBase.from_list(i64, static)
        parsed.read("attr-dict : type(source) to type(result)")

    def print(self, printer: Printer) -> None:
        write(printer, self, " $source")
        for name, lead in self.leads.items():
            printer.print_string(f"{lead}[")
            printer.print_list(
                self.mixed(name),
                lambda e: printer.print_int(e) if isinstance(e, int) else printer.print_operand(e),
            )
            printer.print_string("]")
        write(
            printer,
            self,
            " attr-dict : type(source) to type(result)",
            [f"static_{name}" for name in self.leads],
        )


def _expr(cpp: Writer, extent: Extent) -> Expr:
    return index_literal(extent) if isinstance(extent, int) else cpp[extent]


class ReinterpretCast(Window):
    """A memref with a new offset, sizes and strides."""

    name = "memref.reinterpret_cast"
    leads = {"offsets": " to offset: ", "sizes": ", sizes: ", "strides": ", strides: "}

    def layout(self) -> tuple[list[Extent], list[Extent]]:
        return self.mixed("sizes"), self.mixed("strides")

    def check_context(self, arch: Arch) -> None:
        super().check_context(arch)
        if len(self.mixed("offsets")) != 1:
            raise self.error("expects one offset")

    def emit(self, cpp: Writer) -> None:
        base: SSAValue = self.source  # the offset counts from the start of the whole buffer
        while isinstance(source := defining_op(base), Cast | Window):
            base = source.source
        cpp.define(self.result, cpp[base] + _expr(cpp, self.mixed("offsets")[0]))


class Subview(Window):
    """A window on a memref. Its steps must be 1, and it keeps every axis."""

    name = "memref.subview"
    leads = {"offsets": "", "sizes": " ", "strides": " "}

    def layout(self) -> tuple[list[Extent], list[Extent]]:
        strides = layout_of(self.source, self)[1]
        if self.mixed("strides") != [1] * len(strides) or len(self.mixed("offsets")) != len(strides):
            raise self.error(f"expects {len(strides)} offsets and as many steps of 1")
        return self.mixed("sizes"), strides

    def printed_operands(self) -> list[SSAValue]:
        return [self.source, *self.offsets, *(s for s in self.layout()[1] if not isinstance(s, int))]

    def emit(self, cpp: Writer) -> None:
        address = cpp[self.source]
        for offset, stride in zip(self.mixed("offsets"), self.layout()[1], strict=True):
            address += _expr(cpp, offset) * _expr(cpp, stride)
        cpp.define(self.result, address)
