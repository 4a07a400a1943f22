"""The two switches as branches with two arms, which the passes and the simulator work on."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from xdsl.dialects.arith import CmpiOp, OrIOp
from xdsl.dialects.cf import BranchOp, ConditionalBranchOp, SwitchOp
from xdsl.dialects.scf import IfOp, IndexSwitchOp, YieldOp
from xdsl.ir import Block, Operation, Region, SSAValue

from ptopy.dialects.scalars import dtype, make_constant, read_as, wrapped
from ptopy.dialects.utils.editing import append, erase, insert_before, move_before, replace_uses
from ptopy.dialects.utils.locations import located_at
from ptopy.dialects.utils.traversal import ops_in, walk

SWITCHES = (IndexSwitchOp, SwitchOp)


def lower_switches(root: Operation) -> None:
    """Turn each switch under `root` into branches with two arms."""
    for op in walk(root):
        if isinstance(op, IndexSwitchOp):
            _lower(op)
        elif isinstance(op, SwitchOp):
            _search(op)


def _lower(switch: IndexSwitchOp) -> None:
    def before(op: Operation) -> SSAValue:
        return insert_before(switch, op).results[0]

    def branch(tests: list[SSAValue], blocks: list[Block]) -> IfOp:
        """`blocks` ends with the arm for when no test holds. Halving keeps the nesting shallow."""
        half = len(blocks) // 2
        condition, *others = tests[:half]
        for test in others:
            condition = before(OrIOp(condition, test))
        then, otherwise = [arm(tests[: half - 1], blocks[:half]), arm(tests[half:], blocks[half:])]
        made = IfOp(condition, switch.result_types, then, otherwise)
        return located_at(made, switch)

    def arm(tests: list[SSAValue], blocks: list[Block]) -> Region:
        if not tests:
            return Region(blocks[0])
        block = Block()
        inner = append(block, branch(tests, blocks))
        append(block, located_at(YieldOp(*inner.results), switch))
        return Region(block)

    tests = [
        before(CmpiOp(switch.arg, before(make_constant(case)), "eq")) for case in switch.cases.get_values()
    ]
    default, *blocks = (region.detach_block(0) for region in switch.regions)
    tree = insert_before(switch, branch(tests, [*blocks, default])) if tests else None
    results = _spliced(switch, default) if tree is None else tree.results
    for old, new in zip(switch.results, results, strict=True):
        replace_uses(old, new)
    erase(switch)


def _spliced(switch: Operation, block: Block) -> tuple[SSAValue, ...]:
    """Put the block's ops before the switch, and return what it yields."""
    *body, end = ops_in(block)
    for op in body:
        move_before(switch, op)
    yielded = tuple(end.operands)
    erase(end)
    return yielded


def switch_cases(switch: SwitchOp) -> list[int]:
    stored = () if switch.case_values is None else switch.case_values.get_values()
    return [wrapped(case, dtype(switch.flag).bits) for case in stored]


def branch_edges(op: Operation) -> list[tuple[Block, Sequence[SSAValue]]]:
    """Each successor, with the values for its arguments."""
    handed: list[Sequence[SSAValue]] = [op.operands] * len(op.successors)
    if isinstance(op, ConditionalBranchOp):
        handed = [op.then_arguments, op.else_arguments]
    elif isinstance(op, SwitchOp):
        bounds = pairwise([0, *accumulate(op.case_operand_segments.get_values())])
        handed = [op.default_operands, *(op.case_operands[start:end] for start, end in bounds)]
    return list(zip(op.successors, handed, strict=True))


def _search(switch: SwitchOp) -> None:
    """Search the sorted cases by halves, which keeps the nesting of the C++ shallow."""
    start, flag, bits = switch.parent, switch.flag, dtype(switch.flag).bits
    assert start is not None and start.parent is not None
    region, ((default, handed), *targets) = start.parent, branch_edges(switch)

    def add(block: Block, op: Operation) -> Operation:
        return append(block, located_at(op, switch))

    def compared(block: Block, predicate: str, case: int) -> SSAValue:
        constant = add(block, make_constant(case, flag.type)).results[0]
        return add(block, CmpiOp(flag, constant, predicate)).results[0]

    def search(block: Block, arms: list[tuple[int, tuple[Block, Sequence[SSAValue]]]]) -> None:
        if not arms:
            add(block, BranchOp(default, *handed))
        elif len(arms) == 1:
            ((case, (target, values)),) = arms
            test = compared(block, "eq", case)
            add(block, ConditionalBranchOp(test, target, values, default, handed))
        else:
            half, lower, upper = len(arms) // 2, Block(), Block()
            region.insert_block_after([lower, upper], block)
            add(block, ConditionalBranchOp(compared(block, "slt", arms[half][0]), lower, (), upper, ()))
            search(lower, arms[:half])
            search(upper, arms[half:])

    arms = sorted(
        zip(switch_cases(switch), targets, strict=True), key=lambda arm: read_as(arm[0], bits, False)
    )
    erase(switch)
    search(start, arms)
