"""Follows what only one core has, to where the other core would use its own zero or stale copy."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.ir import BlockArgument, Operation, SSAValue

from ptopy.analysis.region_flow import successor_operands
from ptopy.diagnostics import Diagnostic
from ptopy.dialects.pto.effects import core_of, only_observes, pipe_effects
from ptopy.dialects.pto.functions import callee_of, definition_of
from ptopy.dialects.pto.handles import changed_handles
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.utils.traits import is_removable, is_terminator
from ptopy.dialects.utils.traversal import users, walk
from ptopy.passes.base import PassContext
from ptopy.passes.normalize_sections.kinds import Kinds, guarded_core, is_bound
from ptopy.target import Core


class OneSided:
    """`tops` gives the core of each top-level op that is about to move into a section."""

    def __init__(self, function: FuncOp, kinds: Kinds, tops: Mapping[Operation, Core]) -> None:
        self.arch = arch_of(function)
        self.ops = kinds.requirements(function).ops
        self.kinds = kinds
        self.placed = {op: core for top, core in tops.items() for op in (top, *walk(top))}

    def warn(self, ctx: PassContext) -> None:
        places = {op: index for index, op in enumerate(self.ops)}
        seen: dict[Core, set[SSAValue]] = {core: set() for core in Core}
        for op in self.ops:
            if core := self.placed.get(op):
                values, how = self._changed_by(op), "changes"
            elif core := self.maker_of(op):
                values, how = list(op.results), "gives"
            else:
                continue
            uses = self._uses(values, core, seen[core])
            later = (
                use for use in uses if not isinstance(use, ReturnOp) and _place(use, places) > places[op]
            )
            if use := next(later, None):
                ctx.warn(op, f"{how} a value on the {core} core alone, but the other core depends on it too")
                mend = "it is used here: pass it through memory, or write the sections yourself"
                ctx.diagnostics[-1].notes.append(Diagnostic("note", mend, place_of(use)))

    def maker_of(self, op: Operation) -> Core | None:
        """For a call or a load that both cores run: the only one that gets its results."""
        if not op.results:
            return None
        if not isinstance(op, CallOp):
            return core_of(op, self.arch) if is_bound(op, self.arch) else None
        callee, known = definition_of(callee_of(op)), self.kinds.result_cores
        if callee not in known:
            known[callee] = guarded_core(callee)
            if not (known[callee] or callee.is_declaration):
                known[callee] = OneSided(callee, self.kinds, {})._returned()
        return known[callee]

    def misused(self, ops: Sequence[Operation], core: Core) -> set[SSAValue]:
        """The values, from the results of `ops` on, that an effect on the other core depends on."""
        sources: dict[SSAValue, list[SSAValue]] = {result: [] for op in ops for result in op.results}
        reached, found = list(sources), []
        for value in reached:
            onward, uses = self._step(value, core)
            if not all(isinstance(use, ReturnOp) for use in uses):
                found.append(value)
            for each in onward:
                if each not in sources:
                    reached.append(each)
                sources.setdefault(each, []).append(value)
        for value in found:
            found += sources.pop(value, ())
        return set(found)

    def _returned(self) -> Core | None:
        seen: dict[Core, set[SSAValue]] = {core: set() for core in Core}
        for op in self.ops:
            if (core := self.maker_of(op)) and any(
                isinstance(use, ReturnOp) for use in self._uses(op.results, core, seen[core])
            ):
                return core
        return None

    def _uses(self, values: Iterable[SSAValue], core: Core, seen: set[SSAValue]) -> Iterator[Operation]:
        waiting = list(values)
        for value in waiting:
            if value not in seen:
                seen.add(value)
                onward, uses = self._step(value, core)
                waiting += onward
                yield from uses

    def _step(self, value: SSAValue, core: Core) -> tuple[list[SSAValue], list[Operation]]:
        """On the other core: the values made from this one, and the ops whose effects depend on it."""
        # A loop's results are what it carries.
        onward = _handed_on(value, value.block.parent_op()) if isinstance(value, BlockArgument) else []
        uses: list[Operation] = []
        is_its_tile = hasattr(value.type, "space") and value.type.space.core is core
        for user in users(value):
            if self._is_harmless(user, core) or (is_its_tile and isinstance(user, CallOp)):
                continue
            if handed := _handed_on(value, user) or self._changed_by(user):
                onward += handed
            elif user.regions or is_removable(user):
                onward += user.results
                inner = (op for op in walk(user) if not (op.regions or is_removable(op) or is_terminator(op)))
                uses += (op for op in inner if not self._is_harmless(op, core))
            else:
                uses.append(user)
        return onward, uses

    def _is_harmless(self, op: Operation, core: Core) -> bool:
        if only_observes(op) or (running_core(op) or self.placed.get(op) or core_of(op, self.arch)) is core:
            return True
        return isinstance(op, CallOp) and self.kinds.needed_by(definition_of(callee_of(op))) == {core}

    def _changed_by(self, op: Operation) -> list[SSAValue]:
        """The handles, arrays and structs, of which each core has its own."""
        if (
            is_removable(op)
            or op.regions
            or is_terminator(op)
            or core_of(op, self.arch)
            or pipe_effects(op, self.arch)
        ):
            return []
        handles = changed_handles([op])
        on_stack = (v for v in op.operands if dtype_of(v.type) is None and not hasattr(v.type, "space"))
        return [*(value for value in op.operands if value in handles), *on_stack]


def _handed_on(value: SSAValue, op: Any) -> list[SSAValue]:
    return [target for source, target in successor_operands(op) if source is value]


def _place(op: Operation | None, places: Mapping[Operation, int]) -> int:
    """An op in a section stands where the section does."""
    while op is not None and op not in places:
        op = op.parent_op()
    return -1 if op is None else places[op]
