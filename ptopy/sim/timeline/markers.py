"""Joins the markers that cores passed into ranges, and the ranges into declared flows."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ptopy.sim.timeline.model import Arrow, Slice, Timeline


class Stamp(NamedTuple):
    """A marker as one core passed it. `at` is any position that grows with time on that core."""

    block: int
    core: str
    group: str
    lane: str
    kind: str
    label: str
    source: str
    payload: int | None
    at: int


Span = Callable[[Stamp, Stamp], tuple[int, int]]  # the times of the range between two stamps of a core


def add_markers(
    timeline: Timeline, stamps: Sequence[Stamp], flows: Iterable[tuple[str, str]], span: Span
) -> None:
    by_label: defaultdict[tuple[int, str], dict[str, list[Slice]]] = defaultdict(dict)
    for first, last, is_closed in _pairs(stamps, timeline.notes):
        details: dict[str, object] = {} if first.payload is None else {"payload": first.payload}
        made = Slice(
            "instant" if first.kind == "instant" else "range",
            first.core,
            f"{first.group} / {first.lane}",
            first.label,
            *span(first, last),
            first.source,
            details if is_closed else details | {"unclosed": True},
        )
        timeline.slices.append(made)
        by_label[first.block, first.label].setdefault(first.core, []).append(made)
    blocks = dict.fromkeys(stamp.block for stamp in stamps)
    for source, target in flows:
        for block in blocks:
            sources = by_label[block, source]
            for core, targets in by_label[block, target].items():
                # A core that has both ends is joined to itself; any other, to each core with the source.
                for origins in [sources[core]] if core in sources else sources.values():
                    pairs = zip(origins, targets, strict=False)
                    timeline.arrows += [Arrow(f"{source} to {target}", *pair) for pair in pairs]


def _pairs(stamps: Sequence[Stamp], notes: list[str]) -> list[tuple[Stamp, Stamp, bool]]:
    """An end closes the latest open range of its name and lane. The rest run to their core's last marker."""
    ends: dict[int, Stamp] = {}
    opened: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    strays: list[Stamp] = []
    for index, stamp in enumerate(stamps):
        stack = opened[stamp.core, stamp.group, stamp.lane, stamp.label]
        if stamp.kind == "begin":
            stack.append(index)
        elif stamp.kind == "instant":
            ends[index] = stamp
        elif stack:
            ends[stack.pop()] = stamp
        else:
            strays.append(stamp)
    unclosed = [stamps[index] for stack in opened.values() for index in stack]
    for faulty, fault in ((strays, "ends with no begin"), (unclosed, "begins and never ends")):
        notes += dict.fromkeys(f"the range {stamp.label!r} {fault} on {stamp.core}" for stamp in faulty)
    latest = {stamp.core: stamp for stamp in sorted(stamps, key=lambda stamp: stamp.at)}
    return [
        (stamp, ends.get(index, latest[stamp.core]), index in ends)
        for index, stamp in enumerate(stamps)
        if stamp.kind != "end"
    ]
