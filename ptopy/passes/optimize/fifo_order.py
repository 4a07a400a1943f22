"""Whether two loops that step through FIFOs stay sound when one part of each runs ahead."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import product
from typing import Literal, NamedTuple


class FifoStep(NamedTuple):
    fifo: Hashable
    kind: Literal["push", "pop", "free"]


class Side(NamedTuple):
    """One core's steps in a trip."""

    early: Sequence[FifoStep]
    late: Sequence[FifoStep]
    lead: int

    def steps(self, trips: int) -> list[FifoStep]:
        found = [*self.early] * min(self.lead, trips)
        for trip in range(trips):
            found += [*self.early] * (trip + self.lead < trips) + [*self.late]
        return found


class Fifo(NamedTuple):
    depth: int
    frees_before: Callable[[int], int]  # those that the push of an entry waits for
    may_not_wait: bool  # A5 starts with credits that no slot stands behind


def is_sound(sides: Sequence[Side], fifos: Mapping[Hashable, Fifo], *, may_differ: bool = False) -> bool:
    """Whether both end, and no push takes a slot that is in use. All repeats within a few turns of a FIFO.

    Inner loops that `may_differ` in length start again at other entries, and a lead ends with its loop.
    """
    longest = 2 * (max(fifo.depth for fifo in fifos.values()) + sum(side.lead for side in sides)) + 2
    cases = [[side.steps(trips) for side in sides] for trips in range(1, longest)]
    if may_differ:
        cases += map(list, product(*(_in_pieces(side, longest) for side in sides)))
    return all(
        _runs([list(queue) for queue in order], fifos, waits)
        for case in cases
        for order in (case, case[::-1])
        for waits in (True, False)
    )


def _in_pieces(side: Side, trips: int) -> list[list[FifoStep]]:
    """These trips as a row of loops, for each length up to one that holds the lead, and as one loop."""
    lengths = [*range(1, side.lead + 3), trips] if side.lead else [trips]
    return [side.steps(length) * (trips // length) + side.steps(trips % length) for length in lengths]


def _runs(queues: list[list[FifoStep]], fifos: Mapping[Hashable, Fifo], waits: bool) -> bool:
    """The first queue goes as far ahead as it can."""
    done = Counter[FifoStep]()

    def is_ready(step: FifoStep) -> bool:
        fifo, freed = fifos[step.fifo], done[FifoStep(step.fifo, "free")]
        if step.kind == "push":
            return freed >= fifo.frees_before(done[step]) or (fifo.may_not_wait and not waits)
        return step.kind == "free" or done[FifoStep(step.fifo, "push")] > done[step]

    while ready := [queue for queue in queues if queue and is_ready(queue[0])]:
        done[step := ready[0].pop(0)] += 1
        if step.kind == "push" and done[step] - done[FifoStep(step.fifo, "free")] > fifos[step.fifo].depth:
            return False
    return not any(queues)
