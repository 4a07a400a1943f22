"""Trace markers order nothing, even with `drain`: the C++ has them only in a traced build."""

from ptopy.dialects import pto
from ptopy.dialects.pto.trace import TraceOp
from ptopy.dialects.utils.properties import unwrap
from ptopy.sim.events import Mark
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor
from ptopy.target import Pipe


@meaning(pto.TraceMarkerOp, pto.TraceRecordOp)
def mark(core: Processor, op: TraceOp) -> None:
    if unwrap(op.only_on) not in (None, core.kind):
        return
    event = Mark(core, Pipe.S, op)
    for observer in core.machine.observers:
        observer.mark(event)
