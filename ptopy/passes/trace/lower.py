"""Runs after planning and sync, so that the trace buffer is no concern of theirs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType, ModuleOp
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.diagnostics import Diagnostic, error
from ptopy.dialects.pto.functions import callee_of, is_private, owner
from ptopy.dialects.pto.marks import VPTO, own_backend
from ptopy.dialects.pto.trace import TraceMarkerOp, TraceRecordOp, declared_flows, source_line
from ptopy.dialects.pto.trace_format import LANES, MOST_RECORDS, TABLE_ATTRIBUTE, NameTable
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.editing import erase, insert_before
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.utils.properties import STRING, unwrap
from ptopy.dialects.utils.traversal import parent_of, walk
from ptopy.passes.base import Pass, PassContext
from ptopy.target import Space


@dataclass(frozen=True)
class LowerTraceMarkers(Pass):
    """Number the names of trace markers, and make each write a record to a new last argument."""

    name = "pto-lower-trace-markers"

    capacity: int | None = None

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        capacity = ctx.options.trace_capacity if self.capacity is None else self.capacity
        ops = walk(module)
        if not 0 < capacity <= MOST_RECORDS:
            raise error(f"expected a trace capacity from 1 to {MOST_RECORDS}, got {capacity}")
        markers = [op for op in ops if isinstance(op, TraceMarkerOp)]
        if not markers:
            message = "there is no pto.trace_marker, so no kernel takes a trace buffer"
            ctx.diagnostics.append(Diagnostic("warning", message, place_of(module)))
            return
        if lowered := next((op for op in ops if isinstance(op, TraceRecordOp)), None):
            raise lowered.error("stands beside markers that are not yet numbered", "trace the original input")
        for marker in markers:
            if (ctx.options.backend or _backend_of(marker)) == VPTO:
                raise marker.error("cannot be traced under the vpto backend", "leave out --emit-trace")
        events = _numbered(marker.label.data for marker in markers)
        groups = _numbered(marker.group.data for marker in markers)
        lanes = _numbered(marker.lane.data for marker in markers)
        if extra := next((marker for marker in markers if lanes[marker.lane.data] == LANES), None):
            raise extra.error(f"names a lane beyond the {LANES} that a trace can hold", "reuse a lane")
        sources = {marker.label.data: source_line(marker) for marker in reversed(markers)}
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
            record = TraceRecordOp(
                buffer=buffers[function],
                payload=marker.payload,
                kind=marker.kind.data,
                drain=bool(marker.drain) or None,
                only_on=unwrap(marker.only_on),
                event=events[marker.label.data],
                group=groups[marker.group.data],
                lane=lanes[marker.lane.data],
            )
            insert_before(marker, record)
            erase(marker)


def _backend_of(op: Operation) -> str | None:
    module = parent_of(op, ModuleOp)
    return None if module is None else own_backend(module) or _backend_of(module)


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def _pass_buffer(recording: list[FuncOp], ops: list[Operation]) -> dict[FuncOp, SSAValue]:
    """Give the argument to these functions, to all that link as they do, and to all that call them."""
    linked: defaultdict[object, list[FuncOp]] = defaultdict(list)
    calls: defaultdict[object, list[CallOp]] = defaultdict(list)
    for op in ops:
        if isinstance(op, FuncOp):
            linked[_link_name(op)].append(op)
        elif isinstance(op, CallOp):
            calls[_link_name(callee_of(op))].append(op)
    buffers: dict[FuncOp, SSAValue] = {}
    waiting, handing_on = list(recording), list[CallOp]()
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
        call.operands = [*call.arguments, buffers[owner(call)]]
    return buffers


def _link_name(function: FuncOp) -> object:
    """One symbol may stand for declarations, a Cube half and a Vector half, in several children."""
    return function if is_private(function) and not function.is_declaration else function.sym_name.data


def _widen_signature(function: FuncOp) -> PtrType:
    type_ = PtrType("i64", Space.GM)
    function.function_type = FunctionType.from_lists(
        [*function.function_type.inputs.data, type_], function.function_type.outputs.data
    )
    if function.arg_attrs is not None:
        function.arg_attrs = ArrayAttr([*function.arg_attrs.data, DictionaryAttr({})])
    return type_


def _add_argument(function: FuncOp) -> SSAValue:
    block = function.body.blocks[0]
    argument = block.insert_arg(_widen_signature(function), len(block.args))
    argument.name_hint = "trace"
    return argument
