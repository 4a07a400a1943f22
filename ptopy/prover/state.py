"""What may be unfinished at one point of a core's code, as sets of accesses held in the bits of integers."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple, TypeVar

from xdsl.ir import Operation

from ptopy.prover.terms import Term, equal
from ptopy.target import Pipe

PIPES = (Pipe.S, Pipe.V, Pipe.M, Pipe.MTE1, Pipe.MTE2, Pipe.MTE3, Pipe.FIX)
K = TypeVar("K")
ISSUED = "issued"


class Key(NamedTuple):
    """States are kept apart by the flags and locks that are up, and by the values of the tracked terms."""

    raised: frozenset[Hashable] = frozenset()
    facts: frozenset[tuple[Term, int]] = frozenset()

    def constraints(self) -> list[Term]:
        return [equal(*fact) for fact in sorted(self.facts, key=lambda fact: fact[0].number)]

    def value_of(self, given: Term) -> int | None:
        return next((value for each, value in self.facts if each is given), given.value)


class State:
    """`pending` has, for each pipe and each signal, the accesses that it does not know to be complete.

    A signal that is missing knows of none. `raisers` are ops that raised the flags, for messages.
    """

    def __init__(
        self, pending: dict[Hashable, int] | None = None, raisers: dict[Hashable, Operation] | None = None
    ) -> None:
        self.pending = pending or dict.fromkeys((*PIPES, ISSUED), 0)
        self.raisers = raisers or {}

    def copy(self) -> State:
        return State(dict(self.pending), dict(self.raisers))

    def of(self, name: Hashable) -> int:
        return self.pending.get(name, self.pending[ISSUED])

    def join(self, other: State) -> bool:
        """Take in the other's paths. The result is whether that adds any."""
        joined = {name: self.of(name) | other.of(name) for name in self.pending | other.pending}
        is_new = any(bits != self.of(name) for name, bits in joined.items())
        self.pending = joined
        return is_new

    def issue(self, bits: int) -> None:
        self.pending = {name: old | bits for name, old in self.pending.items()}

    def hold(self, pipe: Pipe, signal: int) -> None:
        """What the scalar unit waits for is complete before anything that it issues later."""
        for each in PIPES if pipe is Pipe.S else (pipe,):
            self.pending[each] = self.of(each) & signal


States = dict[Key, State]


def add(states: dict[K, State], key: K, state: State) -> bool:
    """The state is taken over. The result is whether it adds a path."""
    return states.setdefault(key, state) is state or states[key].join(state)
