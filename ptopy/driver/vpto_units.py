"""What a folder holds for its `vpto` units on A5: their micro-ops, and LLVM IR beside them."""

from collections.abc import Mapping, Sequence

from xdsl.dialects.builtin import ModuleOp, StringAttr

from ptopy.backend.llvm.modules import lower_modules
from ptopy.backend.llvm.spelling import naming_for
from ptopy.backend.llvm.text import llvm_text
from ptopy.diagnostics import CompileError
from ptopy.dialects.pto.functions import children_of, functions_in
from ptopy.dialects.pto.marks import VPTO, own_backend
from ptopy.dialects.pto.sections import KIND_ATTRIBUTE
from ptopy.passes.base import PassContext
from ptopy.passes.manager import run_steps, steps_named
from ptopy.passes.pipeline import FLUSH, TO_LLVM, TO_MICRO_OPS
from ptopy.passes.vpto.expand import holds_tiles
from ptopy.syntax import print_ir
from ptopy.syntax.internals import cloned
from ptopy.target import Core

_UNIT = "pto.unit"  # the file of the unit that a module was split from


def finish(
    container: ModuleOp, units: Mapping[str, ModuleOp], ctx: PassContext
) -> tuple[dict[str, str], dict[str, dict[Core, str]]]:
    """By file: the expanded text of each unit that holds tiles, and the LLVM IR of each unit.

    A failure is a warning, as PTOAS may still compile the units.
    """

    def run(passes: Sequence[str], module: ModuleOp) -> None:
        run_steps(steps_named(list(passes), ctx.options), module, ctx, ())

    run([FLUSH], container)
    whole, names = cloned(container), [name for name, unit in units.items() if own_backend(unit) == VPTO]
    for name, unit in zip(units, children_of(whole), strict=True):
        unit.attributes[_UNIT] = StringAttr(name)
    expanded, outcome = {}, "so the .mlir units keep their tile ops, for PTOAS, and no .ll file is written"
    try:
        # The C++ units stay, so that the expansion sees what is shared with them. They need no kind.
        run([name for name in TO_MICRO_OPS if name != "vpto-normalize-container"], whole)
        groups = [
            [each for each in children_of(whole) if each.attributes[_UNIT] == StringAttr(name)]
            for name in names
        ]
        for name, modules in zip(names, groups, strict=True):
            if any(map(holds_tiles, functions_in(units[name], declarations=True))):
                expanded[name] = _text(modules)
        outcome = "so no .ll file is written; the .mlir units are for PTOAS"
        run(TO_LLVM[len(TO_MICRO_OPS) :], whole)
        lowered = lower_modules(groups, naming_for(ctx.options.cann_version))
    except CompileError as problem:
        for diagnostic in problem.note(outcome).diagnostics:
            diagnostic.severity = "warning"
        ctx.diagnostics += problem.diagnostics
        return expanded, {}
    texts = [{core: llvm_text(module) for core, module in modules.items()} for modules in lowered]
    return expanded, dict(zip(names, texts, strict=True))


def _text(modules: Sequence[ModuleOp]) -> str:
    """A unit with code for both kinds of core is a container of the two."""
    copies = [cloned(module) for module in modules]
    for copy in copies:
        del copy.attributes[_UNIT]
    if len(copies) == 1:
        return print_ir(copies[0])
    shared = {key: value for key, value in copies[0].attributes.items() if key != KIND_ATTRIBUTE}
    return print_ir(ModuleOp(list(copies), shared))
