"""The flag budget: bases, sharing and spills."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ptopy.passes.sync.budget import Demand, Pool, fullest_subset
from ptopy.target import CROSS_CORE_IDS, EVENT_IDS

seeded = settings(derandomize=True, deadline=None, max_examples=150)


def pipeline(size, *, releases=2, acquires=2, releases_share=False):
    """Release rings are loop-carried, and come first."""
    rings = [Demand(is_carried=True) for _ in range(releases)] + [Demand() for _ in range(acquires)]
    return Pool("pool", size, rings, lambda one, other: releases_share and max(one, other) < releases)


def spilled_ids(pool, depth):
    widths = pool.widths(depth)
    return sum(max(widths[ring] for ring in group) for group in pool.allocate(depth).spills)


def lock_ids(depth, releases_share=False):
    """Within a core, acquires and releases run in opposite directions, so each has a pool."""
    releases = pipeline(EVENT_IDS, acquires=0, releases_share=releases_share)
    return spilled_ids(releases, depth) + spilled_ids(pipeline(EVENT_IDS, releases=0), depth)


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_rings_that_fit_neither_share_nor_spill(depth):
    assert pipeline(EVENT_IDS, acquires=0, releases_share=True).allocate(depth).bases == [0, depth]
    across = pipeline(CROSS_CORE_IDS, releases_share=True).allocate(depth)
    assert across.bases == [0, depth, 2 * depth, 3 * depth]


@pytest.mark.parametrize(
    ("depth", "share", "locks"), [(5, False, 10), (5, True, 5), (8, False, 16), (9, False, 36)]
)
def test_what_spills_within_a_core(depth, share, locks):
    assert lock_ids(depth, share) == locks


def test_across_cores_five_versions_fit_only_by_sharing():
    assert pipeline(CROSS_CORE_IDS).allocate(5).spills == [[3]]
    assert pipeline(CROSS_CORE_IDS, releases_share=True).allocate(5).bases == [0, 0, 5, 10]
    assert pipeline(CROSS_CORE_IDS, releases_share=True).allocate(8).spills


@pytest.mark.parametrize(("depth", "spills"), [(3, 3), (4, 4)])
def test_rings_that_share_spill_as_one(depth, spills):
    assert spilled_ids(pipeline(EVENT_IDS, releases_share=True), depth) == spills


def test_a_shared_base_is_as_wide_as_its_widest_ring():
    rings = [Demand(1, is_carried=True), Demand(3, is_carried=True), Demand(2)]
    assert Pool("pool", 5, rings, lambda one, other: max(one, other) < 2).allocate().bases == [0, 0, 3]


def test_a_newcomer_must_alternate_with_every_member():
    pool = Pool("pool", 1, [Demand() for _ in range(3)], lambda one, other: 0 in (one, other))
    assert pool.allocate().bases == [0, 0, None]


def test_an_essential_ring_outranks_a_fuller_subset():
    rings = [Demand(4, is_carried=True), Demand(4, is_carried=True), Demand(is_essential=True)]
    assert Pool("pool", 8, rings).allocate().bases == [0, None, 4]


@pytest.mark.parametrize(
    ("widths", "kept"), [([3, 3, 3], [0, 1]), ([5, 4, 4], [1, 2]), ([3, 3, 3, 2], [0, 1, 3]), ([9, 2], [1])]
)
def test_the_knapsack(widths, kept):
    assert fullest_subset(widths, EVENT_IDS) == kept


def test_depths_below_one_are_refused():
    with pytest.raises(ValueError, match="at least one"):
        pipeline(EVENT_IDS).allocate(-1)
    with pytest.raises(ValueError, match="at least one"):
        Demand(0)


@seeded
@given(st.lists(st.integers(1, 9), max_size=7), st.integers(0, 16))
def test_no_subset_is_fuller(widths, size):
    sums = (sum(subset) for count in range(len(widths) + 1) for subset in combinations(widths, count))
    assert sum(widths[i] for i in fullest_subset(widths, size)) == max(s for s in sums if s <= size)


@seeded
@given(
    st.lists(st.tuples(st.integers(1, 6), st.booleans(), st.integers(0, 2)), max_size=8), st.integers(0, 8)
)
def test_only_rings_that_alternate_have_an_id_in_common(rings, size):
    def alternate(one, other):
        return rings[one][2] == rings[other][2] != 0

    pool = Pool(
        "pool", size, [Demand(width, is_carried=carried) for width, carried, _ in rings], alternate, 1
    )
    bases = pool.allocate().bases
    ids = {i: set(range(base, base + rings[i][0])) for i, base in enumerate(bases) if base is not None}
    assert all(taken <= set(range(1, size + 1)) for taken in ids.values())
    assert all(alternate(one, other) for one, other in combinations(ids, 2) if ids[one] & ids[other])
