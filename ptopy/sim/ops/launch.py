"""Where in the launch grid a core is."""

from collections.abc import Callable

from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor
from ptopy.target import Core

_QUERIES: dict[type[Operation], Callable[[Processor], int]] = {
    pto.GetBlockIdxOp: lambda core: core.block,
    pto.GetBlockNumOp: lambda core: core.machine.launch.blocks,
    pto.GetSubblockIdxOp: lambda core: core.lane,
    pto.GetSubblockNumOp: lambda core: core.machine.launch.lanes if core.kind is Core.VECTOR else 1,
}


@meaning(*_QUERIES)
def query(core: Processor, op: Operation) -> None:
    name = op.name.removeprefix("pto.get_")
    core[op.results[0]] = core.machine.launch_value(core, name, _QUERIES[type(op)](core))
