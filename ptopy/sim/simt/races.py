"""Races between the threads of one launch. Only a barrier orders two threads."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import combinations_with_replacement
from math import gcd
from typing import NamedTuple

import numpy as np
from xdsl.ir import Operation

from ptopy.sim.dtypes import Array


class Kind(StrEnum):
    READS = "reads"
    WRITES = "writes"
    UPDATES = "updates"  # atomically


_HARMLESS = ({Kind.READS}, {Kind.UPDATES})


class Access(NamedTuple):
    """One execution of an op, with a row for each of `threads`. `stored` are the bytes of a plain write."""

    op: Operation
    kind: Kind
    threads: Array
    offsets: Array
    size: int
    stored: Array | None = None


class Race(NamedTuple):
    """`first` is the access that the simulator came to first."""

    first: Access
    second: Access
    threads: tuple[int, int]
    low: int
    high: int


class _Cells(NamedTuple):
    """For each cell that an op touches: the least and the greatest thread, and of the values stored."""

    access: Access
    cells: Array
    threads: Array
    values: Array


def races_among(accesses: Sequence[Access], spares_equal: bool = True) -> Iterator[Race]:
    """One for each pair of ops that race. The accesses are to one memory, between two barriers."""
    if {each.kind for each in accesses} in _HARMLESS:
        return
    # Memory is cut into cells, so that any two accesses share a whole cell or nothing.
    width = gcd(
        8, *(each.size for each in accesses), *(int(np.gcd.reduce(each.offsets)) for each in accesses)
    )
    by_op: dict[Operation, list[Access]] = {}
    for access in accesses:
        by_op.setdefault(access.op, []).append(access)
    touched = [_summary(group, width) for group in by_op.values()]
    shared = _shared_cells(touched)
    touched = [_within(each, shared) for each in touched] if len(shared) else []
    for first, second in combinations_with_replacement([each for each in touched if len(each.cells)], 2):
        if race := _race(first, second, width, spares_equal):
            yield race


def _summary(accesses: Sequence[Access], width: int) -> _Cells:
    count = accesses[0].size // width
    cells = (np.concatenate([each.offsets for each in accesses])[:, None] // width + np.arange(count)).ravel()
    threads = np.concatenate([each.threads for each in accesses]).repeat(count)
    stored = [each.stored for each in accesses if each.stored is not None]
    values = np.concatenate(stored).view(f"u{width}").ravel() if stored else np.zeros(len(cells), np.uint8)
    return _Cells(accesses[0], *_ranges(cells, threads, values))


def _ranges(cells: Array, *columns: Array) -> list[Array]:
    """The distinct cells, and for each column its least and greatest entry in each."""
    order = np.argsort(cells, kind="stable")
    ordered = cells[order]
    starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
    extremes = [[pick.reduceat(each[order], starts) for pick in (np.minimum, np.maximum)] for each in columns]
    return [ordered[starts], *(np.stack(pair, axis=1) for pair in extremes)]


def _shared_cells(touched: Sequence[_Cells]) -> Array:
    """Those that several threads touch."""
    cells, threads = _ranges(
        np.concatenate([each.cells for each in touched]).repeat(2),
        np.concatenate([each.threads for each in touched]).ravel(),
    )
    return np.asarray(cells[threads[:, 0] != threads[:, 1]])


def _within(touched: _Cells, cells: Array) -> _Cells:
    kept = np.isin(touched.cells, cells)
    return _Cells(touched.access, touched.cells[kept], touched.threads[kept], touched.values[kept])


def _race(first: _Cells, second: _Cells, width: int, spares_equal: bool) -> Race | None:
    kinds = {first.access.kind, second.access.kind}
    if kinds in _HARMLESS:
        return None
    cells, mine, theirs = np.intersect1d(first.cells, second.cells, assume_unique=True, return_indices=True)
    races = _differ(first.threads[mine], second.threads[theirs])
    if spares_equal and kinds == {Kind.WRITES}:  # whichever comes last, equal values leave the same
        races &= _differ(first.values[mine], second.values[theirs])
    if not races.any():
        return None
    at = int(races.argmax())
    ones, others = first.threads[mine[at]].tolist(), second.threads[theirs[at]].tolist()
    pair = next((one, other) for one in ones for other in others if one != other)
    return Race(first.access, second.access, pair, int(cells[at]) * width, (int(cells[at]) + 1) * width)


def _differ(ones: Array, others: Array) -> Array:
    """Whether two ranges are not both one and the same number."""
    return np.asarray((ones[:, 0] != others[:, 1]) | (ones[:, 1] != others[:, 0]))
