"""Which tiles the two Vector cores keep half of the rows of. It works on plain data.

A product arrives in halves, so what is computed from it is halved, and so is all that only feeds that.
A tile of which some op needs every row stays whole on both cores, and so does all that it comes from.
If a product is among those, nothing can be halved.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

CANNOT_HALVE = -1


class Step(NamedTuple):
    """An op whose result's row i needs only row i of what it reads. A hand-over has the `half` it needs."""

    reads: Sequence[Hashable]
    writes: Sequence[Hashable]
    half: int = 0


def plan_rows(steps: Sequence[Step], needed_whole: Collection[Hashable]) -> list[int] | None:
    """For each step, the rows of the first core, or 0 if both do all. None if one core must do everything."""
    whole = _closure(steps, needed_whole)
    touching = defaultdict(list)
    for number, step in enumerate(steps):
        for tile in (*step.reads, *step.writes):
            touching[tile].append(number)
    halves = [0] * len(steps)
    for start, seed in enumerate(steps):
        waiting = [start] if seed.half else []
        while waiting:
            step = steps[number := waiting.pop()]
            if halves[number] == seed.half:
                continue
            if halves[number] or seed.half == CANNOT_HALVE or whole.intersection(step.writes):
                return None
            halves[number] = seed.half
            waiting += [
                n for tile in (*step.reads, *step.writes) if tile not in whole for n in touching[tile]
            ]
    return halves


def _closure(steps: Sequence[Step], needed_whole: Collection[Hashable]) -> set[Hashable]:
    writers = defaultdict(list)
    for step in steps:
        for tile in step.writes:
            writers[tile].append(step)
    whole, waiting = set(), list(needed_whole)
    while waiting:
        if (tile := waiting.pop()) not in whole:
            whole.add(tile)
            waiting += [other for step in writers[tile] for other in (*step.reads, *step.writes)]
    return whole
