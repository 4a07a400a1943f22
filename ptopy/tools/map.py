"""`ptopy map`: a kernel's structure, memory, flags and modelled time."""

import sys

from ptopy.diagnostics import error
from ptopy.driver.files import write_output
from ptopy.driver.profiling import context_for
from ptopy.map.page import page_of
from ptopy.map.report import Report
from ptopy.map.survey import Survey
from ptopy.map.text import text_of
from ptopy.syntax.sources import read_source
from ptopy.tools.flags import ArgumentParser
from ptopy.tools.kernel_flags import add_kernel_flags, output_path
from ptopy.tools.kernel_inputs import add_input_flags, read_inputs


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        "ptopy map", "Compile and run a kernel, and show where its resources and time go."
    )
    add_kernel_flags(parser)
    add_input_flags(parser)
    add = parser.add_argument
    add(
        "--optimize", action="store_true", help="map the optimised kernel, and give the time before and after"
    )
    add("--ring-depths", metavar="N,N,...", help="also show the flag budget with rings of these depths")
    add("--html", type=output_path, metavar="FILE", help="write one page with pictures, in place of the text")
    return parser


def main(arguments: list[str]) -> int:
    flags = build_parser().read(arguments)
    depths, given = _depths(flags.ring_depths), read_inputs(flags, [flags.html])
    ctx = context_for(flags.pto_arch, flags.sync or "insert", flags.plugins)
    survey = Survey(
        read_source(flags.input), ctx, flags.functions, flags.blocks, given, flags.seed, flags.cores
    )
    plain = None
    if flags.optimize:
        ctx = context_for(flags.pto_arch, flags.sync or "insert", flags.plugins, optimize=True)
        plain, survey = survey, survey.again(survey.source, ctx)
    report = Report(survey, depths, plain)
    sys.stderr.write("".join(f"{each}\n" for each in ctx.diagnostics if each.severity == "warning"))
    if flags.html:
        write_output(flags.html, page_of(survey, report))
    else:
        write_output("-", text_of(report))
    return 0


def _depths(text: str | None) -> list[int]:
    words = [] if text is None else [word.strip() for word in text.split(",")]
    if not all(word.isdecimal() and len(word) < 3 and int(word) for word in words):
        raise error(f"--ring-depths expects numbers from 1 to 99, such as 1,2,3; got {text!r}")
    return list(dict.fromkeys(map(int, words)))
