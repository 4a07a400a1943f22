"""What the Vector unit's work costs, by rows and repeats. docs/costs.md gives the sources."""

from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from ptopy.target.costs import SCALAR_ELEMENT_CYCLES, Cost
from ptopy.target.machine import Arch
from ptopy.target.units import REPEAT_BYTES, ceil_div


class Step(Enum):
    """One pass of a library routine over its tiles."""

    SIMPLE = auto()  # one source: a move, a fill, or arithmetic with a scalar
    BINARY = auto()
    DIVIDE = auto()
    DIVIDE_SCALAR = auto()
    FUNCTION = auto()  # exp, log or sqrt
    RSQRT = auto()
    SELECT = auto()
    SELECT_WORDS = auto()
    CONVERT = auto()
    NARROW_TO_QUARTER = auto()  # of the bits
    WIDEN_FROM_QUARTER = auto()
    ROW_REDUCTION = auto()
    ROW_FOLD = auto()  # a reduction that the scalar unit finishes
    COLUMN_REDUCTION = auto()
    COLUMN_SEARCH = auto()
    ROW_BROADCAST = auto()
    SPREAD_COLUMN = auto()  # what precedes arithmetic with one value for each row
    SPREAD_ROW = auto()  # the same for each column
    GATHER = auto()
    GATHER_MASKED = auto()
    SCATTER = auto()
    SORT = auto()
    MERGE = auto()


class _Rate(NamedTuple):
    """Cycles for each repeat, row and op, and for each strip of columns that is one repeat wide."""

    repeat: float
    row: float = 0
    fixed: float = 0
    strip: float = 0
    head: int = 0
    tail: int = 0
    halves: float = 1  # what a repeat of 16-bit elements takes, over one of 32 bits
    masked: int = 0  # more, if a row ends within a repeat


_MASKED = 17
_A3 = {
    Step.SIMPLE: _Rate(1, head=11, tail=14, masked=_MASKED),
    Step.BINARY: _Rate(2, head=10, tail=14, masked=_MASKED),
    Step.DIVIDE: _Rate(4, head=11, tail=19, halves=2, masked=_MASKED),
    Step.DIVIDE_SCALAR: _Rate(5, fixed=15, head=11, tail=19, halves=1.8, masked=_MASKED),
    Step.FUNCTION: _Rate(2, head=13, tail=18, halves=2),
    Step.RSQRT: _Rate(1.07, head=10, tail=14),
    **dict.fromkeys([Step.SELECT, Step.SELECT_WORDS], _Rate(2, head=13, tail=14)),
    **dict.fromkeys(
        [Step.CONVERT, Step.NARROW_TO_QUARTER, Step.WIDEN_FROM_QUARTER],
        _Rate(2, head=14, tail=18),
    ),
    Step.ROW_REDUCTION: _Rate(1.44, 5.7, strip=17, head=14, tail=18),
    Step.ROW_FOLD: _Rate(7, 14, head=14, tail=18),
    Step.COLUMN_REDUCTION: _Rate(2.1, 16.8, head=10, tail=14),
    Step.COLUMN_SEARCH: _Rate(3 * 18.9, head=10, tail=14),  # a comparison, a choice and a maximum
    Step.ROW_BROADCAST: _Rate(1, 13, 12, head=11, tail=13),
    Step.SPREAD_COLUMN: _Rate(0, 1 / 8, tail=18),
    Step.SPREAD_ROW: _Rate(0),
    Step.GATHER: _Rate(26, 20.6, head=11),
    Step.GATHER_MASKED: _Rate(2, 12, head=14, tail=20),
    Step.SCATTER: _Rate(64 * SCALAR_ELEMENT_CYCLES, halves=2),
    Step.SORT: _Rate(100, head=20),
    Step.MERGE: _Rate(19.5, head=20),
}
# A5 loops once over a tile whose rows have no gaps, and otherwise row by row.
_A5_FLAT = {
    Step.SIMPLE: _Rate(1.06, fixed=53),
    Step.BINARY: _Rate(1.25, fixed=55),
    **dict.fromkeys([Step.DIVIDE, Step.DIVIDE_SCALAR], _Rate(1.91, fixed=66, halves=1.86)),
    Step.FUNCTION: _Rate(1.97, fixed=64, halves=1.91),
    Step.RSQRT: _Rate(4.03, fixed=78, halves=2),
    Step.SELECT: _Rate(2.1, fixed=52),
    Step.SELECT_WORDS: _Rate(1.93, fixed=59),
    Step.CONVERT: _Rate(1.32, fixed=52),
    Step.NARROW_TO_QUARTER: _Rate(12.3, fixed=55),
    Step.WIDEN_FROM_QUARTER: _Rate(3.93, fixed=81),
}
_A5_BY_ROWS = {
    **{step: _A3[step] for step in (Step.GATHER, Step.SORT, Step.MERGE)},
    Step.SIMPLE: _Rate(1.1, 4.5, 50),
    Step.BINARY: _Rate(1.87, 2.9, 44),
    **dict.fromkeys([Step.DIVIDE, Step.DIVIDE_SCALAR], _Rate(1.87, 2, 64, halves=1.9)),
    Step.FUNCTION: _Rate(1.85, 2, 62, halves=1.9),
    Step.RSQRT: _Rate(4, 0, 78, halves=2),
    Step.SELECT: _Rate(2.46, 1.4, 49),
    Step.SELECT_WORDS: _Rate(3.09, 36.1, 23),
    Step.CONVERT: _Rate(1.22, 1.6, 53),
    Step.NARROW_TO_QUARTER: _Rate(43.8, -30, 8, halves=2),
    Step.WIDEN_FROM_QUARTER: _Rate(5.16, -1.8, 69),
    # Estimates: the loop of a plain op, with the latency of a reduction at its end.
    **dict.fromkeys([Step.ROW_REDUCTION, Step.ROW_FOLD], _Rate(1.87, 4.5, 66)),
    Step.COLUMN_REDUCTION: _Rate(1.87, 0, 44, strip=4.5),
    Step.COLUMN_SEARCH: _Rate(3 * 1.87, 0, 44, strip=4.5),
    Step.ROW_BROADCAST: _Rate(1.1, 4.5, 50),
    **dict.fromkeys([Step.SPREAD_COLUMN, Step.SPREAD_ROW], _Rate(0)),
    Step.GATHER_MASKED: _Rate(1.87, 2.9, 44),
    Step.SCATTER: _A3[Step.GATHER],
}
_A5_PRECISE = _Rate(346, fixed=45, halves=0.487)  # published for the reciprocal alone
_SPECIAL = {Step.DIVIDE, Step.DIVIDE_SCALAR, Step.FUNCTION, Step.RSQRT}


