"""The kernel's scopes, loops and branches, with the work in each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from xdsl.dialects.func import CallOp, FuncOp
from xdsl.dialects.scf import ForOp, IfOp
from xdsl.ir import Operation, Region

from ptopy.diagnostics import counted
from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.functions import callee_of
from ptopy.dialects.pto.sections import Section, running_core
from ptopy.dialects.utils.traversal import constant_of, ops_in
from ptopy.map.copies import route_of
from ptopy.map.survey import Survey
from ptopy.map.tables import Cell, Table
from ptopy.sim.timeline.modelled import pipe_name

_MOST_NAMES = 4  # in one row


def structure_table(survey: Survey) -> Table:
    return _Outline(survey).table


class _Outline:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        note = "Cycles are summed over all trips and cores." if survey.timeline else ""
        self.table = Table("Structure", ["line>", "scope or work", "pipe", "cycles>", "source"], note)
        self.cycles = survey.run.cycles if survey.run else Counter[Operation]()
        self.shown: set[FuncOp] = set()
        for function in survey.launch.functions:
            self._function(function, function, 0)
        if not any(row[-1].text for row in self.table.rows):
            self.table.columns = self.table.columns[:-1]
            self.table.rows = [row[:-1] for row in self.table.rows]

    def _scope(self, op: Operation, text: str, depth: int) -> None:
        self.table.add(
            Cell(self.survey.line(op), tone="faint"),
            Cell(text, depth=depth, tone="strong"),
            "",
            "",
            self._source(() if isinstance(op, FuncOp | CallOp) else [op]),
        )

    def _function(self, site: Operation, function: FuncOp, depth: int) -> None:
        core, is_new = running_core(function), function not in self.shown
        self.shown.add(function)
        text = f"@{function.sym_name.data}{f' on {core}' if core else ''}{'' if is_new else ', as above'}"
        self._scope(site, text, depth)
        if is_new:
            self._region(function.regions[0], depth + 1)

    def _region(self, region: Region, depth: int) -> None:
        ops = [op for block in region.blocks for op in ops_in(block)]
        shown = [op for op in ops if op.regions or isinstance(op, CallOp) or self._pipes(op)]
        for pipes, group in groupby(shown, self._pipes):
            if pipes:
                self._work(list(group), pipes, depth)
                continue
            for op in group:
                self._nested(op, depth)

    def _nested(self, op: Operation, depth: int) -> None:
        if isinstance(op, CallOp):
            self._function(op, self.survey.program.callee(op) or callee_of(op), depth)
        for title, region in zip(_titles(op), op.regions, strict=False):
            start = len(self.table.rows)
            self._scope(op, title, depth)
            self._region(region, depth + 1)
            if len(self.table.rows) == start + 1 and not (title == "if" and op.regions[1].blocks):
                self.table.rows.pop()  # scalar arithmetic alone

    def _pipes(self, op: Operation) -> str:
        effects = () if op.regions else pipe_effects(op, self.survey.arch)
        return " ".join(dict.fromkeys(pipe_name(effect.pipe) for effect in effects))

    def _work(self, ops: Sequence[Operation], pipes: str, depth: int) -> None:
        counts = Counter(map(self._work_name, ops))
        names = [name if count == 1 else f"{count} {name}" for name, count in counts.items()]
        if len(names) > _MOST_NAMES:
            names[_MOST_NAMES - 1 :] = [f"{sum(list(counts.values())[_MOST_NAMES - 1 :])} more"]
        cycles = sum(self.cycles[op] for op in ops)
        self.table.add(
            Cell(self.survey.lines(ops), tone="faint"),
            Cell(", ".join(names), depth=depth),
            Cell(pipes, pipe=pipes.split()[0]),
            f"{cycles:,}" if cycles else "",
            self._source(ops),
        )

    def _source(self, ops: Sequence[Operation]) -> Cell:
        return Cell(self.survey.python_of(ops), tone="code")

    def _work_name(self, op: Operation) -> str:
        name, route = op.name.removeprefix("pto."), route_of(op, self.survey.arch)
        return name if route is None else f"{name} {route[0]} → {route[1]}"


def _titles(op: Operation) -> Iterator[str]:
    """One for each region."""
    if isinstance(op, Section):
        yield f"on {op.KIND}"
    elif isinstance(op, ForOp):
        lower, upper, step = map(constant_of, op.operands[:3])
        name = op.body.block.args[0].name_hint
        is_fixed = lower is not None and upper is not None and step
        trips = counted(len(range(lower, upper, step)), "trip") if is_fixed else "run-time trips"  # type: ignore[arg-type]
        yield f"for %{name}, {trips}" if name and not name.startswith("arg") else f"for, {trips}"
    elif isinstance(op, IfOp):
        yield from ("if", "else")
    else:
        yield from [op.name.partition(".")[2], "do"]
