"""Placement on plain data: every plan is safe, and small problems that have a plan get one."""

from __future__ import annotations

import random
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from ptopy.passes.memory import buffers as plain
from ptopy.passes.memory.buffers import Buffer, absorb, live_at, peak, side_by_side
from ptopy.passes.memory.placement import _Board, conflicts, place

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=150)


@st.composite
def buffers(draw: st.DrawFn) -> Buffer:
    times = sorted(draw(st.sets(st.integers(0, 11), min_size=2, max_size=4)))
    return Buffer(
        draw(st.integers(1, 4)),
        draw(st.sampled_from([1, 1, 1, 2])),
        list(zip(times[::2], times[1::2], strict=False)),
        on_one_pipe=draw(st.booleans()),
    )


@st.composite
def problems(draw: st.DrawFn, most: int) -> list[Buffer]:
    problem = draw(st.lists(buffers(), min_size=1, max_size=most))
    for buffer, address in zip(problem, draw(st.sampled_from([(), (), (0,), (3,), (1, 5)])), strict=False):
        buffer.address = address
    return problem


def live_together(a: Buffer, b: Buffer) -> bool:
    return any(p <= s and r <= q for p, q in a.ranges for r, s in b.ranges)


def share_bytes(a: Buffer, at: int, b: Buffer, bt: int) -> bool:
    return at < bt + b.size and bt < at + a.size


def is_safe(problem: list[Buffer], addresses: list[int], capacity: int) -> bool:
    """Also for a plan of the first few buffers."""
    placed = list(zip(problem, addresses, strict=False))
    return all(
        at == b.address if b.address is not None else at % b.alignment == 0 and 0 <= at <= capacity - b.size
        for b, at in placed
    ) and not any(
        None in (a.address, b.address) and share_bytes(a, at, b, bt) and live_together(a, b)
        for (a, at), (b, bt) in combinations(placed, 2)
    )


def has_a_plan(problem: list[Buffer], capacity: int, chosen: tuple[int, ...] = ()) -> bool:
    if not is_safe(problem, list(chosen), capacity):
        return False
    return len(chosen) == len(problem) or any(
        has_a_plan(problem, capacity, (*chosen, at)) for at in range(capacity)
    )


@SEEDED
@given(problems(5), st.integers(6, 9), st.booleans())
def test_a_plan_is_found_exactly_when_there_is_one(problem: list[Buffer], capacity: int, tight: bool) -> None:
    addresses = place(problem, capacity, tight=tight)
    assert (addresses is not None) == has_a_plan(problem, capacity)
    assert addresses is None or is_safe(problem, addresses, capacity)


@SEEDED
@given(problems(5), st.integers(6, 9))
def test_the_search_alone_is_complete(problem: list[Buffer], capacity: int) -> None:
    board = _Board(problem, capacity, ())
    found = all(map(board.search, board.groups()))
    assert found == has_a_plan(problem, capacity)
    assert not found or is_safe(problem, board.addresses, capacity)


@SEEDED
@given(problems(7), st.integers(6, 14))
def test_buffers_in_step_start_together_or_stay_apart(problem: list[Buffer], capacity: int) -> None:
    free = [index for index, buffer in enumerate(problem) if buffer.address is None]
    pairs = list(combinations(free, 2))
    addresses = place(problem, capacity, pairs)
    for a, b in pairs if addresses else ():
        assert addresses[a] == addresses[b] or not share_bytes(
            problem[a], addresses[a], problem[b], addresses[b]
        )
    assert addresses is None or is_safe(problem, addresses, capacity)


@SEEDED
@given(problems(7))
def test_conflicts_are_the_pairs_that_are_live_together(problem: list[Buffer]) -> None:
    assert conflicts(problem) == [
        {index for index, b in enumerate(problem) if b is not a and live_together(a, b)} for a in problem
    ]


