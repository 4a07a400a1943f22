"""Flags and barriers between the pipes of one core."""

from ptopy.backend.cpp.expr import cast
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.flags import BarrierOp, DynamicFlagOp, StaticFlagOp
from ptopy.target import Pipe


@FORMS.of(StaticFlagOp, DynamicFlagOp)
def _flag(cpp: Writer, op: StaticFlagOp | DynamicFlagOp) -> None:
    event = op.event_id.data if isinstance(op, StaticFlagOp) else cast("event_t", cpp[op.event_id])
    cpp.line(f"{'set' if op.SETS else 'wait'}_flag({op.src_pipe.data}, {op.dst_pipe.data}, {event});")
    cpp.explain(op)


@FORMS.of(BarrierOp)
def _barrier(cpp: Writer, op: BarrierOp) -> None:
    # A5's Vector pipe is ordered, and has no barrier instruction.
    if not (cpp.arch.is_a5 and op.drained.data is Pipe.V):
        cpp.line(f"pipe_barrier({op.drained.data});")
        cpp.explain(op)
