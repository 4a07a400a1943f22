"""A file that repeats a failure: the IR before it, with the passes and the flags in MLIR's metadata block."""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from ptopy.diagnostics import Location, Source, error
from ptopy.driver.files import write_output
from ptopy.driver.observers import Style, Watcher
from ptopy.passes.base import PassContext
from ptopy.passes.manager import PipelineStep
from ptopy.passes.spec import spec_of
from ptopy.syntax.lexer import METADATA

VERSION = 1

# The flags that tell a pass what to do. The target is in the IR.
_FLAGS = (
    "--pto-backend --graph-sync-solver-event-id-max --trace-capacity --review --allow-unregistered-dialect"
).split()
_ENTRY = re.compile(r'(\w+)\s*:\s*("(?:[^"\\]|\\.)*"|\w+)')


class Recipe(NamedTuple):
    """What a reproducer holds beside the IR. It names no plugin, since reading it must run no code."""

    pipeline: str
    verify_each: bool = True
    level: int | None = None
    flags: str = ""

    def arguments(self, source: Source) -> list[str]:
        """As flags of `ptopy-opt`."""
        given = self.flags.split()
        for flag in (each for each in given if each.partition("=")[0] not in _FLAGS):
            raise error(f"a reproducer cannot give the flag {flag}", source.name)
        level = [f"--pto-level={self.level}"] if self.level else []
        return [f"--passes={self.pipeline}", f"--verify-each={self.verify_each}", *level, *given]

    def __str__(self) -> str:
        entries: dict[str, dict[str, object]] = {
            "mlir_reproducer": {"pipeline": self.pipeline, "verify_each": self.verify_each},
            "ptopy_reproducer": {
                "version": str(VERSION),
                "level": str(self.level or ""),
                "flags": self.flags,
            },
        }
        groups = (
            f"    {name}: {{\n"
            + ",\n".join(f"      {k}: {json.dumps(v)}" for k, v in group.items())
            + "\n    }"
            for name, group in entries.items()
        )
        return "{-#\n  external_resources: {\n" + ",\n".join(groups) + "\n  }\n#-}\n"


def recipe_in(source: Source) -> Recipe:
    block = next((each for each in METADATA.finditer(source.text) if "mlir_reproducer" in each[1]), None)
    if block is None:
        raise error("--run-reproducer expects an input with an mlir_reproducer resource", source.name)
    place = Location(source, block.start())
    try:
        entries = {key: json.loads(value) for key, value in _ENTRY.findall(block[1])}
        if int(entries.get("version", VERSION)) != VERSION:
            raise error(
                f"the reproducer has version {entries['version']}, and this ptopy reads {VERSION}", place
            )
        level = int(entries.get("level") or 0) or None
        return Recipe(
            str(entries["pipeline"]),
            bool(entries.get("verify_each", True)),
            level,
            str(entries.get("flags", "")),
        )
    except (ValueError, KeyError) as problem:
        raise error(f"cannot read the reproducer's settings: {problem}", place) from None


class Reproducer(Watcher):
    """Writes the file when a pass fails. If `is_local` it starts at that pass, and else with the pipeline."""

    def __init__(self, path: str, is_local: bool, settings: Mapping[str, object]) -> None:
        """`settings` are the command's flags, as argparse names them."""
        self._path, self._is_local = path, is_local
        values = {flag: settings[flag[2:].replace("-", "_")] for flag in _FLAGS}
        spelled = {
            flag: ",".join(value) if isinstance(value, list) else value for flag, value in values.items()
        }
        self._flags = " ".join(
            f"{flag}={value}" for flag, value in spelled.items() if value not in (None, "")
        )

    def start(self, steps: Sequence[PipelineStep], module: ModuleOp, ctx: PassContext) -> None:
        super().start(steps, module, ctx)
        self._keep(steps, module)

    def before(self, stage: str, module: ModuleOp | None) -> None:
        super().before(stage, module)
        if module is not None and self._is_local:
            self._keep([self.step], module)

    def _keep(self, steps: Sequence[PipelineStep], module: ModuleOp) -> None:
        self._steps, self._ir = steps, Style(locations=True, names=True).text_of_any(module, self.ctx.options)

    def failed(self, stage: str, module: ModuleOp) -> None:
        options = self.step.options or self.ctx.options
        recipe = Recipe(spec_of(self._steps), options.verify_each is not False, options.level, self._flags)
        write_output(self._path, f"{self._ir}\n{recipe}")
        print(
            f"note: the pass {stage} failed; ptopy-opt --run-reproducer repeats that from {self._path}",
            file=sys.stderr,
        )
