"""Which backend compiles each part of a module, and what may stand beside its children."""

from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ptopy.dialects.pto.functions import children_of
from ptopy.dialects.pto.marks import EMITC, own_backend
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.dialects.utils.traversal import ops_in, walk
from ptopy.passes.options import Options
from ptopy.passes.policy import Policy


class ContainerPolicy(Policy):
    """What becomes of top-level ops beside children that are compiled apart."""

    def handle_strays(self, strays: Sequence[Operation]) -> None:
        """Raise an error, or erase them. Any that are left become a unit of their own."""
        problem = op_error(
            strays[0],
            "stands beside child modules: found non-module top-level ops in what should be "
            "an outer module containing only child modules",
        )
        for other in strays[1:]:
            problem.note("so does this", place_of(other))
        raise problem.note("move it into a child, or choose one backend for everything with --pto-backend")


def is_whole_program(root: ModuleOp) -> bool:
    """Whether its children are compiled apart and then linked with nothing else."""
    return len(children_of(root)) > 1 and own_backend(root) is None


def check_strays(root: ModuleOp, options: Options) -> None:
    strays = [op for op in ops_in(root.body.block) if not isinstance(op, ModuleOp)]
    if strays and options.backend is None and is_whole_program(root):
        options.policy(ContainerPolicy).handle_strays(strays)


def common_backend(root: ModuleOp, options: Options) -> str | None:
    """The flag's, or else the top module's, or else the one that all children agree on."""
    for op in (root, *walk(root)):
        if isinstance(op, ModuleOp):
            own_backend(op)  # a misspelt backend is an error even where it is overridden
    if chosen := options.backend or own_backend(root):
        return chosen
    named = {common_backend(child, options) for child in children_of(root)} or {EMITC}
    return named.pop() if len(named) == 1 else None
