"""The order of the ops in each block."""

from collections.abc import Iterator
from itertools import pairwise

from xdsl.dialects.scf import ForOp
from xdsl.ir import Block, Operation

from ptopy.analysis.op_costs import static_cost
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.fifo import Transfer
from ptopy.dialects.utils.traits import is_terminator
from ptopy.dialects.utils.traversal import ops_in, ops_under, walk
from ptopy.passes.optimize.list_scheduling import Task, better_order
from ptopy.passes.optimize.ordering import Order, move_up
from ptopy.passes.optimize.storage.outline import USUAL_TRIPS
from ptopy.passes.optimize.storage.webs import Webs
from ptopy.passes.optimize.trial import Optimization, Remarks, Trial
from ptopy.target import Pipe

_WINDOW = 96  # ops that are scheduled together, which keeps the time linear
_LEAST_GAIN = 0.02  # another order is a bet on the costs, so it must win clearly


class Schedule(Optimization):
    """Reorder each block so that its pipes wait less for each other."""

    name = "pto-schedule"

    def improve(self, trial: Trial) -> None:
        if any(_reorderings(trial.webs)):
            trial.attempt(_reorder, _LEAST_GAIN)


def _reorder(webs: Webs) -> Remarks:
    holders: dict[Operation | None, None] = {}
    for nodes, order in list(_reorderings(webs)):
        move_up(nodes[0], [nodes[number] for number in order])
        holders[nodes[0].parent_op()] = None
    return [(op, "has its ops reordered for their pipes") for op in holders if op]


def _reorderings(webs: Webs) -> Iterator[tuple[list[Operation], list[int]]]:
    body = webs.body
    holders = [body.function, *(op for op in body.ops if op.regions and body.is_followed(op))]
    for block in (block for op in holders for region in op.regions for block in region.blocks):
        for nodes in _windows(block, webs):
            needs = Order(nodes, webs, by_web=False).needs
            fifo_steps = [
                n for n, op in enumerate(nodes) if any(isinstance(e, Transfer) for e in (op, *walk(op)))
            ]
            for earlier, later in pairwise(fifo_steps):
                needs[later].add(earlier)  # the other core expects them in this order
            tasks = [_task(op, each, webs) for op, each in zip(nodes, needs, strict=True)]
            if order := better_order(tasks, () if not body.arch.is_a5 else (Pipe.V,)):
                yield nodes, order


def _windows(block: Block, webs: Webs) -> Iterator[list[Operation]]:
    """Runs of steps and of ops with regions, between fences."""
    nodes: list[Operation] = []
    for op in ops_in(block):
        is_fence = is_terminator(op) or webs.is_fenced(op)
        if not is_fence and (op.regions or op in webs.body.steps):
            nodes.append(op)
        if is_fence or len(nodes) == _WINDOW or op.next_op is None:
            yield from [nodes] * (len(nodes) > 2)
            nodes = []


def _task(op: Operation, needs: set[int], webs: Webs) -> Task:
    task = Task(needs)
    _add_work(task, op, 1, webs)
    return task


def _add_work(task: Task, op: Operation, runs: int, webs: Webs) -> None:
    arch = webs.body.arch
    if isinstance(op, ForOp):
        fewest, most = webs.body.trips(op)
        runs *= max(fewest, min(most, USUAL_TRIPS))
    for inner in ops_under(op):
        _add_work(task, inner, runs, webs)
    if isinstance(op, PtoOp) and (pipes := [each.pipe for each in pipe_effects(op, arch) if not each.signal]):
        cost, pipe = static_cost(op, arch), next((each for each in pipes if each is not Pipe.S), Pipe.S)
        task.cycles[pipe] = task.cycles.get(pipe, 0) + runs * cost.body
        task.latency = cost.head + cost.tail
        if Pipe.S in pipes or any(target is Pipe.S for _, target, _ in op.reserved_events(arch)):
            task.cycles.setdefault(Pipe.S, 0)
