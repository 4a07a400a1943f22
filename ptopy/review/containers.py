"""`container-check-vacuous` and `no-entry-silent`."""

from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ptopy.diagnostics import error
from ptopy.dialects.pto.functions import children_of, functions_in, is_entry
from ptopy.dialects.utils.editing import detach
from ptopy.passes.split_containers.backends import ContainerPolicy
from ptopy.passes.split_containers.symbols import imports_of
from ptopy.passes.split_containers.warn_no_entry import EntryPolicy


class DropStrays(ContainerPolicy):
    """Top-level ops beside the children are lost without a word."""

    def handle_strays(self, strays: Sequence[Operation]) -> None:
        for op in strays:
            detach(op)


class RefuseStrays(ContainerPolicy):
    """They are an error, which does not say where they are."""

    def handle_strays(self, strays: Sequence[Operation]) -> None:
        raise error("found non-module top-level ops in a container")


class WarnOfEachChild(EntryPolicy):
    """A warning for each module without an entry, unless a sibling calls one of its functions."""

    def unreachable(self, root: ModuleOp) -> list[ModuleOp]:
        modules = children_of(root) or [root]
        called = {function.sym_name.data for module in modules for function in imports_of(module)}
        return [
            module
            for module in modules
            if (functions := functions_in(module))
            and not any(is_entry(function) or function.sym_name.data in called for function in functions)
        ]
