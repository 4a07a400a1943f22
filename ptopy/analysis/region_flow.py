"""How control and values pass into, round and out of regions, and from block to block."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from xdsl.dialects.cf import BranchOp, ConditionalBranchOp, SwitchOp
from xdsl.dialects.scf import ConditionOp, ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp, WhileOp, YieldOp
from xdsl.ir import Block, Operation, SSAValue

from ptopy.dialects.pto.regions import FusionRegionOp
from ptopy.dialects.pto.regions import YieldOp as FusionYieldOp
from ptopy.dialects.switches import branch_edges
from ptopy.dialects.utils.traversal import constant_of
from ptopy.syntax.internals import operands_of

# Their regions end in a yield.
STRUCTURED_OPS = (ForOp, IfOp, WhileOp, ExecuteRegionOp, IndexSwitchOp, FusionRegionOp)
LOOPS = (ForOp, WhileOp)

Flow = Iterable[tuple[SSAValue, SSAValue]]


def trip_count(loop: ForOp) -> int | None:
    lower, upper, step, *_ = map(constant_of, operands_of(loop))
    if lower is None or upper is None:
        return None
    return 0 if upper <= lower else None if step is None or step <= 0 else -((lower - upper) // step)


def only_block(op: Operation) -> Block | None:
    """The block of a structured op that runs exactly once whatever the operands, if there is one."""
    if type(op) in (ExecuteRegionOp, FusionRegionOp) and len(op.regions[0].blocks) == 1:
        return op.regions[0].block
    return None


def yield_targets(op: YieldOp | FusionYieldOp) -> Sequence[SSAValue]:
    """The values that the yield sets."""
    parent = op.parent_op()
    assert parent is not None
    if isinstance(parent, ForOp):
        return parent.body.block.args[1:]
    return parent.before_region.block.args if isinstance(parent, WhileOp) else parent.results


def _yield(op: YieldOp | FusionYieldOp) -> Flow:
    return zip(op.operands, yield_targets(op), strict=True)


def _for(op: ForOp) -> Flow:
    return zip((*op.iter_args, *op.body.block.args[1:]), (*op.body.block.args[1:], *op.results), strict=True)


def _while(op: WhileOp) -> Flow:
    return zip(op.operands, op.before_region.block.args, strict=True)


def _condition(op: ConditionOp) -> Flow:
    loop = op.parent_op()
    assert isinstance(loop, WhileOp)
    return zip((*op.args, *op.args), (*loop.after_region.block.args, *loop.results), strict=True)


def _branch(op: BranchOp | ConditionalBranchOp) -> Flow:
    values = op.operands if isinstance(op, BranchOp) else op.operands[1:]
    return zip(values, [argument for block in op.successors for argument in block.args], strict=True)


def _switch(op: SwitchOp) -> Flow:
    return (pair for block, values in branch_edges(op) for pair in zip(values, block.args, strict=True))


_FLOWS: dict[type[Operation], Callable[[Any], Flow]] = {
    YieldOp: _yield,
    FusionYieldOp: _yield,
    ForOp: _for,
    WhileOp: _while,
    ConditionOp: _condition,
    BranchOp: _branch,
    ConditionalBranchOp: _branch,
    SwitchOp: _switch,
}


def successor_operands(op: Operation) -> Flow:
    """For a terminator or an op with regions: each value that it passes on, and what receives it."""
    flow = _FLOWS.get(type(op))
    return () if flow is None else flow(op)
