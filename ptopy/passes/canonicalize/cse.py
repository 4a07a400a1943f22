"""Common subexpression elimination."""

from collections.abc import Hashable

from xdsl.dialects.arith import ConstantOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.handles import changed_handles
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.by_class import overriding
from ptopy.dialects.utils.editing import erase, replace_uses
from ptopy.dialects.utils.fields import SEGMENT_SIZES
from ptopy.dialects.utils.traits import PURE, REMOVABLE
from ptopy.dialects.utils.traversal import constant_of, defining_op, is_unused, users, walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.syntax.internals import block_ops, nested_ops, operands_of
from ptopy.syntax.standard import PROMISES
from ptopy.target import Arch

_IS_CONFINED = overriding(PtoOp, "merges_within")


class CSE(FunctionPass):
    """Merge equal ops that have no effects, and remove those that are unused."""

    name = "cse"

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        ops = nested_ops(function, [])
        _merge_in_regions(function, {}, _ops_on_changed_handles(ops))
        _erase_unused(ops)


def remove_unused(root: Operation) -> None:
    _erase_unused(walk(root))


def _erase_unused(ops: list[Operation]) -> None:
    for op in reversed(REMOVABLE.select(ops)):
        if is_unused(op) and op.parent is not None:
            erase(op)


def _ops_on_changed_handles(ops: list[Operation]) -> set[Operation]:
    """What makes such a handle has a result of its own, and what uses it may see another one each time."""
    handles = changed_handles(ops)
    return {op for handle in handles for op in (defining_op(handle), *users(handle)) if op is not None}


def _merge_in_regions(parent: Operation, known: dict[Hashable, Operation], distinct: set[Operation]) -> None:
    outer = len(known)
    for region in parent.regions:
        visible = outer
        for block in region.blocks:
            _merge_in_block(block, known, distinct)
            if block is region.first_block:  # it dominates the others
                visible = len(known)
            _forget(known, visible)
        _forget(known, outer)


def _merge_in_block(block: Block, known: dict[Hashable, Operation], distinct: set[Operation]) -> None:
    for op in block_ops(block):
        if op.regions:
            _merge_in_regions(op, known, distinct)
        elif not PURE[type(op)] or (distinct and op in distinct):
            continue
        elif (first := known.setdefault(_key(op), op)) is not op:
            for old, new in zip(op.results, first.results, strict=True):
                replace_uses(old, new)
                new.name_hint = new.name_hint or old.name_hint
            erase(op)


def _forget(known: dict[Hashable, Operation], keep: int) -> None:
    while len(known) > keep:
        known.popitem()


def _key(op: Operation) -> Hashable:
    key: list[Hashable] = [type(op), *operands_of(op)]
    for result in op.results:
        key.append(dtype_of(result.type) or result.type)
    if type(op) is ConstantOp and (integer := constant_of(result)) is not None:
        key.append(integer)
    else:
        for name, stored in op.properties.items():
            if name not in PROMISES:
                key.append(id(stored) if name == SEGMENT_SIZES else (name, stored))
    if _IS_CONFINED[type(op)] and isinstance(op, PtoOp):
        key.append(op.merges_within())
    return (*key, *op.attributes.items()) if op.attributes else tuple(key)
