"""One module for each kind of core, which is the form that the VPTO backend takes."""

from collections.abc import Mapping

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp, FuncOp

from ptopy.dialects.pto.functions import (
    callee_of,
    children_of,
    definition_of,
    functions_fixed,
    functions_in,
    is_entry,
    owner,
)
from ptopy.dialects.pto.marks import EMITC, own_backend
from ptopy.dialects.pto.reservations import LINK, ImportReservedBufferOp, ReserveBufferOp
from ptopy.dialects.pto.sections import Section, dissolve, own_kind, running_core, set_kind
from ptopy.dialects.utils.editing import append, detach, erase, insert_before, replace
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.traversal import is_unused, ops_in, ops_of, parent_of, walk
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.canonicalize.cse import remove_unused
from ptopy.passes.normalize_sections.kinds import CorePolicy, Kinds
from ptopy.passes.peer_lookup import PeerPolicy, link_of, resolve_peers
from ptopy.syntax.internals import cloned
from ptopy.target import Core

Needs = Mapping[FuncOp, set[Core]]  # the cores that each function has work for


class SplitCoreModules(Pass):
    """Make a Vector and a Cube copy of each mixed module, and dissolve the sections in them."""

    name = "vpto-split-cv-module"

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        kinds = Kinds(CorePolicy())
        resolve_peers(
            module, ctx.options.policies_of(PeerPolicy)
        )  # a private peer may land in the other copy
        for reservation in ops_of(module, ReserveBufferOp):
            if running_core(reservation) is None:
                link_of(reservation, module)
        # Asked first, as a declaration has one definition only until the child that holds it is split.
        with functions_fixed():
            needs = {op: kinds.needed_by(definition_of(op)) for op in walk(module) if isinstance(op, FuncOp)}
        _split(module, kinds, needs)


def _split(module: ModuleOp, kinds: Kinds, needs: Needs) -> None:
    children = children_of(module)
    for child in children:
        if own_backend(child) != EMITC:
            _split_child(child, module, kinds, needs)
    copies = _copies(module, kinds, needs)
    if copies and children:
        raise op_error(
            module, "holds both modules and functions with sections", "move the functions into a child"
        )
    for op in ops_in(module.body.block) if copies else ():
        erase(op)
    for copy in copies:
        append(module.body.block, copy)


def _split_child(child: ModuleOp, parent: ModuleOp, kinds: Kinds, needs: Needs) -> None:
    """The copies take the child's place, so that a container stays one level deep."""
    had_children = any(isinstance(op, ModuleOp) for op in ops_in(child.body.block))
    _split(child, kinds, needs)
    copies = children_of(child)
    if had_children or not copies:
        return
    if len(ops_in(parent.body.block)) == 1:
        parent.attributes = child.attributes | parent.attributes
    for copy in copies:
        copy.attributes = parent.attributes | copy.attributes
        insert_before(child, detach(copy))
    erase(child)


def _copies(module: ModuleOp, kinds: Kinds, needs: Needs) -> list[ModuleOp]:
    """None if the module has a kind, which its sections must then match."""
    functions = [function for function in functions_in(module) if function.parent_op() is module]
    sections = [op for function in functions for op in walk(function) if isinstance(op, Section)]
    for section in sections:
        if parent_of(section, Section):
            raise section.error("is not allowed inside another section")
        if (stated := running_core(section.parent_op())) not in (None, section.KIND):
            raise section.error(f"conflicts with explicit pto.kernel_kind, which is {stated}")
    if running_core(module):
        for section in sections:
            dissolve(section)
        return []
    used = {section.KIND for section in sections} | set(map(own_kind, functions))
    shared = (
        op for function in functions if not own_kind(function) for op in kinds.requirements(function).ops
    )
    used.update(*(needs[callee_of(op)] for op in shared if isinstance(op, CallOp)))
    if used <= {None}:
        return []
    for function in functions:
        if own_kind(function) is None and kinds.requirements(function).cores:
            raise op_error(
                function, "has work outside its sections", "run pto-normalize-uncovered-tile-sections first"
            )
        if is_entry(function) and not needs[function]:
            raise op_error(
                function, "is an entry of a mixed module, so it must contain a section or have a kind"
            )
    return [_copy_for(module, kind, needs) for kind in (Core.VECTOR, Core.CUBE) if kind in used]


def _copy_for(module: ModuleOp, kind: Core, needs: Needs) -> ModuleOp:
    copy = cloned(module)
    copy.properties.pop("sym_name", None)
    set_kind(copy, kind)
    pairs = zip(ops_in(module.body.block), ops_in(copy.body.block), strict=True)
    functions = {new: old for old, new in pairs if isinstance(old, FuncOp) and isinstance(new, FuncOp)}
    for function in functions:
        for op in walk(function):
            if isinstance(op, Section):
                (dissolve if op.KIND is kind else erase)(op)
    for new, old in functions.items():
        if needs[old] == set(Core):
            _import_the_others_buffers(new, kind)
    kept = [new for new, old in functions.items() if kind in (needs[old] or {kind})]
    for function in kept:
        for call in (op for op in walk(function) if isinstance(op, CallOp)):
            callee = callee_of(call)
            if own_kind(callee) not in (None, kind):
                _drop_call(call, kind)
            elif (
                callee.is_declaration and kind not in (needs[functions[callee]] or {kind}) and is_unused(call)
            ):
                erase(call)  # the child that defines it has no copy of it for this core
            elif callee not in kept:  # what it does outside its sections happens on this core too
                kept.append(callee)
    for function in functions.keys() - kept:
        erase(function)
    return copy


def _import_the_others_buffers(function: FuncOp, kind: Core) -> None:
    """A reservation outside sections stays with the half that has its memory, and is planned there."""
    imports = {
        op.buffer_name.data: op
        for op in ops_of(function, ImportReservedBufferOp)
        if op.peer_func.root_reference == function.sym_name
    }
    for op in ops_of(function, ReserveBufferOp):
        if op.space.data.core is not kind:
            made = ImportReservedBufferOp(buffer_name=op.buffer_name, peer_func=function.sym_name.data)
            made.attributes[LINK] = op.attributes[LINK]
            replace(op, insert_before(op, made).results)
            if same := imports.get(op.buffer_name.data):
                replace(same, made.results)


def _drop_call(call: CallOp, kind: Core) -> None:
    if not is_unused(call):
        remove_unused(owner(call))  # the arithmetic that fed the other core's sections
    if not is_unused(call):
        raise op_error(
            call,
            f"gives a result that the {kind} core uses, "
            f"but '{call.callee.root_reference.data}' runs on the other",
        )
    erase(call)
