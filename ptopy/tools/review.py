"""`ptopy review`: what each finding in the review of PTOAS PR 816 changes for some inputs."""

import gc
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import NoReturn

from ptopy.diagnostics import CompileError, Source, error, internal_error
from ptopy.driver.files import refuse_overwrites, write_output
from ptopy.driver.variant_reports import is_always_refused, report, table
from ptopy.driver.variants import Results, compile_variants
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
    review = partial(compile_variants, options=options, bench=bench, choices=choices, as_ir=flags.emit_pto_ir)
    failures: list[CompileError] = []
    if paths == flags.inputs[:1]:
        results = review(read_source(paths[0]))
        if is_always_refused(results):
            raise CompileError(
                *next(each for variants in results.values() for each in variants.values()).errors
            )
        lines = report(results, diffs=not flags.summary)
    else:
        lines = table(bench.findings, _results_of(paths, review, failures))
    text = "".join(f"{line}\n" for line in lines)
    if not failures or flags.output == "-":
        write_output(flags.output, text)
    if failures:
        print(
            *failures,
            f"{len(failures)} of {len(paths)} files are not in the table",
            sep="\n",
            file=sys.stderr,
        )
    return 1 if failures else 0


def _results_of(
    paths: list[str], review: Callable[[Source], Results], failures: list[CompileError]
) -> Iterator[Results]:
    """A file that cannot be read does not stop the others."""
    for path in paths:
        try:
            yield from [review(part) for part in split_source(read_source(path))]
        except CompileError as problem:
            failures.append(problem)
        except Exception as fault:
            failures.append(internal_error(fault, path))


def _files_in(path: str) -> list[str]:
    """Hidden files are left out: editors and macOS keep theirs beside the inputs, under the same suffix."""
    if not os.path.isdir(path):
        return [path]
    found = sorted(
        os.path.join(folder, name)
        for folder, _, names in os.walk(path, onerror=_refuse_folder)
        for name in names
        if name.lower().endswith((".mlir", ".pto")) and not name.startswith(".")
    )
    if not found:
        raise error("the folder holds no .mlir or .pto file", path)
    return found


def _refuse_folder(problem: OSError) -> NoReturn:
    raise error(f"cannot read the folder: {problem.strerror}", problem.filename)
