"""Runs the early part of a loop's body some trips ahead of the rest.

    scf.for %i = %c0 to %n {          early(0)                       // if the loop runs
      early(%i)                       scf.for %i = %c0 to %n {
      late(%i)                          scf.if %i + 1 < %n { early(%i + 1) }
    }                                   late(%i)
                                      }

Each op runs in just the trips that it did, so no other window of GM is read.
"""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.dialects.arith import AddiOp, CmpiOp
from xdsl.dialects.scf import ForOp, IfOp, YieldOp
from xdsl.ir import Block, Operation, Region, SSAValue

from ptopy.dialects.pto.pointers import ScalarLoad
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.attributes import INDEX_TYPE
from ptopy.dialects.utils.editing import erase, insert_before
from ptopy.dialects.utils.traits import is_removable
from ptopy.dialects.utils.traversal import constant_of, is_unused, ops_in
from ptopy.passes.optimize.multi_buffer import slot_remarks
from ptopy.passes.optimize.ordering import Order, move_up, operands_under, with_makers
from ptopy.passes.optimize.storage.layout import Layout, Ring
from ptopy.passes.optimize.storage.webs import Webs
from ptopy.passes.optimize.trial import Remarks

_LONGEST_BODY = 256  # in steps


class Stages(NamedTuple):
    early: list[Operation]
    late: list[Operation]


def nodes_of(loop: ForOp, webs: Webs) -> list[Operation]:
    return [op for op in ops_in(loop.body.block)[:-1] if op.regions or op in webs.body.steps]


def stages_of(loop: ForOp, seeds: Sequence[Operation], webs: Webs) -> Stages | None:
    """The least of the body that can run ahead with these ops, and the rest, if any is left."""
    nodes, counter = nodes_of(loop, webs), loop.body.block.args[0]
    is_simple = (
        counter.type == INDEX_TYPE and (constant_of(loop.step) or 0) > 0 and webs.body.trips(loop)[1] > 1
    )
    if not (seeds and is_simple and len(nodes) <= _LONGEST_BODY) or webs.is_fenced(loop):
        return None
    order = Order(nodes, webs, by_web=True)
    with_slots = sum(web.bit for web in webs.under(loop) if webs.is_local(web, loop))
    early = [nodes.index(op) for op in seeds]
    # A scalar that is only ever read can be loaded by both parts.
    written = webs.touched(loop)[1]
    shared = {
        n for n, op in enumerate(nodes) if isinstance(op, ScalarLoad) and not order.touched[n][0] & written
    }
    for number in early:
        later = range(number + 1, len(nodes))
        tied = [
            n for n in later if order.conflict(number, n) & ~with_slots or (number in order.feeds[n] - shared)
        ]
        early += sorted({*order.needs[number], *tied}.difference(early))
    ops = [nodes[number] for number in sorted(set(early) - shared)]
    is_carried = any(
        value in loop.body.block.args[1:] for op in _with_makers(ops) for value in operands_under(op)
    )
    late = [op for number, op in enumerate(nodes) if number not in early]
    # Only tiles have slots to pass from one part to the other.
    hands_on_scalar = not set(ops).isdisjoint(_with_makers([*late, ops_in(loop.body.block)[-1]]))
    return Stages(ops, late) if late and not is_carried and not hands_on_scalar else None


def skew(loop: ForOp, stages: Stages, lead: int, slots: int, webs: Webs) -> Remarks | None:
    """What passes between the two parts gets a slot for each trip in between, and the rest `slots`."""
    move_up(ops_in(loop.body.block)[0], stages.early)
    before, after = ({web for op in ops for web in webs.under(op)} for ops in stages)
    rings = {web: Ring(loop, lead + 1) for web in before & after if webs.is_local(web, loop)}
    layout = Layout(webs, rings)
    if not layout.apply({web.space: slots for web in webs.under(loop) if not web.is_pinned}):
        return None
    ops, step = _with_makers(stages.early), constant_of(loop.step) or 1
    for trip in range(lead):
        _copy(ops, loop, loop, loop.lb, trip * step, is_sure=trip < webs.body.trips(loop)[0])
    _copy(ops, loop, ops_in(loop.body.block)[0], loop.body.block.args[0], lead * step, is_sure=False)
    early = set(stages.early)
    for op in reversed(ops_in(loop.body.block)):
        if op in early or (is_removable(op) and is_unused(op)):
            erase(op)
    return slot_remarks(layout)


def _with_makers(ops: Sequence[Operation]) -> list[Operation]:
    """With all that makes their operands in the same block, in its order."""
    assert ops[0].parent is not None
    block = ops_in(ops[0].parent)
    return list(filter(with_makers(ops, set(block)).__contains__, block))


def _copy(
    ops: Sequence[Operation], loop: ForOp, point: Operation, start: SSAValue, offset: int, *, is_sure: bool
) -> None:
    """The ops for the trip whose counter is `start + offset`, if there is one."""
    counter = insert_before(point, AddiOp(start, insert_before(point, make_constant(offset)).result)).result
    if not is_sure:
        exists, end = insert_before(point, CmpiOp(counter, loop.ub, "slt")), YieldOp()
        insert_before(point, IfOp(exists.result, [], Region(Block([end]))))
        point = end
    values: dict[SSAValue, SSAValue] = {loop.body.block.args[0]: counter}
    for op in ops:
        insert_before(point, op.clone(values))
