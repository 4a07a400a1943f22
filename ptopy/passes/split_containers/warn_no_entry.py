"""Warns of an input that compiles to code which nothing can launch or call."""

from xdsl.dialects.builtin import ModuleOp

from ptopy.dialects.pto.functions import functions_in
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.policy import Policy
from ptopy.passes.split_containers.symbols import is_exported


class EntryPolicy(Policy):
    """Which modules deserve the warning. Choosing one of these switches the pass on."""

    def rearrange(self, passes: list[str]) -> list[str]:
        return [*passes, WarnNoEntry.name]

    def unreachable(self, root: ModuleOp) -> list[ModuleOp]:
        functions = functions_in(root)
        return [root] if functions and not any(map(is_exported, functions)) else []


class WarnNoEntry(Pass):
    """Warn if the input defines functions, but none is an entry or has external visibility."""

    name = "pto-warn-no-entry"

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        for each in ctx.options.policy(EntryPolicy).unreachable(module):
            first = functions_in(each)[0]
            ctx.warn(first, "is in a module with no entry, so nothing can launch it; mark a kernel pto.entry")
