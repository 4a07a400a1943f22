"""The outer form that the VPTO backend takes: a container of modules, each for one kind of core."""

from __future__ import annotations

from ptopy.dialects.builtin import Module
from ptopy.dialects.pto.sections import KIND_ATTRIBUTE, own_kind, set_kind
from ptopy.ir import append, detach
from ptopy.passes.base import Pass, PassContext


class NormalizeContainer(Pass):
    """Nest a bare module that has a kind, and check that the top level holds only such modules."""

    name = "vpto-normalize-container"

    def run(self, module: Module, ctx: PassContext) -> None:
        members = module.members
        if kind := own_kind(module):
            if not any(isinstance(op, Module) for op in members):
                child = Module.around([detach(op) for op in members]).located_at(module)
                child.attributes = dict(module.attributes)
                append(module.block, child)
            del module.attributes[KIND_ATTRIBUTE]
        for op in module.members:
            if not isinstance(op, Module):
                problem = op.error("stands outside the kernel submodules of a VPTO container")
                raise problem.note(f"give the module a {KIND_ATTRIBUTE}, or run vpto-split-cv-module first")
            if not (its_kind := own_kind(op) or kind):
                raise op.error(f"has no kind: expected VPTO kernel submodule to carry '{KIND_ATTRIBUTE}'")
            set_kind(op, its_kind)
