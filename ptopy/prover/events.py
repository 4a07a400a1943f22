"""What one core does, as a tree of events under loops and branches whose conditions are terms."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from xdsl.ir import Operation

from ptopy.prover.terms import FALSE, TRUE, Term, Variable
from ptopy.sim.checker import conflicts
from ptopy.sim.footprint import Pattern
from ptopy.target import Pipe, Space

ANY_GM = "any argument"  # the root of a pointer that was made from a number


class CannotFollow(Exception):
    """The prover does not model this op, or has run out of effort at it."""

    def __init__(self, op: Operation, reason: str) -> None:
        self.op, self.reason = op, reason


class Place(NamedTuple):
    """Where an event stands: the loops around it, and the conditions that hold there."""

    loops: tuple[Loop, ...] = ()
    context: tuple[Term, ...] = ()


class Bytes(NamedTuple):
    """Runs of `length` bytes at `start` plus each sum of steps along `axes`, which are (count, step) pairs.

    Bytes with different roots are apart. `limit` is a range that they are assumed not to leave. `pattern`
    is the same set, counted from `start - pattern.low`, if only `start` is a term.
    """

    root: Hashable
    space: Space
    start: Term
    length: Term
    axes: tuple[tuple[Term, Term], ...] = ()
    limit: tuple[Term, Term] | None = None
    pattern: Pattern | None = None

    def terms(self) -> list[Term]:
        return [self.start, self.length, *(each for axis in self.axes for each in axis), *(self.limit or ())]


@dataclass(eq=False)
class Access:
    """`sample` is the same access in a run of the simulator, if its shapes are the only ones possible.

    A `signal` only waits for the bytes or hands them over, so it is in order with its own pipe.
    """

    op: Operation
    pipe: Pipe
    writes: bool
    bytes_: Bytes
    place: Place
    sample: conflicts.Access | None = None
    is_atomic: bool = False
    signal: bool = False


@dataclass(eq=False)
class Event:
    op: Operation
    place: Place


@dataclass(eq=False)
class Work(Event):
    accesses: list[Access]


@dataclass(eq=False)
class Barrier(Event):
    pipe: Pipe


@dataclass(eq=False)
class Handover(Event):
    """Inside an op of the library, `target` waits for `source`, by their flag 0."""

    source: Pipe
    target: Pipe


@dataclass(eq=False)
class Borrow(Event):
    """The library may use these flags here."""

    flags: list[tuple[Pipe, Pipe, int]]


@dataclass(eq=False)
class Flag(Event):
    source: Pipe
    target: Pipe
    number: Term
    sets: bool


@dataclass(eq=False)
class Lock(Event):
    """A get with `waits` false does not wait for earlier releases."""

    pipe: Pipe
    number: Term
    acquires: bool
    waits: bool


@dataclass(eq=False)
class UnitFlags(Event):
    """A wait for the unit flags of these boxes of the accumulator, or else the change of them."""

    pipe: Pipe
    boxes: list[int]
    changes: bool


class Fifo(NamedTuple):
    """One direction, as both ends must see it. `ring` is its root and offset in GM, if it is plain enough."""

    direction: int
    flag: int
    depth: int
    slot_size: int
    ring: tuple[Hashable, Term] | None

    @property
    def period(self) -> int:
        return self.depth if self.depth <= 2 else self.depth // 2


@dataclass(eq=False)
class FifoStep(Event):
    """A "push", a "pop", a "free", or the "drain" by which a producer awaits its credits as it returns.

    `size` is the bytes of the slot that all its cores together use.
    """

    fifo: Fifo
    kind: str
    size: Term


@dataclass(eq=False)
class CrossFlag(Event):
    """A flag between the Cube core and both Vector cores of A2/A3."""

    pipe: Pipe
    number: int
    sets: bool


@dataclass(eq=False)
class Branch(Event):
    """With no condition, any one of the arms runs. With one, the first arm runs if it holds."""

    condition: Term | None
    arms: list[list[Event]]


class Carried(NamedTuple):
    """An integer that changes from trip to trip: now, at first, in the next trip, and after the loop."""

    current: Term
    first: Term
    following: Term
    final: Variable
    variable: Variable | None  # `current`, unless that follows from the loop's counter


@dataclass(eq=False)
class Loop(Event):
    """If it `enters`: run `head`, leave unless it `goes_on`, run `body`, and start again if it `repeats`.

    `counter` starts at 0 and grows by `stride`. `inside` is the place of the head.
    """

    counter: Variable = field(init=False)
    inside: Place = field(init=False)
    stride: Term = TRUE
    enters: Term = TRUE
    goes_on: Term = TRUE
    repeats: Term = FALSE
    head: list[Event] = field(default_factory=list)
    body: list[Event] = field(default_factory=list)
    carried: list[Carried] = field(default_factory=list)
    results: list[tuple[Variable, Term]] = field(
        default_factory=list
    )  # what it leaves if it stops at its head


def follows_inputs(given: Term) -> bool:
    """Whether it may. Only then is it fair to assume that it stays in range."""
    for variable in given.variables:
        loop = variable.loops[-1] if variable.loops else None
        if not isinstance(loop, Loop) or variable is not loop.counter or loop.repeats is TRUE:
            return True
        if any(follows_inputs(each.term) for each in loop.repeats.variables - {variable}):
            return True
    return False


def all_events(events: list[Event]) -> list[Event]:
    found = []
    for event in events:
        found.append(event)
        nested = (
            event.arms
            if isinstance(event, Branch)
            else [event.head, event.body]
            if isinstance(event, Loop)
            else []
        )
        found += [inner for each in nested for inner in all_events(each)]
    return found
