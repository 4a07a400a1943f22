"""Work that every trip of a loop repeats."""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from operator import or_

from xdsl.dialects.arith import CmpiOp
from xdsl.dialects.scf import ForOp, IfOp, YieldOp
from xdsl.ir import Block, Operation, Region

from ptopy.diagnostics import counted
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.pointers import ScalarLoad
from ptopy.dialects.utils.editing import insert_before, move_before
from ptopy.dialects.utils.traversal import defining_op, ops_in
from ptopy.passes.optimize.multi_buffer import best_with_slots, fastest
from ptopy.passes.optimize.storage.layout import Layout
from ptopy.passes.optimize.storage.webs import Webs
from ptopy.passes.optimize.trial import Optimization, Remarks, Trial, gains
from ptopy.target import Space

_LEAST_GAIN = 0.08


class HoistTileOps(Optimization):
    """Move the tile ops that compute the same in every trip in front of their loop."""

    name = "pto-hoist-tile-ops"

    def improve(self, trial: Trial) -> None:
        webs = trial.webs
        spaces = dict.fromkeys(
            w.space for loop in _loops(webs) for op in _invariant(loop, webs) for w in webs.under(op)
        )
        # What is hoisted holds its bytes throughout, so it must gain more than slots in those bytes would.
        if not spaces or not gains(fastest(trial, _hoist), best_with_slots(trial, spaces), _LEAST_GAIN):
            return
        if trial.programs(change := partial(_hoist, 1)):  # placement is greedy, so fewer bytes may not fit
            trial.keep(change)


def _hoist(slots: int, webs: Webs) -> Remarks | None:
    remarks: Remarks = []
    spaces: dict[Space, int] = {}
    for loop in _loops(webs):
        if ops := _invariant(loop, webs):
            if not webs.body.trips(loop)[0]:
                _guard(loop)
            for op in ops:
                move_before(loop, op)
                spaces |= {web.space: slots for web in webs.under(op)}
            count = sum(isinstance(op, TileOp) for op in ops)
            remarks.append((loop, f"has {counted(count, 'tile op')} hoisted out of it"))
    return remarks if Layout(webs).apply(spaces) else None


def _loops(webs: Webs) -> Iterator[ForOp]:
    """Inner ones first, so that an op can leave several."""
    for op in reversed(webs.body.ops):
        if isinstance(op, ForOp) and webs.body.is_followed(op) and not webs.is_fenced(op):
            fewest, most = webs.body.trips(op)
            if most > 1 and (fewest or not op.results):
                yield op


def _invariant(loop: ForOp, webs: Webs) -> list[Operation]:
    """The ops to hoist, with what makes their operands, in order."""
    block, steps = loop.body.block, webs.body.steps
    ops = ops_in(block)[:-1]
    touched = [webs.touched(op) for op in ops]
    written_later = [*accumulate((writes for _, writes in reversed(touched)), or_, initial=0)][-2::-1]
    free: dict[Operation, None] = {}
    read = written = 0  # by the ops that stay, so far
    for op, (reads, writes), later in zip(ops, touched, written_later, strict=True):
        is_fed = all(each.owner in free or not _is_made_in(block, each.owner) for each in op.operands)
        is_work = isinstance(op, TileOp | ScalarLoad) and not any(web.is_pinned for web in webs.under(op))
        is_work = is_work and op in steps and all(use.root for use in steps[op].uses)
        changes = written | later
        is_steady = not (reads & (changes | writes) or writes & (changes | read))
        if (
            is_fed
            and not op.regions
            and (op not in steps or (is_work and is_steady and not steps[op].writes))
        ):
            free[op] = None
        else:
            read, written = read | reads, written | writes
    wanted: set[Operation] = {op for op in free if isinstance(op, TileOp)}
    for op in reversed(free):
        if op in wanted:
            wanted.update(maker for each in op.operands if (maker := defining_op(each)) in free and maker)
    return [op for op in free if op in wanted]


def _is_made_in(block: Block, owner: Operation | Block) -> bool:
    return owner is block or owner.parent is block


def _guard(loop: ForOp) -> None:
    """What is hoisted must not run, nor read GM, if the loop would not."""
    runs = insert_before(loop, CmpiOp(loop.lb, loop.ub, "slt"))
    end = YieldOp()
    insert_before(loop, IfOp(runs.result, [], Region(Block([end]))))
    move_before(end, loop)
