"""The flag of each box of the accumulator, by which products and the fixpipe order themselves.

A product with a phase waits until its boxes' flags are down, and a final one raises them. A copy with a
phase waits until they are up, and a final one lowers them (common/type.hpp, docs/isa/cube/ops/mad/mad.md).
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial

from ptopy.sim.events import Signal
from ptopy.sim.findings import Fault
from ptopy.sim.footprint import Pattern
from ptopy.sim.ops.flags import severity
from ptopy.sim.processor import Processor
from ptopy.sim.values import Buffer, Memory
from ptopy.target import Pipe

PHASES = ("partial", "final")

_BOX_BYTES = 1024
Flags = dict[tuple[Memory, int], Signal]  # the latest change of each: on M it raised the flag


@contextmanager
def unit_flags(core: Processor, phase: str | None, tile: Buffer) -> Iterator[None]:
    """Put it around the op's accesses. `tile` is the part of the accumulator that they touch."""
    if phase not in PHASES:
        yield
        return
    if "unit flags" not in core.state:
        core.at_exit.append(partial(_check_lowered, core))
    flags: Flags = core.state.setdefault("unit flags", {})
    footprint, pipe = tile.footprint, core.pipe
    assert pipe is not None
    boxes = [(footprint.memory, box) for box in _boxes(footprint.origin, footprint.pattern)]
    changes = list(dict.fromkeys(flags.get(box) for box in boxes))
    for change in changes:
        if (change is not None and change.pipe is Pipe.M) == (pipe is Pipe.M):
            core.machine.report(_hang(core, change))
    core.wait(pipe, [change for change in changes if change is not None and change.pipe is not pipe])
    yield
    if phase == "final":
        flags.update(dict.fromkeys(boxes, core.signal(pipe, ("unit",))))


@lru_cache(256)
def _boxes(origin: int, pattern: Pattern) -> list[int]:
    starts = [origin + start for start in pattern.starts().tolist() if pattern.length]
    return [box for at in starts for box in range(at // _BOX_BYTES, -(-(at + pattern.length) // _BOX_BYTES))]


def _hang(core: Processor, change: Signal | None) -> Fault:
    if change is not None and change.pipe is Pipe.M:
        message = "hangs: it waits for a unit flag of its accumulator to be lowered, which nothing has done"
        fix, did = "store all of the earlier product with stPhase final first", "raised it"
    else:
        message = "hangs: it waits for a unit flag of its accumulator, which is not raised"
        fix, did = "give the last product before it accPhase final", "lowered it"
    return Fault("hang", core.op, message, severity(core), [(change.op, did)] if change else [], fix)


def _check_lowered(core: Processor) -> None:
    flags: Flags = core.state["unit flags"]
    for op in dict.fromkeys(change.op for change in flags.values() if change.pipe is Pipe.M):
        message = "leaves a unit flag raised at exit, where the next product with a phase will wait for it"
        fix = "store all of this product with stPhase final"
        core.machine.report(Fault("leftover-flag", op, message, severity(core), fix=fix))
