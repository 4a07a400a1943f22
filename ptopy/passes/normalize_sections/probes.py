"""Keeps trace markers out of section inference, and then puts them back among the ops that they stood by."""

from collections.abc import Sequence
from itertools import takewhile

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ptopy.dialects.pto.effects import only_observes
from ptopy.dialects.pto.enums import KERNEL_KIND
from ptopy.dialects.pto.sections import Section
from ptopy.dialects.pto.trace import TraceMarkerOp
from ptopy.dialects.utils.editing import detach, insert_after, move_before
from ptopy.dialects.utils.traits import is_removable
from ptopy.dialects.utils.traversal import defining_op, users, walk
from ptopy.target import Core


def probes_in(function: FuncOp) -> set[Operation]:
    """The markers, and the arithmetic that only they use."""
    found: set[Operation] = set()
    for op in reversed(walk(function)):
        uses = [user for result in op.results for user in users(result)]
        if only_observes(op) or (is_removable(op) and not op.regions and uses and found.issuperset(uses)):
            found.add(op)
    return found


def take_in(section: Section, order: Sequence[Operation], probes: set[Operation]) -> None:
    """`order` is the function's top-level ops as they stood, from the section's first op on."""
    last = order[0]
    last_twin: Operation = section
    for op in order[: _extent(section, order, probes)]:
        if op.parent_op() is section:
            last = op
        elif op in probes and not (only_observes(op) or _needs(op, section)):
            move_before(section, op)
        elif op in probes:
            last = insert_after(last, detach(op))
            if isinstance(op, TraceMarkerOp) and op.only_on is None:
                last_twin = insert_after(last_twin, _twin(op, section))


def _extent(section: Section, order: Sequence[Operation], probes: set[Operation]) -> int:
    """Up to the section's last op, and on to the last probe just behind it that needs one of its values."""
    end = 1 + max(index for index, op in enumerate(order) if op.parent_op() is section)
    needing: set[Operation] = set()
    for index, op in enumerate(takewhile(probes.__contains__, order[end:]), end):
        if _needs(op, section) or not needing.isdisjoint(map(defining_op, op.operands)):
            needing.add(op)
            end = index + 1
    return end


def _needs(op: Operation, section: Section) -> bool:
    return any(source and source.parent_op() is section for source in map(defining_op, op.operands))


def _twin(marker: TraceMarkerOp, section: Section) -> TraceMarkerOp:
    """A marker outside any section is for every core, so the other core keeps a copy."""
    twin = marker.clone()
    twin.only_on = KERNEL_KIND.wrap(Core.VECTOR if section.KIND is Core.CUBE else Core.CUBE)
    if _needs(marker, section):
        twin.set_operands(payload=None)
    return twin
