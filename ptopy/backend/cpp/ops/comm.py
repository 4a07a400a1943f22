"""Copies and signals between devices."""

from __future__ import annotations

from xdsl.ir import SSAValue

from ptopy.backend.cpp.expr import Expr, call, cast
from ptopy.backend.cpp.types import camel
from ptopy.backend.cpp.writer import FORMS, TYPES, Writer
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.collectives import Collective, TReduce
from ptopy.dialects.pto.comm import SignalTest, TGet, TNotify, TPut, TTest, TWait
from ptopy.dialects.pto.comm_async import (
    AUTOMATIC_CHANNEL,
    AsyncCopy,
    AsyncEventType,
    AsyncSessionType,
    BuildAsyncSession,
    EventQuery,
    GetPrefetchAsyncSession,
    MakePrefetchAsyncContext,
    PrefetchContextType,
    TPrefetchAsync,
    WaitAsyncEvent,
)

_NAMESPACE = "pto::comm::"
_ENGINE = f"{_NAMESPACE}DmaEngine::SDMA"
_DEFAULT_BLOCK_BYTES = 1024 * 1024  # as in the library

TYPES.add(
    {
        AsyncSessionType: lambda cpp, type_: f"{_NAMESPACE}AsyncSession",
        AsyncEventType: lambda cpp, type_: f"{_NAMESPACE}AsyncEvent",
        PrefetchContextType: lambda cpp, type_: "pto::PrefetchAsyncContext",
    }
)


def _function(op: PtoOp) -> str:
    return _NAMESPACE + op.name.rpartition(".")[2].upper()


@FORMS.of(TPut, TGet)
def _point_to_point(cpp: Writer, op: TPut | TGet) -> None:
    adds = isinstance(op, TPut) and op.atomic_type == "atomic_add"
    cpp.call(_function(op), *op.inputs, template=["pto::AtomicType::AtomicAdd"] * adds)


@FORMS.of(Collective)
def _collective(cpp: Writer, op: Collective) -> None:
    reduction = f"{_NAMESPACE}ReduceOp::{op.reduce_op.title()}" if isinstance(op, TReduce) else None
    cpp.call(_function(op), _declare_group(cpp, op), op.inputs[0], *op.staging, reduction)


def _declare_group(cpp: Writer, op: Collective) -> str:
    first, *others = members = op.members
    layouts = {cpp.view(member).layout for member in members}
    if len(layouts) > 1:
        raise op.error(f"expects all of group to have one layout, got {' and '.join(sorted(layouts))}")
    spelled = cpp.type_of(first)
    if any(cpp.type_of(other) != spelled for other in others):  # their strides differ
        spelled = cpp.type(first.type.with_layout(layouts.pop()))
    array, group = cpp.names.fresh("members"), cpp.names.fresh("group")
    cpp.line(f"{spelled} {array}[] = {{{', '.join(cpp.passed(m, spelled).text for m in members)}}};")
    cpp.line(f"{_NAMESPACE}ParallelGroup<{spelled}> {group}({array}, {len(members)}, {op.root});")
    return group


@FORMS.of(TNotify)
def _tnotify(cpp: Writer, op: TNotify) -> None:
    cpp.call(f"{_NAMESPACE}TNOTIFY", op.signal, op.value, f"{_NAMESPACE}NotifyOp::{camel(op.notify_op)}")


def _called(cpp: Writer, op: SignalTest) -> Expr:
    comparison = f"{_NAMESPACE}WaitCmp::{op.cmp.upper()}"
    return call(_function(op), cpp[op.signal], cpp[op.cmp_value], comparison)


@FORMS.of(TWait)
def _twait(cpp: Writer, op: TWait) -> None:
    cpp.line(f"{_called(cpp, op)};")


@FORMS.of(TTest)
def _ttest(cpp: Writer, op: TTest) -> None:
    cpp.declare(op.result, _called(cpp, op))


def _bytes_at(cpp: Writer, pointer: SSAValue) -> Expr:
    return cast("__gm__ uint8_t*", cpp[pointer])


@FORMS.of(BuildAsyncSession)
def _build_async_session(cpp: Writer, op: BuildAsyncSession) -> None:
    session, channel = cpp.variable(op.session, "session"), op.channel_group_idx
    config = (op.block_bytes or _DEFAULT_BLOCK_BYTES, op.comm_block_offset or 0, op.queue_num or 1)
    cpp.line(f"{cpp.type_of(op.session)} {session};")
    cpp.call(
        f"{_NAMESPACE}BuildAsyncSession",
        op.scratch,
        _bytes_at(cpp, op.workspace),
        session,
        f"{op.sync_id or 0}u",
        f"{_NAMESPACE}sdma::SdmaBaseConfig{{{', '.join(map(str, config))}}}",
        f"{AUTOMATIC_CHANNEL if channel in (None, -1) else channel}u",
        template=[_ENGINE],
    )


@FORMS.of(AsyncCopy)
def _async_copy(cpp: Writer, op: AsyncCopy) -> None:
    function = f"{_function(op)}<{_ENGINE}>"
    cpp.declare(op.event, call(function, cpp.arguments(op.inputs)))


@FORMS.of(EventQuery)
def _event_query(cpp: Writer, op: EventQuery) -> None:
    method = "Wait" if isinstance(op, WaitAsyncEvent) else "Test"
    cpp.declare(op.completed, cpp.member(op.event, f"{method}({cpp[op.session]})"))


@FORMS.of(MakePrefetchAsyncContext)
def _make_prefetch_async_context(cpp: Writer, op: MakePrefetchAsyncContext) -> None:
    cpp.line(f"{cpp.type_of(op.ctx)} {cpp.variable(op.ctx, 'context')}({_bytes_at(cpp, op.workspace)});")


@FORMS.of(GetPrefetchAsyncSession)
def _get_prefetch_async_session(cpp: Writer, op: GetPrefetchAsyncSession) -> None:
    # Not a copy: the first prefetch builds the session, and it may come after this op.
    cpp.bind(op.session, cpp.member(op.ctx, "session"))


@FORMS.of(TPrefetchAsync)
def _tprefetch_async(cpp: Writer, op: TPrefetchAsync) -> None:
    cpp.declare(op.event, call("TPREFETCH_ASYNC", cpp.arguments(op.inputs)))
