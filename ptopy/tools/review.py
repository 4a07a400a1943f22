"""`ptopy review`: what each finding in the review of PTOAS PR 816 changes for some inputs."""

import gc
import os
from pathlib import Path

from ptopy.diagnostics import CompileError, error
from ptopy.driver.files import refuse_overwrites, write_output
from ptopy.driver.variant_reports import is_always_refused, report, table
from ptopy.driver.variants import compile_variants
from ptopy.review.bench import Bench
from ptopy.syntax.sources import read_source, split_source
from ptopy.tools.flags import ArgumentParser, add_pipeline_flags, options_from


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        "ptopy review", "Compile and run an input under each variant of each review finding."
    )
    add = parser.add_argument
    add(
        "inputs",
        nargs="+",
        metavar="PATH",
        help="a .pto or .mlir file, or -. Several, or a folder, give a table",
    )
    add("--summary", action="store_true", help="leave the diffs out")
    add("--emit-pto-ir", action="store_true", help="compare the lowered IR instead of C++")
    add("--no-sync", action="store_true", help="leave auto-sync out")
    add_pipeline_flags(parser)
    return parser


def main(arguments: list[str]) -> int:
    flags = build_parser().read(arguments)
    options = options_from(flags, level=None, sync="none" if flags.no_sync else "insert")
    bench, paths = Bench(flags.plugins), [path for given in flags.inputs for path in _files_in(given)]
    choices = bench.read_choices(flags.review)
    refuse_overwrites([*paths, *flags.plugins], [flags.output])
    gc.freeze()
    gc.enable()  # each compile leaves cycles behind
    if paths == flags.inputs[:1]:
        results = compile_variants(read_source(paths[0]), options, bench, choices, flags.emit_pto_ir)
        if is_always_refused(results):
            raise CompileError(
                *next(each for variants in results.values() for each in variants.values()).errors
            )
        lines = report(results, diffs=not flags.summary)
    else:
        sources = [part for path in paths for part in split_source(read_source(path))]
        lines = table(
            bench.findings, (compile_variants(s, options, bench, choices, flags.emit_pto_ir) for s in sources)
        )
    write_output(flags.output, "".join(f"{line}\n" for line in lines))
    return 0


def _files_in(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [path]
    found = sorted(
        str(each) for each in Path(path).rglob("*") if each.suffix in (".mlir", ".pto") and each.is_file()
    )
    if not found:
        raise error("the folder holds no .mlir or .pto file", path)
    return found
