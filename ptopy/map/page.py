"""A map as one HTML page that loads nothing."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from ptopy.map.charts import memory_charts, ticks, timeline_chart
from ptopy.map.report import Report
from ptopy.map.survey import Survey


def page_of(survey: Survey, report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("ptopy.map", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: f"{round(value, 3):g}" if isinstance(value, float) else value,
    )
    pictures = None
    if survey.work and (timeline := survey.timeline):
        cores = timeline.cores[: len(survey.launch.starts([0]))]
        pictures = {
            "ticks": ticks(timeline.drawn_length),
            "is_cut": timeline.is_cut,
            "timeline": timeline_chart(timeline, cores),
            "memories": memory_charts(survey, timeline, cores),
        }
    return environment.get_template("page.html.j2").render(report=report, pictures=pictures) + "\n"