def cut_rectangle(
    rng: random.Random, bottom: int, top: int, start: int, end: int, depth: int
) -> list[Buffer]:
    """Buffers that fill every byte at every time."""
    if depth and top - bottom > 1 and rng.random() < 0.5:
        at = rng.randrange(bottom + 1, top)
        parts = [(bottom, at, start, end), (at, top, start, end)]
    elif depth and end > start:
        at = rng.randrange(start, end)
        parts = [(bottom, top, start, at), (bottom, top, at + 1, end)]
    else:
        return [Buffer(top - bottom, ranges=[(start, end)])]
    return [buffer for part in parts for buffer in cut_rectangle(rng, *part, depth - 1)]


def test_puzzles_without_a_spare_byte_are_solved() -> None:
    for seed in range(60):
        rng = random.Random(seed)
        problem = cut_rectangle(rng, 0, 48, 0, 40, 4)
        rng.shuffle(problem)
        addresses = place(problem, 48)
        assert addresses is not None and is_safe(problem, addresses, 48), seed


def test_side_by_side_steps_over_given_bytes() -> None:
    problem = [Buffer(32, 32), Buffer(40, address=40), Buffer(32, 32), Buffer(8, 256)]
    assert side_by_side(problem, 264) == [0, 40, 96, 256]
    assert side_by_side(problem, 263) is None


def test_buffers_of_one_pipe_share_so_that_the_others_need_not() -> None:
    problem = [Buffer(8, ranges=[(time, time)], on_one_pipe=time % 2 == 1) for time in range(6)]
    assert place(problem, 32) == [8, 0, 16, 0, 24, 0]


def test_reuse_across_pipes_comes_as_late_as_it_can() -> None:
    problem = [Buffer(8, ranges=[(time, time)]) for time in range(5)]
    assert place(problem, 24) == [0, 8, 16, 0, 8]
    assert place(problem, 24, tight=True) == [0] * 5


def test_work_in_place_is_the_last_resort() -> None:
    problem = [Buffer(8, ranges=[(0, 0)], on_one_pipe=True), Buffer(8, ranges=[(1, 1)], on_one_pipe=True)]
    assert place(problem, 16, [(0, 1)]) == [0, 8]
    assert place(problem, 15, [(0, 1)]) == [0, 0]


def test_the_peak_counts_given_bytes_only_beside_one_to_place() -> None:
    problem = [Buffer(50, ranges=[(0, 1)], address=0), Buffer(4, ranges=[(2, 5)]), Buffer(8, ranges=[(5, 6)])]
    assert peak(problem) == (12, 5)
    assert live_at(problem, 5) == [1, 2]


def test_a_buffer_is_live_whenever_one_that_it_absorbs_is() -> None:
    first, meeting, later = Buffer(4, ranges=[(0, 2)]), Buffer(4, ranges=[(2, 3)]), Buffer(8, ranges=[(5, 6)])
    assert plain.live_together(first, meeting)
    assert not plain.live_together(first, later)
    absorb(first, [later, meeting, Buffer(4, ranges=[(1, 1)])])
    assert (first.size, first.ranges) == (8, [(0, 3), (5, 6)])


@SEEDED
@given(problems(9), st.integers(4, 16), st.sampled_from([1, 4]), st.randoms(use_true_random=False))
def test_the_tree_of_times_gives_the_addresses_that_lists_of_neighbours_do(problem, capacity, grain, choose):
    for buffer in problem:
        buffer.size, buffer.alignment = buffer.size * 3, buffer.alignment * grain
        buffer.address = buffer.address and buffer.address * grain
    in_step = [choose.sample(range(len(problem)), 2) for _ in range(len(problem) // 3)]
    plans = []
    for searches in (False, True):
        board = _Board(problem, capacity * 3, map(tuple, in_step))
        board.works_in_place = True
        plans.append((board.first_fit(board.free, searches), board.addresses))
    assert plans[0] == plans[1]
