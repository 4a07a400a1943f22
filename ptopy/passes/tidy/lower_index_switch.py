"""The later passes know one kind of branch."""

from __future__ import annotations

from typing import Any

from xdsl.ir import Block, Region, SSAValue

from ptopy.dialects.arith import CmpI, Constant, OrI
from ptopy.dialects.builtin import Module
from ptopy.dialects.scf import If, Yield
from ptopy.ir import (
    INDEX,
    Op,
    append,
    erase,
    insert_before,
    move_before,
    new_block,
    ops_in,
    replace_uses,
    walk,
)
from ptopy.passes.base import Pass, PassContext

_SWITCH = "scf.index_switch"


class LowerIndexSwitch(Pass):
    """Turn each `scf.index_switch` into a tree of `scf.if`."""

    name = "pto-lower-index-switch"

    def run(self, module: Module, ctx: PassContext) -> None:
        for op in walk(module):
            if op.name == _SWITCH:
                _lower(op)


def _lower(switch: Any) -> None:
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

    tests = [before(CmpI.of("eq", switch.arg, before(Constant.of(case, INDEX)))) for case in switch.cases]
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
