"""Cache upkeep and fences. The simulator has no caches, so only the draining of pipes shows."""

from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor


@meaning(pto.CmoCacheInvalidOp)
def cacheinvalid(core: Processor, op: Operation) -> None:
    """Every access already goes straight to memory."""


@meaning(pto.FenceBarrierAllOp)
def fence(core: Processor, op: pto.FenceBarrierAllOp) -> None:
    for pipe in op.drained_pipes():
        core.barrier(pipe)
