"""What each Vector op tells the passes, against what it does in the simulator."""

import numpy as np
import pytest
from paths import LIT

import ptopy
from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.functions import functions_in
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.sim.dtypes import numpy_dtype
from ptopy.sim.events import Observer
from ptopy.sim.parameters import parameter_name
from ptopy.sim.program import Program
from ptopy.sim.runner import choose_launch, execute

FAMILIES = LIT / "dialects" / "vector"
SOURCES = {
    f"{path.stem}-{index}": text
    for path in sorted(FAMILIES.glob("*.mlir"))
    if "ROUNDTRIP" in path.read_text()
    for index, text in enumerate(path.read_text().replace("\n  pto.trap", "").split("// -----"))
}


class Recorder(Observer):
    def __init__(self):
        self.events = []

    def work(self, event):
        self.events.append(event)


def argument_for(type_):
    if isinstance(type_, TileBufType):
        return np.full(type_.size // type_.element_size, 4, numpy_dtype(type_.dtype))
    return 1


@pytest.mark.parametrize("name", SOURCES)
def test_declared_effects_cover_the_executed_ones(name):
    program, recorder = Program(ptopy.parse(SOURCES[name]), None), Recorder()
    (function,) = functions_in(program.module)
    arguments = [argument_for(type_) for type_ in function.function_type.inputs.data]
    execute(program, choose_launch(program, None, 1), arguments, [recorder])
    assert recorder.events
    for event in recorder.events:
        phases = {phase.pipe: phase for phase in pipe_effects(event.op, event.core.arch)}
        assert event.pipe in phases, event.op.name
        phase = phases[event.pipe]
        reads, writes = ({*map(parameter_name, values)} for values in (phase.reads, phase.writes))
        assert {each.memory.name for each in event.reads} <= reads, event.op.name
        assert {each.memory.name for each in (*event.writes, *event.scratch)} == writes, event.op.name
