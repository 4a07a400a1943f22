"""`ptopy compare`: whether two programs compute the same, and have the same races and hangs."""

import gc
import sys

from ptopy.driver.comparison import compare
from ptopy.syntax import parse_source
from ptopy.syntax.sources import read_source
from ptopy.tools.flags import ArgumentParser
from ptopy.tools.kernel_flags import add_kernel_flags, assignments, finite_number, ir_path

_SUMMARIES = {
    "same": "the same on {} inputs",
    "differs": "the results differ",
    "races": "only one has a race or a fault in its flags",
    "hangs": "only one hangs",
    "unknown": "unknown: a program could not be run",
}


def main(arguments: list[str]) -> int:
    parser = ArgumentParser(
        "ptopy compare", "Run two programs on the same inputs. The status is 0 if they agree."
    )
    add_kernel_flags(parser, "A")
    add = parser.add_argument
    add("other", type=ir_path, metavar="B", help="the program to compare with it")
    add("fixed", nargs="*", default=[], metavar="NAME=VALUE", help="fix a scalar parameter, by its name in A")
    add(
        "--rtol",
        type=float,
        default=0.0,
        metavar="X",
        help="the relative error allowed in floats (default: none)",
    )
    add("--no-races", action="store_true", help="leave races within a core to auto-sync")
    add("--seed", type=int, default=0, metavar="N", help="the seed of the random arrays")
    flags = parser.read(arguments)
    if flags.seed < 0:
        parser.error("--seed cannot be negative")
    inputs = {name: finite_number(name, text) for name, text in assignments(flags.fixed).items()}
    a, b = (parse_source(read_source(path), flags.pto_arch) for path in (flags.input, flags.other))
    gc.freeze()
    gc.enable()  # each trial leaves cycles behind
    settings = {name: getattr(flags, name) for name in ("rtol", "functions", "blocks", "seed")}
    comparison = compare(a, b, races=not flags.no_races, inputs=inputs, **settings)
    if report := str(comparison):
        print(report, file=sys.stderr)
    print(_SUMMARIES[comparison.verdict].format(comparison.trials))
    return 0 if comparison.same else 1
