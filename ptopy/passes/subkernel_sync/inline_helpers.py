"""Copies the body of a helper to where it is called, and keeps its work on its own core."""

from graphlib import CycleError, TopologicalSorter

from xdsl.dialects.builtin import ModuleOp, SymbolRefAttr
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.fifo import PipeInit, Transfer
from ptopy.dialects.pto.functions import callee_of, is_entry, is_private
from ptopy.dialects.pto.marks import is_helper
from ptopy.dialects.pto.reservations import ImportReservedBufferOp, ReserveBufferOp
from ptopy.dialects.pto.sections import SECTIONS, Section, dissolve, own_kind, running_core
from ptopy.dialects.utils.editing import erase, insert_before, replace_uses
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.traversal import ops_in, ops_of, parent_of, walk
from ptopy.passes.base import Pass, PassContext


class InlineBackendHelpers(Pass):
    """Replace calls to subkernel and tileop helpers by their bodies, and delete unused private ones."""

    name = "pto-inline-backend-helpers"

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        inline_helpers(module)


def inline_helpers(module: ModuleOp) -> None:
    for child in ops_in(module.body.block):
        if isinstance(child, ModuleOp):
            inline_helpers(child)
    functions = [op for op in ops_in(module.body.block) if isinstance(op, FuncOp)]
    if not any(map(is_helper, functions)):
        return
    calls = {
        function: [op for op in walk(function) if isinstance(op, CallOp) and is_helper(callee_of(op))]
        for function in functions
    }
    graph = {function: [callee_of(call) for call in made] for function, made in calls.items()}
    try:
        callees_first = list(TopologicalSorter(graph).static_order())
    except CycleError as cycle:
        names = " -> ".join(function.sym_name.data for function in reversed(cycle.args[1]))
        raise op_error(
            cycle.args[1][0], f"is in the cycle {names}, and recursive function calls cannot be inlined"
        ) from None
    for function in callees_first:
        for call in calls[function]:
            _inline(call, callee_of(call))
    named = set[str]().union(*map(_named_by, functions))
    for function in functions:
        if (
            is_helper(function)
            and is_private(function)
            and not is_entry(function)
            and function.sym_name.data not in named
        ):
            erase(function)


def _inline(call: CallOp, helper: FuncOp) -> None:
    """A call stays where no section could stand for it. Auto-sync then works from the callee's effects."""
    if len(helper.regions[0].blocks) != 1:
        return
    around = running_core(call)
    kind = own_kind(helper)
    sections = [op for op in walk(helper) if isinstance(op, Section)]
    for needed in filter(None, (kind, *(section.KIND for section in sections))):
        if around not in (None, needed):
            problem = op_error(
                call,
                f"calls the helper '{helper.sym_name.data}' from {around} code, but it has {needed} work",
            )
            raise problem.note(f"move the call out of the {around} section or function")
    if ops_of(
        helper, (PipeInit, Transfer, ReserveBufferOp, ImportReservedBufferOp)
    ):  # ids and names are the function's own
        return
    caller = parent_of(call, FuncOp)
    is_guarded = bool(parent_of(call, Section) or (caller and own_kind(caller)))
    needs_section = kind is not None and not is_guarded
    if needs_section and call.results:
        return
    values: dict[SSAValue, SSAValue] = dict(zip(helper.body.blocks[0].args, call.arguments, strict=True))
    *body, end = ops_in(helper.body.blocks[0])
    copies: list[Operation] = [op.clone(values) for op in body]
    nested = [op for copy in copies for op in (copy, *walk(copy)) if isinstance(op, Section)]
    for op in [SECTIONS[kind].around(copies)] if kind and needs_section else copies:
        insert_before(call, op)
    for section in nested if is_guarded or needs_section else ():
        if section.KIND is running_core(section.parent_op()):
            dissolve(section)
    for result, returned in zip(call.results, end.operands, strict=True):
        replace_uses(result, values[returned])
    erase(call)


def _named_by(function: FuncOp) -> set[str]:
    """Any op may name a function, as an import names its peer."""
    stored = (each for op in walk(function) for each in (*op.properties.values(), *op.attributes.values()))
    return {each.root_reference.data for each in stored if isinstance(each, SymbolRefAttr)}
