"""Functions, loops, branches and sections."""

from collections.abc import Sequence
from itertools import count
from typing import Any

from xdsl.dialects import func, scf
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.dialects.scf import ForOp, IfOp
from xdsl.ir import Operation, Region

from ptopy.dialects import pto
from ptopy.dialects.pto.functions import callee_of
from ptopy.dialects.pto.marks import is_helper
from ptopy.dialects.pto.sections import Section
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.sim.events import Steps
from ptopy.sim.meanings import Function, meaning, prepared_meaning
from ptopy.sim.processor import Processor, UnfitValues
from ptopy.sim.program import home_of


def run_region(core: Processor, region: Region, arguments: Sequence[object] = ()) -> Steps[list[Any]]:
    """Follow the branches between its blocks. The result is what its last terminator hands on."""
    block = region.first_block
    while block is not None:
        core.bind(block.args, arguments)
        last = yield from core.run_block(block)
        if last is None:
            break
        if not last.successors:
            return core.passed(last.operands)
        block, handed = last.successors[0], last.operands
        if len(last.successors) == 2:
            core.op, taken, passed = last, bool(core[handed[0]]), len(block.args)
            core.machine.branch(core, last, taken)
            block, handed = (
                (block, handed[1 : 1 + passed]) if taken else (last.successors[1], handed[1 + passed :])
            )
        arguments = core.passed(handed)
    return []


def run_function(core: Processor, function: FuncOp, arguments: Sequence[object]) -> Steps[list[Any]]:
    outer, core.at_return = core.at_return, []
    results = yield from run_region(core, function.regions[0], arguments)
    for finish in reversed(core.at_return):
        yield from finish() or ()
    core.at_return = outer
    return results


def _enter(core: Processor, op: CallOp, callee: FuncOp) -> Steps[None]:
    if op in core.open_calls:
        raise op_error(op, f"calls @{callee.sym_name.data} recursively, which the NPU cannot do")
    core.calls = core.calls.entered(op)
    core.open_calls.add(op)
    core.sources.update(zip(callee.body.blocks[0].args, op.operands, strict=True))
    if is_helper(callee):  # it is inlined, so it works on the caller's own handles
        results = yield from run_region(core, callee.body, [core[value] for value in op.operands])
    else:
        results = yield from run_function(core, callee, core.passed(op.operands))
    core.calls = core.calls.outer
    core.open_calls.remove(op)
    core.bind(op.results, results)
    if isinstance(last := callee.body.blocks[0].last_op, func.ReturnOp):
        core.sources.update(zip(op.results, last.operands, strict=True))


@meaning(func.CallOp)
def call(core: Processor, op: CallOp) -> Steps[None]:
    callee = core.machine.program.callee(op, core.kind)
    runs_here = home_of(callee or callee_of(op)) in (None, core.kind)
    if callee is None and runs_here:
        core.bind(op.results, core.machine.call_outside(core, op))
    elif callee is not None and callee.function_type != callee_of(op).function_type:
        problem = op_error(
            op,
            f"calls @{op.callee.root_reference.data}, whose definition has the type {callee.function_type}",
        )
        raise problem.note("it is declared here", place_of(callee_of(op)))
    elif callee is not None and runs_here:
        yield _enter(core, op, callee)
    else:  # its body is compiled for the other kind of core
        core.bind(op.results, [0 if dtype_of(result.type) else None for result in op.results])


@meaning(scf.ForOp)
def for_(core: Processor, op: ForOp) -> Steps[None]:
    lower, upper, step = (core[value] for value in op.operands[:3])
    if step <= 0 and lower < upper:
        raise UnfitValues(op, f"expects a step that is positive, got {step}", op.step, wants_positive=True)
    body, carried = op.body.block, core.passed(op.iter_args)
    induction, *arguments = body.args
    for index in core.machine.trips(core, op, range(lower, upper, max(step, 1)), carried):
        core.values[induction] = index
        if arguments:
            core.bind(arguments, carried)
        last = yield from core.run_block(body)
        if arguments:
            carried[:] = core.passed(last.operands)
    core.bind(op.results, carried)


@prepared_meaning(scf.IfOp)
def if_(op: IfOp) -> Function:
    condition, blocks = op.cond, [region.first_block for region in op.regions]

    def execute(core: Processor, op: IfOp) -> Steps[None]:
        taken = bool(core.values[condition])
        core.machine.branch(core, op, taken)
        if (block := blocks[not taken]) is not None:
            last = yield from core.run_block(block)
            if op.results:
                core.bind(op.results, core.passed(last.operands))

    return execute


@meaning(scf.WhileOp)
def while_(core: Processor, op: Operation) -> Steps[None]:
    before, after = op.regions
    carried = core.passed(op.operands)
    for trips in count():
        goes_on, *carried = yield from run_region(core, before, carried)
        condition: Any = before.block.last_op
        core.machine.repeat(core, condition, trips, bool(goes_on))
        if not goes_on:
            break
        carried = yield from run_region(core, after, carried)
    core.bind(op.results, carried)


@meaning(pto.FusionRegionOp)
def fusion_region(core: Processor, op: Operation) -> Steps[None]:
    """It only groups ops, so it hands on the handles themselves."""
    last = yield from core.run_block(op.regions[0].block)
    core.bind(op.results, [core[value] for value in last.operands])


@meaning(scf.ExecuteRegionOp)
def execute_region(core: Processor, op: Operation) -> Steps[None]:
    core.bind(op.results, (yield from run_region(core, op.regions[0])))


@meaning(pto.SectionCubeOp, pto.SectionVectorOp)
def section(core: Processor, op: Section) -> Steps[None]:
    if op.KIND is core.kind:
        yield from core.run_block(op.body.block)
