"""Changes that the map makes to a copy of the kernel, to learn whether they fit and what they gain."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from ptopy.diagnostics import CompileError, Diagnostic
from ptopy.dialects.pto.fifo import PipeInit
from ptopy.dialects.pto.flags import BarrierOp
from ptopy.dialects.pto.reservations import ReserveBufferOp
from ptopy.dialects.pto.trace import source_line
from ptopy.dialects.utils.editing import erase
from ptopy.dialects.utils.properties import INT32
from ptopy.dialects.utils.traversal import ops_of
from ptopy.driver.compiler import read_module
from ptopy.map.survey import Survey
from ptopy.passes.base import PassContext
from ptopy.syntax.sources import as_source
from ptopy.target import Pipe


class Experiment(NamedTuple):
    advice: str
    cycles: int
    remarks: list[Diagnostic]


def experiments(survey: Survey) -> Iterator[Experiment]:
    """Those that compile and run."""
    options = survey.ctx.options
    if not options.optimize and options.sync != "none":
        yield from _tried(survey, "Compile with --optimize", lambda module: True, optimize=True)
    if line := _costliest_barrier(survey):
        advice = f"Remove the full barrier at line {line.removeprefix(f'{survey.file}:')}"
        yield from _tried(survey, advice, lambda module: _without_barrier(module, line), prove_sync=True)
    if any(isinstance(op, PipeInit) for op in survey.ops):
        yield from _tried(survey, "Double each FIFO's slot_num and buffers", _with_deeper_fifos)


def _tried(
    survey: Survey, advice: str, edit: Callable[[ModuleOp], bool], **options: bool
) -> Iterator[Experiment]:
    ctx = PassContext(survey.ctx.options.replace(**options))
    try:
        if not edit(module := read_module(survey.source, ctx)):
            return
        other = survey.again(as_source(module), ctx)
    except CompileError:
        return
    if other.run is not None:
        yield Experiment(
            advice, other.run.length, [each for each in ctx.diagnostics if each.severity == "remark"]
        )


def _costliest_barrier(survey: Survey) -> str | None:
    path = survey.timeline.critical_path() if survey.timeline else []
    last_work = max((place for place, each in enumerate(path) if each.kind == "op"), default=0)
    stalls = (each for each in path[:last_work] if each.kind == "stall" and each.name == "barrier ALL")
    lines = Counter(source_line(each.event.op) for each in stalls if each.event)
    return max(lines, key=lines.__getitem__, default=None)


def _without_barrier(module: ModuleOp, line: str) -> bool:
    barriers = [
        op for op in ops_of(module, BarrierOp) if op.drained.data is Pipe.ALL and source_line(op) == line
    ]
    for op in barriers:
        erase(op)
    return bool(barriers)


def _with_deeper_fifos(module: ModuleOp) -> bool:
    """Only where the planner places the buffers, since it then says whether they fit."""
    reservations = ops_of(module, ReserveBufferOp)
    for reservation in reservations:
        reservation.size = INT32.wrap(2 * reservation.size.value.data)
    for init in ops_of(module, PipeInit):
        init.properties["slot_num"] = INT32.wrap(2 * init.depth)
    return bool(reservations) and all(each.base is None for each in reservations)
