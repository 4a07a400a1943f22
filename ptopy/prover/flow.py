"""The fixed point: the states in which each event may be reached, and the alarms that they raise."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import singledispatchmethod
from typing import NamedTuple

from xdsl.ir import Operation

from ptopy.prover.accesses import Accesses
from ptopy.prover.events import (
    Access,
    Barrier,
    Borrow,
    Branch,
    CannotFollow,
    CrossFlag,
    Event,
    FifoStep,
    Flag,
    Handover,
    Lock,
    Loop,
    UnitFlags,
    Work,
)
from ptopy.prover.overlaps import Instance, conflict
from ptopy.prover.solver import Solver
from ptopy.prover.state import PIPES, Key, State, States, add
from ptopy.prover.terms import Term, Variable, at_most, equal, less, negated, substituted, term
from ptopy.sim.ops.flags import flag_text
from ptopy.target import EVENT_IDS, LOCK_IDS, Arch, Pipe

_MOST_STEPS = 1_500_000  # each is one event in one state
_MOST_ALARMS = 24


class Alarm(NamedTuple):
    """A fault that could not be ruled out. `constraints` hold for it, and `accesses` are those of a race."""

    message: str
    op: Operation
    other: Operation | None
    constraints: list[Term]
    accesses: tuple[Access, ...] = ()


class TooManyValues(Exception):
    def __init__(self, terms: Sequence[Term], op: Operation) -> None:
        self.terms, self.op = terms, op


class _Enough(Exception):
    pass


class Flow:
    """States are split by the values of the `tracked` terms. If it `prunes`, the solver rules paths out."""

    def __init__(self, solver: Solver, arch: Arch, tracked: Collection[Term], prunes: bool) -> None:
        self._solver, self._arch, self._tracked, self._prunes = solver, arch, tracked, prunes
        self._accesses, self._steps = Accesses(), 0
        self._alarms: dict[object, Alarm] = {}

    def alarms(self, events: list[Event]) -> list[Alarm]:
        try:
            for key, state in self._run(events, {Key(): State()}).items():
                for name in sorted(key.raised, key=str):
                    self._raise(
                        Alarm(
                            "may leave its flag or lock up at exit",
                            state.raisers[name],
                            None,
                            key.constraints(),
                        )
                    )
        except _Enough:
            pass
        return list(self._alarms.values())

    def _raise(self, alarm: Alarm) -> None:
        name = alarm.message, alarm.op, alarm.other
        if name not in self._alarms and self._solver.may_hold(alarm.constraints):
            self._alarms[name] = alarm
            if len(self._alarms) == _MOST_ALARMS:
                raise _Enough

    def _fault(self, event: Event, key: Key, message: str, other: Operation | None = None) -> None:
        self._raise(Alarm(message, event.op, other, [*event.place.context, *key.constraints()]))

    def _run(self, events: list[Event], states: States) -> States:
        """The states are used up."""
        for event in events:
            self._steps += len(states)
            if self._steps > _MOST_STEPS:
                raise CannotFollow(event.op, "is reached in more states than the prover has steps for")
            states = self._after(event, states) if states else states
        return states

    # Facts

    def _split(self, states: States, terms: Sequence[Term], event: Event, context: Sequence[Term]) -> States:
        """A state for each value that the terms can have."""
        found: States = {}
        for key, state in states.items():
            open_ = [each for each in dict.fromkeys(terms) if key.value_of(each) is None]
            cases = (
                self._cases(open_, open_, [*context, *key.constraints()], event) if open_ else [frozenset()]
            )
            for facts in cases:
                add(found, key._replace(facts=key.facts | facts), state.copy() if len(cases) > 1 else state)
        return found

    def _cases(
        self, terms: Sequence[Term], meanings: Sequence[Term], constraints: list[Term], event: Event
    ) -> list[frozenset[tuple[Term, int]]]:
        """The facts that can hold of the terms, when each has the value of its meaning."""
        if not (terms or self._prunes):
            return [] if any(each.value == 0 for each in constraints) else [frozenset()]
        listed = self._solver.values(meanings, constraints)
        if listed is None and terms:
            raise TooManyValues(terms, event.op)
        return [frozenset(zip(terms, values, strict=True)) for values in ([()] if listed is None else listed)]

    def _where(
        self, states: States, condition: Term, holds: int, event: Event, context: Sequence[Term]
    ) -> States:
        """Copies of the states in which the condition can have this value."""
        found = {}
        for key, state in states.items():
            constraints = [*context, *key.constraints(), equal(condition, holds)]
            known = key.value_of(condition)
            if known == holds or (known is None and self._cases((), (), constraints, event)):
                found[key] = state.copy()
        return found

    def _decided(
        self, states: States, condition: Term, event: Event, context: Sequence[Term]
    ) -> list[States]:
        """Those in which it holds, and those in which it does not."""
        if condition in self._tracked:
            states = self._split(states, [condition], event, context)
        return [self._where(states, condition, holds, event, context) for holds in (1, 0)]

    # Events

    @singledispatchmethod
    def _after(self, event: Event, states: States) -> States:
        raise NotImplementedError

    @_after.register
    def _(self, event: Work, states: States) -> States:
        starts = [access.bytes_.start for access in event.accesses]
        if tracked := [each for each in starts if each in self._tracked]:
            states = self._split(states, tracked, event, event.place.context)
        for key, state in states.items():
            bits = 0
            for access, start in zip(event.accesses, starts, strict=True):
                later = Instance(access, key.value_of(start) if start in tracked else None)
                for earlier in self._accesses.rivals(later, state.of(access.pipe)):
                    self._judge(earlier, later, key)
                bits |= self._accesses.bit_of(later)
            state.issue(bits)
        return states

    def _judge(self, earlier: Instance, later: Instance, key: Key) -> None:
        """A pair is judged once for all states, so the facts of this one only go into the alarm's example."""
        first, second = earlier.access, later.access
        message = f"may race on {second.pipe} with an op on {first.pipe}"
        constraints = conflict(earlier, later, self._arch)
        if (
            constraints is None
            or (message, second.op, first.op) in self._alarms
            or not self._solver.may_hold(constraints)
        ):
            return
        narrower = [*constraints, *key.constraints()]
        example = narrower if self._solver.may_hold(narrower) else constraints
        self._raise(Alarm(message, second.op, first.op, example, (first, second)))

    def _signal(self, state: State, pipe: Pipe) -> int:
        return state.of(pipe) & ~self._accesses.on_pipe[pipe]

    @_after.register
    def _(self, event: Barrier, states: States) -> States:
        for state in states.values():
            if event.pipe is Pipe.ALL:
                state.pending |= dict.fromkeys(PIPES, 0)
            else:
                state.pending[event.pipe] = self._signal(state, event.pipe)
        return states

    def _check_free(self, event: Event, states: States, flags: Iterable[tuple[Pipe, Pipe, int]]) -> None:
        for name in (("flag", *flag) for flag in flags):
            for key in (key for key in states if name in key.raised):
                self._fault(
                    event, key, f"may use {flag_text(name)} while it is set", states[key].raisers[name]
                )

    @_after.register
    def _(self, event: FifoStep | CrossFlag, states: States) -> States:
        return states

    @_after.register
    def _(self, event: Borrow, states: States) -> States:
        self._check_free(event, states, event.flags)
        return states

    @_after.register
    def _(self, event: Handover, states: States) -> States:
        self._check_free(event, states, [(event.source, event.target, 0)])
        for state in states.values():
            state.hold(event.target, self._signal(state, event.source))
        return states

    def _numbered(self, event: Flag | Lock, states: States, count: int) -> Iterator[tuple[Key, State, int]]:
        number, context = event.number, event.place.context
        for key in states:
            for beyond in (less(number, 0), at_most(count, number)):
                self._raise(
                    Alarm(
                        f"may use an id outside 0 to {count - 1}",
                        event.op,
                        None,
                        [*context, *key.constraints(), beyond],
                    )
                )
        for key, state in self._split(
            states, [number], event, [*context, at_most(0, number), less(number, count)]
        ).items():
            yield key, state, key.value_of(number) or 0

    @_after.register
    def _(self, event: Flag, states: States) -> States:
        found: States = {}
        for key, state, number in self._numbered(event, states, EVENT_IDS):
            name = ("flag", event.source, event.target, number)
            if (name in key.raised) == event.sets:
                fault = (
                    f"may set {flag_text(name)} while it is set"
                    if event.sets
                    else f"may wait for {flag_text(name)}, which is not set"
                )
                self._fault(event, key, fault, state.raisers.get(name) if event.sets else None)
                continue
            if event.sets:
                state.pending[name], state.raisers[name] = self._signal(state, event.source), event.op
            else:
                state.hold(event.target, state.pending.pop(name))
            add(found, key._replace(raised=key.raised ^ {name}), state)
        return found

    @_after.register
    def _(self, event: Lock, states: States) -> States:
        found: States = {}
        for key, state, number in self._numbered(event, states, LOCK_IDS):
            name, releases = ("lock", number, event.pipe), ("releases", number)
            is_held = any(("lock", number, pipe) in key.raised for pipe in Pipe)
            if is_held if event.acquires else name not in key.raised:
                self._fault(
                    event, key, f"may {'wait for' if is_held else 'release'} lock {number} out of turn"
                )
                continue
            if not event.acquires:
                state.pending[releases] = state.of(releases) & self._signal(state, event.pipe)
            elif event.waits:
                state.hold(event.pipe, state.of(releases))
            state.raisers[name] = event.op
            add(found, key._replace(raised=key.raised ^ {name}), state)
        return found

    @_after.register
    def _(self, event: UnitFlags, states: States) -> States:
        """A product waits until its boxes' flags are down, and a copy until they are up."""
        found: States = {}
        names: set[Hashable] = {("unit", box) for box in event.boxes}
        for key, state in states.items():
            if event.changes:
                state.pending |= dict.fromkeys(
                    ((name, event.pipe) for name in names), self._signal(state, event.pipe)
                )
                state.raisers |= dict.fromkeys(names, event.op)
                key = key._replace(raised=key.raised ^ names)
            elif names & key.raised if event.pipe is Pipe.M else names - key.raised:
                self._fault(event, key, "may wait for a unit flag that never changes")
                continue
            for name in () if event.changes else names:
                state.hold(event.pipe, state.of((name, Pipe.FIX if event.pipe is Pipe.M else Pipe.M)))
            add(found, key, state)
        return found

    # Control flow

    @_after.register
    def _(self, event: Branch, states: States) -> States:
        if event.condition is None:
            starts = [{key: state.copy() for key, state in states.items()} for _ in event.arms]
        else:
            starts = self._decided(states, event.condition, event, event.place.context)
        found: States = {}
        for arm, start in zip(event.arms, starts, strict=True):
            for key, state in self._run(arm, start).items():
                add(found, key, state)
        return found

    @_after.register
    def _(self, loop: Loop, states: States) -> States:
        """Facts about a trip end with it, but first say what the next, or the code after, can start with."""
        outer, inner = list(loop.place.context), [*loop.inside.context]
        first = {loop.counter: term(0)} | {
            each.variable: each.first for each in loop.carried if each.variable
        }
        following = {loop.counter: loop.counter.term + loop.stride}
        following |= {each.variable: each.following for each in loop.carried if each.variable}
        headers = [each for each in self._tracked if _own(each, loop) and _own(each, loop) <= first.keys()]
        headers = [
            each for each in headers if all(set(v.loops) <= set(loop.inside.loops) for v in each.variables)
        ]
        finals = [*(each.final for each in loop.carried), *(each for each, _ in loop.results)]
        sharing = loop.enters.variables.union(finals)
        later = [
            each
            for each in self._tracked
            if each.variables & sharing and all(set(v.loops) <= set(loop.place.loops) for v in each.variables)
        ]

        left: States = {}
        entering, skipping = self._decided(states, loop.enters, loop, outer)
        ends = [equal(each.final.term, each.first) for each in loop.carried]
        self._move(skipping, left, loop, later, {}, [*outer, negated(loop.enters), *ends])
        reached: States = {}
        waiting = self._move(entering, reached, loop, headers, first, [*outer, loop.enters])
        while waiting:
            at_head = self._run(loop.head, {key: reached[key].copy() for key in waiting})
            going, stopping = self._decided(at_head, loop.goes_on, loop, inner)
            ends = [equal(final.term, value) for final, value in loop.results]
            self._move(stopping, left, loop, later, {}, [*inner, negated(loop.goes_on), *ends])
            done = self._run(loop.body, going)
            ends = [equal(each.final.term, each.following) for each in loop.carried]
            self._move(done, left, loop, later, {}, [*inner, negated(loop.repeats), *ends])
            for state in done.values():
                state.pending = {
                    name: self._accesses.aged(bits, loop) for name, bits in state.pending.items()
                }
            waiting = self._move(
                done, reached, loop, headers, following, [*inner, loop.goes_on, loop.repeats]
            )
        return left

    def _move(
        self,
        states: States,
        target: States,
        loop: Loop,
        terms: list[Term],
        values: Mapping[Variable, Term],
        context: list[Term],
    ) -> list[Key]:
        """Add copies to `target`, with facts on these terms in place of the trip's. Returns what grew."""
        grown, meanings = [], substituted(terms, values)
        for key, state in states.items():
            kept = frozenset(fact for fact in key.facts if not _own(fact[0], loop))
            for facts in self._cases(terms, meanings, [*context, *key.constraints()], loop):
                if add(target, moved := Key(key.raised, kept | facts), state.copy()):
                    grown.append(moved)
        return list(dict.fromkeys(grown))


def _own(given: Term, loop: Loop) -> set[Variable]:
    """Its variables that take a new value on each trip of the loop."""
    return {each for each in given.variables if loop in each.loops}
