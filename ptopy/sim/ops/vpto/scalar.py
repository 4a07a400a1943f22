"""The scalar cache, which only the checker models."""

from ptopy.dialects import pto
from ptopy.dialects.utils.properties import unwrap
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor
from ptopy.target import Pipe, Space


@meaning(pto.LdDevOp, pipe=Pipe.S)
def ld_dev(core: Processor, op: pto.LdDevOp) -> None:
    core[op.value] = core.load(core[op.ptr].moved(core[op.offset]))


@meaning(pto.StDevOp, pipe=Pipe.S)
def st_dev(core: Processor, op: pto.StDevOp) -> None:
    core.store(core[op.ptr].moved(core[op.offset]), core[op.value], is_cached=False)


@meaning(pto.DcciOp)
def dcci(core: Processor, op: pto.DcciOp) -> None:
    if op.ptr.type.space is Space.GM and unwrap(op.lines) in (None, "CACHELINE_ALL", "CACHELINE_OUT"):
        core.flush(core[op.ptr] if op.extent.data == "SINGLE_CACHE_LINE" else None)


@meaning(pto.DsbOp)
def dsb(core: Processor, op: pto.DsbOp) -> None:
    """Each scalar access ends before the next here, and it is not taken to wait for the other pipes."""


@meaning(pto.GetL2CacheOffsetOp)
def get_l2_cache_offset(core: Processor, op: pto.GetL2CacheOffsetOp) -> None:
    """There is no L2 here, so an address is its own alias."""
    core[op.result] = 0
