"""Library macros run on several pipes. What an op declares must cover what the simulator does."""

import numpy as np
import pytest
from simulate import run_op, scalar, tile, view

from ptopy.dialects.pto.effects import pipe_effects
from ptopy.sim import runner
from ptopy.sim.events import Observer

ROWS, INTS = np.ones((8, 8), np.float32), np.zeros((8, 8), np.int32)
OPERANDS = {
    **dict.fromkeys("abc", tile(ROWS)),
    **dict.fromkeys("mn", view(ROWS)),
    **dict.fromkeys("ijt", tile(INTS)),
    "r": tile(INTS[:1]),
    "half": tile(ROWS[:4]),
    "k": scalar(1, "f32"),
}
MACROS = [
    "tgather ins(%a, %i, %t : $a, $i, $t) outs(%b : $b)",
    "tgather ins(%a, %k, %t : $a, $k, $t) outs(%i, %j : $i, $j)",
    "tscatter ins(%a, %i : $a, $i) outs(%b : $b)",
    'tscatter ins(%half, {maskPattern = #pto.mask_pattern<P0101>} : $half, "col") outs(%b : $b)',
    "mgather ins(%m, %r : $m, $r) outs(%b : $b) {coalesce = #pto<coalesce row>}",
    "mgather ins(%m, %i : $m, $i) outs(%b : $b) {coalesce = #pto<coalesce elem>}",
    "mscatter ins(%a, %r : $a, $r) outs(%m : $m) {coalesce = #pto<coalesce row>}",
    "mscatter ins(%a, %i : $a, $i) outs(%m : $m) {coalesce = #pto<coalesce elem>}",
    "comm.tput(%m, %n, buf(%a, %b) : $m, $n, $a, $b)",
    "comm.tbroadcast(%m, recv(%a), group(%n) : $m, $a, $n) {root = 0 : i32}",
    "comm.treduce(%m, %c, recv(%a), group(%n) : $m, $c, $a, $n)"
    " {reduceOp = #pto<reduce_op sum>, root = 0 : i32}",
]


class Touches(Observer):
    def __init__(self):
        self.count = 0

    def work(self, event):
        core, phases = event.core, pipe_effects(event.op, event.core.arch)
        own = [phase for phase in phases if phase.pipe is event.pipe]
        written = {core[value].memory for phase in own for value in phase.writes}
        read = {core[value].memory for phase in own for value in phase.reads}
        assert {each.memory for each in (*event.writes, *event.scratch)} <= written
        assert {each.memory for each in event.reads} <= read | written
        self.count += 1


@pytest.mark.parametrize("arch", ["a3", "a5"])
@pytest.mark.parametrize("macro", MACROS)
def test_phases_cover_every_access(macro, arch, monkeypatch):
    touches, execute = Touches(), runner.execute
    monkeypatch.setattr(runner, "execute", lambda *given: execute(*given[:3], [touches]))
    run_op(f"pto.{macro}", arch, **OPERANDS)
    assert touches.count
