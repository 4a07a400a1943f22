"""Cache upkeep and fences. Only the checker models the scalar cache: in a run each access reaches GM."""

from ptopy.dialects import pto
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.views import pointer_to
from ptopy.sim.processor import Processor


@meaning(pto.CmoCacheInvalidOp)
def cacheinvalid(core: Processor, op: pto.CmoCacheInvalidOp) -> None:
    core.flush(None if op.addr is None else pointer_to(core[op.addr]))


@meaning(pto.FenceBarrierAllOp)
def fence(core: Processor, op: pto.FenceBarrierAllOp) -> None:
    for pipe in op.drained_pipes():
        core.barrier(pipe)
