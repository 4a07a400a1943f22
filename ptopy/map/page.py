"""A map as one HTML page that loads nothing."""

import os
from collections import Counter
from functools import cached_property
from html import escape
from operator import attrgetter, itemgetter
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from ptopy.diagnostics import counted
from ptopy.driver.files import write_output
from ptopy.map.charts import Chart, memory_charts, ticks, timeline_chart
from ptopy.map.report import Report
from ptopy.map.survey import Survey
from ptopy.map.text import text_of

_MOST_BLOCKS = 24


class _Block(NamedTuple):
    title: str
    is_cut: bool
    ticks: list[tuple[float, int]]
    timeline: Chart
    memories: list[Chart]


def page_of(survey: Survey, report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("ptopy.map", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: f"{round(value, 3):g}" if isinstance(value, float) else value,
    )
    blocks = _blocks(survey) if survey.work else []
    return environment.get_template("page.html.j2").render(report=report, blocks=blocks) + "\n"


def _blocks(survey: Survey) -> list[_Block]:
    """The slowest first, and then in their order those that the run had room to keep."""
    assert survey.run is not None
    size = len(survey.launch.starts([0]))
    found = []
    for timeline in {id(each): each for each in (survey.run.slowest, *survey.run.kept)}.values():
        ends = Counter({each.core: each.end for each in sorted(timeline.slices, key=attrgetter("end"))})
        for first in range(0, len(timeline.cores), size):  # blocks that wait for each other share a timeline
            cores = timeline.cores[first : first + size]
            length = timeline.length if len(timeline.cores) == size else max(ends[core] for core in cores)
            found += [(length, timeline, cores)] if timeline.slices else []
    slowest = max(found, key=itemgetter(0))
    return [
        _Block(
            f"{cores[0].partition('.')[0].replace('block', 'block ')}: {counted(length, 'cycle')}",
            timeline.is_cut,
            ticks(timeline.drawn_length),
            timeline_chart(timeline, cores),
            memory_charts(survey, timeline, cores),
        )
        for length, timeline, cores in [slowest, *(each for each in found if each is not slowest)][
            :_MOST_BLOCKS
        ]
    ]


class Map:
    """A kernel's map. It prints as text, and a notebook shows its page."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._report = survey, Report(survey)

    @cached_property
    def html(self) -> str:
        return page_of(self._survey, self._report)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_output(os.fspath(path), self.html)

    def __repr__(self) -> str:
        return text_of(self._report)

    def _repr_html_(self) -> str:
        """In a frame, so that its styles and its script leave the notebook alone."""
        style = "width: 100%; height: 900px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{escape(self.html)}"></iframe>'
