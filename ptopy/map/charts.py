"""The geometry of the page's pictures. Across is time, in percent of the run; down is pixels."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import accumulate
from math import log10
from typing import NamedTuple

from ptopy.map.survey import Survey
from ptopy.map.tables import size_text
from ptopy.sim.events import Work
from ptopy.sim.timeline.model import Slice, Timeline
from ptopy.sim.values import Memory

_ROW = 18
_GAP = 8  # between cores
_MOST_MEMORY_HEIGHT = 108
_FINEST = 0.02  # percent; smaller neighbours are drawn as one, which bounds the size of the page
_MOST_ARROWS = 400
_LABEL_HEIGHT = 12
_LETTER_WIDTH = 7


@dataclass(slots=True)
class Box:
    x: float
    width: float
    y: float
    height: float
    style: str
    hint: str
    label: str = ""

    @property
    def label_zoom(self) -> float:
        """The zoom from which its label fits, on a picture of about 1000 pixels."""
        return (_LETTER_WIDTH * len(self.label) + 6) / (10 * max(self.width, 1e-9))


class Label(NamedTuple):
    y: float
    text: str


@dataclass
class Chart:
    """`title` and `labels` stand left of the picture, and `bands` behind it, at its full width."""

    title: str
    height: float = 0
    caption: str = ""
    labels: list[Label] = field(default_factory=list)
    headings: list[Label] = field(default_factory=list)
    bands: list[tuple[float, float]] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    arrows: list[tuple[float, float, float, float]] = field(default_factory=list)


def ticks(length: int) -> list[tuple[float, int]]:
    """Round times, and where they fall."""
    decade = 10 ** int(log10(max(length // 8, 1)))
    step = next(decade * factor for factor in (1, 2, 5, 10) if length <= 10 * decade * factor)
    return [(100 * time / length, time) for time in range(0, length, step) if time < 0.96 * length]


def _box(timeline: Timeline, each: Slice, y: float, height: float, style: str, hint: str = "") -> Box:
    scale = 100 / timeline.drawn_length
    hint = f"{each.name}{hint}\n{each.start:,} to {each.end:,}\n{each.source}"
    hint += "".join(f"\n{name}: {value}" for name, value in (each.details or {}).items())
    return Box(each.start * scale, (each.end - each.start) * scale, y, height, style, hint)


def _merged(boxes: Iterable[Box]) -> list[Box]:
    kept: list[Box] = []
    latest: dict[tuple[float, float, str], Box] = {}
    for box in sorted(boxes, key=lambda box: box.x):
        last = latest.get(key := (box.y, box.height, box.style))
        if last and box.width < _FINEST and box.x < last.x + last.width + _FINEST:
            last.width = max(last.width, box.x + box.width - last.x)
            last.label, last.hint = "", "several short slices"
        else:
            kept.append(box)
            latest[key] = box
    return kept


def timeline_chart(timeline: Timeline, cores: list[str]) -> Chart:
    chart, middles = Chart(""), dict[Slice, float]()
    rows = timeline.rows()
    for core in cores:
        chart.headings.append(Label(chart.height + _ROW / 2, core))
        for (_, row), slices in (item for item in rows.items() if item[0][0] == core):
            chart.labels.append(Label(chart.height + _ROW / 2, row.removeprefix("default / ")))
            chart.height += _draw_row(timeline, chart, slices, middles)
        chart.height += _GAP
    crossing = [
        arrow
        for arrow in timeline.arrows
        if arrow.target.kind != "sync" and arrow.source in middles and arrow.target in middles
    ]
    scale = 100 / timeline.drawn_length
    for arrow in crossing if len(crossing) <= _MOST_ARROWS else ():
        arrives = arrow.target.start if arrow.target.kind == "range" else arrow.target.end
        source = (arrow.source.end * scale, middles[arrow.source])
        chart.arrows.append((*source, arrives * scale, middles[arrow.target]))
    return chart


def _draw_row(timeline: Timeline, chart: Chart, slices: list[Slice], middles: dict[Slice, float]) -> int:
    """The result is the row's height. A range inside another is drawn below it."""
    boxes, behind, depth, landed = [], [], 0, 0
    open_ends: list[int] = []
    for each in slices:
        while open_ends and open_ends[-1] <= each.start:
            open_ends.pop()
        top = chart.height + _ROW * len(open_ends)
        depth = max(depth, len(open_ends))
        middles[each] = top + _ROW / 2
        if each.kind == "range":
            open_ends.append(each.end)
        if each.kind == "stall":
            behind.append(_box(timeline, each, top + _ROW / 2 - 2, 4, "stall"))
        elif each.kind != "sync":
            boxes.append(
                _box(timeline, each, top + 1, _ROW - 2, each.row if each.kind == "op" else each.kind)
            )
            boxes[-1].label = each.name
        if each.latency and each.end + each.latency > landed:
            flight = replace(each, start=max(each.end, landed), end=each.end + each.latency)
            landed = flight.end
            behind.append(_box(timeline, flight, top + 1, _ROW - 2, f"{each.row} flight", " is in flight"))
    chart.boxes += [*_merged(behind), *_merged(boxes)]
    chart.bands.append((chart.height + 1, _ROW * (depth + 1) - 2))
    return _ROW * (depth + 1)


def memory_charts(survey: Survey, timeline: Timeline, cores: list[str]) -> list[Chart]:
    """Addresses grow downwards. Of two Vector cores, the first is drawn."""
    accesses: defaultdict[Memory, list[tuple[Slice, int, int, str]]] = defaultdict(list)
    for each in timeline.slices:
        if isinstance(work := each.event, Work) and each.core in cores and not work.core.lane:
            for verb, footprints in (("reads", work.reads), ("writes", [*work.writes, *work.scratch])):
                for at in footprints:
                    accesses[at.memory].append((each, at.low, at.high, verb))
    # On A5 the Cube core also writes to the second Vector core's memory.
    busiest = {memory.space: memory for memory in sorted(accesses, key=lambda memory: len(accesses[memory]))}
    drawn = [busiest[space] for space in survey.arch.memories if space in busiest]
    return [_memory_chart(survey, timeline, memory, accesses[memory]) for memory in drawn]


def _memory_chart(
    survey: Survey, timeline: Timeline, memory: Memory, accesses: list[tuple[Slice, int, int, str]]
) -> Chart:
    spans = {(b.low, b.high): b.name for b in reversed(survey.buffers) if b.space is memory.space}
    runs = survey.used_spans(memory.space)
    starts, before = [low for low, _ in runs], [0, *accumulate(high - low for low, high in runs)]
    height = min(_MOST_MEMORY_HEIGHT, _ROW * max(1, len(spans)))

    def place(low: int, high: int) -> tuple[float, float]:
        """The top and the height of these bytes. Those that nothing uses take no room."""
        run, scale = bisect_right(starts, low) - 1, height / before[-1]
        return round((before[run] + low - starts[run]) * scale), max(round((high - low) * scale) - 1, 1)

    chart, labelled = Chart(memory.space, height, size_text(before[-1])), 0.0
    for span, name in sorted(spans.items()):
        top, size = place(*span)
        chart.bands.append((top, size))
        if size >= _LABEL_HEIGHT and top + (size - _LABEL_HEIGHT) / 2 >= labelled - 2:
            chart.labels.append(Label(top + size / 2, name))
            labelled = top + (size + _LABEL_HEIGHT) / 2
    chart.boxes = _merged(
        _box(timeline, each, *place(low, high), f"{each.row} {verb}", f" {verb} bytes {low} to {high}")
        for each, low, high, verb in accesses
    )
    return chart
