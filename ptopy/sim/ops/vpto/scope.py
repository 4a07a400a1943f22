"""Vector scopes. Within one, the hardware does not hold a load back for a store to the same bytes."""

from collections import defaultdict
from collections.abc import Iterator

from ptopy.dialects import pto
from ptopy.dialects.vpto.types import REGISTER_BYTES
from ptopy.sim.events import Steps
from ptopy.sim.findings import Fault
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor
from ptopy.sim.values import Footprint, Memory
from ptopy.target import Pipe

_STORES = "stores in flight"


@meaning(pto.VecScopeOp, pipe=Pipe.V)
def vecscope(core: Processor, op: pto.VecScopeOp) -> Steps[None]:
    core.state[_STORES] = defaultdict(dict)
    yield from core.run_block(op.body.block)
    core.state[_STORES] = None


@meaning(pto.MemBarOp)
def mem_bar(core: Processor, op: pto.MemBarOp) -> None:
    if op.kind.data in ("VV_ALL", "VST_VLD") and (stores := core.state.get(_STORES)):
        stores.clear()


def _pages(touched: Footprint) -> Iterator[tuple[Memory, int]]:
    first, last = touched.low // REGISTER_BYTES, (touched.high - 1) // REGISTER_BYTES
    return ((touched.memory, page) for page in range(first, last + 1))


def note_store(core: Processor, stored: Footprint) -> None:
    if (stores := core.state.get(_STORES)) is not None:
        for page in _pages(stored):
            stores[page][stored.low, stored.high] = core.op


def check_load(core: Processor, loaded: Footprint) -> None:
    stores = core.state.get(_STORES) or {}
    for page in _pages(loaded):
        for (start, end), store in stores.get(page, {}).items():
            low, high, memory = max(start, loaded.low), min(end, loaded.high), loaded.memory
            if low < high:
                message = f"reads bytes {low} to {high} of {memory.name}, in a RAW race within a vector scope"
                related = [(store, "writes them, and may not have finished")]
                fix = 'put pto.mem_bar "VST_VLD" between the two'
                details = {"hazard": "RAW", "memory": memory.name, "space": "vec", "bytes": [low, high]}
                details |= {"cores": [core.name] * 2, "pipes": [str(Pipe.V)] * 2}
                core.machine.report(Fault("race", core.op, message, "error", related, fix, details))
