"""Code outside sections runs on every core, so an update of a scalar in GM happens several times at once."""

from collections.abc import Hashable, Sequence

from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.pointers import ScalarAccess, ScalarLoad, ScalarStore
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.utils.traversal import constant_of, defining_op
from ptopy.passes.base import PassContext


def warn_of_shared_updates(ops: Sequence[Operation], ctx: PassContext) -> None:
    loaded: dict[Hashable, set[SSAValue]] = {}
    for op in (op for op in ops if isinstance(op, ScalarAccess) and running_core(op) is None):
        if isinstance(op, ScalarLoad):
            loaded.setdefault(_element(op), set()).add(op.value)
        elif isinstance(op, ScalarStore) and _is_computed_from(op.value, loaded.pop(_element(op), set())):
            ctx.warn(op, "updates an element on both cores at once, so they race: wrap it in a section")


def _element(op: ScalarAccess) -> Hashable:
    known = constant_of(op.offset)
    return op.ptr, op.offset if known is None else known


def _is_computed_from(value: SSAValue, sources: set[SSAValue]) -> bool:
    waiting, seen = [value] if sources else [], {value}
    for each in waiting:
        if each in sources:
            return True
        if (op := defining_op(each)) is not None:
            waiting += set(op.operands) - seen
            seen.update(op.operands)
    return False
