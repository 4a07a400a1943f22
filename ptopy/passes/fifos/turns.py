"""Which FIFOs of different functions are open one after the other, and so may have the same flags."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation

from ptopy.dialects.pto.functions import callee_of, callees_of, definition_of, functions_in, owner
from ptopy.dialects.pto.pipes import InternalInit
from ptopy.dialects.pto.sections import Section, running_core
from ptopy.dialects.utils.traversal import ops_of

# An end as it is opened, and the loops and branches around it and around the calls that lead to it.
Turn = tuple[InternalInit, tuple[Operation, ...]]

_MOST_TURNS = 256


def out_of_turn(fifos: Sequence[Sequence[InternalInit]]) -> Iterator[tuple[InternalInit, InternalInit]]:
    """The pairs of ends that one core opens in another order than the other core opens their peers."""
    root = fifos[0][0].get_toplevel_object()
    functions = functions_in(root) if isinstance(root, ModuleOp) else []
    called = {callee for function in functions for callee in callees_of(function)}
    known: dict[FuncOp, list[Turn]] = {}
    kernels = [_turns(function, known) for function in functions if function not in called]
    for ours, theirs in combinations(fifos, 2):
        pairs = [(a, b) for a in ours for b in theirs if running_core(a) is running_core(b)]
        orders = {
            tuple((init is a, around) for init, around in turns if init in (a, b))
            for turns in kernels
            for a, b in pairs
            if {a, b} <= {init for init, _ in turns}
        }
        if len(orders) > 1 or any(len(turns) == _MOST_TURNS for turns in kernels):
            yield from pairs


def _turns(function: FuncOp, known: dict[FuncOp, list[Turn]]) -> list[Turn]:
    if function not in known:
        found: list[Turn] = []
        known[function] = found
        for op in ops_of(function, (InternalInit, CallOp)):
            inner: list[Turn] = [(op, ())] if isinstance(op, InternalInit) else []
            inner += _turns(definition_of(callee_of(op)), known) if isinstance(op, CallOp) else []
            found += [(init, (*_around(op), *around)) for init, around in inner][: _MOST_TURNS - len(found)]
    return known[function]


def _around(op: Operation) -> Iterator[Operation]:
    function = owner(op)
    while (parent := op.parent_op()) is not None and parent is not function:
        if not isinstance(op := parent, Section):
            yield op
