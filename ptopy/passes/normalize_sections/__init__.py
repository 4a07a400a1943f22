"""Uncovered-section normalization: say which core runs each op that stands outside a section.

The C++ of a mixed kernel is built once for each kind of core, so each op needs a guard.

    func.func @kernel(...) {
      pto.tmatmul ins(%a, %b) outs(%acc)
      pto.tstore ins(%acc) outs(%gm)
      %n = arith.addi %i, %j : index
      pto.tadd ins(%x, %y) outs(%z) }

becomes

    func.func @kernel(...) {
      pto.section.cube {
        pto.tmatmul ins(%a, %b) outs(%acc)
        pto.tstore ins(%acc) outs(%gm) }
      %n = arith.addi %i, %j : index
      pto.section.vector { pto.tadd ins(%x, %y) outs(%z) } }

1. Find the cores that each function requires, through its calls (`kinds.py`). A module or a function that
   requires one core only gets that `pto.kernel_kind`, and needs no section. A declaration gets the kind of
   its definition or its role, which guards the calls of it.
2. In any other function, each top-level op is work of one core, or neutral, or mixed (`statements.py`).
3. Cut the ops into runs of one core's work, and put each run in a section (`segments.py`). A neutral op ends
   a run, unless a value made in the run is needed later, since no value leaves a section.
4. Warn of a value that only one core has (`one_sided.py`), and of what both cores store
   (`shared_updates.py`).

`CorePolicy` and `SegmentPolicy` can replace the decisions of steps 1 and 3.
"""

from xdsl.dialects.builtin import ModuleOp

from ptopy.passes.base import Pass, PassContext
from ptopy.passes.normalize_sections.kinds import CorePolicy, Kinds
from ptopy.passes.normalize_sections.segments import SegmentPolicy, cover
from ptopy.passes.normalize_sections.shared_updates import warn_of_shared_stores


class NormalizeUncoveredTileSections(Pass):
    """Infer the kernel kinds of modules and functions, and put the work of mixed functions in sections."""

    name = "pto-normalize-uncovered-tile-sections"
    keeps_functions = True
    keeps_census = True

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        kinds = Kinds(ctx.options.policy(CorePolicy))
        unknown = kinds.mark(module)
        kinds.mark_declarations(module)
        mixed = [function for function in unknown if kinds.is_mixed(function)]
        for function in unknown:
            cover(function, kinds, ctx.options.policy(SegmentPolicy), ctx)
            ctx.censuses.forget()
        warn_of_shared_stores(mixed, ctx)
