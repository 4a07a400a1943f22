"""Live ranges from plain events, against a walk of every path."""

from __future__ import annotations

from hypothesis import given, settings
from hypothesis import strategies as st

from ptopy.analysis.live_ranges import FORGETS, OVERWRITES, READS, WRITES, Run, live_ranges

RUNS, EVENTS = 5, 3
STEP = 2  # an idle time lies before each event and after the last
LENGTH = STEP * EVENTS + 1

kinds = st.lists(
    st.sampled_from([None, None, READS, WRITES, OVERWRITES, FORGETS]), min_size=EVENTS, max_size=EVENTS
)
graphs = st.lists(
    st.tuples(kinds, st.lists(st.integers(0, RUNS - 1), max_size=2)), min_size=RUNS, max_size=RUNS
)


def reached(starts: list[int], edges: dict[int, list[int]], stops: set[int]) -> set[int]:
    seen, waiting = set(), list(starts)
    for time in waiting:
        for other in edges.get(time, ()):
            if other not in seen and other not in stops:
                seen.add(other)
                waiting.append(other)
    return seen


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(graphs)
def test_a_unit_is_live_between_a_touch_and_a_read_that_may_see_it(graph: list) -> None:
    runs, happens, forward, backward = [], {}, {}, {}
    for index, (listed, successors) in enumerate(graph):
        start, end = index * LENGTH, (index + 1) * LENGTH - 1
        events = {start + 1 + STEP * n: kind for n, kind in enumerate(listed) if kind is not None}
        runs.append(Run(start, end, [(0, kind, time, time) for time, kind in events.items()], successors))
        happens |= events
        forward |= {time: [time + 1] for time in range(start, end)} | {end: [s * LENGTH for s in successors]}
    for time, targets in forward.items():
        for target in targets:
            backward.setdefault(target, []).append(time)

    def times(*wanted: int) -> list[int]:
        return [time for time, kind in happens.items() if kind in wanted]

    touches = times(READS, WRITES, OVERWRITES)
    holding = reached(touches, forward, {*times(FORGETS)})
    needed = reached(times(READS), backward, {*times(OVERWRITES, FORGETS)})
    (ranges,) = live_ranges(runs, 1)
    assert {time for start, end in ranges for time in range(start, end + 1)} == holding & needed | {*touches}
