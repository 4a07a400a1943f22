"""How control and values pass into, round and out of regions, and from block to block."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from xdsl.ir import Block, SSAValue

from ptopy.dialects.cf import Branch, ConditionalBranch
from ptopy.dialects.cf_switch import Switch
from ptopy.dialects.pto.regions import FusionRegion, FusionYield
from ptopy.dialects.scf import For, If, Yield
from ptopy.dialects.scf_switch import IndexSwitch
from ptopy.dialects.scf_while import Condition, ExecuteRegion, While
from ptopy.dialects.switches import switch_edges
from ptopy.ir import Op, constant_of

STRUCTURED_OPS = (For, If, While, ExecuteRegion, IndexSwitch, FusionRegion)  # their regions end in a yield
LOOPS = (For, While)
YIELDS = (Yield, FusionYield)

Flow = Iterable[tuple[SSAValue, SSAValue]]


def trip_count(loop: For) -> int | None:
    lower, upper, step = map(constant_of, loop.inputs[:3])
    if lower is None or upper is None:
        return None
    return 0 if upper <= lower else None if step is None or step <= 0 else -((lower - upper) // step)


def only_block(op: Op) -> Block | None:
    """The block of a structured op that runs exactly once whatever the operands, if there is one."""
    if isinstance(op, ExecuteRegion | FusionRegion) and len(op.regions[0].blocks) == 1:
        return op.regions[0].block
    return None


def yield_targets(op: Yield | FusionYield) -> Sequence[SSAValue]:
    """The values that the yield sets."""
    parent = op.enclosing
    assert parent is not None
    if isinstance(parent, For):
        return parent.carried
    return parent.before.args if isinstance(parent, While) else parent.results


def _yield(op: Yield | FusionYield) -> Flow:
    return zip(op.inputs, yield_targets(op), strict=True)


def _for(op: For) -> Flow:
    return zip((*op.initial, *op.carried), (*op.carried, *op.results), strict=True)


def _while(op: While) -> Flow:
    return zip(op.inputs, op.before.args, strict=True)


def _condition(op: Condition) -> Flow:
    loop = op.enclosing
    assert isinstance(loop, While)
    return zip((*op.values, *op.values), (*loop.after.args, *loop.results), strict=True)


def _branch(op: Branch | ConditionalBranch) -> Flow:
    values = op.inputs if isinstance(op, Branch) else op.inputs[1:]
    return zip(values, [argument for block in op.successors for argument in block.args], strict=True)


def _switch(op: Switch) -> Flow:
    return (pair for block, values in switch_edges(op) for pair in zip(values, block.args, strict=True))


_FLOWS: dict[type[Op], Callable[[Any], Flow]] = {
    Yield: _yield,
    FusionYield: _yield,
    For: _for,
    While: _while,
    Condition: _condition,
    Branch: _branch,
    ConditionalBranch: _branch,
    Switch: _switch,
}


def successor_operands(op: Op) -> Flow:
    """For a terminator or an op with regions: each value that it passes on, and what receives it."""
    flow = _FLOWS.get(type(op))
    return () if flow is None else flow(op)
