"""Locks, fences, and the counters between cores."""

from __future__ import annotations

from ptopy.backend.cpp.expr import Expr, call, cast, index_literal
from ptopy.backend.cpp.types import View, padded, view_spelling
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.cross_core import CrossCoreOp, SetFfts
from ptopy.dialects.pto.events import TSync
from ptopy.dialects.pto.fences import CacheInvalid, FenceBarrierAll
from ptopy.dialects.pto.locks import DynamicLockOp, StaticLockOp
from ptopy.dialects.pto.syncall import WORKSPACE_WORDS, SyncAll
from ptopy.dialects.pto.types import PtrType, ViewType


@FORMS.of(StaticLockOp, DynamicLockOp)
def _lock(cpp: Writer, op: StaticLockOp | DynamicLockOp) -> None:
    lock = str(op.buf_id) if isinstance(op, StaticLockOp) else op.buf_id
    cpp.call("get_buf" if op.acquires else "rls_buf", op.op_type, lock, str(op.mode))


@FORMS.of(TSync)
def _tsync(cpp: Writer, op: TSync) -> None:
    cpp.call("TSYNC", *op.events)


@FORMS.of(CacheInvalid)
def _cache_invalid(cpp: Writer, op: CacheInvalid) -> None:
    if op.addr is None:
        address, extent = Expr("0"), "ENTIRE_DATA_CACHE"
    else:
        is_view = isinstance(op.addr.type, ViewType)
        address, extent = (
            cpp.member(op.addr, "data()") if is_view else cpp[op.addr],
            "SINGLE_CACHE_LINE",
        )
    cpp.call("dcci", cast("__gm__ void*", address), f"cache_line_t::{extent}")


@FORMS.of(FenceBarrierAll)
def _fence_barrier_all(cpp: Writer, op: FenceBarrierAll) -> None:
    for pipe in op.drained_pipes():
        cpp.call("pipe_barrier", pipe)
    if op.scope != "local_memory":
        cpp.call("dsb", "DSB_DDR")


@FORMS.of(SetFfts)
def _set_ffts(cpp: Writer, op: SetFfts) -> None:
    cpp.call("set_ffts_base_addr", cast("uint64_t", cpp[op.ffts]))


@FORMS.of(CrossCoreOp)
def _cross_core_op(cpp: Writer, op: CrossCoreOp) -> None:
    if not cpp.arch.is_a5 and not any(isinstance(op, SetFfts) for op in cpp.ops):
        raise op.error(
            f"needs a pto.set_ffts in its function on {cpp.arch}",
            "pass the runtime's FFTS block as a !pto.ptr<i64> and give it to pto.set_ffts first",
        )
    event = Expr(str(op.event_id)) if op.event_id_dyn is None else cpp[op.event_id_dyn]
    if op.is_point_to_point(cpp.arch):
        cpp.call(f"__builtin_cce_{'set' if op.sets else 'wait'}_intra_block", op.queue, event)
    elif op.sets:
        cpp.call("__builtin_cce_ffts_cross_core_sync", op.queue, call("getFFTSMsg", str(op.mode), event))
    else:
        cpp.call("__builtin_cce_wait_flag_dev", event)


_CORE_TYPES = {"aiv_only": "AIVOnly", "aic_only": "AICOnly", "mix": "Mix"}


@FORMS.of(SyncAll)
def _sync_all(cpp: Writer, op: SyncAll) -> None:
    cores, workspace = f"SyncCoreType::{_CORE_TYPES[op.core_type]}", op.gm_workspace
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
