"""Trace markers order nothing, even with `drain`: the C++ has them only in a traced build."""

from __future__ import annotations

from ptopy.dialects.pto.trace import TraceOp
from ptopy.sim.events import Mark
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor
from ptopy.target import Pipe


@meaning("pto.trace_marker", "pto.trace_record")
def mark(core: Processor, op: TraceOp) -> None:
    if op.only_on not in (None, core.kind):
        return
    event = Mark(core, Pipe.S, op)
    for observer in core.machine.observers:
        observer.mark(event)
