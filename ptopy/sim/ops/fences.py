"""Cache upkeep and fences. The simulator has no caches, so only the draining of pipes shows."""

from __future__ import annotations

from ptopy.dialects.pto.fences import FenceBarrierAll
from ptopy.ir import Op
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor


@meaning("pto.cmo.cacheinvalid")
def cacheinvalid(core: Processor, op: Op) -> None:
    """Every access already goes straight to memory."""


@meaning("pto.fence.barrier_all")
def fence(core: Processor, op: FenceBarrierAll) -> None:
    for pipe in op.drained_pipes():
        core.barrier(pipe)
