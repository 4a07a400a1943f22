"""Flags and barriers between the pipes of one core."""

from __future__ import annotations

from ptopy.backend.cpp.expr import cast
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.flags import Barrier, DynamicFlagOp, StaticFlagOp
from ptopy.target import Pipe


@FORMS.of(StaticFlagOp, DynamicFlagOp)
def _flag(cpp: Writer, op: StaticFlagOp | DynamicFlagOp) -> None:
    event = op.event_id if isinstance(op, StaticFlagOp) else cast("event_t", cpp[op.event_id])
    cpp.line(f"{'set' if op.sets else 'wait'}_flag({op.src_pipe}, {op.dst_pipe}, {event});")


@FORMS.of(Barrier)
def _barrier(cpp: Writer, op: Barrier) -> None:
    # A5's Vector pipe is ordered, and has no barrier instruction.
    if not (cpp.arch.is_a5 and op.drained is Pipe.V):
        cpp.line(f"pipe_barrier({op.drained});")
