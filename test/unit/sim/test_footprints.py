"""Footprints against plain sets of bytes, and the simulator's pipes against those of the ops."""

from itertools import product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from lit_modules import valid_modules

from ptopy.dialects.context import all_op_classes
from ptopy.dialects.pto.effects import pipe_effects, pipe_of
from ptopy.dialects.pto.fifo import Transfer
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.traversal import walk
from ptopy.sim.footprint import pattern_of, shared_span
from ptopy.sim.meanings import meaning_of
from ptopy.sim.values import Memory, Tile
from ptopy.target import Space

SEEDED = settings(derandomize=True, deadline=None, max_examples=300, database=None)
SHAPES = st.tuples(
    st.integers(1, 6), st.lists(st.tuples(st.integers(1, 4), st.integers(-20, 40)), max_size=3)
)
ORDERS = st.sampled_from(["row_major", "col_major"])


def bytes_of(length, axes, origin=0):
    starts = {sum(steps) for steps in product(*([n * step for n in range(count)] for count, step in axes))}
    return {origin + start + byte for start in starts for byte in range(length)}


@SEEDED
@given(SHAPES, SHAPES, st.integers(-40, 40))
def test_overlap_is_exact(first, second, distance):
    common = bytes_of(*first) & bytes_of(*second, distance)
    expected = (min(common), max(common) + 1) if common else None
    assert shared_span(pattern_of(*first), pattern_of(*second), distance) == expected


@SEEDED
@given(
    st.sampled_from([Space.VEC, Space.MAT, Space.LEFT]),
    ORDERS,
    ORDERS | st.just("none_box"),
    st.tuples(*[st.integers(0, 15)] * 2, *[st.integers(1, 17)] * 2),
)
def test_a_window_touches_its_elements_and_stays_in_its_tile(space, blayout, slayout, window):
    type_ = TileBufType(space, "f32", 32, 32, blayout=blayout, slayout=slayout)
    tile = Tile(type_, Memory("", space, None), 0, type_.shape).window(*window)
    data = np.zeros(type_.size, np.uint8)
    array, index = tile.elements(data, np.dtype(np.int32))
    array[index] = -1
    elements = set(np.flatnonzero(data).tolist())
    assert len(elements) == 4 * window[2] * window[3]
    for pattern in (tile.footprint.pattern, tile.written.pattern):
        touched = bytes_of(pattern.length, pattern.axes, pattern.low)
        assert elements <= touched <= set(range(type_.size))
        assert type_.is_boxed or touched == elements


def test_the_simulator_and_the_ops_agree_on_pipes():
    """On the ops in the dialects' tests, and else by class. A frontend FIFO op has no pipe of its own."""
    compared, differing = set(), set()
    for op in (op for module in valid_modules() for op in walk(module) if meaning_of(type(op))):
        arch = arch_of(op)
        stated = meaning_of(type(op)).pipe_of(op, arch)
        pipes = [phase.pipe for phase in pipe_effects(op, arch)] or [pipe_of(op, arch)]
        claimed = stated if stated in pipes else pipes[0]  # a macro's phases come in no set order
        compared.add(op.name)
        if stated is not claimed and not (isinstance(op, Transfer) and claimed is None):
            differing.add((op.name, arch.name, stated, claimed))
    assert not differing
    for cls in all_op_classes():
        if meaning_of(cls) and cls.name not in compared and not issubclass(cls, Transfer):
            assert meaning_of(cls).pipe is getattr(cls, "RUNS_ON", None), cls.name
