"""The outer form that the VPTO backend takes: a container of modules, each for one kind of core."""

from xdsl.dialects.builtin import ModuleOp

from ptopy.dialects.pto.sections import KIND_ATTRIBUTE, own_kind, set_kind
from ptopy.dialects.utils.editing import append, detach
from ptopy.dialects.utils.locations import located_at, op_error
from ptopy.dialects.utils.traversal import ops_in
from ptopy.passes.base import Pass, PassContext


class NormalizeContainer(Pass):
    """Nest a bare module that has a kind, and check that the top level holds only such modules."""

    name = "vpto-normalize-container"

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        members = ops_in(module.body.block)
        if kind := own_kind(module):
            if not any(isinstance(op, ModuleOp) for op in members):
                child = located_at(ModuleOp([detach(op) for op in members]), module)
                child.attributes = dict(module.attributes)
                append(module.body.block, child)
            del module.attributes[KIND_ATTRIBUTE]
        for op in ops_in(module.body.block):
            if not isinstance(op, ModuleOp):
                problem = op_error(op, "stands outside the kernel submodules of a VPTO container")
                raise problem.note(f"give the module a {KIND_ATTRIBUTE}, or run vpto-split-cv-module first")
            if not (its_kind := own_kind(op) or kind):
                raise op_error(op, f"has no kind: expected VPTO kernel submodule to carry '{KIND_ATTRIBUTE}'")
            set_kind(op, its_kind)
