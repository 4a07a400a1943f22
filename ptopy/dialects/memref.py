"""Memrefs, which older IR has for pointers, views and tiles."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from xdsl.dialects.builtin import DenseArrayBase, i64
from xdsl.ir import SSAValue

from ptopy.dialects.constraints import INDEX, SCALAR
from ptopy.dialects.pto.base import MEMREF, pointer_type
from ptopy.ir import (
    BOOL,
    Kind,
    Op,
    Operand,
    Operands,
    OptionalProp,
    Prop,
    Result,
    dtype_of,
)
from ptopy.ir.format import Parsed, write
from ptopy.target import Arch

if TYPE_CHECKING:
    from xdsl.printer import Printer

_DYNAMIC = -(2**63)  # in the lists of static offsets, sizes and strides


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

    def check_context(self, arch: Arch) -> None:
        from ptopy.dialects.memref_layout import layout_of

        if {len(part) for part in layout_of(self.result, self)} != {self.result.type.get_num_dims()}:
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
        from ptopy.dialects.memref_layout import mixed

        write(printer, self, " $source")
        for name, lead in self.leads.items():
            printer.print_string(f"{lead}[")
            printer.print_list(
                mixed(self, name),  # type: ignore[arg-type]
                lambda e: printer.print_int(e) if isinstance(e, int) else printer.print_operand(e),
            )
            printer.print_string("]")
        write(
            printer,
            self,
            " attr-dict : type(source) to type(result)",
            [f"static_{name}" for name in self.leads],
        )


class ReinterpretCast(Window):
    """A memref with a new offset, sizes and strides."""

    name = "memref.reinterpret_cast"
    leads = {"offsets": " to offset: ", "sizes": ", sizes: ", "strides": ", strides: "}

    def check_context(self, arch: Arch) -> None:
        from ptopy.dialects.memref_layout import mixed

        super().check_context(arch)
        if len(mixed(self, "offsets")) != 1:
            raise self.error("expects one offset")


class Subview(Window):
    """A window on a memref. Its steps must be 1, and it keeps every axis."""

    name = "memref.subview"
    leads = {"offsets": "", "sizes": " ", "strides": " "}
