"""Keeps trace markers out of section inference, and then puts them back among the ops that they stood by."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from ptopy.dialects.func import Func
from ptopy.dialects.pto.sections import Section
from ptopy.dialects.pto.trace import TraceMarker
from ptopy.ir import Op, defining_op, detach, insert_after, move_before, users, walk
from ptopy.target import Core


def probes_in(function: Func) -> set[Op]:
    """The markers, and the arithmetic that only they use."""
    found: set[Op] = set()
    for op in reversed(walk(function)):
        uses = [user for result in op.results for user in users(result)]
        if op.only_observes or (op.removable and not op.regions and uses and found.issuperset(uses)):
            found.add(op)
    return found


def take_in(section: Section, order: Sequence[Op], probes: set[Op]) -> None:
    """`order` is the function's top-level ops as they stood, from the section's first op on."""
    last = order[0]
    last_twin: Op = section
    for op in order[: _extent(section, order, probes)]:
        if op.enclosing is section:
            last = op
        elif op in probes and not (op.only_observes or _needs(op, section)):
            move_before(section, op)
        elif op in probes:
            last = insert_after(last, detach(op))
            if isinstance(op, TraceMarker) and op.only_on is None:
                last_twin = insert_after(last_twin, _twin(op, section))


def _extent(section: Section, order: Sequence[Op], probes: set[Op]) -> int:
    """Up to the section's last op, and on to the last probe just behind it that needs one of its values."""
    end = 1 + max(index for index, op in enumerate(order) if op.enclosing is section)
    needing: set[Op] = set()
    for index, op in enumerate(takewhile(probes.__contains__, order[end:]), end):
        if _needs(op, section) or not needing.isdisjoint(map(defining_op, op.inputs)):
            needing.add(op)
            end = index + 1
    return end


def _needs(op: Op, section: Section) -> bool:
    return any(source and source.enclosing is section for source in map(defining_op, op.inputs))


def _twin(marker: TraceMarker, section: Section) -> TraceMarker:
    """A marker outside any section is for every core, so the other core keeps a copy."""
    twin = marker.clone()
    twin.only_on = Core.VECTOR if section.kind is Core.CUBE else Core.CUBE
    if _needs(marker, section):
        twin.set_operands(payload=None)
    return twin
