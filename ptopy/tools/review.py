"""`ptopy review`: what each finding in the review of PTOAS PR 816 changes for one input."""

from ptopy.diagnostics import CompileError
from ptopy.driver.comparison import compare_variants, report
from ptopy.driver.files import refuse_overwrites, write_output
from ptopy.review.bench import Bench
from ptopy.syntax.sources import read_source
from ptopy.tools.flags import ArgumentParser, add_pipeline_flags, options_from


def build_parser() -> ArgumentParser:
    parser = ArgumentParser("ptopy review", "Compile an input under each variant of each review finding.")
    parser.add_argument("input", metavar="FILE", help="a .pto or .mlir file, or - for standard input")
    parser.add_argument("--summary", action="store_true", help="leave the diffs out")
    parser.add_argument("--emit-pto-ir", action="store_true", help="compare the lowered IR instead of C++")
    parser.add_argument("--no-sync", action="store_true", help="leave auto-sync out")
    add_pipeline_flags(parser)
    return parser


def main(arguments: list[str]) -> int:
    flags = build_parser().read(arguments)
    options = options_from(flags, level=None, sync="none" if flags.no_sync else "insert")
    bench = getattr(flags, "bench", None) or Bench()
    source = read_source(flags.input)
    refuse_overwrites([flags.input, *flags.load_plugin], [flags.output])
    results = compare_variants(
        source, options, bench, bench.read_choices(flags.review), as_ir=flags.emit_pto_ir
    )
    first, *others = (result for variants in results.values() for result in variants.values())
    if first.errors and all(result.lines == first.lines for result in others):
        raise CompileError(*first.errors)  # the input has a fault that no finding touches
    write_output(flags.output, "".join(f"{line}\n" for line in report(results, diffs=not flags.summary)))
    return 0
