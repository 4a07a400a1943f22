"""Says which core runs every op that the input leaves outside a section."""

from __future__ import annotations

from xdsl.dialects.builtin import ModuleOp

from ptopy.dialects.functions import functions_in
from ptopy.dialects.pto.sections import running_core
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.normalize_sections.kinds import CorePolicy, Kinds
from ptopy.passes.normalize_sections.segments import SegmentPolicy, cover


class NormalizeUncoveredTileSections(Pass):
    """Infer the kernel kinds of modules and functions, and put the work of mixed functions in sections."""

    name = "pto-normalize-uncovered-tile-sections"
    keeps_functions = True

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        if all(map(running_core, functions_in(module))):
            return
        kinds = Kinds(ctx.options.policy(CorePolicy))
        for function in kinds.mark(module):
            cover(function, kinds, ctx.options.policy(SegmentPolicy), ctx)
