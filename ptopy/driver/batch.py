"""Compiles many inputs. One that fails does not stop the others."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Iterable, Iterator, Sequence

from ptopy.diagnostics import CompileError, error
from ptopy.driver.compiler import compile_source
from ptopy.driver.files import write_output
from ptopy.passes.base import PassContext
from ptopy.passes.manager import Observer
from ptopy.passes.options import Options
from ptopy.syntax.sources import read_source

_FEWEST_FOR_A_WORKER = 8  # below this, starting a process costs more than it saves
_GARBAGE_LIMIT = 200_000  # objects


class Outcome:
    def __init__(self, ok: bool, messages: str) -> None:
        self.ok = ok
        self.messages = messages


class Job:
    def __init__(self, path: str, output: str, options: Options, emit_ir: bool) -> None:
        self.path = path
        self.output = output
        self.options = options
        self.emit_ir = emit_ir

    def run(self, observers: Sequence[Observer] = ()) -> Outcome:
        ctx = PassContext(self.options)
        try:
            source = read_source(self.path)
            if self.path != "-" and os.path.isfile(self.output) and os.path.samefile(self.path, self.output):
                raise error("the output would overwrite the input", self.path)
            write_output(self.output, compile_source(source, ctx, observers, emit_ir=self.emit_ir))
        except CompileError as problem:
            for diagnostic in problem.diagnostics:
                diagnostic.location = diagnostic.location or self.path
            ctx.diagnostics += problem.diagnostics
        # IR is full of cycles, and the commands run with the collector off.
        if gc.get_count()[0] > _GARBAGE_LIMIT:
            gc.collect(0)
        ok = all(diagnostic.severity != "error" for diagnostic in ctx.diagnostics)
        return Outcome(ok, "".join(f"{diagnostic}\n" for diagnostic in ctx.diagnostics))


def run_jobs(
    jobs: Sequence[Job], workers: int | None, observers: Sequence[Observer] = ()
) -> Iterable[Outcome]:
    """The outcomes, in the order of the jobs. A terminal shows progress."""
    workers = min(workers or os.cpu_count() or 1, len(jobs) // _FEWEST_FOR_A_WORKER)
    serial = workers < 2 or observers or any(job.path == "-" for job in jobs)
    outcomes = (job.run(observers) for job in jobs) if serial else _in_parallel(jobs, workers)
    if len(jobs) > 1 and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        return track(outcomes, "compiling", len(jobs), console=Console(stderr=True), transient=True)
    return outcomes


def _in_parallel(jobs: Sequence[Job], workers: int) -> Iterator[Outcome]:
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers)
    try:
        yield from pool.map(Job.run, jobs, chunksize=4)
    finally:
        pool.shutdown(cancel_futures=True)
