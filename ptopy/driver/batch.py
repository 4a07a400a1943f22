"""Compiles many inputs. One that fails does not stop the others."""

import gc
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module

from ptopy.diagnostics import CompileError, Source, error, internal_error
from ptopy.driver.compiler import Files, compile_source, compile_to_ir, compile_units
from ptopy.driver.files import write_output
from ptopy.driver.folders import write_folder
from ptopy.driver.observers import PLAIN, Style
from ptopy.passes.base import PassContext
from ptopy.passes.manager import Observer
from ptopy.passes.options import Options
from ptopy.syntax.sources import read_source

_FEWEST_FOR_A_WORKER = 8  # below this, starting a process costs more than it saves
_CHUNKS_FOR_A_WORKER = 32  # fewer would leave one worker alone at the end


class Outcome:
    def __init__(self, ok: bool, messages: str) -> None:
        self.ok = ok
        self.messages = messages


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

    def run(self, observers: Sequence[Observer] = ()) -> Outcome:
        ctx = PassContext(self.options)
        try:
            source = read_source(self.path)
            if self.path != "-" and os.path.isfile(self.output) and os.path.samefile(self.path, self.output):
                raise error("the output would overwrite the input", self.path)
            self._write(self._compile(source, ctx, observers))
        except CompileError as problem:
            for diagnostic in problem.diagnostics:
                diagnostic.location = diagnostic.location or self.path
            ctx.diagnostics += problem.diagnostics
        except OSError:
            raise  # standard output is closed or full
        except Exception as fault:
            ctx.diagnostics += internal_error(fault, self.path).diagnostics
        ok = all(diagnostic.severity != "error" for diagnostic in ctx.diagnostics)
        return Outcome(ok, "".join(f"{diagnostic}\n" for diagnostic in ctx.diagnostics))

    def _compile(self, source: Source, ctx: PassContext, observers: Sequence[Observer]) -> str | Files:
        if self.ir_flag is not None:
            return compile_to_ir(source, ctx, self.ir_flag, observers, style=self.style)
        return (compile_units if self.may_be_folder else compile_source)(source, ctx, observers)

    def _write(self, made: str | Files) -> None:
        if isinstance(made, str):
            write_output(self.output, made)
        else:
            write_folder(self.output.rpartition(".")[0], made, self.path)


def run_jobs(
    jobs: Sequence[Job], workers: int | None, observers: Sequence[Observer] = ()
) -> Iterable[Outcome]:
    """The outcomes, in the order of the jobs. A terminal shows progress."""
    if len(jobs) == 1:
        return [jobs[0].run(observers)]
    workers = min(workers or os.cpu_count() or 1, len(jobs) // _FEWEST_FOR_A_WORKER)
    # A plugin's classes exist in this process alone.
    serial = workers < 2 or observers or any(job.path == "-" or job.options.policies for job in jobs)
    outcomes = (_run_next(job, observers) for job in jobs) if serial else _in_parallel(jobs, workers)
    if sys.stderr.isatty():
        return import_module("ptopy.driver.progress").shown(outcomes, len(jobs))  # type: ignore[no-any-return]
    return outcomes


def _run_next(job: Job, observers: Sequence[Observer] = ()) -> Outcome:
    """The commands run with the collector off. The last job's IR is cheapest to free while it is in cache."""
    gc.collect(0)
    return job.run(observers)


def _in_parallel(jobs: Sequence[Job], workers: int) -> Iterator[Outcome]:
    pool = import_module("concurrent.futures").ProcessPoolExecutor(workers)
    try:
        yield from pool.map(_run_next, jobs, chunksize=max(1, len(jobs) // (workers * _CHUNKS_FOR_A_WORKER)))
    finally:
        pool.shutdown(cancel_futures=True)
