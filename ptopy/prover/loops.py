"""Reads a loop as one trip that stands for all. What changes between trips becomes a variable."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from xdsl.dialects import scf

from ptopy.prover.events import CannotFollow, Carried, Loop, Place
from ptopy.prover.scope import Scope, reads
from ptopy.prover.terms import TRUE, Term, Variable, at_most, less, term
from ptopy.prover.values import Handle, zipped

_HUGE = 1 << 64  # beyond any integer that does not overflow
_MOST_TRIPS = 10_000  # an inner loop is read anew for each guess about an outer one
_WIDENINGS = 2  # of one variable's interval, before it gives up a side

Trip = Callable[[Sequence[Any]], Sequence[Any]]  # reads one, from the loop's arguments to what it yields


class _Slot:
    """One term of the loop's state. It is guessed to stay, then to count evenly, then to be anything."""

    def __init__(self, loop: Loop, first: Term) -> None:
        self.loop, self.first = loop, first
        self.current = self.following = first
        self.variable: Variable | None = None
        self._step, self._tries = term(0), 0

    def settle(self, following: Term) -> bool:
        """Whether the guess holds. If not, another is made."""
        loop, change, self.following = self.loop, following - self.current, following
        if self._tries == 0 and not change.parts and not change.constant:
            return True
        if self._tries == 1 and change is self._step:
            return True
        if self.variable and self.variable.low <= following.low and following.high <= self.variable.high:
            return True
        self._tries += 1
        if self._tries == 1 and not change.parts and loop.stride is TRUE:
            self._step, self.current = change, self.first + loop.counter.term * change
            return False
        self._tries = max(self._tries, 2)
        known = self.variable or self.first
        low, high = min(known.low, following.low), max(known.high, following.high)
        if self._tries > 1 + _WIDENINGS:
            low, high = (
                end if end == old else far
                for end, old, far in ((low, known.low, -_HUGE), (high, known.high, _HUGE))
            )
        if self.variable and (low, high) == (known.low, known.high):
            return True
        self.variable = Variable(low, high, loop.inside.loops, is_input=False)
        self.current = self.variable.term
        return False

    def carried(self) -> Carried:
        low, high = (
            pick(end for each in (self.first, self.following) for end in (each.low, each.high))
            for pick in (min, max)
        )
        final = Variable(low, high, self.loop.place.loops, is_input=False)
        return Carried(self.current, self.first, self.following, final, self.variable)


def _terms_in(state: Any, other: Any) -> list[Term]:
    """Those of `other`, in the places where `state` has one."""
    found: list[Term] = []

    def note(mine: Term, theirs: Term) -> Term:
        found.append(theirs)
        return mine

    zipped(state, other, note)
    return found


def _with_terms(state: Any, terms: Iterable[Term]) -> Any:
    remaining = iter(terms)
    return zipped(state, state, lambda *_: next(remaining))


def _read_trips(scope: Scope, loop: Loop, arguments: Sequence[Any], trip: Trip) -> Any:
    """Read the trip until the guesses about its state hold. The result is the arguments after the loop.

    The state is the arguments, and the contents of the handles that a trip changes.
    """
    before, handles = scope.held, list[Handle]()
    start: tuple[Any, ...] = (tuple(arguments), ())
    slots = [_Slot(loop, first) for first in _terms_in(start, start)]
    while True:
        scope.trips_read += 1
        if scope.trips_read > _MOST_TRIPS:
            raise CannotFollow(loop.op, "is nested in more loops than the prover has steps for")
        current = _with_terms(start, (slot.current for slot in slots))
        scope.held = before | dict(zip(handles, current[1], strict=True))
        yielded = tuple(trip(current[0]))
        scope.op = loop.op
        changed = [each for each in before if each in handles or scope.held[each] is not before[each]]
        end = (yielded, tuple(scope.held[each] for each in changed))
        wider = start if changed == handles else (start[0], tuple(before[each] for each in changed))
        wider = zipped(wider, end, lambda mine, _: mine)  # a value may lose its root or its limit
        if changed != handles or wider != start:
            handles, start = changed, wider
            slots = [_Slot(loop, first) for first in _terms_in(start, start)]
        elif sum(map(_Slot.settle, slots, _terms_in(start, end))) == len(slots):
            break
    moving = {slot: slot.carried() for slot in slots if slot.current is not slot.first}
    loop.carried = list(moving.values())
    after = _with_terms(start, (moving[slot].final.term if slot in moving else slot.first for slot in slots))
    scope.held = before | dict(zip(handles, after[1], strict=True))
    return after[0]


@reads(scf.ForOp)
def _for(scope: Scope, op: scf.ForOp) -> None:
    lower, upper, step = (scope[value] for value in op.operands[:3])
    loop, arguments = Loop(op, scope.place, enters=less(lower, upper)), [scope[each] for each in op.iter_args]
    if loop.enters.value == 0:
        scope.bind(op.results, arguments)
        return
    loops, room = (*scope.place.loops, loop), (upper - lower).high - 1
    if (by := step.value) is not None and by > 0:
        loop.counter = Variable(0, room // by, loops, is_input=False)
        index = lower + loop.counter.term * by
    else:
        scope.assume("the step of a loop that runs is positive")
        loop.counter, loop.stride = Variable(0, room, loops, is_input=False), step
        index = lower + loop.counter.term
    loop.repeats = less(index + step, upper)
    loop.inside = Place(loops, (*scope.place.context, less(index, upper), at_most(1, step)))

    def trip(carried: Sequence[Any]) -> Sequence[Any]:
        with scope.within(loop.inside) as loop.body:
            scope.bind(op.body.block.args, [index, *carried])
            return scope.read(op.body.block)

    scope.bind(op.results, _read_trips(scope, loop, arguments, trip))
    scope.events.append(loop)


@reads(scf.WhileOp)
def _while(scope: Scope, op: scf.WhileOp) -> None:
    loop, (before, after) = Loop(op, scope.place, repeats=TRUE), (region.block for region in op.regions)
    loops = (*scope.place.loops, loop)
    loop.counter, loop.inside = Variable(0, _HUGE, loops, is_input=False), Place(loops, scope.place.context)
    left: list[Any] = []  # what the head hands on, and what the handles hold then

    def trip(carried: Sequence[Any]) -> Sequence[Any]:
        with scope.within(loop.inside) as loop.head:
            scope.bind(before.args, carried)
            loop.goes_on, *passed = scope.read(before)
        left[:] = tuple(passed), dict(scope.held)
        with scope.within(Place(loops, (*loop.inside.context, loop.goes_on))) as loop.body:
            scope.bind(after.args, passed)
            return scope.read(after)

    handles = list(scope.held)
    _read_trips(scope, loop, [scope[value] for value in op.operands], trip)
    # It is left from its head, so what counts afterwards is the state there.

    def outside(inner: Term, _: Term) -> Term:
        if not any(loop in each.loops for each in inner.variables):
            return inner
        loop.results.append((Variable(inner.low, inner.high, scope.place.loops, is_input=False), inner))
        return loop.results[-1][0].term

    scope.held = {each: zipped(left[1][each], left[1][each], outside) for each in handles}
    scope.bind(op.results, zipped(left[0], left[0], outside))
    scope.events.append(loop)
