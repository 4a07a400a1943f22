"""`ptopy run`: execute a kernel on the CPU, on arrays from files or on random ones."""

import argparse
import io
import sys
import zipfile
from collections.abc import Mapping
from contextlib import redirect_stdout

import numpy as np

from ptopy.diagnostics import error
from ptopy.driver.files import descriptor_of, write_output
from ptopy.driver.profiling import compiled, context_for, profile_named
from ptopy.sim.dtypes import widened
from ptopy.sim.made_inputs import Result, run_named
from ptopy.sim.nans import NanStopper
from ptopy.sim.program import Program
from ptopy.sim.runner import choose_launch
from ptopy.sim.timeline.model import Timeline
from ptopy.sim.timeline.perfetto import perfetto_json
from ptopy.syntax.sources import read_source
from ptopy.tools.flags import ArgumentParser
from ptopy.tools.kernel_flags import add_kernel_flags, output_path, read_kernel
from ptopy.tools.kernel_inputs import add_input_flags, read_inputs

_MOST_SLICES = 100_000


def build_parser() -> ArgumentParser:
    parser = ArgumentParser("ptopy run", "Execute a kernel on the CPU. Input files are left as they are.")
    add_kernel_flags(parser)
    add_input_flags(parser)
    add = parser.add_argument
    add(
        "--trace",
        type=output_path,
        metavar="FILE",
        help="compile first, and write a modelled timeline for Perfetto",
    )
    add("--stop-at-nan", action="store_true", help="end with an error at the first op that writes a NaN")
    add(
        "--trace-limit",
        type=int,
        default=_MOST_SLICES,
        metavar="N",
        help=f"the slices that the timeline keeps (default: {_MOST_SLICES})",
    )
    add(
        "-o",
        dest="output",
        type=output_path,
        metavar="FILE",
        help="write all arguments to a .npz file after the run",
    )
    return parser


def main(arguments: list[str]) -> int:
    flags = build_parser().read(arguments)
    given = read_inputs(flags, [flags.output, flags.trace])
    if flags.sync and not flags.trace:
        raise error("--sync needs --trace: the results of a run do not depend on its flags")
    if flags.cores and not flags.trace:
        raise error("--cores needs --trace: the results of a run do not depend on its cores")
    if flags.stop_at_nan and flags.trace:
        raise error("--stop-at-nan ends the run, so it leaves no --trace")
    if flags.trace_limit < 0:
        raise error(f"--trace-limit cannot be negative, got {flags.trace_limit}")
    is_taken = any(path and descriptor_of(path) == 1 for path in (flags.trace, flags.output))
    text_stream = sys.stderr if is_taken else sys.stdout
    with redirect_stdout(text_stream):  # for what the kernel prints
        result, timeline = _timed_run(flags, given) if flags.trace else (_run(flags, given), None)
    sys.stderr.write("".join(f"{warning}\n" for warning in result.warnings))
    if flags.output:
        _save(flags.output, result.arguments)
    lines = [_summary(name, result, name in given) for name in result.arguments]
    if timeline is not None:
        write_output(flags.trace, perfetto_json(timeline))
        lines.append(f"modelled: {timeline.length} cycles")
    text_stream.write("".join(f"{line}\n" for line in lines))
    return 0


def _run(flags: argparse.Namespace, given: Mapping[str, object]) -> Result:
    program = Program(read_kernel(flags))
    launch = choose_launch(program, flags.functions, flags.blocks)
    return run_named(program, launch, given, flags.seed, lambda: [NanStopper()] * flags.stop_at_nan)


def _timed_run(flags: argparse.Namespace, given: Mapping[str, object]) -> tuple[Result, Timeline]:
    ctx = context_for(flags.pto_arch, flags.sync or "insert", flags.plugins)
    program = compiled(read_source(flags.input), ctx)
    launch = choose_launch(program, flags.functions, flags.blocks)
    result, modeller = profile_named(program, launch, given, flags.seed, flags.cores, flags.trace_limit)
    timeline = modeller.timeline()
    result.warnings[:] = [*ctx.diagnostics, *result.warnings, *timeline.warnings()]
    return result, timeline


def _save(path: str, arguments: Mapping[str, object]) -> None:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, argument in arguments.items():
            array = np.asarray(argument)
            if array.dtype.type.__module__ != "numpy":  # the format has no name for bf16 and fp8
                array = array.view(f"V{array.itemsize}")
            with archive.open(zipfile.ZipInfo(f"{name[1:]}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    write_output(path, packed.getvalue())


def _summary(name: str, result: Result, is_given: bool) -> str:
    content = np.asarray(result.arguments[name])
    if not content.ndim:
        return f"{name} = {content}{'' if is_given else ', since it was not given'}"
    text = f"{name}: {'x'.join(map(str, content.shape))} of {content.dtype}"
    if name not in result.written:
        return f"{text}, not written"
    numbers = widened(content)
    return f"{text}, written, from {numbers.min():.6g} to {numbers.max():.6g}"
