"""`ptopy-opt`: read IR, run the named passes, and print IR or C++."""

import argparse
import sys
import textwrap
from collections.abc import Iterator, Sequence
from functools import cache

from ptopy.diagnostics import CompileError, Source
from ptopy.dialects.verifier import verify
from ptopy.driver.compiler import print_cpp, read_module, run_pipeline, stage
from ptopy.driver.files import refuse_overwrites, write_output
from ptopy.driver.reproducer import recipe_in
from ptopy.passes.base import PassContext, option_names
from ptopy.passes.manager import Observer, PipelineStep
from ptopy.passes.options import Options
from ptopy.passes.pipeline import LOWER
from ptopy.passes.registry import PASS_MODULES, known_passes, pass_class, stock_passes
from ptopy.passes.spec import parse_steps
from ptopy.syntax.sources import SPLIT_MARKER, read_source, split_source
from ptopy.tools.debug_flags import add_shared_flags, debug_options, observers_from, report_timing, style_from
from ptopy.tools.expectations import mismatches
from ptopy.tools.flags import ArgumentParser, options_from


@cache
def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        "ptopy-opt", "Read PTO IR, run passes, and print it. --PASS is short for -p PASS."
    )
    add = parser.add_argument
    add(
        "input", nargs="?", default="-", metavar="FILE", help="a .pto or .mlir file (default: standard input)"
    )
    add(
        "-p",
        "--passes",
        "--pass-pipeline",
        action="append",
        default=[],
        help=f"passes, or {LOWER} for them all",
    )
    add("-t", "--target", choices=("mlir", "cpp"), default="mlir", help="what to print")
    add("--list-passes", action="store_true", help="list the passes and exit")
    add(
        "--split-input-file",
        action="store_true",
        help=f"treat the parts between '{SPLIT_MARKER}' lines apart",
    )
    add("--verify-diagnostics", action="store_true", help="compare diagnostics with expected-* comments")
    add("--split-marker", default=SPLIT_MARKER, help=argparse.SUPPRESS)  # --split-input-file=MARKER
    add("--run-reproducer", action="store_true", help="run the pipeline that the input names")
    add("--no-sync", action="store_true", help=f"leave auto-sync out of {LOWER}")
    add_shared_flags(parser)
    parser.set_defaults(verify_each=True)
    return parser


def main(arguments: list[str]) -> int:
    arguments = list(_with_pass_flags_as_pipelines(arguments))
    flags = build_parser().read(arguments)
    if flags.list_passes:
        print(_pass_list(options_from(flags, level=None, sync="insert")))
        return 0
    options, steps = _pipeline(flags)
    source = read_source(flags.input)
    if flags.run_reproducer:
        recipe = recipe_in(source)
        flags = build_parser().read([*recipe.arguments(source), *arguments])
        options, steps = _pipeline(flags)
    # IR may be rewritten in place, but not be replaced by C++.
    refuse_overwrites([flags.input] * (flags.target == "cpp") + flags.plugins, [flags.output])
    refuse_overwrites([flags.input, *flags.plugins], [flags.mlir_pass_pipeline_crash_reproducer])
    observers = observers_from(flags, options)
    outputs, failed = [], False
    for part in split_source(source, flags.split_marker) if flags.split_input_file else [source]:
        ctx = PassContext(options)
        try:
            outputs.append(_transform(part, steps, ctx, observers, flags))
        except CompileError as problem:
            outputs.append("")
            ctx.diagnostics += problem.diagnostics
        for diagnostic in mismatches(part, ctx.diagnostics) if flags.verify_diagnostics else ctx.diagnostics:
            print(diagnostic, file=sys.stderr)
            failed |= diagnostic.severity == "error"
    if not failed or flags.output == "-":
        write_output(flags.output, f"{SPLIT_MARKER}\n".join(outputs))
    report_timing(observers)
    return int(failed)


def _pipeline(flags: argparse.Namespace) -> tuple[Options, list[PipelineStep]]:
    options = debug_options(
        flags, options_from(flags, level=None, sync="none" if flags.no_sync else "insert")
    )
    return options, [step for spec in flags.passes for step in parse_steps(spec, options)]


def _transform(
    source: Source,
    steps: Sequence[PipelineStep],
    ctx: PassContext,
    observers: Sequence[Observer],
    flags: argparse.Namespace,
) -> str:
    module = read_module(source, ctx, observers)
    run_pipeline(steps, module, ctx, observers)
    if flags.target == "cpp":
        if not ctx.options.verify_each:
            verify(module, waived=ctx.options.waived)  # the emitter takes the IR on trust
        return print_cpp(module, ctx, observers)
    with stage("print", observers):
        style = style_from(flags)
        return style.text(module) if ctx.options.verify_each else style.text_of_any(module, ctx.options)


def _with_pass_flags_as_pipelines(arguments: list[str]) -> Iterator[str]:
    for argument in arguments:
        name, _, options = argument.lstrip("-").partition("=")
        is_pass = argument.startswith("-") and name in PASS_MODULES
        if name == "split-input-file" and options.lower() not in ("", "true", "false", "0", "1"):
            yield from ("--split-input-file", f"--split-marker={options}")
            continue
        yield f"--passes={name}{{{options}}}" if is_pass else argument


def _pass_list(options: Options) -> str:
    names = sorted(known_passes(options))
    width, lines = max(map(len, names)), []
    for name in names:
        cls = pass_class(name, options)
        summary = (cls.__doc__ or "").partition("\n")[0]
        lines.append(f"{name:{width}}  {summary}")
        if its_options := option_names(cls):
            lines.append(f"{'':{width}}  Options: {', '.join(its_options)}")
    stock = textwrap.wrap(", ".join(stock_passes()), 100, break_on_hyphens=False)
    return "\n".join([*lines, "", "xDSL's passes:", *stock])
