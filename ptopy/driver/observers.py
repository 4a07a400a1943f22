"""What can be done between passes: print the IR, verify it, and time the stages."""

import os
import re
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from ptopy.diagnostics import CompileError
from ptopy.dialects.utils.traversal import walk
from ptopy.dialects.verifier import verify
from ptopy.driver.files import make_folder, write_output
from ptopy.passes.base import PassContext
from ptopy.passes.manager import Observer, PipelineStep, verify_after
from ptopy.passes.options import Options
from ptopy.passes.registry import PASS_MODULES, ptoas_name
from ptopy.passes.spec import spec_of
from ptopy.syntax import print_ir

ALL = "*"


class Style(NamedTuple):
    """How IR is printed."""

    generic: bool = False
    locations: bool = False
    names: bool = False

    def text(self, module: ModuleOp) -> str:
        return print_ir(module, **self._asdict())

    def text_of_any(self, module: ModuleOp, options: Options) -> str:
        """An op's own syntax takes it to be valid, so IR that is not goes in generic form."""
        try:
            verify(module, waived=options.waived)
        except CompileError:
            return self._replace(generic=True).text(module)
        return self.text(module)


PLAIN = Style()


def fingerprint(module: ModuleOp) -> list[object]:
    """Unequal to an earlier one if anything has changed since. It is much quicker than printing."""
    return [
        (
            op,
            op.parent,
            [(v, v.type) for v in (*op.operands, *op.results)],
            list(op.successors),
            {**op.properties},
            {**op.attributes},
        )
        for op in (module, *walk(module))
    ]


class Watcher(Observer):
    """Keeps what the current run of passes was started with."""

    def start(self, steps: Sequence[PipelineStep], module: ModuleOp, ctx: PassContext) -> None:
        self.ctx = ctx
        self.pending = list(steps)  # those that have not begun

    def before(self, stage: str, module: ModuleOp | None) -> None:
        if module is not None:
            self.step = self.pending.pop(0)


@dataclass
class Dumper(Watcher):
    """Prints the IR around passes: to standard error, or to a numbered file each in `folder`.

    `wanted` maps the passes of each moment to the names that they were asked for by.
    """

    wanted: Mapping[str, Mapping[str, str]]
    style: Style
    folder: str | None = None
    only_changes: bool = False
    only_failures: bool = False
    _count: int = 0
    _earlier: object = None

    def before(self, stage: str, module: ModuleOp | None) -> None:
        if module is not None:
            self._dump("Before", stage, module)
            if self.only_changes:
                self._earlier = fingerprint(module)

    def after(self, stage: str, module: ModuleOp | None) -> None:
        if module is None or self.only_failures:
            return
        if not self.only_changes or fingerprint(module) != self._earlier:
            self._dump("After", stage, module)

    def failed(self, stage: str, module: ModuleOp) -> None:
        self._dump("After", stage, module, " Failed")

    def _dump(self, moment: str, stage: str, module: ModuleOp, remark: str = "") -> None:
        asked = self.wanted[moment].get(stage, stage if ALL in self.wanted[moment] else None)
        if asked is None:
            return
        title = f"{ptoas_name(asked)}{remark} ({asked})" if stage in PASS_MODULES else stage + remark
        text = (
            f"// -----// IR Dump {moment} {title} //----- "
            f"//\n{self.style.text_of_any(module, self.ctx.options)}\n"
        )
        if self.folder is None:
            sys.stderr.write(text)
            return
        make_folder(self.folder)
        name = f"{self._count:02}_{moment.lower()}_{re.sub(r'[^A-Za-z0-9-]', '_', stage)}.mlir"
        write_output(os.path.join(self.folder, name), text)
        self._count += 1


class PipelineDumper(Observer):
    def start(self, steps: Sequence[PipelineStep], module: ModuleOp, ctx: PassContext) -> None:
        print(f"Pass Manager with {len(steps)} passes:\n{spec_of(steps)}", file=sys.stderr)


class Verifier(Watcher):
    def after(self, stage: str, module: ModuleOp | None) -> None:
        if module is not None:
            verify_after(stage, module, self.ctx.options)


class Timer(Observer):
    """Sums the seconds of each stage."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._started = 0.0

    def before(self, stage: str, module: ModuleOp | None) -> None:
        self._started = time.perf_counter()

    def after(self, stage: str, module: ModuleOp | None) -> None:
        self.seconds[stage] = self.seconds.get(stage, 0) + time.perf_counter() - self._started

    def report(self) -> str:
        total = sum(self.seconds.values()) or 1e-9
        rows = [*self.seconds.items(), ("total", total)]
        return "".join(
            f"{seconds * 1000:10.2f} ms {seconds / total:7.1%}  {stage}\n" for stage, seconds in rows
        )
