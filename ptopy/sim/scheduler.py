"""Takes turns between the cores of a launch."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from xdsl.dialects.func import FuncOp

from ptopy.sim.events import Stall, Steps
from ptopy.sim.findings import Fault
from ptopy.sim.launch import Start
from ptopy.sim.machine import Machine
from ptopy.sim.ops.control import run_function
from ptopy.sim.processor import Processor

Arguments = Callable[[Processor, FuncOp], Sequence[object]]


def run_launch(machine: Machine[Processor], arguments: Arguments) -> None:
    """Run the launch to its end, or to a deadlock. `arguments` gives those of a core and its function."""
    for blocks in machine.launch.waves():
        if not _execute_wave(machine, machine.launch.starts(blocks), arguments):
            return
        if machine.has_data:
            machine.release_local_memories()


def _execute_wave(machine: Machine[Processor], starts: Sequence[Start], arguments: Arguments) -> bool:
    """Run each core until it waits, in turn. The result is whether all returned."""
    machine.state, machine.at_end = {}, {}
    machine.cores = [Processor(machine, start) for start in starts]
    running = {
        core: _unnested(_life(machine, core, start.function, arguments(core, start.function)))
        for core, start in zip(machine.cores, starts, strict=True)
    }
    stalls: dict[Processor, Stall] = {}
    with np.errstate(all="ignore"):
        while running:
            moved = False
            for core in list(running):
                if core in stalls and not stalls[core].is_ready():
                    continue
                moved = True
                stalls.pop(core, None)
                machine.resume(core)
                if (stall := next(running[core], None)) is None:
                    del running[core]
                else:
                    stalls[core] = stall
            if not moved:
                _report_deadlock(machine, [stalls[core] for core in running])
                return False
    for final_check in machine.at_end.values():
        final_check()
    return True


def _unnested(steps: Steps[None]) -> Iterator[Stall]:
    """Calls may nest deeper than Python's stack allows, so each callee's steps are run from here."""
    waiting: list[Iterator[Any]] = [steps]
    while waiting:
        if (met := next(waiting[-1], None)) is None:
            waiting.pop()
        elif isinstance(met, Stall):
            yield met
        else:
            waiting.append(met)


def _life(
    machine: Machine[Processor], core: Processor, function: FuncOp, arguments: Sequence[object]
) -> Steps[None]:
    core.returned = yield from run_function(core, function, arguments)
    for finish in core.at_exit:
        yield from finish() or ()
    for observer in machine.observers:
        observer.exit(core)


def _report_deadlock(machine: Machine[Processor], stalls: list[Stall]) -> None:
    first, *others = stalls
    waiting = {stall.core for stall in stalls}
    returned = [core.name for core in machine.cores if core not in waiting]
    message = f"hangs: {first.core.name} waits for {first.wanted}"
    if returned:
        message += f", and {', '.join(returned)} {'has' if len(returned) == 1 else 'have'} returned"
    related = [(stall.op, f"holds {stall.core.name}, which waits for {stall.wanted}") for stall in others]
    cycle = [{"core": stall.core.name, "waits_for": stall.wanted} for stall in stalls]
    machine.report(Fault("hang", first.op, message, related=related, details={"cycle": cycle}))
