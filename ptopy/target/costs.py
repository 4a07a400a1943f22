"""What copies, products and scalar loops cost, in cycles of one core. docs/costs.md gives the sources.

The Vector unit's figures are in `vector_costs.py`.
"""

from typing import NamedTuple

from ptopy.target.machine import A3, A5, Arch, Space
from ptopy.target.units import BLOCK_BYTES, ceil_div

ISSUE_CYCLES = 1  # of any instruction, flag or barrier
GM_LATENCY = 200  # an L2 miss
SCALAR_ELEMENT_CYCLES = 7  # an estimate: half of what `trowexpand` pays to fetch and hand on one value


class Cost(NamedTuple):
    """A pipe is held for `body`, and for `head` too if it was idle. The result is there `tail` later."""

    body: float
    head: int = 0
    tail: int = 0


# Copies


class _Path(NamedTuple):
    """A copy is a burst for each row. However short, a burst takes `burst` cycles."""

    bytes_per_cycle: float
    fixed: int = 0
    burst: float = 0


_BURST = 4.45  # measured out of acc, and taken for the other paths with rows
_SLOWEST_PATH = _Path(18.6)
_A3_PATHS = {
    (Space.GM, Space.VEC): _Path(143, burst=_BURST),
    (Space.GM, Space.MAT): _Path(85.4, burst=_BURST),
    (Space.VEC, Space.GM): _Path(109.4, burst=_BURST),
    (Space.MAT, Space.LEFT): _Path(165, 25),
    (Space.MAT, Space.RIGHT): _Path(108, 25),
    **dict.fromkeys([(Space.ACC, Space.GM), (Space.ACC, Space.MAT)], _Path(118, 164, _BURST)),
}
_PATHS = {
    A3: _A3_PATHS,
    A5: _A3_PATHS
    | {
        (Space.GM, Space.MAT): _Path(90, burst=_BURST),
        (Space.MAT, Space.LEFT): _Path(206.3, 25),
        (Space.MAT, Space.RIGHT): _Path(223.8, 25),
        (Space.MAT, Space.SCALING): _Path(206.3, 25),
        (Space.VEC, Space.MAT): _A3_PATHS[Space.VEC, Space.GM],
        **{(Space.ACC, target): _Path(163, 164, 4.59) for target in (Space.GM, Space.MAT, Space.VEC)},
    },
}
_GM_BYTES_PER_CYCLE = {A3: 2000, A5: 2900}  # of the whole chip, in each direction
_ODD_PASS = {A3: 2.6, A5: 0.26}  # for each row out of acc


def copy_cost(
    arch: Arch, source: Space, target: Space, rows: int, row_bytes: int, sharers: int = 1, kept: float = 1
) -> Cost:
    """`sharers` cores divide GM's bandwidth. `kept` is the share of the bytes that a conversion leaves."""
    if not rows or not row_bytes:
        return Cost(0)
    path, is_global = _PATHS[arch].get((source, target), _SLOWEST_PATH), Space.GM in (source, target)
    row = max(path.burst, row_bytes / path.bytes_per_cycle)
    if source is Space.ACC:  # the blocks of a row leave in as many passes as their count's odd part
        blocks = ceil_div(row_bytes, BLOCK_BYTES)
        row += _ODD_PASS[arch] * (blocks // (blocks & -blocks) - 1)
    if is_global:
        row = max(row, row_bytes * kept * sharers / _GM_BYTES_PER_CYCLE[arch])
    return Cost(path.fixed + rows * row, tail=GM_LATENCY * is_global)


def scalar_cost(elements: int, reads_gm: bool) -> Cost:
    """The scalar unit moves elements one at a time, and waits for what it loads."""
    return Cost(ISSUE_CYCLES + SCALAR_ELEMENT_CYCLES * max(elements - 1, 0) + GM_LATENCY * reads_gm)


# The Cube unit

BOX_WORK = 16 * 16 * 32  # M times N times the bytes of K, in one cycle
_PRODUCT_START = {A3: 21, A5: 25}
_F32_PASSES = {A3: 2, A5: 8}


def boxes_cost(arch: Arch, boxes: float, element_size: int) -> Cost:
    return Cost(_PRODUCT_START[arch] + boxes * (_F32_PASSES[arch] if element_size >= 4 else 1))


def product_cost(arch: Arch, m: int, k: int, n: int, element_size: int) -> Cost:
    """A cycle for each 16 x 16 box of the result and each 32 bytes of K; more for f32."""
    boxes = ceil_div(m, 16) * ceil_div(n, 16) * ceil_div(k * element_size, BLOCK_BYTES)
    return boxes_cost(arch, boxes, element_size)
