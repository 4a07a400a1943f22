"""`ptopy review`: what each finding in the review of PTOAS PR 816 changes for one input."""

from __future__ import annotations

import os

from ptopy.diagnostics import CompileError, error
from ptopy.driver.comparison import compare_variants, report
from ptopy.driver.files import write_output
from ptopy.review.bench import Bench
from ptopy.syntax.sources import read_source
from ptopy.tools.flags import ArgumentParser, add_shared_flags, observers_from, options_from


def build_parser() -> ArgumentParser:
    parser = ArgumentParser("ptopy review", "Compile an input under each variant of each review finding.")
    parser.add_argument("input", metavar="FILE", help="a .pto or .mlir file, or - for standard input")
    parser.add_argument("--summary", action="store_true", help="leave the diffs out")
    parser.add_argument("--emit-pto-ir", action="store_true", help="compare the lowered IR instead of C++")
    parser.add_argument("--no-sync", action="store_true", help="leave auto-sync out")
    add_shared_flags(parser)
    return parser


def main(arguments: list[str]) -> int:
    flags = build_parser().read(arguments)
    options = options_from(flags, level=None, sync="none" if flags.no_sync else "insert")
    if observers_from(flags, options):
        raise error("ptopy review prints no IR and no timings").note("use ptopy compile --review ID=VARIANT")
    bench = getattr(flags, "bench", None) or Bench()
    source = read_source(flags.input)
    if flags.input != "-" and os.path.isfile(flags.output) and os.path.samefile(flags.input, flags.output):
        raise error("the output would overwrite the input", flags.input)
    results = compare_variants(
        source, options, bench, bench.read_choices(flags.review), as_ir=flags.emit_pto_ir
    )
    first, *others = (result for variants in results.values() for result in variants.values())
    if first.errors and all(result.lines == first.lines for result in others):
        raise CompileError(*first.errors)  # the input has a fault that no finding touches
    write_output(flags.output, "".join(f"{line}\n" for line in report(results, diffs=not flags.summary)))
    return 0
