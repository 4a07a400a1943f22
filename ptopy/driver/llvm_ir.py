"""LLVM IR as an output: of a whole compile, or beside each `vpto` unit of a folder."""

from collections.abc import Mapping

from xdsl.dialects.builtin import ModuleOp, StringAttr

from ptopy.backend.llvm.modules import lower_modules
from ptopy.backend.llvm.spelling import naming_for
from ptopy.backend.llvm.text import llvm_text
from ptopy.diagnostics import CompileError
from ptopy.dialects.pto.functions import children_of
from ptopy.dialects.pto.marks import VPTO, own_backend
from ptopy.passes.base import PassContext
from ptopy.passes.manager import run_steps, steps_named
from ptopy.passes.pipeline import TO_LLVM
from ptopy.syntax.internals import cloned
from ptopy.target import Core

_UNIT = "pto.unit"  # the file of the unit that a module was split from


def llvm_dialect(container: ModuleOp, ctx: PassContext) -> ModuleOp:
    """A module for each kind of core, from a container that has been through `TO_LLVM`."""
    (modules,) = lower_modules([children_of(container)], naming_for(ctx.options.cann_version))
    return ModuleOp(list(modules.values()))


def llvm_ir(container: ModuleOp, ctx: PassContext) -> str:
    return "\n".join(map(llvm_text, children_of(llvm_dialect(container, ctx))))


def llvm_ir_of_units(
    container: ModuleOp, units: Mapping[str, ModuleOp], ctx: PassContext
) -> dict[str, dict[Core, str]]:
    """By the file of each `vpto` unit. A failure is a warning, as PTOAS may still compile the units."""
    naming, whole = naming_for(ctx.options.cann_version), cloned(container)
    for name, unit in zip(units, children_of(whole), strict=True):
        unit.attributes[_UNIT] = StringAttr(name)
    names = [name for name, unit in units.items() if own_backend(unit) == VPTO]
    # The C++ units stay, so that the expansion sees what is shared with them. They need no kind.
    passes = [name for name in TO_LLVM if name != "vpto-normalize-container"]
    try:
        run_steps(steps_named(passes, ctx.options), whole, ctx, ())
        groups = [
            [each for each in children_of(whole) if each.attributes[_UNIT] == StringAttr(name)]
            for name in names
        ]
        lowered = lower_modules(groups, naming)
    except CompileError as problem:
        for diagnostic in problem.note(
            "so no .ll file is written; the .mlir units are for PTOAS"
        ).diagnostics:
            diagnostic.severity = "warning"
        ctx.diagnostics += problem.diagnostics
        return {}
    return {
        name: {core: llvm_text(module) for core, module in modules.items()}
        for name, modules in zip(names, lowered, strict=True)
    }
