"""Loads that would otherwise be issued only when the scalar unit has stopped waiting."""

from functools import partial

from xdsl.dialects.scf import ForOp

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.fifo import Transfer
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.transfers import TLoadOp
from ptopy.dialects.utils.traversal import ops_of, walk
from ptopy.passes.optimize.multi_buffer import best_with_slots
from ptopy.passes.optimize.skew import Stages, nodes_of, skew, stages_of
from ptopy.passes.optimize.storage.webs import Webs
from ptopy.passes.optimize.trial import Optimization, Remarks, Trial, gains
from ptopy.target import Arch, Pipe

_MOST_TRIED = 3  # loops in one function
_LEAST_GAIN = 0.03


class PrefetchLoads(Optimization):
    """Issue a loop's loads a trip ahead, where the scalar unit waits in each trip."""

    name = "pto-prefetch-loads"

    def improve(self, trial: Trial) -> None:
        webs = trial.webs
        loops = [
            (number, op)
            for number, op in enumerate(webs.body.ops)
            if isinstance(op, ForOp) and _stages(op, webs)
        ]
        best, chosen = None, None
        for number, loop in loops[:_MOST_TRIED]:
            spaces = dict.fromkeys(web.space for web in webs.under(loop) if not web.is_pinned)
            rival = best_with_slots(trial, spaces)
            times = trial.times(change := partial(_prefetch, number))
            if gains(times, best or rival, _LEAST_GAIN):
                best, chosen = times, change
        if chosen:
            trial.keep(chosen, best)


def _prefetch(number: int, webs: Webs) -> Remarks | None:
    loop = webs.body.ops[number]
    assert isinstance(loop, ForOp)
    remarks = skew(loop, stages, 1, 2, webs) if (stages := _stages(loop, webs)) else None
    return None if remarks is None else [(loop, "issues its loads a trip ahead"), *remarks]


def _stages(loop: ForOp, webs: Webs) -> Stages | None:
    if not webs.body.is_followed(loop) or not any(
        _stops_issue(op, webs.body.arch) for op in ops_of(loop, PtoOp)
    ):
        return None
    stages = stages_of(loop, [op for op in nodes_of(loop, webs) if isinstance(op, TLoadOp)], webs)
    moves_fifo = stages and any(isinstance(each, Transfer) for op in stages.early for each in (op, *walk(op)))
    return None if moves_fifo else stages


def _stops_issue(op: PtoOp, arch: Arch) -> bool:
    """Whether the scalar unit waits for another pipe there."""
    on_tiles = (
        e
        for e in pipe_effects(op, arch)
        if any(isinstance(v.type, TileBufType) for v in (*e.reads, *e.writes))
    )
    waits = any(target is Pipe.S for _, target, _ in op.reserved_events(arch))
    return waits or any(effect.pipe is Pipe.S for effect in on_tiles)
