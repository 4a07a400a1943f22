"""Proves, for every trip count, that two kinds of core which take the same path keep in step.

A core only ever waits for a flag, an entry or a credit, so if one schedule ends, all do. The one that is
tried has the cores meet at each loop, and at each branch that `cases.py` has not decided.
A FIFO's counts repeat, so the states are few.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import combinations, product, zip_longest
from typing import NamedTuple

from ptopy.dialects.pto.fifo import C2V
from ptopy.prover.cases import Cases, talks
from ptopy.prover.events import Branch, CannotFollow, CrossFlag, Event, Fifo, FifoStep, Loop, all_events
from ptopy.prover.ordering import CUBE, VECTORS, Ordering
from ptopy.prover.solver import Solver
from ptopy.prover.state import State, add
from ptopy.prover.terms import Term, Variable, negated, substituted, term
from ptopy.target import Core
from ptopy.target.machine import HIGHEST_COUNT

_MOST_HELD = 8  # entries that are popped and not freed; more count as this many
_MOST_STATES = 256


class _Counts(NamedTuple):
    pushed: int = 0
    popped: int = 0
    held: int = 0


class _Key(NamedTuple):
    fifos: tuple[_Counts, ...]
    raised: tuple[
        tuple[Core, int], ...
    ] = ()  # each raise of a flag that is not yet waited for, by its sender


_States = dict[_Key, State]
_CORES = {Core.CUBE: (CUBE,), Core.VECTOR: VECTORS}  # the Vector cores take each step together


class Protocol:
    """`loads` are the variables that were read from memory which nothing writes, with their places.

    Branches on the `common` variables, which have one value on all cores, need not be in both kinds.
    """

    def __init__(
        self,
        ordering: Ordering,
        loads: Mapping[Variable, tuple[object, Term]],
        solver: Solver,
        common: Collection[Variable] | None,
    ) -> None:
        self._ordering, self._loads, self._same = ordering, loads, dict[Variable, Term]()
        self._solver, self._common, self._paired = solver, common, set[Variable]()

    def prove(self, cube: list[Event], vector: list[Event]) -> None:
        """Raises where it fails."""
        shared = [each for each in all_events([*cube, *vector]) if isinstance(each, FifoStep | CrossFlag)]
        steps = [each for each in shared if isinstance(each, FifoStep)]
        self._fifos = list(dict.fromkeys(each.fifo for each in steps))
        for step in steps:
            _check_alone(step)
        taken = {fifo.flag + offset for fifo in self._fifos for offset in (0, 1)}
        is_reused = any(isinstance(each, CrossFlag) and each.number in taken for each in shared)
        if is_reused or not all(_are_apart(*pair) for pair in combinations(self._fifos, 2)):
            raise CannotFollow(steps[0].op, "uses a FIFO that may share flags or slots, or whose ends differ")
        cases = Cases([*cube, *vector], self._shared, self._solver)
        for case in cases.possible(shared[0].op, (), {}) if shared else [()]:
            start = {_Key(tuple(_Counts() for _ in self._fifos)): State()}
            for key in self._run(
                cases.taken(cube, case), cases.taken(vector, case), start, cases.facts(case)
            ):
                if key.raised or any(each.pushed != each.popped for each in key.fifos):
                    raise CannotFollow(
                        shared[0].op, "is in a kernel that may leave a flag or an entry behind"
                    )

    def _shared(self, condition: Term) -> Term | None:
        if self._common is None:
            return None
        (found,) = self._unified([condition])
        return found if found.variables <= {*self._common, *self._paired} else None

    def _run(self, cube: list[Event], vector: list[Event], states: _States, facts: list[Term]) -> _States:
        pairs = zip_longest(_segments(cube), _segments(vector), fillvalue=(list[Event](), None))
        for (mine, ours), (theirs, others) in pairs:
            states = _joined(self._after(mine, theirs, key, state.copy()) for key, state in states.items())
            if ours or others:
                states = self._through(ours, others, states, facts)
        return states

    def _after(self, cube: list[Event], vector: list[Event], key: _Key, state: State) -> _States:
        """Each kind of core runs until it has to wait."""
        waiting = {Core.CUBE: cube[::-1], Core.VECTOR: vector[::-1]}
        while left := sum(map(len, waiting.values())):
            for kind, events in waiting.items():
                while events and (moved := self._take(kind, events[-1], key, state)):
                    key = moved
                    events.pop()
            if left == sum(map(len, waiting.values())):
                raise CannotFollow(next(filter(None, waiting.values()))[-1].op, "may wait for ever")
        return {key: state}

    def _take(self, kind: Core, event: Event, key: _Key, state: State) -> _Key | None:
        """None if it has to wait."""
        if isinstance(event, FifoStep):
            at = self._fifos.index(event.fifo)
            counts = _step(event, key.fifos[at])
            return counts and key._replace(fifos=(*key.fifos[:at], counts, *key.fifos[at + 1 :]))
        if not isinstance(event, CrossFlag):
            for core in _CORES[kind]:
                self._ordering.run(core, event, state)
            return key
        other = Core.VECTOR if kind is Core.CUBE else Core.CUBE
        flag, raised = (kind if event.sets else other, event.number), list(key.raised)
        count = raised.count(flag)
        if count == (HIGHEST_COUNT if event.sets else 0):
            return None
        for core, peer in product(_CORES[kind], _CORES[other]):
            if event.sets:
                self._ordering.send(core, event, peer, (core, peer, event.number, count), state)
                continue
            first, *later = (state.pending.pop((peer, core, event.number, n)) for n in range(count))
            state.pending |= {(peer, core, event.number, n): signal for n, signal in enumerate(later)}
            self._ordering.receive(core, event, peer, first, state)
        raised.append(flag) if event.sets else raised.remove(flag)
        return key._replace(raised=tuple(sorted(raised)))

    def _through(
        self, ours: Event | None, others: Event | None, states: _States, facts: list[Term]
    ) -> _States:
        if isinstance(ours, Branch) and isinstance(others, Branch) and ours.condition and others.condition:
            if self._are_equal([ours.condition], [others.condition]):
                return _joined(
                    self._run(mine, theirs, states, facts)
                    for mine, theirs in zip(ours.arms, others.arms, strict=True)
                )
        elif isinstance(ours, Loop) and isinstance(others, Loop):
            self._same[others.counter] = ours.counter.term
            if self._are_equal(
                *([each.enters, each.goes_on, each.repeats, each.stride] for each in (ours, others))
            ):
                self._paired.add(ours.counter)
                return self._trips(ours, others, states, facts)
        lone = ours or others
        assert lone is not None
        raise CannotFollow(lone.op, "talks to the other core, which is not known to take the same path")

    def _trips(self, ours: Loop, others: Loop, states: _States, facts: list[Term]) -> _States:
        cases, counter = (
            Cases([*ours.body, *others.body], self._shared, self._solver, ours.repeats),
            ours.counter,
        )
        enters, repeats, *context = self._unified([ours.enters, ours.repeats, *ours.inside.context])
        left = [states] * self._may_fail(enters, facts)
        seen = {
            case: _joined([states]) for case in cases.possible(ours.op, [*facts, enters], {counter: term(0)})
        }
        waiting = list(seen)
        while waiting:
            here = [*facts, *context, *cases.facts(case := waiting.pop())]
            at_head = self._run(ours.head, others.head, seen[case], here)
            done = self._run(cases.taken(ours.body, case), cases.taken(others.body, case), at_head, here)
            left += [at_head] * (not ours.goes_on.value) + [done] * self._may_fail(repeats, here)
            following = {counter: counter.term + self._unified([ours.stride])[0]}
            for later in cases.possible(ours.op, [*here, repeats], following) if repeats.value != 0 else ():
                known = seen.setdefault(later, {})
                if sum(add(known, key, state.copy()) for key, state in done.items()) and later not in waiting:
                    waiting.append(later)
            if sum(map(len, seen.values())) > _MOST_STATES:
                raise CannotFollow(ours.op, "brings its flags and FIFOs into too many states")
        return _joined(left)

    def _may_fail(self, condition: Term, facts: list[Term]) -> bool:
        return not condition.value and (
            self._common is None or self._solver.may_hold([*facts, negated(condition)])
        )

    def _are_equal(self, ours: list[Term], others: list[Term]) -> bool:
        return self._unified(ours) == self._unified(others)

    def _unified(self, terms: list[Term]) -> list[Term]:
        """Two loads of one element give one value, so each stands for the first such."""
        firsts: dict[object, Term] = {}
        for variable, (root, offset) in self._loads.items():
            first = firsts.setdefault((root, *substituted([offset], self._same)), variable.term)
            if first is not variable.term:
                self._same[variable] = first
        return substituted(terms, self._same)


def _joined(parts: Iterable[_States]) -> _States:
    found: _States = {}
    for key, state in (each for part in parts for each in part.items()):
        add(found, key, state.copy())
    return found


def _segments(events: list[Event]) -> Iterator[tuple[list[Event], Event | None]]:
    """The events up to each loop or branch that talks to the other core."""
    plain: list[Event] = []
    for event in events:
        if talks(event):
            yield plain, event
            plain = []
        else:
            plain.append(event)
    yield plain, None


def _step(step: FifoStep, counts: _Counts) -> _Counts | None:
    """None if it has to wait. Slots come back a period at a time."""
    (pushed, popped, held), depth, period = counts, step.fifo.depth, step.fifo.period
    if step.kind == "drain":
        return counts if popped >= pushed - pushed % period else None
    if step.kind == "free":
        return counts._replace(held=held - 1) if held else None
    if step.kind == "pop":
        pushed, popped, held = pushed, popped + 1, min(held + 1, _MOST_HELD)
    elif pushed < depth or pushed % period or popped >= pushed - depth + period:
        pushed += 1
    else:
        return None
    past = period if pushed >= depth + period and popped >= period else 0
    return _Counts(pushed - past, popped - past, held) if popped <= pushed else None


def _check_alone(step: FifoStep) -> None:
    fifo = step.fifo
    if fifo.ring is None:
        raise CannotFollow(
            step.op, "uses a FIFO that is on A5, not lowered, made more than once, or split unevenly"
        )
    if fifo.depth % fifo.period or fifo.depth > HIGHEST_COUNT:
        raise CannotFollow(step.op, f"uses a FIFO of {fifo.depth} slots, whose credits may not add up")
    is_shared = step.kind == "push" and fifo.direction != C2V  # each Vector core writes a part of the slot
    if step.size.high > fifo.slot_size or (is_shared and step.size.value is None):
        raise CannotFollow(step.op, "may reach beyond its part of a slot")


def _are_apart(one: Fifo, other: Fifo) -> bool:
    assert one.ring and other.ring
    gap = (other.ring[1] - one.ring[1]).value
    is_beside = gap is not None and (
        gap >= one.depth * one.slot_size or -gap >= other.depth * other.slot_size
    )
    return abs(one.flag - other.flag) > 1 and (one.ring[0] != other.ring[0] or is_beside)
