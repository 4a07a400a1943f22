"""Finds the flags in the input whose ids go round with a loop, as those of auto-sync's own rings do."""

from collections.abc import Iterator
from typing import NamedTuple

from xdsl.dialects.func import CallOp
from xdsl.dialects.scf import ForOp

from ptopy.analysis.integers import Integers
from ptopy.analysis.integers.expressions import Cycle, LoopScope
from ptopy.dialects.pto.flags import DynamicFlagOp, FlagOp, StaticFlagOp
from ptopy.dialects.utils.traversal import ops_in, ops_of


class TurningFlag(NamedTuple):
    wait: DynamicFlagOp
    set: DynamicFlagOp
    primed: list[int]  # the ids of the first waits, which take sets from before the loop
    sets_first: bool


def turning_flags(loop: ForOp, scope: LoopScope, integers: Integers) -> Iterator[TurningFlag]:
    """Each trip has one wait and one set, and nothing else in the loop uses their ids."""
    turns = {
        op: [id_.at(id_.stride * trip).constant for trip in range(id_.period)]
        for op in ops_in(loop.body.block)
        if isinstance(op, DynamicFlagOp) and isinstance(id_ := integers.of(op.event_id), Cycle)
        if id_.scope is scope and id_.phase is None and not any(each.terms for each in id_.table)
    }
    for wait, ids in turns.items() if turns and not ops_of(loop, CallOp) else ():
        others = [op for op in ops_of(loop, FlagOp) if op is not wait and _shares(op, wait, ids, integers)]
        set_ = others[0] if len(others) == 1 else None
        if wait.SETS or len(set(ids)) < len(ids) or not isinstance(set_, DynamicFlagOp) or not set_.SETS:
            continue
        sets_first = set_ in turns and list(turns).index(set_) < list(turns).index(wait)
        for distance in range(not sets_first, len(ids) + (not sets_first)):
            if turns.get(set_) == [*ids[distance:], *ids[:distance]]:
                yield TurningFlag(wait, set_, ids[:distance], sets_first)


def _shares(op: FlagOp, wait: FlagOp, ids: list[int], integers: Integers) -> bool:
    if op.signalled_pipes() != wait.signalled_pipes():
        return False
    if isinstance(op, StaticFlagOp):
        return op.number in ids
    assert isinstance(op, DynamicFlagOp)
    id_ = integers.linear(op.event_id)
    return any(id_.low <= each <= id_.high for each in ids)
