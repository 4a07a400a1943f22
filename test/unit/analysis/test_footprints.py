"""Byte footprints, against brute force."""

from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

import ptopy
from ptopy.analysis.dependence import PIPE_NUMBERS, Dependences
from ptopy.analysis.footprint import ADDRESSED, Extent, may_overlap, may_overlap_after_loop
from ptopy.analysis.integers.expressions import OUTSIDE_LOOPS, Cycle, Linear, LoopScope, Unknown, can_sum_to
from ptopy.target import Core, Pipe, Space

seeded = settings(derandomize=True, deadline=None, max_examples=200)
V, MTE2, MTE3 = (PIPE_NUMBERS[pipe] for pipe in (Pipe.V, Pipe.MTE2, Pipe.MTE3))

ptopy.parse("module {}")  # the parser raises the recursion limit, which Hypothesis minds during a test


def loop(parent, trips):
    scope = LoopScope(parent)
    scope.trip, scope.counts = Unknown(0, trips - 1, scope), True
    return scope


OUTER = loop(OUTSIDE_LOOPS, 3)
INNER = loop(OUTER, 4)


def window(start, per_outer=0, per_inner=0, length=4, count=1, pitch=0):
    terms = {scope.trip: factor for scope, factor in ((OUTER, per_outer), (INNER, per_inner)) if factor}
    return Extent(Space.GM, ADDRESSED, Linear(start, terms), length, count, pitch)


def bytes_of(extent, outer, inner):
    terms = extent.start.terms
    start = extent.start.constant + terms.get(OUTER.trip, 0) * outer + terms.get(INNER.trip, 0) * inner
    return {start + run * extent.pitch + byte for run in range(extent.count) for byte in range(extent.length)}


windows = st.builds(
    window,
    st.integers(0, 40),
    *[st.sampled_from([0, 4, 6, 16, 64, -8])] * 2,
    st.integers(1, 6),
    st.integers(1, 3),
    st.sampled_from([8, 16, 20]),
)


@seeded
@given(
    st.lists(st.tuples(st.integers(-20, 20), st.integers(-3, 3), st.integers(0, 9)), max_size=3),
    st.integers(-60, 60),
)
def test_a_sum_that_exists_is_never_ruled_out(terms, target):
    sums = product(*([factor * x for x in range(low, low + span + 1)] for factor, low, span in terms))
    if target in map(sum, sums):
        assert can_sum_to([(factor, low, low + span) for factor, low, span in terms], target, target)


@seeded
@given(windows, windows)
def test_shared_bytes_are_never_ruled_out(first, second):
    for early, late in product(product(range(3), range(4)), repeat=2):
        if early <= late and bytes_of(first, *early) & bytes_of(second, *late):
            differing = OUTER if early[0] != late[0] else INNER if early != late else None
            assert may_overlap(first, second, differing)
            if differing is OUTER and first.start.scope is INNER:
                assert may_overlap_after_loop(first, second)


def test_the_blocks_of_a_matrix_are_told_apart():
    block = window(0, per_outer=64, per_inner=4, count=4, pitch=16)
    assert may_overlap(block, block)
    assert not may_overlap(block, block, INNER)
    assert not may_overlap_after_loop(block, block)


def test_a_row_that_every_outer_trip_writes_conflicts_only_across_those():
    row = window(0, per_inner=4)
    assert not may_overlap(row, row, INNER)
    assert may_overlap_after_loop(row, row)


def test_a_slot_conflicts_at_the_age_at_which_it_comes_round():
    def slots(ahead):
        return Cycle(INNER, [window((trip + ahead) % 3 * 4) for trip in range(3)])

    dependences = Dependences()
    load, read = dependences.add(slots(2), MTE2, True), dependences.add(slots(0), V, False)
    dependences.solve()
    clock, issued = dependences.clocks[INNER], load.fresh
    waits = []
    for _ in range(6):
        waits.append(bool(issued & read.needs))
        issued = clock.next_trip(issued)
    assert waits == [False, False, True] * 2
    assert clock.after_loop(issued) == load.home


def test_reads_and_other_cores_do_not_conflict():
    dependences = Dependences()
    read, other_read = (dependences.add(window(0), pipe, False, Core.VECTOR) for pipe in (MTE2, MTE3))
    store = dependences.add(window(2), MTE3, True, Core.VECTOR)
    dependences.add(window(0), MTE3, True, Core.CUBE)
    dependences.solve()
    assert read.needs == store.bits
    assert store.needs == read.bits | other_read.bits | store.bits


def test_conflicts_are_kept_when_footprints_are_too_many_to_tell_apart():
    dependences = Dependences()
    tiles = [Extent(Space.VEC, ADDRESSED, Linear(32 * n), 32) for n in range(1500)]
    writes, reads = ([dependences.add(tile, *how) for tile in tiles] for how in ((MTE2, True), (V, False)))
    dependences.solve()
    assert all(read.needs & write.bits for write, read in zip(writes, reads, strict=True))
    assert not reads[0].needs & writes[-1].bits
