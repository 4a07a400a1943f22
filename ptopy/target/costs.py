"""What work costs, in cycles of one core. The figures are good for comparing, not for predicting.

They are those of PTO-ISA's A2/A3 cost model, with its A5 vector formulas and PyPTO's A5 figures for the Cube
core. Where A5 has no published figure, it borrows that of A2/A3.
"""

from typing import NamedTuple

from ptopy.target.machine import Arch, Space

ISSUE_CYCLES = 1  # of any instruction, flag or barrier
GM_LATENCY = 200  # an L2 miss
REPEAT_BYTES = 256  # what the Vector unit takes at a time


class Cost(NamedTuple):
    """A pipe is held for `body`, and for `head` too if it was idle. The result is there `tail` later."""

    body: float
    head: int = 0
    tail: int = 0


# Copies

_SLOWEST_COPY = 18.6
_BYTES_PER_CYCLE = {
    (Space.GM, Space.VEC): 58.6,
    (Space.GM, Space.MAT): 78.4,
    (Space.VEC, Space.GM): 109.4,
    (Space.ACC, Space.GM): 40.6,
    (Space.ACC, Space.MAT): 74.3,
    (Space.MAT, Space.LEFT): 256.0,
    (Space.MAT, Space.RIGHT): 128.0,
}
_A5_BYTES_PER_CYCLE = _BYTES_PER_CYCLE | {
    (Space.MAT, Space.LEFT): 206.3,
    (Space.MAT, Space.RIGHT): 223.8,
    # Unpublished: taken from the nearest path out of the same memory.
    (Space.ACC, Space.VEC): _BYTES_PER_CYCLE[Space.ACC, Space.MAT],
    (Space.VEC, Space.MAT): _BYTES_PER_CYCLE[Space.VEC, Space.GM],
}


def copy_cost(arch: Arch, source: Space, target: Space, size: int) -> Cost:
    rate = (_A5_BYTES_PER_CYCLE if arch.is_a5 else _BYTES_PER_CYCLE).get((source, target), _SLOWEST_COPY)
    return Cost(size / rate, tail=GM_LATENCY if Space.GM in (source, target) else 0)


# The Cube unit


def product_cost(arch: Arch, m: int, k: int, n: int, element_size: int) -> Cost:
    """A cycle for each 16 x 16 box of the result and each 32 bytes of K; more for f32."""
    passes = 1 if element_size < 4 else 8 if arch.is_a5 else 2
    boxes = -(-m // 16) * -(-n // 16) * -(-k * element_size // 32)
    return Cost((25 if arch.is_a5 else 6) + passes * boxes)


# The Vector unit: the cost of one repeat, by kind of work

_REPEATS = {
    "add": Cost(2, 10, 14),
    "multiply": Cost(2, 10, 15),
    "divide": Cost(4, 11, 19),
    "simple": Cost(1, 12, 15),
    "exp": Cost(2, 13, 18),
    "log": Cost(2, 13, 20),
    "sqrt": Cost(2, 14, 25),
    "rsqrt": Cost(1, 10, 14),
    "convert": Cost(2, 14, 18),
    "select": Cost(2, 13, 14),
    "row_sum": Cost(7, 14, 30),
    "row_extreme": Cost(7, 14, 18),
    "column_reduction": Cost(19.5, 15),
    "row_broadcast": Cost(14, 37),
    "other": Cost(2, 6),
}
# Cycles for each repeat, and for each op.
_A5_REPEATS = {
    "add": (1.25, 55),
    "multiply": (1.19, 56),
    "divide": (1.91, 65),
    "simple": (1.06, 53),
    "exp": (1.97, 63),
    "sqrt": (1.97, 63),
    "rsqrt": (4.03, 76),
    "convert": (1.32, 52),
    "select": (1.93, 59),
}


def vector_cost(arch: Arch, kind: str, size: int) -> Cost:
    repeats = -(-size // REPEAT_BYTES)
    if arch.is_a5 and kind in _A5_REPEATS:
        slope, base = _A5_REPEATS[kind]
        return Cost(slope * repeats + base)
    return _REPEATS[kind]._replace(body=_REPEATS[kind].body * repeats)
