"""All that a map says, in the order in which it says it."""

from collections.abc import Sequence

from ptopy.diagnostics import counted
from ptopy.map.advice import bound_of, heaviest, next_step
from ptopy.map.copies import copies_table
from ptopy.map.flags import depths_table, downgrades_table, flags_table
from ptopy.map.resources import fifos_table, memory_table, pipes_table
from ptopy.map.structure import structure_table
from ptopy.map.survey import Survey
from ptopy.map.tables import Table


class Report:
    """`findings` are the conclusions, each under a short name. `plain` is the kernel before --optimize."""

    def __init__(self, survey: Survey, ring_depths: Sequence[int] = (), plain: Survey | None = None) -> None:
        self.title = " with ".join(f"@{function.sym_name.data}" for function in survey.launch.functions)
        cores = " and ".join(sorted(survey.launch.by_kind))
        self.subtitle = (
            f"{survey.arch}, {counted(survey.launch.blocks, 'block')}, {cores}; lines of {survey.file}"
        )
        tables = [
            structure_table(survey),
            copies_table(survey),
            memory_table(survey),
            fifos_table(survey),
            flags_table(survey),
            downgrades_table(survey),
            depths_table(survey, ring_depths),
            pipes_table(survey),
            _remarks_table(survey),
        ]
        self.tables = [table for table in tables if table.rows]
        self.findings: dict[str, str] = {}
        if (timeline := survey.timeline) and (run := survey.run):
            self.findings["Modelled time"] = counted(run.length, "cycle")
            if plain and plain.run:
                before = plain.run.length
                self.findings["Before --optimize"] = (
                    f"{counted(before, 'cycle')}, so it now takes {run.length / before:.0%}"
                )
            if survey.launch.blocks > 1:
                slowest = counted(timeline.length, "cycle")
                self.findings["Blocks"] = f"{run.resident_with(0)} at once; the slowest takes {slowest}"
            if caveat := _caveat(survey):
                self.findings["This run"] = caveat
            self.findings["Busiest pipe"] = str((bound := bound_of(timeline)) or "none")
            if bound and (work := heaviest(survey, bound)):
                self.findings["Its work"] = work
        else:
            self.findings["Not timed"] = survey.failure
        self.findings["Next step"] = next_step(survey)


def _caveat(survey: Survey) -> str:
    """Why the time may not be that of the run which the reader has in mind."""
    missed = survey.ops_left_out
    assumed = ", ".join(f"{name} = {value}" for name, value in survey.assumed.items())
    parts = [f"assumes {assumed}" * bool(assumed), f"leaves out {counted(missed, 'tile op')}" * bool(missed)]
    return " and ".join(filter(None, parts))


def _remarks_table(survey: Survey) -> Table:
    table = Table("Optimiser", ["place", "remark"])
    for each in survey.ctx.diagnostics if survey.ctx.options.optimize else ():
        if each.severity == "remark":
            table.add(str(each.location).removeprefix(f"{survey.file}:"), each.message)
    return table
