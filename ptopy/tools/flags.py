"""How the commands read flags, and those that choose a pipeline, spelled as PTOAS spells them."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

from ptopy import __version__
from ptopy.diagnostics import either, error
from ptopy.driver.plugins import policies_for
from ptopy.passes.options import Options, SyncMode
from ptopy.target import ARCHS, EVENT_IDS
from ptopy.tools.foreign_flags import switched_off, without_accepted

_SYNC_FLAGS: dict[str, tuple[SyncMode, str]] = {
    "--enable-insert-sync": ("insert", "insert flags and barriers"),
    "--enable-graph-sync-solver": ("insert", "the same"),
    "--enable-unified-sync": ("insert", "the same"),
    "--enable-bufid_sync": ("bufid", "order the pipes with get_buf and rls_buf (A5)"),
    "--enable-inject-barrier-all-sync": ("barrier-all", "drain the core before every instruction"),
}
_PLANNER_CHOICES = {"--plan-memory-impl": ("legacy", "modern"), "--plan-memory-allocator": None}
_LEVELS = {f"{prefix}{level}": level for level in (1, 2, 3) for prefix in ("level", "")}
_TRUTH = {"true": True, "1": True, "false": False, "0": False}


class ArgumentParser(argparse.ArgumentParser):
    """Takes `--switch=false` and `-switch`, as LLVM's tools do. A mistake is a diagnostic."""

    def __init__(self, prog: str, description: str) -> None:
        super().__init__(prog=prog, description=description, allow_abbrev=False, formatter_class=_Formatter)

    def read(self, arguments: Sequence[str]) -> argparse.Namespace:
        actions, spelled = self._option_string_actions, []
        for argument in without_accepted(arguments, actions):
            name, equals, value = argument.partition("=")
            if name.startswith("-") and f"-{name}" in actions:
                name = f"-{name}"
            if not (equals and name in actions and actions[name].nargs == 0 and value.lower() in _TRUTH):
                spelled.append(name + equals + value)
            elif _TRUTH[value.lower()]:
                spelled.append(name)
            elif (negated := f"--no-{name[2:]}") in actions:
                spelled.append(negated)
        namespace, rest = self.parse_known_args(spelled)
        if rest:  # unknown flags, or inputs on both sides of a flag, which take argparse's slower way
            harmless = switched_off(rest)
            namespace = self.parse_intermixed_args([each for each in spelled if each not in harmless])
        if plugins := getattr(namespace, "plugins", ()):
            policies_for(plugins)
        return namespace

    def error(self, message: str) -> NoReturn:
        raise error(message).note(f"see {self.prog} --help")


class _Formatter(argparse.HelpFormatter):
    """argparse makes one for each flag; a fixed width spares it importing `shutil`."""

    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=38, width=110)


def add_pipeline_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", dest="output", metavar="FILE", default="-", help="the output file (default: standard output)")
    add("--version", action="version", version=f"ptopy {__version__}")
    add("--pto-arch", type=str.lower, choices=ARCHS, help="the target (default: the input's, or else a3)")
    add(
        "--pto-level",
        type=str.lower,
        choices=_LEVELS,
        metavar="LEVEL",
        help="level3: the input gives addresses",
    )
    add("--pto-backend", type=str.lower, choices=("emitc", "vpto"), help="override the input's backends")
    for flag, (_, meaning) in _SYNC_FLAGS.items():
        add(flag, dest="sync_flags", action="append_const", const=flag, help=meaning)
    add(
        "--graph-sync-solver-event-id-max",
        type=int,
        default=EVENT_IDS,
        metavar="N",
        help="event ids for each pool",
    )
    for flag, choices in _PLANNER_CHOICES.items():
        add(flag, choices=choices, help="accepted; there is one planner")
    for flag in ("--plan-memory-order-by-size", "--enable-plan-memory"):
        add(flag, action="store_true", help="accepted; the level decides whether memory is planned")
    add("--optimize", action="store_true", help="overlap the pipes and the cores; implies auto-sync")
    add("--disable-infer-layout", action="store_true", help="do not infer the layouts of views")
    add("--explain-sync", action="store_true", help="say beside each added flag which two accesses it orders")
    add("--emit-line-directives", action="store_true", help="map the C++ to the source with #line")
    add("--emit-trace", action="store_true", help="make trace markers write to an extra GM argument")
    add(
        "--trace-capacity",
        type=int,
        default=Options.trace_capacity,
        metavar="N",
        help="records for each core and group (default: %(default)s)",
    )
    add("--review", action="append", default=[], metavar="ID=VARIANT", help="choose a variant of a finding")
    add_plugin_flag(parser)


def add_plugin_flag(parser: ArgumentParser) -> None:
    """`read` loads the files, which makes their ops known, and leaves their paths in `plugins`."""
    parser.add_argument(
        "--load-plugin",
        dest="plugins",
        action="append",
        default=[],
        metavar="FILE.py",
        help="add ops, passes and variants",
    )


def options_from(flags: argparse.Namespace, *, level: int | None, sync: SyncMode) -> Options:
    """`level` and `sync` are the command's defaults."""
    chosen = sorted(set(flags.sync_flags or ()))
    if len(chosen) > 1:
        raise error(f"the sync modes are mutually exclusive: give {either(chosen)}")
    if flags.graph_sync_solver_event_id_max < 0:
        raise error("--graph-sync-solver-event-id-max cannot be negative")
    return Options(
        arch=flags.pto_arch,
        level=_LEVELS.get(flags.pto_level, level),
        sync=_SYNC_FLAGS[chosen[0]][0] if chosen else "insert" if flags.optimize else sync,
        optimize=flags.optimize,
        event_ids=min(flags.graph_sync_solver_event_id_max, EVENT_IDS),
        backend=flags.pto_backend,
        infer_layout=not flags.disable_infer_layout,
        explain_sync=flags.explain_sync,
        line_directives=flags.emit_line_directives,
        trace="emit" if flags.emit_trace else "strip",
        trace_capacity=flags.trace_capacity,
        policies=policies_for(flags.plugins, flags.review),
    )
