"""`ptopy-opt`: read IR, run the named passes, and print IR or C++."""

import argparse
import re
import sys
import textwrap
from collections.abc import Iterator, Sequence

from ptopy.diagnostics import CompileError, Source
from ptopy.driver.compiler import print_cpp, read_module, stage
from ptopy.driver.files import write_output
from ptopy.driver.observers import Verifier
from ptopy.passes.base import PassContext, option_names
from ptopy.passes.manager import Observer, PipelineStep, run_steps
from ptopy.passes.options import Options
from ptopy.passes.pipeline import LOWER
from ptopy.passes.registry import PASS_MODULES, known_passes, pass_class, stock_passes
from ptopy.passes.spec import parse_steps
from ptopy.syntax import print_ir
from ptopy.syntax.lexer import GAP
from ptopy.syntax.sources import read_source
from ptopy.tools.expectations import mismatches
from ptopy.tools.flags import ArgumentParser, add_shared_flags, observers_from, options_from, report_timing

_SPLIT_MARKER = "// -----"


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
        help=f"treat the parts between '{_SPLIT_MARKER}' lines apart",
    )
    add("--verify-diagnostics", action="store_true", help="compare diagnostics with expected-* comments")
    add("--mlir-print-debuginfo", action="store_true", help="print locations")
    add("--no-sync", action="store_true", help=f"leave auto-sync out of {LOWER}")
    add_shared_flags(parser)
    return parser


def main(arguments: list[str]) -> int:
    flags = build_parser().read(list(_with_pass_flags_as_pipelines(arguments)))
    options = options_from(flags, level=None, sync="none" if flags.no_sync else "insert")
    if flags.list_passes:
        print(_pass_list(options))
        return 0
    steps = [step for spec in flags.passes for step in parse_steps(spec, options)]
    observers = observers_from(flags, options)
    source = read_source(flags.input)
    outputs, failed = [], False
    for part in (list(_parts(source)) if flags.split_input_file else []) or [source]:
        ctx = PassContext(options)
        try:
            outputs.append(_transform(part, steps, ctx, [Verifier(), *observers], flags))
        except CompileError as problem:
            outputs.append("")
            ctx.diagnostics += problem.diagnostics
        for diagnostic in mismatches(part, ctx.diagnostics) if flags.verify_diagnostics else ctx.diagnostics:
            print(diagnostic, file=sys.stderr)
            failed |= diagnostic.severity == "error"
    if not failed or flags.output == "-":
        write_output(flags.output, f"{_SPLIT_MARKER}\n".join(outputs))
    report_timing(flags, observers)
    return int(failed)


def _transform(
    source: Source,
    steps: Sequence[PipelineStep],
    ctx: PassContext,
    observers: Sequence[Observer],
    flags: argparse.Namespace,
) -> str:
    module = read_module(source, ctx, observers)
    run_steps(steps, module, ctx, observers)
    if flags.target == "cpp":
        return print_cpp(module, ctx, observers)
    with stage("print", observers):
        return print_ir(module, generic=flags.mlir_print_op_generic, locations=flags.mlir_print_debuginfo)


def _with_pass_flags_as_pipelines(arguments: list[str]) -> Iterator[str]:
    for argument in arguments:
        name, _, options = argument.lstrip("-").partition("=")
        is_pass = argument.startswith("-") and name in PASS_MODULES
        yield f"--passes={name}{{{options}}}" if is_pass else argument


def _parts(source: Source) -> Iterator[Source]:
    line = source.first_line
    for text in re.split(rf"(?m)^[ \t]*{_SPLIT_MARKER}[ \t\r]*$", source.text):
        if not re.fullmatch(GAP, text):  # comments alone, as above the first marker
            yield Source(text, source.name, line)
        line += text.count("\n")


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
