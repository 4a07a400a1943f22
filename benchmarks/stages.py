"""Time each stage of a compile with planning and auto-sync: python benchmarks/stages.py [FILE...]"""

from __future__ import annotations

import argparse
import gc

import kernels

from ptopy.diagnostics import Source
from ptopy.driver.compiler import compile_source
from ptopy.driver.observers import Timer
from ptopy.passes.base import PassContext
from ptopy.passes.options import Options
from ptopy.syntax.sources import read_source


def best_times(source: Source, repeats: int) -> Timer:
    """The least time of each stage over several warm runs."""
    best = Timer()
    for _ in range(repeats):
        timer = Timer()
        gc.collect()
        compile_source(source, PassContext(Options(sync="insert")), [timer])
        for stage, seconds in timer.seconds.items():
            best.seconds[stage] = min(seconds, best.seconds.get(stage, seconds))
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="inputs to time in place of the generated ones")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    gc.disable()  # as in the commands
    sources = [read_source(path) for path in arguments.files] or [
        Source(kernels.typical(), "a typical kernel"),
        Source(kernels.straight_line(1000), "1,000 tile ops in a straight line"),
    ]
    for source in sources:
        print(f"{source.name} ({source.text.count(chr(10))} lines)")
        print(best_times(source, arguments.repeats).report())


if __name__ == "__main__":
    main()
