"""The flags that watch a pipeline as it runs, spelled as `mlir-opt` spells them."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from ptopy.driver.observers import ALL, Dumper, PipelineDumper, Style, Timer, Verifier
from ptopy.driver.reproducer import Reproducer
from ptopy.passes.manager import Observer
from ptopy.passes.options import Options
from ptopy.passes.registry import pass_class
from ptopy.tools.flags import ArgumentParser, add_pipeline_flags

# A name that PTOAS dumps by, and the pass that stands at its place in the pipeline.
_DUMPED_AS = {
    "pto-materialize-tile-handles": "pto-resolve-buffer-select",
    "pto-graph-sync-solver": "pto-insert-sync",
}
_SWITCHES = {
    "--mlir-print-op-generic": "print IR in generic form",
    "--mlir-print-debuginfo": "print locations",
    "--mlir-use-nameloc-as-prefix": "keep the input's names of values",
    "--mlir-print-local-scope": "accepted; IR is always printed without aliases",
    "--mlir-print-ir-before-all": "print the IR before every pass",
    "--mlir-print-ir-after-all": "print the IR after every pass",
    "--mlir-print-ir-after-change": "print it only after passes that change it",
    "--mlir-print-ir-after-failure": "print it only after a pass that fails",
    "--dump-pass-pipeline": "print the passes before they run",
    "--mlir-pass-pipeline-local-reproducer": "start the reproducer at the pass that fails",
    "--allow-unregistered-dialect": "read unknown ops in generic form; each may touch anything",
    "--compare-each": "stop at the first pass that changes a result or adds a race",
}


def add_shared_flags(parser: ArgumentParser) -> None:
    """Those of `ptopy compile` and `ptopy-opt`."""
    add_pipeline_flags(parser)
    add = parser.add_argument
    for flag, meaning in _SWITCHES.items():
        add(flag, action="store_true", help=meaning)
    for moment in ("before", "after"):
        add(
            f"--mlir-print-ir-{moment}",
            action="append",
            default=[],
            metavar="PASS",
            help=f"print the IR {moment} it",
        )
    add("--mlir-print-ir-tree-dir", metavar="DIR", help="write those dumps to files in this folder")
    add(
        "--mlir-pass-pipeline-crash-reproducer",
        metavar="FILE",
        help="if a pass fails, write a file that repeats it",
    )
    add("--verify-each", action=argparse.BooleanOptionalAction, help="verify the IR after every pass")
    add("--rtol", type=float, default=0.0, metavar="X", help="the relative error that --compare-each allows")
    add("--timing", "--mlir-timing", action="store_true", help="print the time of each stage")


def debug_options(flags: argparse.Namespace, options: Options) -> Options:
    return options.replace(verify_each=flags.verify_each, allow_unregistered=flags.allow_unregistered_dialect)


def style_from(flags: argparse.Namespace) -> Style:
    return Style(flags.mlir_print_op_generic, flags.mlir_print_debuginfo, flags.mlir_use_nameloc_as_prefix)


def observers_from(flags: argparse.Namespace, options: Options) -> list[Observer]:
    """After a pass they act from last to first: the timer counts no other, and only valid IR is run."""
    observers: list[Observer] = [PipelineDumper()] * flags.dump_pass_pipeline
    if path := flags.mlir_pass_pipeline_crash_reproducer:
        observers.append(Reproducer(path, flags.mlir_pass_pipeline_local_reproducer, vars(flags)))
    changes, failures = flags.mlir_print_ir_after_change, flags.mlir_print_ir_after_failure
    after_all = flags.mlir_print_ir_after_all or ((changes or failures) and not flags.mlir_print_ir_after)
    wanted = {
        "Before": _dumped(flags.mlir_print_ir_before, flags.mlir_print_ir_before_all, options),
        "After": _dumped(flags.mlir_print_ir_after, after_all, options),
    }
    if any(wanted.values()):
        observers.append(Dumper(wanted, style_from(flags), flags.mlir_print_ir_tree_dir, changes, failures))
    if flags.compare_each:  # it brings NumPy
        observers.append(import_module("ptopy.driver.comparison").Comparer(flags.rtol))
    if options.verify_each or flags.compare_each:
        observers.append(Verifier())
    return [*observers, Timer()] if flags.timing else observers


def _dumped(lists: list[str], everything: bool, options: Options) -> dict[str, str]:
    wanted = {ALL: ALL} if everything else {}
    for name in (name for listed in lists for name in listed.split(",")):
        wanted[pass_class(_DUMPED_AS.get(name, name), options).name] = wanted[name] = name
    return wanted


def report_timing(observers: Sequence[Observer]) -> None:
    sys.stderr.write("".join(each.report() for each in observers if isinstance(each, Timer)))
