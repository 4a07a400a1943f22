"""Runs the fixed point with more and more terms tracked, while that may clear its alarms."""

from collections.abc import Iterable, Iterator

from xdsl.ir import Operation

from ptopy.prover.events import Barrier, Branch, CannotFollow, Event, Flag, Lock, Loop, all_events
from ptopy.prover.flow import Alarm, Flow, TooManyValues
from ptopy.prover.solver import Solver
from ptopy.prover.terms import Term, substituted
from ptopy.target import Arch

_MOST_RELATIVES = 32


class Refinement:
    def __init__(self, events: list[Event], solver: Solver, arch: Arch) -> None:
        self._events, self._solver, self._arch = events, solver, arch
        self._all = all_events(events)
        self._loops = [each for each in self._all if isinstance(each, Loop)]
        self._ids = [each.number for each in self._all if isinstance(each, Flag | Lock)]
        self._unlisted: set[Term] = set()  # those with too many values to track

    def rounds(self) -> Iterator[list[Alarm]]:
        """The alarms of each round. Every round is sound by itself, so one without alarms is a proof."""
        yield (alarms := self._alarms([], prunes=False))
        addresses = [access.bytes_.start for alarm in alarms for access in alarm.accesses]
        yield (alarms := self._alarms(addresses, prunes=True))
        addresses += [access.bytes_.start for alarm in alarms for access in alarm.accesses]
        involved = {op for alarm in alarms for op in (alarm.op, alarm.other)}
        if conditions := [each for event in self._all for each in _decisions(event, involved)]:
            yield self._alarms([*addresses, *conditions], prunes=True)

    def _alarms(self, wanted: list[Term], prunes: bool) -> list[Alarm]:
        while True:
            tracked = {
                each: None
                for each in self._with_relatives([*self._ids, *wanted])
                if each not in self._unlisted
            }
            try:
                return Flow(self._solver, self._arch, tracked, prunes).alarms(self._events)
            except TooManyValues as excess:
                widest = max(excess.terms, key=lambda each: each.high - each.low)
                if widest in self._unlisted:
                    raise CannotFollow(excess.op, "has an id whose values the solver cannot list") from None
                self._unlisted.add(widest)

    def _with_relatives(self, terms: Iterable[Term]) -> list[Term]:
        """A term on what a loop leaves, or carries in from an inner loop, is known only through that loop."""
        found = list(dict.fromkeys(each for each in terms if each.value is None))
        most = len(found) + _MOST_RELATIVES
        for given in found:
            for loop in self._loops:
                inside = {each.final: each.current for each in loop.carried} | dict(loop.results)
                handed = {
                    each.variable: each.following
                    for each in loop.carried
                    if each.variable and _is_handed_on(each.following, each.current)
                }
                relatives = [*substituted([given], inside), *substituted([given], handed)]
                found += [
                    each for each in dict.fromkeys(relatives) if each not in found and each.value is None
                ][: most - len(found)]
        return found


def _is_handed_on(following: Term, current: Term) -> bool:
    """Whether the next value comes from other variables of loops, as when two tiles swap."""
    return following.variables.isdisjoint(current.variables) and not any(
        each.is_input for each in following.variables
    )


def _decisions(event: Event, involved: set[Operation | None]) -> list[Term]:
    """The conditions of a branch or a loop, if it holds synchronisation or an op of an alarm."""
    if not isinstance(event, Branch | Loop):
        return []
    if not any(
        isinstance(each, Flag | Lock | Barrier) or each.op in involved for each in all_events([event])
    ):
        return []
    return (
        [event.enters, event.goes_on]
        if isinstance(event, Loop)
        else [event.condition]
        if event.condition
        else []
    )
