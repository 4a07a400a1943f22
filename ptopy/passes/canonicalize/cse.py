"""Common subexpression elimination."""

from __future__ import annotations

from collections.abc import Hashable

from xdsl.ir import Block

from ptopy.dialects.func import Func
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.handles import changed_handles
from ptopy.ir import Op, defining_op, erase, is_unused, name_of, ops_in, replace_uses, set_name, users, walk
from ptopy.ir.fields import SEGMENT_SIZES
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch


class CSE(FunctionPass):
    """Merge equal ops that have no effects, and remove those that are unused."""

    name = "cse"

    def run_on(self, function: Func, arch: Arch, ctx: PassContext) -> None:
        _merge_in_regions(function, {}, _ops_on_changed_handles(function))
        remove_unused(function)


def remove_unused(root: Op) -> None:
    for op in reversed(walk(root)):
        if op.removable and is_unused(op):
            erase(op)


def _ops_on_changed_handles(function: Func) -> set[Op]:
    """What makes such a handle has a result of its own, and what uses it may see another one each time."""
    handles = changed_handles(walk(function))
    return {op for handle in handles for op in (defining_op(handle), *users(handle)) if op is not None}


def _merge_in_regions(parent: Op, known: dict[Hashable, Op], distinct: set[Op]) -> None:
    outer = len(known)
    for region in parent.regions:
        visible = outer
        for block in region.blocks:
            _merge_in_block(block, known, distinct)
            if block is region.first_block:  # it dominates the others
                visible = len(known)
            _forget(known, visible)
        _forget(known, outer)


def _merge_in_block(block: Block, known: dict[Hashable, Op], distinct: set[Op]) -> None:
    for op in ops_in(block):
        if op.regions:
            _merge_in_regions(op, known, distinct)
        elif op.pure and op not in distinct and (first := known.setdefault(_key(op), op)) is not op:
            for old, new in zip(op.results, first.results, strict=True):
                replace_uses(old, new)
                set_name(new, name_of(new) or name_of(old))
            erase(op)


def _forget(known: dict[Hashable, Op], keep: int) -> None:
    while len(known) > keep:
        known.popitem()


def _key(op: Op) -> Hashable:
    # Scalar and pto types have one object each. Any other type merely fails to match.
    key: list[Hashable] = [type(op), op.inputs, *[id(result.type) for result in op.results]]
    if (integer := op.integer) is not None:
        key.append(integer)
    else:
        key += [
            id(stored) if name == SEGMENT_SIZES else (name, stored) for name, stored in op.properties.items()
        ]
    if isinstance(op, PtoOp):
        key.append(op.merges_within())
    return (*key, *op.attributes.items())
