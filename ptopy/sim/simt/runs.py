"""The bytes that threads touch, as sorted runs and as footprints."""

from collections.abc import Sequence

import numpy as np

from ptopy.sim.dtypes import Array
from ptopy.sim.footprint import pattern_of
from ptopy.sim.values import Footprint, Memory


def merged(runs: Sequence[Array]) -> Array:
    """Each row is a first byte and an end. The result is in order, and no two of its rows meet."""
    joined = np.concatenate(runs)
    starts, ends = joined[np.argsort(joined[:, 0], kind="stable")].T
    ends = np.maximum.accumulate(ends)
    gaps = starts[1:] > ends[:-1]
    return np.stack([starts[np.concatenate([[True], gaps])], ends[np.concatenate([gaps, [True]])]], axis=1)


def footprints(memory: Memory, runs: Array) -> list[Footprint]:
    """Exactly these merged runs. Those of one length at even steps share a footprint."""
    starts, lengths = runs[:, 0], runs[:, 1] - runs[:, 0]
    steps = np.diff(starts, append=starts[-1])
    is_first = np.concatenate([[True], lengths[1:] != lengths[:-1]])
    is_first[2:] |= steps[1:-1] != steps[:-2]
    firsts = np.flatnonzero(is_first)
    counts = np.diff(firsts, append=len(runs))
    groups = zip(
        *(each.tolist() for each in (starts[firsts], lengths[firsts], counts, steps[firsts])), strict=True
    )
    return [
        Footprint(memory, start, pattern_of(length, [(count, step)]), (count, length))
        for start, length, count, step in groups
    ]
