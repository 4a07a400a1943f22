"""Locks, fences, and the counters between cores."""

from ptopy.backend.cpp.expr import Expr, call, cast, index_literal
from ptopy.backend.cpp.types import View, padded, view_spelling
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.cross_core import CrossCoreOp, SetFftsOp
from ptopy.dialects.pto.events import TSyncOp
from ptopy.dialects.pto.fences import CmoCacheInvalidOp, FenceBarrierAllOp
from ptopy.dialects.pto.locks import DynamicLockOp, StaticLockOp
from ptopy.dialects.pto.op_classes import pipe_behind
from ptopy.dialects.pto.syncall import WORKSPACE_WORDS, SyncAllOp
from ptopy.dialects.pto.types import PtrType, ViewType
from ptopy.dialects.utils.properties import unwrap

# The library's CPU mode runs each core in order, and lacks these built-ins.
_NO_LOCKS_ON_THE_CPU = """#if defined(__CPU_SIM) && !defined(get_buf)
#define get_buf(...)
#define rls_buf(...)
#endif"""


@FORMS.of(StaticLockOp, DynamicLockOp)
def _lock(cpp: Writer, op: StaticLockOp | DynamicLockOp) -> None:
    lock = str(op.buf_id.value.data) if isinstance(op, StaticLockOp) else op.buf_id
    cpp.preamble["get_buf"] = _NO_LOCKS_ON_THE_CPU
    cpp.call("get_buf" if op.ACQUIRES else "rls_buf", pipe_behind(op.op_type), lock, str(op.mode.value.data))
    cpp.explain(op)


@FORMS.of(TSyncOp)
def _tsync(cpp: Writer, op: TSyncOp) -> None:
    cpp.call("TSYNC", *op.events)


@FORMS.of(CmoCacheInvalidOp)
def _cache_invalid(cpp: Writer, op: CmoCacheInvalidOp) -> None:
    if op.addr is None:
        address, extent = Expr("0"), "ENTIRE_DATA_CACHE"
    else:
        is_view = isinstance(op.addr.type, ViewType)
        address, extent = (
            cpp.member(op.addr, "data()") if is_view else cpp[op.addr],
            "SINGLE_CACHE_LINE",
        )
    cpp.call("dcci", cast("__gm__ void*", address), f"cache_line_t::{extent}")


@FORMS.of(FenceBarrierAllOp)
def _fence_barrier_all(cpp: Writer, op: FenceBarrierAllOp) -> None:
    for pipe in op.drained_pipes():
        cpp.call("pipe_barrier", pipe)
    if op.scope.data != "local_memory":
        cpp.call("dsb", "DSB_DDR")


@FORMS.of(SetFftsOp)
def _set_ffts(cpp: Writer, op: SetFftsOp) -> None:
    cpp.call("set_ffts_base_addr", cast("uint64_t", cpp[op.ffts]))


@FORMS.of(CrossCoreOp)
def _cross_core_op(cpp: Writer, op: CrossCoreOp) -> None:
    if not cpp.arch.is_a5 and not any(isinstance(op, SetFftsOp) for op in cpp.ops):
        raise op.error(
            f"needs a pto.set_ffts in its function on {cpp.arch}",
            "pass the runtime's FFTS block as a !pto.ptr<i64> and give it to pto.set_ffts first",
        )
    event = Expr(str(unwrap(op.event_id))) if op.event_id_dyn is None else cpp[op.event_id_dyn]
    if op.is_point_to_point(cpp.arch):
        cpp.call(f"__builtin_cce_{'set' if op.SETS else 'wait'}_intra_block", op.queue.data, event)
    elif op.SETS:
        cpp.call("__builtin_cce_ffts_cross_core_sync", op.queue.data, call("getFFTSMsg", str(op.mode), event))
    else:
        cpp.call("__builtin_cce_wait_flag_dev", event)


_CORE_TYPES = {"aiv_only": "AIVOnly", "aic_only": "AICOnly", "mix": "Mix"}


@FORMS.of(SyncAllOp)
def _sync_all(cpp: Writer, op: SyncAllOp) -> None:
    cores, workspace = f"SyncCoreType::{_CORE_TYPES[op.core_type.data]}", op.gm_workspace
    if workspace is None:
        cpp.call("SYNCALL", template=[cores])
        return
    view = _as_view(cpp, cpp[workspace]) if isinstance(workspace.type, PtrType) else workspace
    used = "0" if op.used_cores is None else op.used_cores
    cpp.call("SYNCALL", view, used, template=["SyncAllMode::Soft", cores])


def _as_view(cpp: Writer, pointer: Expr) -> str:
    """Declare the workspace behind a pointer, since the library takes it by reference."""
    line = View(pointer, index_literal(0), [index_literal(WORKSPACE_WORDS)], [index_literal(1)], "nd")
    shape, strides = ([number.integer for number in part] for part in padded(line))
    name = cpp.names.fresh("workspace")
    cpp.line(f"{view_spelling('i32', shape, strides, 'nd')} {name}({pointer});")
    return name
