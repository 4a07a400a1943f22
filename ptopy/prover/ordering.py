"""Which accesses to GM one core may not know to be complete on another, and whether two such may meet."""

from collections import defaultdict
from collections.abc import Collection, Hashable

from ptopy.prover.events import (
    Access,
    Barrier,
    Branch,
    CannotFollow,
    CrossFlag,
    Event,
    Flag,
    Handover,
    Loop,
    Work,
)
from ptopy.prover.overlaps import any_byte
from ptopy.prover.solver import Solver
from ptopy.prover.state import ISSUED, PIPES, State
from ptopy.prover.terms import Term, Variable, equal, negated, substituted
from ptopy.target import Pipe, Space

CUBE, VECTORS = "cube", ("vector0", "vector1")


class Ordering:
    """States are as for one core, but name a pipe by its core too. Each core is taken to be right by itself.

    The `common` variables have one value on all cores.
    """

    def __init__(self, solver: Solver, lane: Variable, common: Collection[Variable]) -> None:
        self._solver, self._lane, self._common = solver, lane, common
        self._bits: dict[tuple[str, Hashable], int] = {}  # of a core's access, or of its waits for a flag
        self._on_pipe: dict[tuple[str, Pipe], int] = defaultdict(int)
        self._compared: dict[tuple[str, Access], int] = defaultdict(int)

    def run(self, core: str, event: Event, state: State) -> None:
        """An event that concerns no other core. Order that is not followed here is only lost."""
        match event:
            case Work():
                for access in (each for each in event.accesses if each.bytes_.space is Space.GM):
                    self._touch(core, access, state)
            case Barrier(pipe=Pipe.ALL):
                known = state.of(ISSUED)
                for pipe in PIPES:
                    known &= self._signal(core, pipe, state)
                self._hold(core, Pipe.S, known, state)
            case Handover():
                self._hold(core, event.target, self._signal(core, event.source, state), state)
            case Flag() if event.number.value is not None:
                name = core, event.source, event.target, event.number.value
                if event.sets:
                    state.pending[name] = self._signal(core, event.source, state)
                else:
                    self._hold(core, event.target, state.of(name), state)
            case Branch():
                first, *others = (self._after(core, arm, state) for arm in event.arms)
                for other in others:
                    first.join(other)
                state.pending = first.pending
            case Loop():
                at_head = self._after(core, event.head, state)
                while at_head.join(self._after(core, [*event.body, *event.head], at_head)):
                    pass
                state.join(at_head)

    def send(self, core: str, event: CrossFlag, receiver: str, name: Hashable, state: State) -> None:
        """It must come after the earlier waits for its flag, or the counter could run ahead without bound."""
        state.pending[name] = signal = self._signal(core, event.pipe, state)
        if signal & self._bit(receiver, (core, event.number)):
            raise CannotFollow(event.op, "may run ahead of the core that waits for it")

    def receive(self, core: str, event: CrossFlag, sender: str, signal: int, state: State) -> None:
        """On A2/A3 the wait stops the whole core."""
        state.issue(bit := self._bit(core, (sender, event.number)))
        self._hold(core, Pipe.S, signal & ~bit, state)

    def _after(self, core: str, events: list[Event], state: State) -> State:
        state = state.copy()
        for event in events:
            self.run(core, event, state)
        return state

    def _bit(self, core: str, owner: Hashable) -> int:
        return self._bits.setdefault((core, owner), 1 << len(self._bits))

    def _signal(self, core: str, pipe: Pipe, state: State) -> int:
        return state.of((core, pipe)) & ~self._on_pipe[core, pipe]

    def _hold(self, core: str, pipe: Pipe, signal: int, state: State) -> None:
        for each in PIPES if pipe is Pipe.S else (pipe,):
            state.pending[core, each] = state.of((core, each)) & signal

    def _touch(self, core: str, access: Access, state: State) -> None:
        fresh = state.of((core, access.pipe)) & ~self._compared[core, access]
        self._compared[core, access] |= fresh
        for (other, earlier), bit in self._bits.items() if fresh else ():
            if (
                bit & fresh
                and other != core
                and isinstance(earlier, Access)
                and self._may_meet(earlier, access, CUBE in (core, other))
            ):
                raise CannotFollow(
                    access.op, "may share bytes of GM with another core, in an order that is not proved"
                )
        self._on_pipe[core, access.pipe] |= (bit := self._bit(core, access))
        state.issue(bit)

    def _may_meet(self, first: Access, second: Access, with_cube: bool) -> bool:
        """In any two trips."""
        if (
            first.bytes_.root != second.bytes_.root
            or not (first.writes or second.writes)
            or (first.is_atomic and second.is_atomic)
        ):
            return False
        mine, (other, *more) = _somewhere(first), _somewhere(second)
        own = {
            each: each.earlier().term for part in mine for each in part.variables if each not in self._common
        }
        byte, *facts = substituted(mine, own)
        lanes = [] if with_cube else [negated(equal(self._lane.term, self._lane.earlier().term))]
        return self._solver.may_hold([equal(byte, other), *facts, *more, *lanes])


def _somewhere(access: Access) -> list[Term]:
    """Any byte of it, and then what holds there."""
    constraints = list(access.place.context)
    return [any_byte(access.bytes_, constraints), *constraints]
