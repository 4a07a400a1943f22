"""The copies that a kernel makes, on its architecture's matrix of legal copies."""

from collections import Counter

from xdsl.ir import Operation

from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.fixpipe import LocalCopy
from ptopy.dialects.pto.types import BufferType
from ptopy.map.survey import Survey
from ptopy.map.tables import Cell, Table, size_text
from ptopy.sim.timeline.modelled import pipe_name
from ptopy.target import Arch, Pipe, Space

Route = tuple[Space, Space]


def _copies(op: Operation, pipe: Pipe, route: Route) -> bool:
    return pipe not in (Pipe.S, Pipe.M) and (route[0] is not route[1] or isinstance(op, LocalCopy))


def route_of(op: Operation, arch: Arch) -> Route | None:
    """Where a copy goes from and to, if its operands say so."""
    for effect in pipe_effects(op, arch):
        sources, targets = (
            [value.type.space for value in values if isinstance(value.type, BufferType)]
            for values in (effect.reads, effect.writes)
        )
        if sources and targets and _copies(op, effect.pipe, route := (sources[0], targets[0])):
            return route
    return None


def copies_table(survey: Survey) -> Table:
    moved = Counter({route: 0 for op in survey.ops if (route := route_of(op, survey.arch))})
    for (op, pipe, source, target), size in survey.tally.moved.items():
        if _copies(op, pipe, (source, target)):
            moved[source, target] += size
    legal = survey.arch.copies
    sources, targets = ([s for s in Space if any(route[end] is s for route in legal)] for end in (0, 1))

    def cell(route: Route) -> Cell:
        if route not in legal:
            return Cell("")
        pipe = pipe_name(legal[route])
        if route not in moved:
            return Cell("·", tone="faint")
        return Cell(f"{pipe} {size_text(moved[route])}" if moved[route] else pipe, pipe=pipe)

    note = f"A dot is a path of {survey.arch} that the kernel does not use; a blank is no path."
    table = Table("Copies", ["from \\ to", *targets], note)
    for source in sources:
        table.add(source, *(cell((source, target)) for target in targets))
    return table
