"""Compiles many inputs. One that fails does not stop the others."""

import gc
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from importlib import import_module
from typing import NamedTuple

from ptopy.diagnostics import CompileError, Source, error, internal_error
from ptopy.driver.compiler import Files, compile_source, compile_to_ir, compile_units
from ptopy.driver.files import write_output
from ptopy.driver.folders import write_folder
from ptopy.driver.manifest import files_written_to
from ptopy.driver.observers import PLAIN, Style
from ptopy.passes.base import PassContext
from ptopy.passes.manager import Observer
from ptopy.passes.options import Options
from ptopy.syntax.sources import read_source

_FEWEST_FOR_A_WORKER = 8  # below this, starting a process costs more than it saves


class Outcome(NamedTuple):
    """`made` is None if the job failed."""

    made: str | Files | None
    messages: str

    @property
    def ok(self) -> bool:
        return self.made is not None


class Job:
    """If `may_be_folder`, a container becomes a folder, named as `output` less its suffix."""

    def __init__(
        self,
        path: str,
        output: str,
        options: Options,
        ir_flag: str | None = None,
        may_be_folder: bool = False,
        style: Style = PLAIN,
    ) -> None:
        self.path = path
        self.output = output
        self.options = options
        self.ir_flag = ir_flag
        self.may_be_folder = may_be_folder
        self.style = style

    def compile(self, observers: Sequence[Observer] = ()) -> Outcome:
        """It writes no output, so it can run in a process that outlives the command by a moment."""
        ctx, made = PassContext(self.options), None
        try:
            source = read_source(self.path)
            if self.path != "-" and os.path.isfile(self.output) and os.path.samefile(self.path, self.output):
                raise error("the output would overwrite the input", self.path)
            made = self._compile(source, ctx, observers)
        except CompileError as problem:
            for diagnostic in problem.diagnostics:
                diagnostic.location = diagnostic.location or self.path
            ctx.diagnostics += problem.diagnostics
        except OSError:
            raise  # a standard stream is closed or full
        except Exception as fault:
            ctx.diagnostics += internal_error(fault, self.path).diagnostics
        ok = all(diagnostic.severity != "error" for diagnostic in ctx.diagnostics)
        return Outcome(made if ok else None, "".join(f"{diagnostic}\n" for diagnostic in ctx.diagnostics))

    def _compile(self, source: Source, ctx: PassContext, observers: Sequence[Observer]) -> str | Files:
        if self.ir_flag is not None:
            return compile_to_ir(source, ctx, self.ir_flag, observers, style=self.style)
        return (compile_units if self.may_be_folder else compile_source)(source, ctx, observers)

    def write(self, outcome: Outcome) -> Outcome:
        try:
            if isinstance(outcome.made, str):
                write_output(self.output, outcome.made)
            elif outcome.made is not None:
                write_folder(self.output.rpartition(".")[0], outcome.made, self._earlier_outputs)
        except CompileError as problem:
            return Outcome(None, f"{outcome.messages}{problem}\n")
        return outcome

    def _earlier_outputs(self, folder: str) -> set[str]:
        """The input stays, even if an earlier compile wrote it."""
        source = os.path.realpath(self.path)
        return {name for name in files_written_to(folder) if os.path.join(folder, name) != source}


def run_jobs(
    jobs: Sequence[Job], workers: int | None, observers: Sequence[Observer] = ()
) -> Iterable[Outcome]:
    """Compile and write each. The outcomes are in the order of the jobs, and a terminal shows progress."""
    if len(jobs) == 1:
        return [jobs[0].write(jobs[0].compile(observers))]
    outcomes = _written(
        jobs, min(workers or os.cpu_count() or 1, len(jobs) // _FEWEST_FOR_A_WORKER), observers
    )
    if sys.stderr.isatty():
        return import_module("ptopy.driver.progress").shown(outcomes, len(jobs))  # type: ignore[no-any-return]
    return outcomes


def _written(jobs: Sequence[Job], workers: int, observers: Sequence[Observer]) -> Iterator[Outcome]:
    # A plugin's classes exist in this process alone.
    if workers < 2 or observers or any(job.path == "-" or job.options.policies for job in jobs):
        compiled = (_compile_next(job, observers) for job in jobs)
    else:
        compiled = import_module("ptopy.driver.pool").in_parallel(_compile_next, jobs, workers, _lost)
    with closing(compiled):
        yield from map(Job.write, jobs, compiled)


def _compile_next(job: Job, observers: Sequence[Observer] = ()) -> Outcome:
    """The commands run with the collector off. The last job's IR is cheapest to free while it is in cache."""
    gc.collect(0)
    return job.compile(observers)


def _lost(job: Job, fate: str) -> Outcome:
    return Outcome(None, f"{error(f'the process that was compiling this input {fate}', job.path)}\n")
