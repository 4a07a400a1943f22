"""`ptopy compile`: the whole pipeline to C++, called as `ptoas` is."""

import argparse
import os
import sys
from functools import cache

from ptopy.diagnostics import either, error
from ptopy.driver.batch import Job, run_jobs
from ptopy.driver.files import make_folder, refuse_overwrites
from ptopy.driver.ir_outputs import IR_OUTPUTS
from ptopy.tools.debug_flags import add_shared_flags, debug_options, observers_from, report_timing, style_from
from ptopy.tools.flags import ArgumentParser, options_from


@cache
def build_parser() -> ArgumentParser:
    parser = ArgumentParser("ptopy compile", "Compile PTO IR to C++ for the PTO-ISA library.")
    add = parser.add_argument
    add("inputs", nargs="*", metavar="FILE", help=".pto or .mlir files (default: standard input)")
    add("--out-dir", metavar="DIR", help="write NAME.cpp here for each input, or NAME/ for a container")
    add("-j", dest="jobs", type=int, metavar="N", help="inputs compiled at once (default: one for each core)")
    for flag, output in IR_OUTPUTS.items():
        meaning = f"print {output.meaning}" if output.passes is not None else "refused: it needs PTOAS"
        if output.takes_value:
            add(flag, dest=flag, metavar="FILE", help=meaning)
        else:
            add(flag, dest=flag, action="store_true", help=meaning)
    add(
        "--verify-sync", action="store_true", help="check the result for races and hangs, as ptopy check does"
    )
    add("--prove-sync", action="store_true", help="fail unless ptopy prove proves the result")
    add("--cann-output-version", metavar="VERSION", help="from 9.0.0 on, name LLVM intrinsics as releases do")
    add("--log", metavar="FILE", help="also append warnings and errors to this file")
    add_shared_flags(parser)
    return parser


def main(arguments: list[str]) -> int:
    flags = build_parser().read(arguments)
    options = debug_options(flags, options_from(flags, level=2, sync="none")).replace(
        verify_sync=flags.verify_sync, prove_sync=flags.prove_sync, cann_version=flags.cann_output_version
    )
    inputs = flags.inputs or ["-"]
    if options.explain_sync and options.sync == "none":
        raise error("--explain-sync has nothing to explain without a sync mode").note(
            "add --enable-insert-sync"
        )
    if flags.jobs is not None and flags.jobs < 1:
        raise error(f"-j expects at least 1, got {flags.jobs}")
    if flags.out_dir is None and len(inputs) > 1:
        raise error("several inputs need --out-dir")
    if flags.out_dir is not None and flags.output != "-":
        raise error("give -o or --out-dir, not both")
    ir_flag = _ir_flag(flags)
    if ir_flag is None and flags.output.endswith(".o"):
        problem = error("object files need the vendor's CANN toolchain; ptopy writes source", flags.output)
        raise problem.note("-o FILE.cpp writes C++, and --out-dir DIR a file for each child of a container")
    suffix = IR_OUTPUTS[ir_flag].suffix if ir_flag else ".cpp"
    outputs = [flags.output] if flags.out_dir is None else _outputs(inputs, flags.out_dir, suffix)
    jobs = [
        Job(path, output, options, ir_flag, flags.out_dir is not None, style_from(flags))
        for path, output in zip(inputs, outputs, strict=True)
    ]
    refuse_overwrites([*inputs, *flags.plugins], [flags.mlir_pass_pipeline_crash_reproducer, flags.log])
    refuse_overwrites(flags.plugins, outputs if flags.plugins else ())
    observers = observers_from(flags, options)
    failed = 0
    for outcome in run_jobs(jobs, flags.jobs, observers):
        sys.stderr.write(outcome.messages)
        if flags.log is not None and outcome.messages:
            _append(flags.log, outcome.messages)
        failed += not outcome.ok
    report_timing(observers)
    if failed and len(jobs) > 1:
        print(f"{failed} of {len(jobs)} inputs failed", file=sys.stderr)
    return 1 if failed else 0


def _append(path: str, messages: str) -> None:
    """In one write, so that calls which run side by side do not mix their lines."""
    try:
        with open(path, "ab", buffering=0) as log:
            log.write(messages.encode(errors="backslashreplace"))
    except OSError as problem:
        raise error(f"cannot append to the log: {problem.strerror}", path) from None


def _ir_flag(flags: argparse.Namespace) -> str | None:
    given = [flag for flag in IR_OUTPUTS if getattr(flags, flag) not in (None, False)]
    if len(given) > 1:
        raise error(f"the IR flags are mutually exclusive: give {either(given)}")
    return given[0] if given else None


def _outputs(inputs: list[str], folder: str, suffix: str) -> list[str]:
    owners: dict[str, str] = {}
    for path in inputs:
        stem = "stdin" if path == "-" else os.path.splitext(os.path.basename(path))[0]
        output = os.path.join(folder, stem + suffix)
        if output in owners:
            raise error(f"{owners[output]} and {path} would both be written to {output}")
        owners[output] = path
    make_folder(folder)
    return list(owners)
