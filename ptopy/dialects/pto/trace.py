"""Named ranges and instants for a timeline, and the records that they become on the NPU."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from xdsl.dialects.builtin import ArrayAttr, StringAttr
from xdsl.ir import Operation
from xdsl.irdl import irdl_op_definition

from ptopy.diagnostics import either
from ptopy.dialects.pto import trace_format
from ptopy.dialects.pto.base import PTR, PtoOp
from ptopy.dialects.pto.enums import KERNEL_KIND
from ptopy.dialects.pto.functions import owner
from ptopy.dialects.pto.marks import text_attribute
from ptopy.dialects.pto.trace_format import KINDS, LANES, MOST_EVENTS, TABLE_ATTRIBUTE, NameTable
from ptopy.dialects.utils.attributes import is_array_of
from ptopy.dialects.utils.constraints import INTEGER
from ptopy.dialects.utils.fields import operand_def, opt_operand_def, opt_prop_def, prop_def
from ptopy.dialects.utils.locations import file_position, place_of
from ptopy.dialects.utils.properties import BOOL, INT32, STRING, Keyword, Kind
from ptopy.target import Arch

if TYPE_CHECKING:
    pass


class _Names(Kind[ArrayAttr[StringAttr]]):
    PYTHON_TYPE = "Sequence[str]"

    def wrap(self, value: Sequence[str]) -> ArrayAttr[StringAttr]:
        return ArrayAttr(map(StringAttr, value))


def strings_in(array: ArrayAttr[StringAttr]) -> list[str]:
    return [each.data for each in array]


class TraceOp(PtoOp):
    kind = prop_def(Keyword(KINDS, either(KINDS)))
    drain = prop_def(BOOL, False)
    only_on = opt_prop_def(KERNEL_KIND)

    ONLY_OBSERVES = True


@irdl_op_definition
class TraceMarkerOp(TraceOp):
    """Begin or end a named range, or mark an instant. It leaves no C++ without `--emit-trace`.

    An arrow leads to the n-th range of this name from the n-th of each name in `follows`.
    """

    name = "pto.trace_marker"
    payload = opt_operand_def(INTEGER)
    label = prop_def(STRING, prop_name="name")
    group = prop_def(STRING, "default")
    lane = prop_def(STRING, "main")
    follows = prop_def(_Names("an array of strings", lambda it: is_array_of(StringAttr, it)), ())

    SYNTAX = " $kind $label[? payload($payload : type(payload))?] attr-dict"

    def verify_op(self, arch: Arch) -> None:
        if not (self.label.data and self.group.data and self.lane.data):
            raise self.error("expects a name, a group and a lane that are not empty")
        if self.kind.data == "end" and (strings_in(self.follows) or self.payload is not None):
            raise self.error("ends a range, so it takes no payload and no follows", "put them on its begin")


def declared_flows(markers: Sequence[TraceMarkerOp]) -> list[tuple[str, str]]:
    """The pairs of names that arrows join."""
    labels = {marker.label.data for marker in markers}
    for marker in markers:
        if unknown := [label for label in strings_in(marker.follows) if label not in labels]:
            raise marker.error(f"follows {unknown[0]!r}, which no marker is named")
    return list(
        dict.fromkeys(
            (source, marker.label.data) for marker in markers for source in strings_in(marker.follows)
        )
    )


def source_line(op: Operation) -> str:
    """`file:line`, of the `loc(...)` if the op has one: that is the line which its author wrote."""
    place = file_position(op.location) or str(place_of(op) or "")
    return os.path.basename(place.rpartition(":")[0])


@irdl_op_definition
class TraceRecordOp(TraceOp):
    """Append a record to this core's row of the trace buffer. The numbers index the function's name table."""

    name = "pto.trace_record"
    buffer = operand_def(PTR)
    payload = opt_operand_def(INTEGER)
    event = prop_def(INT32)
    group = prop_def(INT32)
    lane = prop_def(INT32)

    SYNTAX = " $kind $buffer : type(buffer)[? payload($payload : type(payload))?] attr-dict"

    def table(self) -> NameTable:
        function = owner(self)
        return trace_format.read_table(text_attribute(function, TABLE_ATTRIBUTE) or "", place_of(function))

    def verify_context(self, arch: Arch) -> None:
        if self.buffer.type.dtype != "i64":
            raise self.error(f"expects a buffer of i64, got {self.buffer.type.dtype}")
        table = self.table()
        for what, number, count in (
            ("event", self.event.value.data, min(len(table.events), MOST_EVENTS)),
            ("group", self.group.value.data, len(table.groups)),
            ("lane", self.lane.value.data, min(len(table.lanes), LANES)),
        ):
            if not 0 <= number < count:
                raise self.error(f"names {what} {number}, but the function's name table has {count}")

    def dirties_cache(self) -> bool:
        return True
