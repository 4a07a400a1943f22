"""The two switches as branches with two arms, which the passes and the simulator work on."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise

from xdsl.ir import Block, Region, SSAValue

from ptopy import ir
from ptopy.dialects.arith import CmpI, Constant, OrI
from ptopy.dialects.cf import Branch, ConditionalBranch
from ptopy.dialects.cf_switch import Switch
from ptopy.dialects.scalars import dtype, read_as, wrapped
from ptopy.dialects.scf import If, Yield
from ptopy.dialects.scf_switch import IndexSwitch
from ptopy.ir import Op, append, erase, insert_before, move_before, new_block, ops_in, replace_uses, walk

SWITCHES = (IndexSwitch, Switch)


def lower_switches(root: Op) -> None:
    """Turn each switch under `root` into branches with two arms."""
    for op in walk(root):
        if isinstance(op, IndexSwitch):
            _lower(op)
        elif isinstance(op, Switch):
            _search(op)


def _lower(switch: IndexSwitch) -> None:
    def before(op: Op) -> SSAValue:
        return insert_before(switch, op).results[0]

    def branch(tests: list[SSAValue], blocks: list[Block]) -> If:
        """`blocks` ends with the arm for when no test holds. Halving keeps the nesting shallow."""
        half = len(blocks) // 2
        condition, *others = tests[:half]
        for test in others:
            condition = before(OrI.make(lhs=condition, rhs=test, result=test.type))
        regions = [arm(tests[: half - 1], blocks[:half]), arm(tests[half:], blocks[half:])]
        made = If.make(condition=condition, outputs=list(switch.result_types), regions=regions)
        return made.located_at(switch)

    def arm(tests: list[SSAValue], blocks: list[Block]) -> Region:
        if not tests:
            return Region(blocks[0])
        block = new_block()
        inner = append(block, branch(tests, blocks))
        append(block, Yield.make(values=list(inner.results)).located_at(switch))
        return Region(block)

    tests = [before(CmpI.of("eq", switch.arg, before(Constant.of(case, ir.INDEX)))) for case in switch.cases]
    default, *blocks = (region.detach_block(0) for region in switch.regions)
    tree = insert_before(switch, branch(tests, [*blocks, default])) if tests else None
    results = _spliced(switch, default) if tree is None else tree.results
    for old, new in zip(switch.results, results, strict=True):
        replace_uses(old, new)
    erase(switch)


def _spliced(switch: Op, block: Block) -> tuple[SSAValue, ...]:
    """Put the block's ops before the switch, and return what it yields."""
    *body, end = ops_in(block)
    for op in body:
        move_before(switch, op)
    yielded = end.inputs
    erase(end)
    return yielded


def switch_edges(switch: Switch) -> list[tuple[Block, Sequence[SSAValue]]]:
    """Each successor, with the values for its arguments."""
    bounds = pairwise([0, *accumulate(switch.case_operand_segments.get_values())])
    handed = [switch.default_values, *(switch.case_operands[start:end] for start, end in bounds)]
    return list(zip(switch.successors, handed, strict=True))


def _search(switch: Switch) -> None:
    """Search the sorted cases by halves, which keeps the nesting of the C++ shallow."""
    start, flag, bits = switch.parent, switch.flag, dtype(switch.flag).bits
    assert start is not None and start.parent is not None
    region, ((default, handed), *targets) = start.parent, switch_edges(switch)

    def add(block: Block, op: Op, *successors: Block) -> Op:
        op.successors = successors
        return append(block, op.located_at(switch))

    def compared(block: Block, predicate: str, case: int) -> SSAValue:
        constant = add(block, Constant.of(case, flag.type)).results[0]
        return add(block, CmpI.of(predicate, flag, constant)).results[0]

    def search(block: Block, arms: list[tuple[int, tuple[Block, Sequence[SSAValue]]]]) -> None:
        if not arms:
            add(block, Branch.make(values=handed), default)
        elif len(arms) == 1:
            ((case, (target, values)),) = arms
            test = compared(block, "eq", case)
            branch = ConditionalBranch.make(condition=test, then_values=values, else_values=handed)
            add(block, branch, target, default)
        else:
            half, lower, upper = len(arms) // 2, new_block(), new_block()
            region.insert_block_after([lower, upper], block)
            add(block, ConditionalBranch.make(condition=compared(block, "slt", arms[half][0])), lower, upper)
            search(lower, arms[:half])
            search(upper, arms[half:])

    cases = [] if switch.case_values is None else [wrapped(n, bits) for n in switch.case_values.get_values()]
    arms = sorted(zip(cases, targets, strict=True), key=lambda arm: read_as(arm[0], bits, False))
    erase(switch)
    search(start, arms)
