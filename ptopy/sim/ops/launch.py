"""Where in the launch grid a core is."""

from __future__ import annotations

from collections.abc import Callable

from ptopy.ir import Op
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor
from ptopy.target import Core

_QUERIES: dict[str, Callable[[Processor], int]] = {
    "pto.get_block_idx": lambda core: core.block,
    "pto.get_block_num": lambda core: core.machine.launch.blocks,
    "pto.get_subblock_idx": lambda core: core.lane,
    "pto.get_subblock_num": lambda core: core.machine.launch.lanes if core.kind is Core.VECTOR else 1,
}


@meaning(*_QUERIES)
def query(core: Processor, op: Op) -> None:
    name = op.name.removeprefix("pto.get_")
    core[op.results[0]] = core.machine.launch_value(core, name, _QUERIES[op.name](core))
