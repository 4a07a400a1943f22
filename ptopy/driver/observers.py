"""What can be done between passes: print the IR, verify it, and time the stages."""

import os
import re
import sys
import time
from collections.abc import Collection

from xdsl.dialects.builtin import ModuleOp

from ptopy.diagnostics import CompileError
from ptopy.dialects.verifier import verify
from ptopy.driver.files import make_folder, write_output
from ptopy.passes.manager import Observer
from ptopy.syntax import print_ir

ALL = "*"


class Dumper(Observer):
    """Prints the IR around the named passes: to standard error, or to a numbered file each in `folder`."""

    def __init__(
        self, before: Collection[str], after: Collection[str], generic: bool, folder: str | None
    ) -> None:
        self.wanted = {"Before": before, "After": after}
        self.generic = generic
        self.folder = folder
        self.count = 0

    def dump(self, moment: str, stage: str, module: ModuleOp | None) -> None:
        if module is not None and (stage in self.wanted[moment] or ALL in self.wanted[moment]):
            text = (
                f"// -----// IR Dump {moment} {stage} //----- //\n{print_ir(module, generic=self.generic)}\n"
            )
            if self.folder is None:
                sys.stderr.write(text)
                return
            make_folder(self.folder)
            name = f"{self.count:02}_{moment.lower()}_{re.sub(r'[^A-Za-z0-9-]', '_', stage)}.mlir"
            write_output(os.path.join(self.folder, name), text)
            self.count += 1

    def before(self, stage: str, module: ModuleOp | None) -> None:
        self.dump("Before", stage, module)

    def after(self, stage: str, module: ModuleOp | None) -> None:
        self.dump("After", stage, module)


class Verifier(Observer):
    def after(self, stage: str, module: ModuleOp | None) -> None:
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
