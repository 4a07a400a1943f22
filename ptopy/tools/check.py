"""`ptopy check`: find races, hangs and misused flags, with no input data."""

import gc
import sys

from ptopy.sim import check
from ptopy.sim.compare.verdict import has_flags
from ptopy.tools.flags import ArgumentParser
from ptopy.tools.kernel_flags import add_kernel_flags, assignments, finite_number, read_kernel

_UNSYNCHRONISED = (
    "note: the input has no flags or barriers; to check it with those that auto-sync inserts, "
    "run ptopy compile --enable-insert-sync --verify-sync"
)


def main(arguments: list[str]) -> int:
    parser = ArgumentParser(
        "ptopy check",
        "Find races, hangs and misused flags. The status is 1 on an error, or if the check is incomplete.",
    )
    add_kernel_flags(parser)
    add = parser.add_argument
    add(
        "fixed",
        nargs="*",
        default=[],
        metavar="NAME=VALUE",
        help="fix a scalar input instead of searching over it",
    )
    add("--json", action="store_true", help="print the report as JSON, on standard output")
    flags = parser.read(arguments)
    inputs = {name: finite_number(name, text) for name, text in assignments(flags.fixed).items()}
    module = read_kernel(flags)
    gc.freeze()
    gc.enable()  # each trial leaves cycles behind
    report = check(module, functions=flags.functions, blocks=flags.blocks, inputs=inputs)
    if flags.json:
        print(report.to_json())
    else:
        sys.stderr.write("".join(f"{finding}\n" for finding in report.findings))
        if any(finding.kind == "race" for finding in report.errors) and not has_flags(module):
            print(_UNSYNCHRONISED, file=sys.stderr)
        severities = [finding.severity for finding in report.findings]
        counts = [_counted(severities.count(word), word) for word in ("error", "warning")]
        effort = f"{_counted(len(report.kernels), 'kernel')}, {_counted(report.trials, 'trial')}"
        print(f"{', '.join(counts)} ({effort}){'' if report.complete else '; the check is incomplete'}")
    return 0 if report.ok else 1


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
