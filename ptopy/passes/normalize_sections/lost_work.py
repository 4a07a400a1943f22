"""Warns of work that stands, or is called, in the code of a core that cannot do it."""

from collections.abc import Sequence

from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation

from ptopy.dialects.pto.effects import core_of, may_need_core, pipe_effects
from ptopy.dialects.pto.functions import callee_of, definition_of
from ptopy.dialects.pto.sections import Section, running_core
from ptopy.dialects.utils.by_class import ByClass
from ptopy.dialects.utils.traversal import ops_of, parent_of
from ptopy.passes.base import PassContext
from ptopy.passes.normalize_sections.kinds import CorePolicy, Kinds
from ptopy.target import Arch, Core

_SUSPECTS = ByClass(lambda cls: cls is CallOp or may_need_core(cls))


def warn_of_lost_work(function: FuncOp, ops: Sequence[Operation], arch: Arch, ctx: PassContext) -> None:
    kinds = Kinds(CorePolicy())
    outside = running_core(function)
    blamed: set[Core] = set()  # one instruction is enough to show that a kind or a section is wrong
    block, around, lost = None, None, ""
    for op in _SUSPECTS.select(ops):
        if op.parent is not block:
            block, section = op.parent, parent_of(op, Section)
            around = section.KIND if section else outside
            lost = f"in {around} code, so that work runs on neither core"
        if around is None:
            continue
        if type(op) is CallOp:
            _about_call(op, around, kinds, lost, ctx)
        elif (needed := core_of(op, arch)) in (None, around):
            continue
        elif isinstance(op, Section):
            ctx.warn(op, f"holds {needed} work {lost}")
        elif around not in blamed and pipe_effects(op, arch):
            blamed.add(around)
            ctx.warn(op, f"needs the {needed} core, but stands in {around} code")


def _about_call(call: CallOp, around: Core, kinds: Kinds, lost: str, ctx: PassContext) -> None:
    callee = definition_of(callee_of(call))
    needs, name = kinds.needed_by(callee), callee.sym_name.data
    for other in needs - {around}:
        if len(needs) == 1:
            ctx.warn(call, f"calls the {other} function '{name}' {lost}")
        elif not _is_called_on(callee, other):
            ctx.warn(call, f"calls '{name}', which has {other} work too, only {lost}")


def _is_called_on(callee: FuncOp, core: Core) -> bool:
    root = callee.get_toplevel_object()
    calls = ops_of(root, CallOp) if isinstance(root, Operation) else []
    return any(running_core(op) in (None, core) and definition_of(callee_of(op)) is callee for op in calls)
