"""Copies and signals between devices."""

from xdsl.ir import SSAValue

from ptopy.backend.cpp.expr import Expr, call, cast
from ptopy.backend.cpp.types import camel
from ptopy.backend.cpp.writer import FORMS, TYPES, Writer
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.collectives import Collective, CommTReduceOp
from ptopy.dialects.pto.comm import (
    CommTGetOp,
    CommTNotifyOp,
    CommTPutOp,
    CommTTestOp,
    CommTWaitOp,
    SignalTest,
)
from ptopy.dialects.pto.comm_async import (
    AUTOMATIC_CHANNEL,
    AsyncCopy,
    AsyncEventType,
    AsyncSessionType,
    CommBuildAsyncSessionOp,
    CommWaitAsyncEventOp,
    EventQuery,
    GetPrefetchAsyncSessionOp,
    MakePrefetchAsyncContextOp,
    PrefetchAsyncContextType,
    TPrefetchAsyncOp,
)
from ptopy.dialects.utils.properties import unwrap

_NAMESPACE = "pto::comm::"
_ENGINE = f"{_NAMESPACE}DmaEngine::SDMA"
_DEFAULT_BLOCK_BYTES = 1024 * 1024  # as in the library

TYPES.add(
    {
        AsyncSessionType: lambda cpp, type_: f"{_NAMESPACE}AsyncSession",
        AsyncEventType: lambda cpp, type_: f"{_NAMESPACE}AsyncEvent",
        PrefetchAsyncContextType: lambda cpp, type_: "pto::PrefetchAsyncContext",
    }
)


def _function(op: PtoOp) -> str:
    return _NAMESPACE + op.name.rpartition(".")[2].upper()


@FORMS.of(CommTPutOp, CommTGetOp)
def _point_to_point(cpp: Writer, op: CommTPutOp | CommTGetOp) -> None:
    adds = isinstance(op, CommTPutOp) and op.atomic_type.data == "atomic_add"
    cpp.call(_function(op), *op.operands, template=["pto::AtomicType::AtomicAdd"] * adds)


@FORMS.of(Collective)
def _collective(cpp: Writer, op: Collective) -> None:
    reduction = (
        f"{_NAMESPACE}ReduceOp::{op.reduce_op.data.title()}" if isinstance(op, CommTReduceOp) else None
    )
    cpp.call(_function(op), _declare_group(cpp, op), op.operands[0], *op.staging, reduction)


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
    cpp.line(f"{_NAMESPACE}ParallelGroup<{spelled}> {group}({array}, {len(members)}, {op.root.value.data});")
    return group


@FORMS.of(CommTNotifyOp)
def _tnotify(cpp: Writer, op: CommTNotifyOp) -> None:
    cpp.call(f"{_NAMESPACE}TNOTIFY", op.signal, op.value, f"{_NAMESPACE}NotifyOp::{camel(op.notify_op.data)}")


def _called(cpp: Writer, op: SignalTest) -> Expr:
    comparison = f"{_NAMESPACE}WaitCmp::{op.cmp.data.upper()}"
    return call(_function(op), cpp[op.signal], cpp[op.cmp_value], comparison)


@FORMS.of(CommTWaitOp)
def _twait(cpp: Writer, op: CommTWaitOp) -> None:
    cpp.line(f"{_called(cpp, op)};")


@FORMS.of(CommTTestOp)
def _ttest(cpp: Writer, op: CommTTestOp) -> None:
    cpp.declare(op.result, _called(cpp, op))


def _bytes_at(cpp: Writer, pointer: SSAValue) -> Expr:
    return cast("__gm__ uint8_t*", cpp[pointer])


@FORMS.of(CommBuildAsyncSessionOp)
def _build_async_session(cpp: Writer, op: CommBuildAsyncSessionOp) -> None:
    session, channel = cpp.variable(op.session, "session"), unwrap(op.channel_group_idx)
    config = (
        unwrap(op.block_bytes) or _DEFAULT_BLOCK_BYTES,
        unwrap(op.comm_block_offset) or 0,
        unwrap(op.queue_num) or 1,
    )
    cpp.line(f"{cpp.type_of(op.session)} {session};")
    cpp.call(
        f"{_NAMESPACE}BuildAsyncSession",
        op.scratch,
        _bytes_at(cpp, op.workspace),
        session,
        f"{unwrap(op.sync_id) or 0}u",
        f"{_NAMESPACE}sdma::SdmaBaseConfig{{{', '.join(map(str, config))}}}",
        f"{AUTOMATIC_CHANNEL if channel in (None, -1) else channel}u",
        template=[_ENGINE],
    )


@FORMS.of(AsyncCopy)
def _async_copy(cpp: Writer, op: AsyncCopy) -> None:
    function = f"{_function(op)}<{_ENGINE}>"
    cpp.declare(op.event, call(function, cpp.arguments(op.operands)))


@FORMS.of(EventQuery)
def _event_query(cpp: Writer, op: EventQuery) -> None:
    method = "Wait" if isinstance(op, CommWaitAsyncEventOp) else "Test"
    cpp.declare(op.completed, cpp.member(op.event, f"{method}({cpp[op.session]})"))


@FORMS.of(MakePrefetchAsyncContextOp)
def _make_prefetch_async_context(cpp: Writer, op: MakePrefetchAsyncContextOp) -> None:
    cpp.line(f"{cpp.type_of(op.ctx)} {cpp.variable(op.ctx, 'context')}({_bytes_at(cpp, op.workspace)});")


@FORMS.of(GetPrefetchAsyncSessionOp)
def _get_prefetch_async_session(cpp: Writer, op: GetPrefetchAsyncSessionOp) -> None:
    # Not a copy: the first prefetch builds the session, and it may come after this op.
    cpp.bind(op.session, cpp.member(op.ctx, "session"))


@FORMS.of(TPrefetchAsyncOp)
def _tprefetch_async(cpp: Writer, op: TPrefetchAsyncOp) -> None:
    cpp.declare(op.event, call("TPREFETCH_ASYNC", cpp.arguments(op.operands)))
