"""Copies the body of a helper to where it is called, and keeps its work on its own core."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from xdsl.dialects.builtin import ModuleOp, SymbolRefAttr
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.effects import has_micro_ops
from ptopy.dialects.pto.fifo import PipeInit, Transfer
from ptopy.dialects.pto.functions import (
    callee_of,
    definition_of,
    functions_fixed,
    functions_in,
    is_entry,
    is_private,
)
from ptopy.dialects.pto.marks import is_helper
from ptopy.dialects.pto.reservations import ImportReservedBufferOp, ReserveBufferOp
from ptopy.dialects.pto.sections import SECTIONS, Section, dissolve, own_kind, running_core
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tiles import Allocation
from ptopy.dialects.utils.editing import erase, insert_before, replace_uses
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.traversal import ops_in, ops_of, parent_of, walk
from ptopy.passes.base import Pass, PassContext
from ptopy.target import Space


class InlineBackendHelpers(Pass):
    """Replace calls to subkernel and tileop helpers by their bodies, and delete unused private ones."""

    name = "pto-inline-backend-helpers"
    keeps_census = True

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        if inline_helpers(module):
            ctx.censuses.forget()


def inline_helpers(module: ModuleOp) -> bool:
    """Whether the module had any."""
    functions = functions_in(module, declarations=True)
    sharing = _sharing_a_sum(module, functions)
    if not (sharing or any(map(is_helper, functions))):
        return False
    with functions_fixed():
        _inline_all(functions, sharing)
    named = {(function.parent_op(), name) for function in functions for name in _named_by(function)}
    for function in functions:
        is_named = is_entry(function) or (function.parent_op(), function.sym_name.data) in named
        if (is_helper(function) or function in sharing) and is_private(function) and not is_named:
            erase(function)
    return True


def _sharing_a_sum(module: ModuleOp, functions: Sequence[FuncOp]) -> set[FuncOp]:
    """The planner gives a sum's two tiles one address only inside a function, so these are inlined too."""
    passing = {
        function
        for function in functions
        for type_ in (*function.function_type.inputs, *function.function_type.outputs)
        if isinstance(type_, TileBufType) and type_.space is Space.ACC and not function.is_declaration
    }
    ops = walk(module) if passing else []
    is_planned = any(isinstance(op, Allocation) and not op.is_placed for op in ops)
    has_sum = any(isinstance(op, TileOp) and op.accumulated not in (None, op.operands[-1]) for op in ops)
    called = {definition_of(callee_of(op)) for op in ops if isinstance(op, CallOp)}
    return passing & called if is_planned and has_sum else set()


def _inline_all(functions: Sequence[FuncOp], sharing: set[FuncOp]) -> None:
    def body_of(call: CallOp) -> FuncOp | None:
        callee = callee_of(call)
        return (
            definition_of(callee)
            if definition_of(callee) in sharing
            else callee
            if is_helper(callee)
            else None
        )

    calls = {
        function: {call: body for call in ops_of(function, CallOp) if (body := body_of(call))}
        for function in functions
    }
    graph = {function: list(made.values()) for function, made in calls.items()}
    try:
        callees_first = list(TopologicalSorter(graph).static_order())
    except CycleError as cycle:
        names = " -> ".join(function.sym_name.data for function in reversed(cycle.args[1]))
        raise op_error(
            cycle.args[1][0], f"is in the cycle {names}, and recursive function calls cannot be inlined"
        ) from None
    for function in callees_first:
        for call, body in calls[function].items():
            _inline(call, body)


def _inline(call: CallOp, helper: FuncOp) -> None:
    """A call stays where no section could stand for it. Auto-sync then works from the callee's effects."""
    if len(helper.regions[0].blocks) != 1:
        return
    around = running_core(call)
    is_foreign = helper.parent_op() is not parent_of(call, ModuleOp)
    # These need their own child's symbols and backend.
    if is_foreign and (ops_of(helper, CallOp) or has_micro_ops(helper)):
        return
    kind = running_core(helper) if is_foreign else own_kind(helper)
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
    needs_section = kind is not None and not (is_guarded or (is_foreign and around is kind))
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
