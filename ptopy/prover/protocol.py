"""Proves, for every trip count, that two cores which take the same path keep their FIFOs in step.

A core only ever waits for an entry or a credit, so if one schedule ends, all do. The one that is tried has
both cores meet at each loop and branch. The counts of a FIFO repeat with its period, so the states are few.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import combinations, zip_longest
from typing import NamedTuple

from ptopy.dialects.pto.fifo import C2V
from ptopy.prover.events import Branch, CannotFollow, Event, Fifo, FifoStep, Loop, all_events
from ptopy.prover.terms import Term, Variable, substituted

_MOST_HELD = 8  # entries that are popped and not freed; more count as this many
_MOST_STATES = 4096
_HIGHEST_COUNT = 15


class _Counts(NamedTuple):
    pushed: int = 0
    popped: int = 0
    held: int = 0


_State = tuple[_Counts, ...]  # by FIFO


class Protocol:
    """Making one is the proof, which raises where it fails."""

    def __init__(
        self, cube: list[Event], vector: list[Event], loads: Mapping[Variable, tuple[object, Term]]
    ) -> None:
        """`loads` are the variables that were read from memory which nothing writes, with their places."""
        self._loads, self._same = loads, dict[Variable, Term]()
        steps = [each for each in all_events([*cube, *vector]) if isinstance(each, FifoStep)]
        self._fifos = list(dict.fromkeys(each.fifo for each in steps))
        for step in steps:
            _check_alone(step)
        for one, other in combinations(self._fifos, 2):
            if not _are_apart(one, other):
                op = next(each.op for each in steps if each.fifo == other)
                raise CannotFollow(
                    op, "uses a FIFO that may share flags or slots with another, or whose ends differ"
                )
        for state in self._run(cube, vector, {tuple(_Counts() for _ in self._fifos)}):
            for fifo in (
                fifo
                for fifo, counts in zip(self._fifos, state, strict=True)
                if counts.pushed != counts.popped
            ):
                raise CannotFollow(
                    next(each.op for each in steps if each.fifo == fifo), "may leave entries in its FIFO"
                )

    def _run(self, cube: list[Event], vector: list[Event], states: set[_State]) -> set[_State]:
        for (mine, ours), (theirs, others) in zip_longest(
            _segments(cube), _segments(vector), fillvalue=([], None)
        ):
            states = {self._after(mine, theirs, state) for state in states}
            if ours or others:
                states = self._through(ours, others, states)
        return states

    def _after(self, cube: list[FifoStep], vector: list[FifoStep], state: _State) -> _State:
        counts, waiting = dict(zip(self._fifos, state, strict=True)), [cube[::-1], vector[::-1]]
        while any(waiting):
            ready = [
                (steps, moved)
                for steps in waiting
                if steps and (moved := _step(steps[-1], counts[steps[-1].fifo]))
            ]
            if not ready:
                raise CannotFollow(next(filter(None, waiting))[-1].op, "may wait for the other core for ever")
            steps, moved = ready[0]
            counts[steps.pop().fifo] = moved
        return tuple(counts.values())

    def _through(self, ours: Event | None, others: Event | None, states: set[_State]) -> set[_State]:
        if isinstance(ours, Branch) and isinstance(others, Branch) and ours.condition and others.condition:
            if self._are_equal([ours.condition], [others.condition]):
                return {
                    each
                    for arms in zip(ours.arms, others.arms, strict=True)
                    for each in self._run(*arms, states)
                }
        elif isinstance(ours, Loop) and isinstance(others, Loop):
            self._same[others.counter] = ours.counter.term
            if self._are_equal(
                *([each.enters, each.goes_on, each.repeats, each.stride] for each in (ours, others))
            ):
                return self._trips(ours, others, states)
        lone = ours or others
        assert lone is not None
        raise CannotFollow(
            lone.op, "holds steps of a FIFO, and the other core is not known to take the same path"
        )

    def _trips(self, ours: Loop, others: Loop, states: set[_State]) -> set[_State]:
        left = set() if ours.enters.value else set(states)
        seen, waiting = set(states), states
        while waiting:
            at_head = self._run(ours.head, others.head, waiting)
            done = self._run(ours.body, others.body, at_head)
            left |= (set() if ours.goes_on.value else at_head) | (set() if ours.repeats.value else done)
            waiting = set() if ours.repeats.value == 0 else done - seen
            seen |= waiting
            if len(seen) > _MOST_STATES:
                raise CannotFollow(ours.op, "brings its FIFOs into too many states")
        return left

    def _are_equal(self, ours: list[Term], others: list[Term]) -> bool:
        """Two loads of one element give one value, so each stands for the first such."""
        firsts: dict[object, Term] = {}
        for variable, (root, offset) in self._loads.items():
            first = firsts.setdefault((root, *substituted([offset], self._same)), variable.term)
            if first is not variable.term:
                self._same[variable] = first
        return substituted(ours, self._same) == substituted(others, self._same)


def _segments(events: list[Event]) -> Iterator[tuple[list[FifoStep], Event | None]]:
    """The steps up to each loop or branch that holds more."""
    steps: list[FifoStep] = []
    for event in events:
        if isinstance(event, FifoStep):
            steps.append(event)
        elif any(isinstance(each, FifoStep) for each in all_events([event])):
            yield steps, event
            steps = []
    yield steps, None


def _step(step: FifoStep, counts: _Counts) -> _Counts | None:
    """None if it has to wait. Slots come back a period at a time."""
    (pushed, popped, held), depth, period = counts, step.fifo.depth, step.fifo.period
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
    if fifo.depth % fifo.period or fifo.depth > _HIGHEST_COUNT:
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
