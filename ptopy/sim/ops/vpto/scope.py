"""Vector scopes, and the barriers within them."""

from ptopy.dialects import pto
from ptopy.dialects.vpto.scope import BARRIERS
from ptopy.sim.events import Steps
from ptopy.sim.in_flight import fence, vector_scope
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor
from ptopy.target import Pipe


@meaning(pto.VecScopeOp, pipe=Pipe.V)
def vecscope(core: Processor, op: pto.VecScopeOp) -> Steps[None]:
    with vector_scope(core):
        yield from core.run_block(op.body.block)


@meaning(pto.MemBarOp)
def mem_bar(core: Processor, op: pto.MemBarOp) -> None:
    fence(core, BARRIERS[op.kind.data])
