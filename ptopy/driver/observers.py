"""What can be done between passes: print the IR, verify it, and time the stages."""

from __future__ import annotations

import sys
import time
from collections.abc import Collection

from ptopy.diagnostics import CompileError
from ptopy.dialects.builtin import Module
from ptopy.ir.verifier import verify
from ptopy.passes.manager import Observer
from ptopy.syntax import print_ir

ALL = "*"


class Dumper(Observer):
    """Prints the IR to standard error around the named passes."""

    def __init__(self, before: Collection[str], after: Collection[str], generic: bool) -> None:
        self.wanted = {"Before": before, "After": after}
        self.generic = generic

    def dump(self, moment: str, stage: str, module: Module | None) -> None:
        if module is not None and (stage in self.wanted[moment] or ALL in self.wanted[moment]):
            sys.stderr.write(f"// -----// IR Dump {moment} {stage} //----- //\n")
            sys.stderr.write(print_ir(module, generic=self.generic) + "\n")

    def before(self, stage: str, module: Module | None) -> None:
        self.dump("Before", stage, module)

    def after(self, stage: str, module: Module | None) -> None:
        self.dump("After", stage, module)


class Verifier(Observer):
    def after(self, stage: str, module: Module | None) -> None:
        try:
            if module is not None:
                verify(module)
        except CompileError as problem:
            raise problem.note(f"the IR became invalid in the pass {stage}") from None


class Timer(Observer):
    """Sums the seconds of each stage."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._started = 0.0

    def before(self, stage: str, module: Module | None) -> None:
        self._started = time.perf_counter()

    def after(self, stage: str, module: Module | None) -> None:
        self.seconds[stage] = self.seconds.get(stage, 0) + time.perf_counter() - self._started

    def report(self) -> str:
        total = sum(self.seconds.values()) or 1e-9
        rows = [*self.seconds.items(), ("total", total)]
        return "".join(
            f"{seconds * 1000:10.2f} ms {seconds / total:7.1%}  {stage}\n" for stage, seconds in rows
        )
