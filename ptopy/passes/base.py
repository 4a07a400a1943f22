"""What a pass is, and what it is given."""

from __future__ import annotations

from typing import Any, ClassVar

from xdsl.passes import ModulePass

from ptopy.diagnostics import Diagnostic
from ptopy.dialects import DialectContext
from ptopy.dialects.builtin import Module
from ptopy.dialects.func import Func, functions_in
from ptopy.ir import Op
from ptopy.ir.verifier import arch_of
from ptopy.passes.options import Options
from ptopy.target import Arch


class PassContext(DialectContext):
    """The options of a compile, and the warnings and remarks made so far. Errors are raised."""

    def __init__(self, options: Options | None = None) -> None:
        super().__init__()
        self.options = options or Options()
        self.diagnostics: list[Diagnostic] = []

    def warn(self, op: Op, message: str) -> None:
        self.diagnostics.append(op.diagnostic("warning", message))

    def remark(self, op: Op, message: str) -> None:
        self.diagnostics.append(op.diagnostic("remark", message))


class Pass(ModulePass):
    """The first line of a pass's docstring is what `--list-passes` shows.

    A pass with options of its own is a frozen dataclass, as in xDSL.
    """

    keeps_functions: ClassVar[bool] = False  # it adds, removes and renames none, so they can be indexed

    def run(self, module: Module, ctx: PassContext) -> None:
        raise NotImplementedError

    def apply(self, ctx: Any, op: Any) -> None:
        self.run(op, ctx if isinstance(ctx, PassContext) else PassContext())


class FunctionPass(Pass):
    """Runs on every definition, in nested modules too."""

    def run_on(self, function: Func, arch: Arch, ctx: PassContext) -> None:
        raise NotImplementedError

    def run(self, module: Module, ctx: PassContext) -> None:
        for function in functions_in(module):
            self.run_on(function, arch_of(function), ctx)