class Extent(NamedTuple):
    """The valid part of a tile. `has_gaps`: a row does not run on into the next."""

    rows: int
    row_bytes: int
    element_size: int
    has_gaps: bool = False


@lru_cache(1 << 12)
def vector_cost(arch: Arch, steps: tuple[Step, ...], extent: Extent, is_precise: bool = False) -> Cost:
    """A2/A3 drains between two steps. A5 does them all in one loop."""
    rows, row_bytes, element_size, has_gaps = extent
    if not rows or not row_bytes:
        return Cost(0)
    is_narrow = row_bytes < REPEAT_BYTES
    is_flat = not has_gaps and all(step in _A5_FLAT for step in steps)
    if arch.is_a5:
        table = _A5_FLAT if is_flat else _A5_BY_ROWS
        rates = [_A5_PRECISE if is_precise and step in _SPECIAL else table[step] for step in steps]
        fixed = max(rate.fixed + rate.head + rate.tail for rate in rates)
    else:
        rates = [_A3[step] for step in steps]
        fixed = sum(rate.fixed + rate.head + rate.tail for rate in rates)
        # Two narrow sources go a row to a repeat. One goes as a single run, which needs no mask.
        is_flat = is_flat and not (is_narrow and (Step.BINARY in steps or Step.DIVIDE in steps))
        if row_bytes % REPEAT_BYTES and not (is_narrow and is_flat):
            fixed += max(rate.masked for rate in rates)
    strips = ceil_div(row_bytes, REPEAT_BYTES)
    repeats = ceil_div(rows * row_bytes, REPEAT_BYTES) if is_flat else rows * strips
    body = sum(
        rate.repeat * repeats * (rate.halves if element_size < 4 else 1)
        + rate.row * rows
        + rate.strip * strips
        for rate in rates
    )
    head, tail = (0, 0) if arch.is_a5 else (rates[0].head, rates[-1].tail)
    return Cost(body + fixed - head - tail, head, tail)


# A5's micro-ops


class Family(Enum):
    """The port that a micro-op takes, and the cycles for which it holds one."""

    LOAD = ("load", 1)
    STORE = ("store", 1)
    SIMPLE = ("compute", 1)
    BINARY = ("compute", 2)  # also a reduction, which has only one of the two ports
    SPECIAL = ("compute", 4)  # exp, log, sqrt and division, of 32-bit lanes
    SPECIAL_HALVES = ("compute", 8)


_PORTS = {"load": 2, "store": 1, "compute": 2}
_SCOPE_HEAD, _SCOPE_TAIL = 23, 30  # the second is the drain of a scope, after a load and a store
THREAD_BYTES_PER_CYCLE = 32 * 4  # an estimate: a word for each thread of a warp


def trip_cost(families: Iterable[Family]) -> Cost:
    """Micro-ops issue out of order, so one trip of a loop takes what its busiest kind of port does."""
    held = dict.fromkeys(_PORTS, 0.0)
    for family in families:
        port, cycles = family.value
        held[port] += cycles / _PORTS[port]
    return Cost(max(held.values()), _SCOPE_HEAD, _SCOPE_TAIL)
