"""Functions, loops, branches and sections."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from typing import Any

from xdsl.ir import Region

from ptopy.dialects.func import Call, Func
from ptopy.dialects.functions import callee_of
from ptopy.dialects.pto.marks import is_helper
from ptopy.dialects.pto.sections import Section, running_core
from ptopy.dialects.scf import For, If
from ptopy.ir import Op, dtype_of
from ptopy.sim.meanings import Steps, meaning
from ptopy.sim.processor import Processor


def run_region(core: Processor, region: Region, arguments: Sequence[Any] = ()) -> Steps[list[Any]]:
    """Follow the branches between its blocks. The result is what its last terminator hands on."""
    block = region.first_block
    while block is not None:
        core.bind(block.args, arguments)
        last = yield from core.run_block(block)
        if last is None:
            break
        if not last.successors:
            return core.passed(last.inputs)
        block, handed = last.successors[0], last.inputs
        if len(last.successors) == 2:
            core.op, taken, passed = last, bool(core[handed[0]]), len(block.args)
            core.machine.branch(core, last, taken)
            block, handed = (
                (block, handed[1 : 1 + passed]) if taken else (last.successors[1], handed[1 + passed :])
            )
        arguments = core.passed(handed)
    return []


def run_function(core: Processor, function: Func, arguments: Sequence[Any]) -> Steps[list[Any]]:
    if function in core.calls:
        raise core.op.error(f"calls @{function.symbol} recursively, which the NPU cannot do")
    core.calls.append(function)
    results = yield from run_region(core, function.regions[0], arguments)
    core.calls.pop()
    return results


@meaning("func.call")
def call(core: Processor, op: Call) -> Steps[None]:
    callee = core.machine.program.callee(op)
    if callee is None:
        core.bind(op.results, core.machine.call_outside(core, op))
    elif callee.function_type != callee_of(op).function_type:
        problem = op.error(f"calls @{op.callee}, whose definition has the type {callee.function_type}")
        raise problem.note("it is declared here", callee_of(op).where)
    elif running_core(callee) in (None, core.kind):
        # A helper is inlined, so it works on the caller's own handles.
        given = [core[value] for value in op.inputs] if is_helper(callee) else core.passed(op.inputs)
        core.bind(op.results, (yield from run_function(core, callee, given)))
    else:  # its body is compiled for the other kind of core
        core.bind(op.results, [0 if dtype_of(result.type) else None for result in op.results])


@meaning("scf.for")
def for_(core: Processor, op: For) -> Steps[None]:
    lower, upper, step = (core[value] for value in op.inputs[:3])
    if step <= 0 and lower < upper:
        raise op.error(f"expects a step that is positive, got {step}")
    body, carried = op.body, core.passed(op.initial)
    induction, *arguments = body.args
    for index in core.machine.trips(core, op, range(lower, upper, max(step, 1))):
        core.values[induction] = index
        if arguments:
            core.bind(arguments, carried)
        last = yield from core.run_block(body)
        if arguments:
            carried = core.passed(last.inputs)
    core.bind(op.results, carried)


@meaning("scf.if")
def if_(core: Processor, op: If) -> Steps[None]:
    taken = bool(core[op.condition])
    core.machine.branch(core, op, taken)
    core.bind(op.results, (yield from run_region(core, op.regions[0 if taken else 1])))


@meaning("scf.while")
def while_(core: Processor, op: Op) -> Steps[None]:
    before, after = op.regions
    carried = core.passed(op.inputs)
    for trips in count():
        goes_on, *carried = yield from run_region(core, before, carried)
        condition: Any = before.block.last_op
        core.machine.repeat(core, condition, trips, bool(goes_on))
        if not goes_on:
            break
        carried = yield from run_region(core, after, carried)
    core.bind(op.results, carried)


@meaning("pto.fusion_region")
def fusion_region(core: Processor, op: Op) -> Steps[None]:
    """It only groups ops, so it hands on the handles themselves."""
    last = yield from core.run_block(op.regions[0].block)
    core.bind(op.results, [core[value] for value in last.inputs])


@meaning("scf.execute_region")
def execute_region(core: Processor, op: Op) -> Steps[None]:
    core.bind(op.results, (yield from run_region(core, op.regions[0])))


@meaning("pto.section.cube", "pto.section.vector")
def section(core: Processor, op: Section) -> Steps[None]:
    if op.kind is core.kind:
        yield from core.run_block(op.body)
