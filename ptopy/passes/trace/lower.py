"""Runs after planning and sync, so that the trace buffer is no concern of theirs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType
from xdsl.ir import SSAValue

from ptopy.diagnostics import Diagnostic, error
from ptopy.dialects.builtin import Module
from ptopy.dialects.func import Call, Func
from ptopy.dialects.functions import callee_of, is_private, owner
from ptopy.dialects.pto.marks import VPTO, own_backend
from ptopy.dialects.pto.trace import TraceMarker, TraceRecord, declared_flows, source_line
from ptopy.dialects.pto.trace_format import LANES, MOST_RECORDS, TABLE_ATTRIBUTE, NameTable
from ptopy.dialects.pto.types import PtrType
from ptopy.ir import STRING, Op, erase, insert_before, parent_of, set_name, walk
from ptopy.ir.verifier import arch_of
from ptopy.passes.base import Pass, PassContext
from ptopy.target import Space


@dataclass(frozen=True)
class LowerTraceMarkers(Pass):
    """Number the names of trace markers, and make each write a record to a new last argument."""

    name = "pto-lower-trace-markers"

    capacity: int | None = None

    def run(self, module: Module, ctx: PassContext) -> None:
        capacity = ctx.options.trace_capacity if self.capacity is None else self.capacity
        ops = walk(module)
        if not 0 < capacity <= MOST_RECORDS:
            raise error(f"expected a trace capacity from 1 to {MOST_RECORDS}, got {capacity}")
        markers = [op for op in ops if isinstance(op, TraceMarker)]
        if not markers:
            message = "there is no pto.trace_marker, so no kernel takes a trace buffer"
            ctx.diagnostics.append(Diagnostic("warning", message, module.where))
            return
        if lowered := next((op for op in ops if isinstance(op, TraceRecord)), None):
            raise lowered.error("stands beside markers that are not yet numbered", "trace the original input")
        for marker in markers:
            if (ctx.options.backend or _backend_of(marker)) == VPTO:
                raise marker.error("cannot be traced under the vpto backend", "leave out --emit-trace")
        events = _numbered(marker.label for marker in markers)
        groups = _numbered(marker.group for marker in markers)
        lanes = _numbered(marker.lane for marker in markers)
        if extra := next((marker for marker in markers if lanes[marker.lane] == LANES), None):
            raise extra.error(f"names a lane beyond the {LANES} that a trace can hold", "reuse a lane")
        sources = {marker.label: source_line(marker) for marker in reversed(markers)}
        table = NameTable(
            arch_of(owner(markers[0])).name,
            capacity,
            [[label, sources[label]] for label in events],
            list(groups),
            list(lanes),
            [[events[source], events[target]] for source, target in declared_flows(markers)],
        )
        buffers = _pass_buffer(list(dict.fromkeys(map(owner, markers))), ops)
        for marker in markers:
            function = owner(marker)
            function.attributes[TABLE_ATTRIBUTE] = STRING.wrap(table.text)
            record = TraceRecord.make(
                buffer=buffers[function],
                payload=marker.payload,
                kind=marker.kind,
                drain=marker.drain or None,
                only_on=marker.only_on,
                event=events[marker.label],
                group=groups[marker.group],
                lane=lanes[marker.lane],
            )
            insert_before(marker, record)
            erase(marker)


def _backend_of(op: Op) -> str | None:
    module = parent_of(op, Module)
    return None if module is None else own_backend(module) or _backend_of(module)


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def _pass_buffer(recording: list[Func], ops: list[Op]) -> dict[Func, SSAValue]:
    """Give the argument to these functions, to all that link as they do, and to all that call them."""
    linked: defaultdict[object, list[Func]] = defaultdict(list)
    calls: defaultdict[object, list[Call]] = defaultdict(list)
    for op in ops:
        if isinstance(op, Func):
            linked[_link_name(op)].append(op)
        elif isinstance(op, Call):
            calls[_link_name(callee_of(op))].append(op)
    buffers: dict[Func, SSAValue] = {}
    waiting, handing_on = list(recording), list[Call]()
    while waiting:
        name = _link_name(waiting.pop())
        for function in linked.pop(name, ()):
            if function.is_declaration:
                _widen_signature(function)
            else:
                buffers[function] = _add_argument(function)
        handing_on += calls[name]
        waiting += map(owner, calls.pop(name))
    for call in handing_on:
        call.set_operands(arguments=[*call.arguments, buffers[owner(call)]])
    return buffers


def _link_name(function: Func) -> object:
    """One symbol may stand for declarations, a Cube half and a Vector half, in several children."""
    return function if is_private(function) and not function.is_declaration else function.symbol


def _widen_signature(function: Func) -> PtrType:
    type_ = PtrType(("i64", Space.GM))
    function.function_type = FunctionType.from_lists([*function.input_types, type_], function.output_types)
    if function.arg_attrs is not None:
        function.arg_attrs = ArrayAttr([*function.arg_attrs.data, DictionaryAttr({})])
    return type_


def _add_argument(function: Func) -> SSAValue:
    block = function.entry_block
    argument = block.insert_arg(_widen_signature(function), len(block.args))
    set_name(argument, "trace")
    return argument
