"""Decides where flags and barriers go. It works on plain data, and leaves the ids to `events`.

Loops are settled from the inside out, and the whole function last. Each round follows the state through
the program and adds sync only where a step would start unordered, so nothing is added that other flags
imply. Added sync only ever orders more, so what an earlier round has proved stays true.
"""

from bisect import bisect_left
from functools import reduce
from operator import or_

from ptopy.analysis.dependence import PIPES, Clock, Dependences, S
from ptopy.passes.sync.flow import Flow, State
from ptopy.passes.sync.program import (
    BARRIER,
    RING_SET,
    RING_WAIT,
    SET,
    WAIT,
    Block,
    Branch,
    Cause,
    Flag,
    Instruction,
    Loop,
    Node,
    Ring,
    Site,
    Sync,
)
from ptopy.target import EVENT_IDS

# These bound the work. Past one of them, a set goes later than it had to.
_LOOKBACK = 128  # nodes from a wait back to its set
_MOST_RINGS = 2 * EVENT_IDS  # on one pair of pipes
_RING_EFFORT = 20_000  # nodes that a loop may run again for new rings


class _RingAdded(Exception):
    """The states of the loop that is being settled are out of date."""


class Placer(Flow):
    """`place` fills the gaps of the program, and lists what it added in `flags` and `rings`.

    `causes` has the cause of each flag, and by its `Site` that of each barrier and each end of a ring's use.
    """

    def __init__(self, dependences: Dependences, waiters: list[int | None]) -> None:
        super().__init__(dependences, waiters)
        self.flags: list[Flag] = []
        self.rings: list[Ring] = []
        self.causes: dict[Flag | Site, Cause] = {}
        self._pairs: dict[tuple[int, int], list[Ring]] = {}
        self._loop: Loop | None = None  # the one being settled
        self._rings_left = 0
        self._hoists = False  # sync for work from before a loop goes in front of that loop
        # The first pipe that was found unordered, and all that it lacks in the node being run.
        self._waiter = self._lack = 0

    def place(self, root: Block) -> None:
        self._settle_loops(root)
        self._loop = None
        self.run(root, [0] * self.rows)

    def _settle_loops(self, block: Block) -> None:
        for node in block.nodes:
            for inner in node.blocks:
                self._settle_loops(inner)
            if isinstance(node, Loop) and node.repeats:
                self._loop, self._rings_left = node, max(4, _RING_EFFORT // node.size)
                while not node.in_flight:
                    try:
                        node.in_flight = self.settled(node)
                    except _RingAdded:
                        self._lack = 0

    def run(self, block: Block, state: State) -> State:
        hoisted, owner = self._hoists, block.owner
        is_settled = isinstance(owner, Loop) and bool(owner.in_flight)
        self._hoists = (hoisted or is_settled) and not block.is_sealed
        issuing = not self.in_settled_loop
        gaps, before = block.gaps, [state]  # the state before each gap
        for index, node in enumerate(block.nodes):
            if gaps[index]:
                state = self.synced(state, gaps[index])
            lacked = self._lack
            while True:
                if type(node) is Instruction:
                    for pipe, needs in node.needs if self.trip is None else self._needs(node, *self.trip):
                        if state[pipe] & needs and (pipe == self._waiter or not self._lack):
                            self._waiter = pipe
                            self._lack |= state[pipe] & needs
                    issues = node.issues
                    after = [row | issues for row in state] if issuing else state
                else:
                    after = self.through(node, state)
                if lacked or not self._lack or self._hoists:
                    break
                added = self._mend(node, state, before)
                if added is None:
                    break
                self._lack = 0
                gaps[index] += added
                state = self.synced(state, added)
            before.append(state := after)
            if index > _LOOKBACK:
                before[index - _LOOKBACK - 1] = state  # never read again, so its rows may go
        self._hoists = hoisted
        return self.synced(state, gaps[-1]) if gaps[-1] else state

    def _needs(self, node: Node, clock: Clock, trip: int) -> list[tuple[int, int]]:
        if isinstance(node, Instruction):
            return [(each.pipe, self.dependences.needs_in_trip(each, clock, trip)) for each in node.accesses]
        inside = (inner for block in node.blocks for inner in block.nodes)
        return [need for inner in inside for need in self._needs(inner, clock, trip)]

    def _mend(self, node: Node, state: State, before: list[State]) -> list[Sync] | None:
        """The sync to add in front of `node`, or None to leave that to a block around it."""
        block, loop = node.block, self._loop
        self._lack &= state[self._waiter]
        lack = self._lack & self.off_pipe[self._waiter]
        if not lack:  # other pipes come first, since a round trip of flags saves the barrier
            self.causes[Site(self._waiter, block, node.index, False)] = self._cause(node)
            return [(BARRIER, self._waiter)]
        issued, start = _look_back(node, lack)
        if not start and loop is not None and self.has_gone_round:
            may_carry = self._rings_left > 0 and block.scope is loop.block.scope
            if may_carry and not lack & ~loop.clock.rotating:
                if block.owner is not loop:
                    return None
                self._add_turning_ring(loop, node, lack, state)
            if may_carry and block.owner is loop and lack & loop.clock.rotating:
                lack &= ~loop.clock.rotating  # the slots get a ring of their own, if they still need one
            if lack & self.dependences.aged:  # the same step is later still in this trip
                lack = self.dependences.at_any_age(lack)
                issued, start = _look_back(node, lack)
            if not start and may_carry and (added := self._carry(loop, node, lack, before)) is not None:
                return added
        if start or block.is_sealed or block.owner is loop:
            return self._add_flag(node, start, issued, before[start], lack)
        return None

    def _cause(self, node: Node) -> Cause:
        return Cause(node, self._waiter, self._lack, self._loop if self.has_gone_round else None)

    def _add_flag(self, node: Node, start: int, issued: int, state: State, lack: int) -> list[Sync]:
        block = node.block
        latest = (start and block.nodes[start - 1].issues & lack) or lack
        source = self._best_source(latest, lack, state)
        if not issued >> source & 1 and (arms := self._arms_that_alone_need(node, source, lack)):
            for arm in arms:
                self.flags.append(flag := Flag(source, self._waiter, arm, 0, 0, 0))
                self.causes[flag] = self._cause(node)
                arm.gaps[0] = [(SET, flag), *arm.gaps[0], (WAIT, flag)]  # a gap's sets come before its waits
            return []
        flag = Flag(source, self._waiter, block, start, node.index, issued)
        flag.token = self.token(state, source)
        self.flags.append(flag)
        self.causes[flag] = self._cause(node)
        block.gaps[start].insert(0, (SET, flag))
        return [(WAIT, flag)]

    def _arms_that_alone_need(self, node: Node, source: int, lack: int) -> list[Block]:
        """Where a flag in front of a branch can go instead, so that the other paths do without it."""
        if type(node) is not Branch or any(arm.is_sealed for arm in node.blocks):
            return []
        later = node.block.nodes[node.index + 1 : node.index + _LOOKBACK]
        learners = range(len(PIPES)) if self._waiter == S else (self._waiter,)  # a wait on S stops issue
        if any(needs & lack for each in later for pipe, needs in each.needs if pipe in learners):
            return []
        arms = [arm for arm in node.blocks if self._awaited_in(arm.nodes) & lack]
        if len(arms) == len(node.blocks) and not node.may_skip:
            return []
        pair = (source, self._waiter)
        return [
            arm
            for arm in arms
            if not any(action == SET and (flag.source, flag.target) == pair for action, flag in arm.gaps[0])
        ]

    def _awaited_in(self, nodes: list[Node]) -> int:
        """All that the waiter needs to be complete in these nodes."""
        return reduce(or_, (needs for node in nodes for pipe, needs in node.needs if pipe == self._waiter), 0)

    def _best_source(self, latest: int, lack: int, state: State) -> int:
        """Of the pipes that run `latest`, the one whose set covers most of `lack`."""
        sources = [pipe for pipe, bits in enumerate(self.dependences.on_pipe) if bits & latest]
        if len(sources) == 1:
            return sources[0]
        return min(sources, key=lambda pipe: (self.token(state, pipe) & lack).bit_count())

    # From one trip to the next

    def _carry(self, loop: Loop, node: Node, lack: int, before: list[State]) -> list[Sync] | None:
        """Order `node` after the last trip, if the last access that it lacks is in its own block."""
        block = node.block
        if not block.issued_from(node.index) & lack or _issued_beyond(block, loop) & lack:
            return None
        source, end = self._last_source(block, lack, before[node.index])
        if _is_idle_outside(block, node.index, end, source):  # then a set at the wait is as good, unprimed
            lack &= self.dependences.on_pipe[source]
            return self._add_flag(node, node.index, 0, before[node.index], lack)
        alike = self._pairs.setdefault((source, self._waiter), [])
        if any((block, node.index, end) in ring.uses for ring in alike):
            return None  # what is lacking comes from outside the block
        first, last = block.places[node.index], block.places[end]
        free = [r for r in alike if r.uses[0][0].scope is block.scope and _is_up_between(r, first, last)]
        # Uses that guard the same bytes share a ring, which then also orders one after the other.
        lack |= self._guarded(block.nodes[node.index : end], source)
        ring = next((ring for ring in free if ring.guards & lack), None)
        if ring is None and len(alike) < _MOST_RINGS:
            alike.append(ring := Ring(source, self._waiter, self.rows))
        ring = ring or min(free, key=lambda ring: len(ring.uses), default=None)
        if ring is not None:
            ring.guards |= lack
            self._add_use(ring, block, node.index, end)
        return None

    def _guarded(self, nodes: list[Node], source: int) -> int:
        """The work of `source` among these nodes that the waiter needs when they next run."""
        issued = reduce(or_, (node.issues for node in nodes), 0)
        return issued & self._awaited_in(nodes) & self.dependences.on_pipe[source]

    def _add_turning_ring(self, loop: Loop, node: Node, lack: int, state: State) -> None:
        """Wait for the youngest of the slots that `node` lacks, as many trips back as it was issued."""
        ages = {}
        for access in self.dependences.accesses_in(lack):
            old = (lack & access.bits) // access.fresh
            old = old >> 1 | (old & 1) << access.ages - 1  # age 0 is a whole turn ago
            ages[access] = (old & -old).bit_length()
        distance = min(ages.values())
        youngest = [access for access, age in ages.items() if age == distance]
        source, end = self._last_source(node.block, sum(access.fresh for access in youngest), state)
        ring = Ring(source, self._waiter, self.rows)
        ring.loop, ring.distance = loop, distance
        ring.width = max(distance + (end <= node.index), *(access.ages for access in youngest))
        for trip in range(distance):  # each first wait is primed by the last earlier use of its own slot
            needs = 0
            for pipe, bits in self._needs(node, loop.clock, trip):
                needs |= bits & self.dependences.on_pipe[source] if pipe == ring.target else 0
            issued, start = _look_back(loop, needs)
            ring.primes.append(Flag(source, ring.target, loop.block, start, loop.index, issued))
            loop.block.gaps[start].insert(0, (SET, ring.primes[-1]))
            self.causes[ring.primes[-1]] = Cause(node, ring.target, needs, None)
        loop.rings.append(ring)
        self._add_use(ring, node.block, node.index, end)

    def _add_use(self, ring: Ring, block: Block, start: int, end: int) -> None:
        ring.uses.append((block, start, end))
        for site in (Site(ring, block, start, False), Site(ring, block, end, True)):
            self.causes[site] = self._cause(block.nodes[start])
        if len(ring.uses) == 1:
            self.rings.append(ring)
            for _ in range(ring.tokens):
                self.add_token(ring.target)
        block.gaps[start].append((RING_WAIT, ring))
        block.gaps[end].insert(0, (RING_SET, ring))
        self._rings_left -= 1
        raise _RingAdded

    def _last_source(self, block: Block, lack: int, state: State) -> tuple[int, int]:
        """The pipe of the block's last access in `lack`, and the gap after it."""
        end = bisect_left(range(len(block.nodes)), True, key=lambda i: not block.issued_from(i) & lack)
        return self._best_source(block.nodes[end - 1].issues & lack, lack, state), end


def _look_back(node: Node, lack: int) -> tuple[int, int]:
    """What is issued since the last node that issues some of `lack`, and the gap after that node."""
    nodes, issued, start = node.block.nodes, 0, node.index
    while start and node.index - start < _LOOKBACK and not nodes[start - 1].issues & lack:
        start -= 1
        issued |= nodes[start].issues
    return issued, start


def _is_idle_outside(block: Block, start: int, end: int, pipe: int) -> bool:
    """Whether the loops around these nodes give the pipe no other work."""
    issued = 0
    while (owner := block.owner) is not None:
        issued |= block.issued_before(start) | block.issued_from(end) | _issued_beside(block)
        if issued >> pipe & 1 and isinstance(owner, Loop):
            return False
        block, start, end = owner.block, owner.index, owner.index + 1
    return True


def _issued_beside(block: Block) -> int:
    issued = 0
    for other in block.owner.blocks if block.owner else ():
        issued |= 0 if other is block else other.issued_from(0)
    return issued


def _issued_beyond(block: Block, loop: Loop) -> int:
    """In a trip of `loop`, after `block` or in its place."""
    issued = _issued_beside(block)
    while (owner := block.owner) is not loop and owner is not None:
        block = owner.block
        issued |= block.issued_from(owner.index + 1) | _issued_beside(block)
    return issued


def _is_up_between(ring: Ring, first: int, last: int) -> bool:
    """Whether no use of the ring lies between these gaps. In one gap, sets come before waits."""
    return all(block.places[end] <= first or last <= block.places[start] for block, start, end in ring.uses)
