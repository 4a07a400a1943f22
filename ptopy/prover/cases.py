"""Branches that only one kind of core has, as when it runs some trips ahead of the other.

Their conditions are decided together where a block starts, and each case is followed on its own. The
solver tells which cases the next trip of a loop can be in, given that of this one.
"""

from collections.abc import Callable, Iterator, Sequence

from xdsl.ir import Operation

from ptopy.prover.events import Branch, CannotFollow, CrossFlag, Event, FifoStep, all_events
from ptopy.prover.solver import Solver
from ptopy.prover.terms import TRUE, Term, Variable, equal, substituted

Case = tuple[int, ...]


def talks(event: Event) -> bool:
    """Whether it is a loop or a branch that holds a step with the other core."""
    return any(isinstance(each, FifoStep | CrossFlag) for each in all_events([event])[1:])


class Cases:
    """`shared` gives a condition in terms that have one value on all cores, or None if it cannot."""

    def __init__(
        self,
        events: Sequence[Event],
        shared: Callable[[Term], Term | None],
        solver: Solver,
        repeats: Term = TRUE,
    ) -> None:
        self._solver, self._of = solver, dict(_conditions(events, shared))
        goes_on = (
            [found] if self._of and (found := shared(repeats)) else []
        )  # it tells the last two trips apart
        self._conditions = list(dict.fromkeys([*self._of.values(), *goes_on]))

    def possible(self, op: Operation, facts: Sequence[Term], values: dict[Variable, Term]) -> list[Case]:
        """Where these variables have these values."""
        if not self._conditions:
            return [()]
        if (found := self._solver.values(substituted(self._conditions, values), facts)) is None:
            raise CannotFollow(op, "has branches that go too many ways")
        return found

    def facts(self, case: Case) -> list[Term]:
        return [equal(*pair) for pair in zip(self._conditions, case, strict=True)]

    def taken(self, events: Sequence[Event], case: Case) -> list[Event]:
        """The events, with the arm that runs in the place of each decided branch."""
        found: list[Event] = []
        for event in events:
            if isinstance(event, Branch) and event in self._of:
                found += self.taken(event.arms[not case[self._conditions.index(self._of[event])]], case)
            else:
                found.append(event)
        return found


def _conditions(
    events: Sequence[Event], shared: Callable[[Term], Term | None]
) -> Iterator[tuple[Branch, Term]]:
    for event in events:
        if (
            isinstance(event, Branch)
            and event.condition
            and talks(event)
            and (found := shared(event.condition))
        ):
            yield event, found
            yield from _conditions([each for arm in event.arms for each in arm], shared)
