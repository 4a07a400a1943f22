"""Reductions that erase ops, and the sweep of what they leave dead.

A statement is an op that stands for itself: it has an effect, or nothing uses it. The other ops go with the
last statement that needs them, so keeping some statements keeps their backward slice.
"""

from collections.abc import Container, Iterator
from functools import partial

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ptopy.dialects.pto.flags import FlagOp
from ptopy.dialects.pto.locks import LockOp
from ptopy.dialects.utils.editing import erase, replace_uses
from ptopy.dialects.utils.traits import is_isolated, is_removable, is_terminator
from ptopy.dialects.utils.traversal import defining_op, is_unused, ops_of, parent_of, walk
from ptopy.reducer.edits import Edit
from ptopy.reducer.fields import calls_of
from ptopy.reducer.values import stand_in


def is_statement(op: Operation) -> bool:
    if is_terminator(op) or is_isolated(op):
        return False
    if op.regions:
        return is_unused(op) and not any(map(is_statement, walk(op)))
    return is_unused(op) or not is_removable(op)


def sweep(module: ModuleOp, statements: Container[Operation]) -> None:
    """Erase what the edits have left unused. `statements` are those from before the edits."""
    for op in reversed(walk(module)):
        if op in statements or is_terminator(op) or is_isolated(op) or not is_unused(op):
            continue
        if not any(nested in statements for nested in walk(op)):
            erase(op)


def erase_child(op: Operation) -> Iterator[Edit]:
    if isinstance(op, ModuleOp) and op.parent:
        yield Edit(0, partial(erase, op))


def erase_function(op: Operation) -> Iterator[Edit]:
    if isinstance(op, FuncOp):
        yield Edit(0, lambda: _erase_all([*calls_of(op), op]))


def erase_statement(op: Operation) -> Iterator[Edit]:
    if is_statement(op):
        yield Edit(0, partial(_erase_all, [op]))


def erase_user(op: Operation) -> Iterator[Edit]:
    """Without a sweep, this frees a fault that lies in an operand of the statement, or in an op around it."""
    if any(map(defining_op, op.operands)) or not isinstance(op.parent_op(), FuncOp):
        yield from erase_statement(op)


def erase_handshake(op: Operation) -> Iterator[Edit]:
    """Every use of one flag or lock. A set without its wait would be another fault."""
    if isinstance(op, FlagOp | LockOp) and (function := parent_of(op, FuncOp)):
        alike: list[Operation] = [
            each for each in ops_of(function, (FlagOp, LockOp)) if each.properties == op.properties
        ]
        if len(alike) > 1 and op is alike[0]:
            yield Edit(0, partial(_erase_all, alike))


def _erase_all(ops: list[Operation]) -> None:
    for op in ops:
        for result in op.results:
            if result.first_use is not None:
                if (other := stand_in(result)) is None:
                    return
                replace_uses(result, other)
        erase(op)
