"""Follows what may be in flight along every path of a program.

A state is a list of rows. Row p holds the accesses that pipe p does not know to be complete. Each further
row is a token of a ring: what its waiter will still not know once it has taken that token. States are
replaced, never changed.
"""

from operator import and_, or_

from ptopy.analysis.dependence import PIPES, Clock, Dependences, S
from ptopy.passes.sync.program import (
    BARRIER,
    RING_SET,
    SET,
    WAIT,
    Block,
    Branch,
    Exit,
    Flag,
    Given,
    Loop,
    Node,
    Sync,
)

State = list[int]

_LARGE = 200  # gaps. What so much code teaches about work that it does not need is not worth following.


def joined(one: State, other: State) -> State:
    return list(map(or_, one, other))


class Flow:
    """A subclass says how to run a block, and what to do about a step that is not ordered.

    `waiters` has the pipe that waits for each token that the input itself has, or None if any pipe may.
    """

    def __init__(self, dependences: Dependences, waiters: list[int | None]) -> None:
        self.dependences = dependences
        self.off_pipe = [~bits for bits in dependences.on_pipe]
        self.rows = len(PIPES)
        # A settled loop has ordered its own work, so it is run only to follow the work from before it.
        self.in_settled_loop = False
        self.has_gone_round = False  # the loop that is being settled is past its first trip
        self.trip: tuple[Clock, int] | None = None  # of a settled loop, where its number is known
        self._learners = [[pipe] for pipe in range(len(PIPES))]  # the rows that learn what a pipe does
        self._waiters: list[int | None] = list(range(len(PIPES)))
        for waiter in waiters:
            self.add_token(waiter)

    def add_token(self, waiter: int | None) -> None:
        if waiter is not None:
            self._learners[waiter].append(self.rows)
        self._waiters.append(waiter)
        self.rows += 1

    def run(self, block: Block, state: State) -> State:
        raise NotImplementedError

    def token(self, state: State, source: int) -> int:
        """A set covers the earlier work of its pipe, and all that this pipe has waited for."""
        return state[source] & self.off_pipe[source]

    def synced(self, state: State, syncs: list[Sync]) -> State:
        state = state.copy()
        for action, subject in syncs:
            if action == SET:
                subject.token = state[subject.source] & self.off_pipe[subject.source]
                continue
            if action == RING_SET:
                row = subject.row + subject.distance % subject.tokens
                waiter = self._waiters[row]
                state[row] = self.token(state, subject.source) & (-1 if waiter is None else state[waiter])
                continue
            if action == BARRIER:
                learner, unknown = (S, 0) if subject < 0 else (subject, self.off_pipe[subject])
            elif action == WAIT:
                learner, unknown = subject.target, self._unknown_after(subject)
            else:
                learner, unknown = subject.target, state[subject.row]
            if learner == S:  # issue stops, so every pipe learns it
                state = [row & unknown for row in state]
            else:
                for row in self._learners[learner]:
                    state[row] &= unknown
        return state

    def _unknown_after(self, flag: Flag) -> int:
        return flag.token if self.in_settled_loop else flag.token | flag.issued

    def through(self, node: Node, state: State) -> State:
        """For any node but a step."""
        is_large = self.in_settled_loop and isinstance(node, Branch) and node.size > _LARGE
        if is_large and not any(state[pipe] & needs for pipe, needs in node.needs):
            return state
        if isinstance(node, Loop):
            return self.through_loop(node, state)
        if isinstance(node, Branch):
            after = state if node.may_skip else None
            for block in node.blocks:
                end = self.run(block, state)
                after = end if after is None else joined(after, end)
            return after or state
        if isinstance(node, Given):
            return self.synced(state, node.syncs)
        assert isinstance(node, Exit)
        node.is_busy |= self.token(state, S) != 0
        return state

    def through_loop(self, loop: Loop, state: State) -> State:
        head = state.copy()
        for ring in loop.rings:
            head[ring.row : ring.row + ring.distance] = map(self._unknown_after, ring.primes)
        for given in loop.given_rings:
            head[given.row : given.row + given.distance] = [state[row] for row in given.primed]
        if not loop.repeats:
            end = list(map(loop.clock.after_loop, self.run(loop.blocks[0], head)))
        elif self.in_settled_loop:
            end = self._first_trips(loop, head, 0)
        else:
            self.in_settled_loop = True
            end = self._first_trips(
                loop, head, max((r.distance for r in (*loop.rings, *loop.given_rings)), default=0)
            )
            self.in_settled_loop = False
            own = loop.in_flight
            own += [own[waiter or S] for waiter in self._waiters[len(own) :]]  # rings made since
            end = joined(end, own)
        return joined(state, end) if loop.may_skip else end

    def _first_trips(self, loop: Loop, head: State, numbered: int) -> State:
        """Follow earlier work through a loop. It only gets better known, so one trip stands for the rest.

        The trips before that one are those that wait for a priming set, which covers their own slots only.
        """
        if not any(head):
            return head
        ends = []
        for trip in range(numbered):
            self.trip = (loop.clock, trip)
            end = self.run(loop.blocks[0], head)
            ends.append(end)
            head, self.trip = _turned(loop, end), None
        return [*ends, self._trip(loop, head)[0]][0]

    def settled(self, loop: Loop) -> State:
        """What the loop leaves in flight of its own work, after any number of trips."""
        head = [0] * self.rows
        while True:
            self.has_gone_round = any(head)
            end, back = self._trip(loop, head)
            back = _turned(loop, list(map(loop.clock.next_trip, back)) if loop.clock.aged else back)
            if list(map(and_, head, back)) == back:
                return list(map(loop.clock.after_loop, end))
            head = joined(head, back)

    def _trip(self, loop: Loop, head: State) -> tuple[State, State]:
        """The states where the loop may end, and where it goes round."""
        end = back = self.run(loop.blocks[0], head)
        for block in loop.blocks[1:]:
            if loop.is_graph:
                end = back = joined(back, self.run(block, head))
            else:
                back = self.run(block, back)
        return end, back


def _turned(loop: Loop, state: State) -> State:
    """Each token of the loop's rings is one trip nearer to its wait."""
    state = state.copy()
    for ring in (*loop.rings, *loop.given_rings):
        first, last = ring.row, ring.row + ring.tokens
        state[first:last] = [*state[first + 1 : last], state[first]]
    return state
