"""Where in the launch grid a core is."""

from collections.abc import Callable

from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor
from ptopy.target import Core

_ANSWERS: dict[str, Callable[[Processor], int]] = {
    "block_idx": lambda core: core.block,
    "block_num": lambda core: core.machine.launch.blocks,
    "subblock_idx": lambda core: core.lane,
    "subblock_num": lambda core: core.machine.launch.lanes if core.kind is Core.VECTOR else 1,
}


def answer(core: Processor, query: str) -> int:
    return _ANSWERS[query](core)


@meaning(pto.GetBlockIdxOp, pto.GetBlockNumOp, pto.GetSubblockIdxOp, pto.GetSubblockNumOp)
def query(core: Processor, op: Operation) -> None:
    name, result = op.name.removeprefix("pto.get_"), op.results[0]
    core[result] = core.machine.launch_value(core, result, name, answer(core, name))
