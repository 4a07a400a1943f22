"""What a pass is, and what it is given."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, fields
from typing import ClassVar

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ptopy.analysis.census import Census, Censuses
from ptopy.diagnostics import Diagnostic, issue_warnings
from ptopy.dialects.context import DialectContext
from ptopy.dialects.pto.functions import functions_in
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.attributes import PlainChecks
from ptopy.dialects.utils.locations import op_diagnostic
from ptopy.passes.options import Options
from ptopy.target import Arch


class PassContext(DialectContext):
    """The options of a compile, and the warnings and remarks made so far. Errors are raised."""

    def __init__(self, options: Options | None = None) -> None:
        super().__init__()
        self.options = options or Options()
        self.diagnostics: list[Diagnostic] = []
        self.optimized: list[FuncOp] = []  # an entry for each change that an optimisation has kept
        self.censuses = Censuses()
        self._scoped: tuple[Options, PassContext] | None = None

    def with_options(self, options: Options) -> PassContext:
        """A context that adds to the same diagnostics. Passes in a row with these very options share it."""
        if self._scoped is None or self._scoped[0] is not options:
            self._scoped = options, copy(self)
            self._scoped[1].options = options
        return self._scoped[1]

    def census(self, root: Operation) -> Census:
        """The ops under a module or a function. The list is shared, so leave it as it is."""
        return self.censuses.of(root)

    def warn(self, op: Operation, message: str) -> None:
        self.diagnostics.append(op_diagnostic(op, "warning", message))

    def remark(self, op: Operation, message: str) -> None:
        self.diagnostics.append(op_diagnostic(op, "remark", message))


@dataclass(frozen=True)
class Pass(ModulePass, metaclass=PlainChecks):
    """An xDSL pass that can warn and read the command's flags. Its docstring's first line is its summary.

    One with options is a frozen dataclass too: the field `event_id_max` is `name{event-id-max=4}` in a
    pipeline. An option that a flag also sets is None by default, which leaves it to `ctx.options`.
    """

    keeps_functions: ClassVar[bool] = False  # it adds, removes and renames none, so they can be indexed
    keeps_census: ClassVar[bool] = False  # if it adds, removes or moves an op, it calls `censuses.forget`
    acts_on: ClassVar[tuple[type[Operation], ...]] = ()  # if given, it has nothing to do without such ops

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        raise NotImplementedError

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        """With a plain xDSL context, the flags are `ptopy-opt`'s defaults and warnings go to `warnings`."""
        own = ctx if isinstance(ctx, PassContext) else PassContext(Options(sync="insert"))
        self.run(op, own)
        if own is not ctx:
            issue_warnings(own.diagnostics)


class FunctionPass(Pass):
    """Runs on every definition, in nested modules too."""

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        raise NotImplementedError

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        for function in functions_in(module):
            self.run_on(function, arch_of(function), ctx)


def option_names(cls: type[ModulePass]) -> list[str]:
    """As a pipeline spells them."""
    return [field.name.replace("_", "-") for field in fields(cls) if field.init and field.name != "name"]
