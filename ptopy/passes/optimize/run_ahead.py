"""Cores that take turns: each pushes, and then waits for the other's answer before it goes on."""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.scf import ForOp
from xdsl.ir import Operation

from ptopy.analysis.region_flow import LOOPS, trip_count
from ptopy.diagnostics import counted
from ptopy.dialects.pto.pipes import InternalTransfer, TFreeOp, TPopOp, TPushOp
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.traversal import ops_of, parent_of
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.optimize.fifo_order import Fifo, FifoStep, Side, is_sound
from ptopy.passes.optimize.multi_buffer import with_slots
from ptopy.passes.optimize.skew import Stages, skew, stages_of
from ptopy.passes.optimize.storage.webs import Webs
from ptopy.passes.optimize.sure_branches import inline_if_sure
from ptopy.passes.optimize.timing import Program
from ptopy.passes.optimize.trial import Change, Remarks, Times, Trial, gains, times_of, trials_in
from ptopy.target import Core

_MOST_LEAD = 2
_LEAST_GAIN = 0.03


class _End(NamedTuple):
    """The loop that holds all the FIFO steps of one core."""

    trial: Trial
    core: Core
    loop: ForOp
    stages: Stages | None


class RunAhead(Pass):
    """Let a FIFO's producer run some trips ahead, so that the Cube and Vector cores work at the same time."""

    name = "pto-run-ahead"

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        steps = ops_of(module, InternalTransfer)
        if not any(parent_of(op, ForOp) for op in steps):
            return
        for op in steps:  # a skew that was taken out by hand leaves its guard behind
            inline_if_sure(op.parent_op())
        steps = ops_of(module, InternalTransfer)
        ends = [end for trial in trials_in(module, ctx) for core in Core if (end := _end_of(trial, core))]
        if not _are_in_step(ends, steps):
            for loop in dict.fromkeys(parent_of(op, ForOp) for op in steps if isinstance(op, TPushOp)):
                if loop is not None:
                    ctx.remark(
                        loop, "does not run ahead: the cores' loops do not take one entry of each FIFO a trip"
                    )
            return
        choices = [range(_MOST_LEAD + 1) if end.stages else [0] for end in ends]
        if all(len(each) == 1 for each in choices):
            return
        best, chosen = _times(ends, (0, 0)), None
        for leads in product(*choices):
            if any(leads) and _is_sound(ends, leads, steps):
                times = _times(ends, leads)
                if best and gains(times, best, _LEAST_GAIN):
                    best, chosen = times, leads
        for trial, change in _changes(ends, chosen).items() if chosen else ():
            trial.keep(change)
        for end in () if chosen else (end for end in ends if end.stages):
            ctx.remark(end.loop, "does not run ahead: that would not be faster with these slots")


def _transfers(op: Operation, core: Core) -> list[InternalTransfer]:
    return [each for each in ops_of(op, InternalTransfer) if each.core(arch_of(each)) is core]


def _end_of(trial: Trial, core: Core) -> _End | None:
    holders = {each.parent_op() for each in _transfers(trial.function, core)}
    if len(holders) != 1 or not isinstance(loop := holders.pop(), ForOp):
        return None
    return _End(trial, core, loop, _stages(loop, core, trial.webs))


def _stages(loop: ForOp, core: Core, webs: Webs) -> Stages | None:
    """The early part ends with the first push, and the late part must wait for an answer."""
    pushes = [op for op in _transfers(loop, core) if isinstance(op, TPushOp)]
    stages = stages_of(loop, pushes[:1], webs) if webs.body.is_followed(loop) else None
    return stages if stages and any(isinstance(op, TPopOp) for op in stages.late) else None


def _are_in_step(ends: Sequence[_End], steps: Sequence[InternalTransfer]) -> bool:
    if sorted(end.core for end in ends) != sorted(Core) or ends[0].loop is ends[1].loop:
        return False
    inside = [step for end in ends for step in _fifo_steps(_transfers(end.loop, end.core))]
    is_once = len(set(inside)) == len(inside) == 3 * len({step.fifo for step in inside})
    is_all = all(
        op.parent_op() in (ends[0].loop, ends[1].loop) and op.init.flag_base is not None for op in steps
    )
    shapes = {(trip_count(end.loop), parent_of(end.loop, ForOp) is None) for end in ends}
    return is_once and is_all and len(shapes) == 1


def _fifo_steps(ops: Sequence[Operation]) -> Iterator[FifoStep]:
    for op in (each for each in ops if isinstance(each, InternalTransfer)):
        fifo, is_staged = op.fifo_key, op.init.gm_ring is not None
        if isinstance(op, TPushOp | TPopOp):
            yield FifoStep(fifo, "push" if op.PRODUCES else "pop")
        if isinstance(op, TPopOp if is_staged else TFreeOp):
            yield FifoStep(fifo, "free")


def _is_sound(ends: Sequence[_End], leads: Sequence[int], steps: Sequence[InternalTransfer]) -> bool:
    sides = []
    for end, lead in zip(ends, leads, strict=True):
        early, late = end.stages if end.stages and lead else ([], _transfers(end.loop, end.core))
        sides.append(Side([*_fifo_steps(early)], [*_fifo_steps(late)], lead))
    is_a5 = arch_of(steps[0]).is_a5
    fifos: dict[Hashable, Fifo] = {
        op.fifo_key: Fifo(op.init.depth, op.init.frees_before, is_a5) for op in steps
    }
    may_differ = any(parent_of(end.loop, LOOPS) and trip_count(end.loop) is None for end in ends)
    return is_sound(sides, fifos, may_differ=may_differ)


def _changes(ends: Sequence[_End], leads: Sequence[int]) -> dict[Trial, Change]:
    wanted: dict[Trial, dict[Core, int]] = {}
    for end, lead in zip(ends, leads, strict=True):
        wanted.setdefault(end.trial, {})[end.core] = lead
    return {trial: partial(_lead, by_core) for trial, by_core in wanted.items()}


def _lead(leads: dict[Core, int], webs: Webs) -> Remarks | None:
    """A core that does not lead still gets its slots, so that the comparison is fair."""
    remarks: Remarks = []
    for number, (core, lead) in enumerate(leads.items()):
        webs = Webs(webs.body.function, webs.body.around) if number else webs
        loop = _transfers(webs.body.function, core)[0].parent_op()
        assert isinstance(loop, ForOp)
        if not lead:
            remarks += with_slots({web.space: 2 for web in webs.under(loop) if not web.is_pinned}, webs) or []
        elif (stages := _stages(loop, core, webs)) and (
            made := skew(loop, stages, lead, 2, webs)
        ) is not None:
            remarks += [(loop, f"pushes {counted(lead, 'trip')} ahead of the other core's answer"), *made]
        else:
            return None
    return remarks


def _times(ends: Sequence[_End], leads: Sequence[int]) -> Times | None:
    programs: list[Program] = []
    for trial, change in _changes(ends, leads).items():
        if (made := trial.programs(change)) is None:
            return None
        programs += made
    return times_of([programs])
