"""Proves that the cores of a block share no byte that one of them writes, other than through FIFOs."""

from collections.abc import Collection, Mapping
from itertools import product

from ptopy.prover.events import ANY_GM, Access, CannotFollow, Event, FifoStep, Work, all_events
from ptopy.prover.overlaps import any_byte
from ptopy.prover.solver import Solver
from ptopy.prover.terms import Term, Variable, equal, negated, substituted
from ptopy.target import Core, Space


def accesses_in(events: list[Event]) -> list[Access]:
    return [access for each in all_events(events) if isinstance(each, Work) for access in each.accesses]


def check_separate(
    cores: Mapping[Core, list[Event]], lane: Variable, common: Collection[Variable], solver: Solver
) -> None:
    """Raises unless they are. The `common` variables have one value on all cores."""
    steps = [each for events in cores.values() for each in all_events(events) if isinstance(each, FifoStep)]
    rings = {step.fifo.ring[0] for step in steps if step.fifo.ring}
    in_gm: dict[Core, list[Access]] = {kind: [] for kind in cores}
    for kind, access in ((kind, each) for kind, events in cores.items() for each in accesses_in(events)):
        root, space = access.bytes_.root, access.bytes_.space
        if space.core not in (None, kind) or root in rings or ANY_GM in (root, *rings):
            raise CannotFollow(access.op, "may touch the memory of another core, or the slots of a FIFO")
        in_gm[kind] += [access] * (space is Space.GM)
    for kind, of_both in ((Core.CUBE, []), (Core.VECTOR, [negated(equal(lane.term, lane.earlier().term))])):
        for first, second in product(in_gm[kind], in_gm[Core.VECTOR]):
            if (
                first.bytes_.root != second.bytes_.root
                or not (first.writes or second.writes)
                or (first.is_atomic and second.is_atomic)
            ):
                continue
            mine, theirs = _somewhere(first), _somewhere(second)
            own = {
                each: each.earlier().term for part in mine for each in part.variables if each not in common
            }
            (byte, *facts), (other, *more) = substituted(mine, own), theirs
            if solver.may_hold([equal(byte, other), *facts, *more, *of_both]):
                raise CannotFollow(
                    second.op, "may share bytes of GM with another core, in an order that is not proved"
                )


def _somewhere(access: Access) -> list[Term]:
    """Any byte of it, and then what holds there."""
    constraints = list(access.place.context)
    return [any_byte(access.bytes_, constraints), *constraints]
