"""Branches, loops and calls. Threads that part take turns, and meet again where the op ends."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
from xdsl.dialects import arith, scf
from xdsl.dialects.func import CallOp, ReturnOp
from xdsl.ir import Block, Operation, Region

from ptopy.dialects import pto
from ptopy.dialects.pto.functions import callee_of
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.traversal import ops_in
from ptopy.sim.dtypes import Array
from ptopy.sim.processor import UnfitValues
from ptopy.sim.simt.rows import chosen, signed
from ptopy.sim.simt.threads import Threads, on_threads

Contents = Sequence[Any]


def _merged(threads: Threads, fresh: Contents, earlier: Contents | None) -> Contents:
    """`fresh` for the active threads, and `earlier` for the others."""
    if earlier is None:
        return fresh
    if any(
        not isinstance(new, np.ndarray) and new is not old for new, old in zip(fresh, earlier, strict=True)
    ):
        raise op_error(threads.core.op, "gives threads different tiles or views, which they cannot hold")
    return [
        new if new is old else chosen(threads.active, new, old)
        for new, old in zip(fresh, earlier, strict=True)
    ]


def run_region(threads: Threads, region: Region, arguments: Contents = ()) -> Contents:
    """The result is what its terminators hand on."""
    block = region.first_block
    if block is None:
        return []
    if block is not region.last_block:
        return _run_graph(threads, region, arguments)
    threads.bind(block.args, arguments)
    last = threads.run_block(block)
    return [] if last is None else [threads[value] for value in last.operands]


def _run_graph(threads: Threads, region: Region, arguments: Contents) -> Contents:
    """The first block of the text that some thread waits at is next, so that the others can catch up."""
    outer, results = threads.active, None
    waiting: dict[Block, tuple[Array, Contents]] = {region.blocks[0]: (outer, arguments)}
    while waiting:
        block = next(each for each in region.blocks if each in waiting)
        threads.active, given = waiting.pop(block)
        last = _run_and_keep_the_others(threads, block, given)
        here, handed = threads.active, [threads[value] for value in last.operands]
        if not last.successors:
            results = _merged(threads, handed, results)
        edges = [(each, here, handed) for each in last.successors]
        if len(edges) == 2:
            cut = 1 + len(last.successors[0].args)
            edges = [
                (edges[0][0], here & handed[0], handed[1:cut]),
                (edges[1][0], here & ~handed[0], handed[cut:]),
            ]
        for position, (target, mask, contents) in enumerate(edges):
            if mask.any():
                threads.active, threads.core.op = mask, last
                if len(edges) == 2:
                    threads.core.machine.branch(threads.core, last, not position)
                others, earlier = waiting.get(target, (mask, None))
                waiting[target] = others | mask, _merged(threads, contents, earlier)
    threads.active = outer
    return results or []


def _run_and_keep_the_others(threads: Threads, block: Block, arguments: Contents) -> Operation:
    """Threads that have left a loop still need the values of their last trip."""
    defined = [*block.args, *(result for op in ops_in(block) for result in op.results)]
    earlier = {each: rows for each in defined if isinstance(rows := threads.values.get(each), np.ndarray)}
    threads.bind(block.args, arguments)
    last = threads.run_block(block)
    threads.bind(list(earlier), _merged(threads, [threads[each] for each in earlier], list(earlier.values())))
    assert last is not None
    return last


@on_threads(arith.SelectOp)
def select(threads: Threads, op: arith.SelectOp) -> None:
    outer, threads.active = threads.active, threads[op.cond]
    threads.bind(op.results, _merged(threads, [threads[op.lhs]], [threads[op.rhs]]))
    threads.active = outer


@on_threads(scf.IfOp)
def if_(threads: Threads, op: scf.IfOp) -> None:
    outer, condition, results = threads.active, threads[op.cond], None
    for taken, region in zip((True, False), op.regions, strict=True):
        if (mask := outer & (condition == taken)).any():
            threads.active = mask
            threads.core.machine.branch(threads.core, op, taken)
            results = _merged(threads, run_region(threads, region), results)
    threads.active = outer
    threads.bind(op.results, results or [])


@on_threads(scf.ForOp)
def for_(threads: Threads, op: scf.ForOp) -> None:
    outer, carried = threads.active, [threads[value] for value in op.iter_args]
    index, upper, step = (signed(threads[value]) for value in op.operands[:3])
    if (stuck := outer & (index < upper) & (step <= 0)).any():
        threads.active = stuck
        message = f"expects a step that is positive, got {threads.first_of(op.step)}"
        raise UnfitValues(op, message, op.step, wants_positive=True)
    # No trip is left out, but the checker looks for other trip counts.
    first = [threads.first_of(value) for value in op.operands[:3]]
    threads.core.machine.trips(threads.core, op, range(first[0], first[1], max(first[2], 1)), [])
    mask = outer & (index < upper)
    while mask.any():
        threads.active = mask
        handed = run_region(threads, op.body, [index.astype(threads[op.lb].dtype), *carried])
        carried, index = list(_merged(threads, handed, carried)), index + step
        mask = mask & (index < upper)
    threads.active = outer
    threads.bind(op.results, carried)


@on_threads(scf.WhileOp)
def while_(threads: Threads, op: scf.WhileOp) -> None:
    outer, core, condition = threads.active, threads.core, op.before_region.block.ops.last
    carried: Contents = [threads[value] for value in op.operands]
    results = last_state = None
    assert condition is not None
    for trips in count():
        state = (threads.changes, threads.active.tobytes(), [_bits(each, threads.active) for each in carried])
        if state == last_state:
            message = "never ends: its threads wait for a store, and the simulator runs no others meanwhile"
            raise UnfitValues(op, message, condition.operands[0])
        last_state = state
        goes_on, *handed = run_region(threads, op.before_region, carried)
        results = _merged(threads, handed, results)
        core.machine.repeat(core, condition, trips, bool(threads.first_of(condition.operands[0])))
        threads.active = threads.active & goes_on
        if not threads.active.any():
            break
        carried = run_region(threads, op.after_region, handed)
    threads.active = outer
    threads.bind(op.results, results or [])


def _bits(content: object, mask: Array) -> object:
    return content[mask].tobytes() if isinstance(content, np.ndarray) else content


@on_threads(scf.ExecuteRegionOp, pto.SectionVectorOp, pto.FusionRegionOp)
def plain_region(threads: Threads, op: Operation) -> None:
    threads.bind(op.results, run_region(threads, op.regions[0]))


@on_threads(CallOp)
def call(threads: Threads, op: CallOp) -> None:
    core, callee = threads.core, callee_of(op)
    core.calls = core.calls.entered(op)
    core.sources.update(zip(callee.args, op.operands, strict=True))
    threads.bind(op.results, run_region(threads, callee.body, [threads[value] for value in op.operands]))
    core.calls = core.calls.outer
    if isinstance(last := callee.body.blocks[0].last_op, ReturnOp):
        core.sources.update(zip(op.results, last.operands, strict=True))


@on_threads(Operation)
def uniform(threads: Threads, op: Operation) -> None:
    """What else the verifier lets threads hold is the same for them all, as the block's index is."""
    threads.run_on_core(op)
