"""LLVM IR as the output of a whole compile."""

from xdsl.dialects.builtin import ModuleOp

from ptopy.backend.llvm.modules import lower_modules
from ptopy.backend.llvm.spelling import naming_for
from ptopy.backend.llvm.text import llvm_text
from ptopy.dialects.pto.functions import children_of
from ptopy.passes.base import PassContext


def llvm_dialect(container: ModuleOp, ctx: PassContext) -> ModuleOp:
    """A module for each kind of core, from a container that has been through `TO_LLVM`."""
    (modules,) = lower_modules([children_of(container)], naming_for(ctx.options.cann_version))
    return ModuleOp(list(modules.values()))


def llvm_ir(container: ModuleOp, ctx: PassContext) -> str:
    return "\n".join(map(llvm_text, children_of(llvm_dialect(container, ctx))))
