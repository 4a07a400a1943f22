"""`ptopy reduce`: shrink an input while a command succeeds on it."""

import argparse
import gc
import math
import os
import signal
import sys
from contextlib import closing

from ptopy.diagnostics import CompileError, Source, error
from ptopy.dialects.utils.traversal import walk
from ptopy.driver.files import is_stream, refuse_overwrites, write_output
from ptopy.passes.options import Options
from ptopy.reducer import reduce_source
from ptopy.reducer.command import Command
from ptopy.syntax import parse_source
from ptopy.syntax.sources import read_source
from ptopy.target import ARCHS
from ptopy.tools.flags import ArgumentParser, add_plugin_flag
from ptopy.tools.kernel_flags import ir_path, output_path


def main(arguments: list[str]) -> int:
    flags = _read_flags(arguments)
    refuse_overwrites([flags.input, *flags.plugins], [flags.output if flags.output != "-" else None])
    command = Command(flags.test, os.path.splitext(flags.input)[1] or ".mlir", flags.timeout)
    progress = _Progress(flags.output, command)
    options = Options(arch=flags.pto_arch, allow_unregistered=flags.allow_unregistered_dialect)
    gc.enable()  # each candidate leaves cycles behind
    # Runs have sessions of their own, so nothing else would end them.
    handlers = {each: signal.signal(each, signal.default_int_handler) for each in _stop_signals()}
    try:
        with closing(command), closing(progress):
            reduce_source(read_source(flags.input), command, options, flags.jobs, progress.keep)
    except CompileError as problem:
        if command.last_failure and not progress.best:
            problem.note(command.last_failure)
        raise
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
    if not progress.counts[-1]:
        print(
            "warning: the test succeeds on an empty module, so it may not look for the fault", file=sys.stderr
        )
    return 0


def _stop_signals() -> list[signal.Signals]:
    """One that is ignored, as under `nohup`, stays so."""
    return [each for each in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(each) is signal.SIG_DFL]


def _read_flags(arguments: list[str]) -> argparse.Namespace:
    parser = ArgumentParser(
        "ptopy reduce", "Shrink an input, keeping it valid, while a command succeeds on it."
    )
    add = parser.add_argument
    add("input", type=ir_path, metavar="FILE", help="a .pto or .mlir file, or - for standard input")
    add(
        "--test",
        required=True,
        metavar="COMMAND",
        help="a shell command that succeeds while {} has the fault",
    )
    add(
        "-o",
        dest="output",
        type=output_path,
        default="-",
        metavar="FILE",
        help="holds the best result so far (default: standard output, at the end)",
    )
    add("-j", dest="jobs", type=int, default=1, metavar="N", help="the tests to run at once (default: 1)")
    add(
        "--timeout",
        type=float,
        default=60,
        metavar="SECONDS",
        help="a longer run is killed, and has not succeeded (default: 60)",
    )
    add("--pto-arch", type=str.lower, choices=ARCHS, help="the target (default: the input's, or else a3)")
    add("--allow-unregistered-dialect", action="store_true", help="read unknown ops in generic form")
    add_plugin_flag(parser)
    flags = parser.read(arguments)
    if not 0 < flags.timeout < math.inf:
        raise error(f"expected --timeout to be a positive number of seconds, got {flags.timeout:g}")
    return flags


class _Progress:
    """A file gets each best result. A stream cannot be rewritten, so it gets only the last."""

    def __init__(self, output: str, command: Command) -> None:
        self.output, self.command = output, command
        self.is_stream = is_stream(output)
        self.best = ""
        self.counts: list[int] = []

    def keep(self, text: str) -> None:
        self.best = text
        if not self.is_stream:
            write_output(self.output, text)
        self.counts.append(len(walk(parse_source(Source(text), allow_unregistered=True))))
        if sys.stderr.isatty():
            print(self._summary(), end="\x1b[K\r", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self.counts:
            print(self._summary(), file=sys.stderr)
            if self.is_stream:
                write_output(self.output, self.best)

    def _summary(self) -> str:
        return f"ops: {self.counts[0]} -> {self.counts[-1]}; test runs: {self.command.runs}"
