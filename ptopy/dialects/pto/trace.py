"""Named ranges and instants for a timeline, and the records that they become on the NPU."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import ArrayAttr, StringAttr
from xdsl.ir import Attribute

from ptopy.diagnostics import either
from ptopy.dialects.constraints import INTEGER
from ptopy.dialects.functions import owner
from ptopy.dialects.pto import trace_format
from ptopy.dialects.pto.base import PTR, PtoOp
from ptopy.dialects.pto.enums import KERNEL_KIND
from ptopy.dialects.pto.marks import text_attribute
from ptopy.dialects.pto.trace_format import KINDS, LANES, MOST_EVENTS, TABLE_ATTRIBUTE, NameTable
from ptopy.ir import BOOL, INT32, STRING, Kind, Op, Operand, OptionalOperand, OptionalProp, Prop
from ptopy.ir.op import file_position
from ptopy.target import Arch

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer


class _MarkerKind(Kind[str]):
    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, StringAttr) and attribute.data in KINDS

    def wrap(self, value: str) -> Attribute:
        return StringAttr(value)

    def unwrap(self, attribute: Any) -> str:
        return STRING.unwrap(attribute)

    def parse(self, parser: Parser) -> Attribute:
        keyword = parser.parse_optional_keyword_in(KINDS)
        return StringAttr(keyword or parser.raise_error(f"expected {self.description}"))

    def print(self, printer: Printer, attribute: Any) -> None:
        printer.print_string(attribute.data)


class _Names(Kind[Sequence[str]]):
    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, ArrayAttr) and all(map(STRING.accepts, attribute.data))

    def wrap(self, value: Sequence[str]) -> Attribute:
        return ArrayAttr(map(StringAttr, value))

    def unwrap(self, attribute: Any) -> Sequence[str]:
        return [each.data for each in attribute.data]


class TraceOp(PtoOp):
    kind = Prop(_MarkerKind(either(KINDS)))
    drain = Prop(BOOL, False)
    only_on = OptionalProp(KERNEL_KIND)

    only_observes = True


class TraceMarker(TraceOp):
    """Begin or end a named range, or mark an instant. It leaves no C++ without `--emit-trace`.

    An arrow leads to the n-th range of this name from the n-th of each name in `follows`.
    """

    name = "pto.trace_marker"
    payload = OptionalOperand(INTEGER)
    label = Prop(STRING, key="name")
    group = Prop(STRING, "default")
    lane = Prop(STRING, "main")
    follows = Prop(_Names("an array of strings"), ())

    syntax = " $kind $label[? payload($payload : type(payload))?] attr-dict"

    def check(self, arch: Arch) -> None:
        if not (self.label and self.group and self.lane):
            raise self.error("expects a name, a group and a lane that are not empty")
        if self.kind == "end" and (self.follows or self.payload is not None):
            raise self.error("ends a range, so it takes no payload and no follows", "put them on its begin")


def declared_flows(markers: Sequence[TraceMarker]) -> list[tuple[str, str]]:
    """The pairs of names that arrows join."""
    labels = {marker.label for marker in markers}
    for marker in markers:
        if unknown := [label for label in marker.follows if label not in labels]:
            raise marker.error(f"follows {unknown[0]!r}, which no marker is named")
    return list(dict.fromkeys((source, marker.label) for marker in markers for source in marker.follows))


def source_line(op: Op) -> str:
    """`file:line`, of the `loc(...)` if the op has one: that is the line which its author wrote."""
    place = file_position(op.location) or str(op.where or "")
    return os.path.basename(place.rpartition(":")[0])


class TraceRecord(TraceOp):
    """Append a record to this core's row of the trace buffer. The numbers index the function's name table."""

    name = "pto.trace_record"
    buffer = Operand(PTR)
    payload = OptionalOperand(INTEGER)
    event = Prop(INT32)
    group = Prop(INT32)
    lane = Prop(INT32)

    syntax = " $kind $buffer : type(buffer)[? payload($payload : type(payload))?] attr-dict"

    def table(self) -> NameTable:
        function = owner(self)
        return trace_format.read_table(text_attribute(function, TABLE_ATTRIBUTE) or "", function.where)

    def check_context(self, arch: Arch) -> None:
        if self.buffer.type.dtype != "i64":
            raise self.error(f"expects a buffer of i64, got {self.buffer.type.dtype}")
        table = self.table()
        for what, number, count in (
            ("event", self.event, min(len(table.events), MOST_EVENTS)),
            ("group", self.group, len(table.groups)),
            ("lane", self.lane, min(len(table.lanes), LANES)),
        ):
            if not 0 <= number < count:
                raise self.error(f"names {what} {number}, but the function's name table has {count}")

    def dirties_cache(self) -> bool:
        return True
