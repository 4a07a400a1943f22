"""Gives each op of a traced function its core, and makes a function for each core of a mixed one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ptopy.dialects.func import Call, Func, Return
from ptopy.dialects.pto.sections import Section, dissolve, set_kind
from ptopy.ir import Op, append, erase, name_of, ops_in, parent_of, set_name, users, walk
from ptopy.target import Arch, Core

LANE_QUERY = "pto.get_subblock_idx"


class Work:
    """The cores that the ops of one function need. `callees` are those of the functions that it calls."""

    def __init__(self, function: Func, arch: Arch, callees: Mapping[str, set[Core]]) -> None:
        self.function = function
        self.arch = arch
        self.callees = callees
        ops = walk(function)
        self.own = {core for op in ops if not isinstance(op, Call) and (core := self.core_of(op))}
        self.all = self.own.union(*(callees[op.callee] for op in ops if isinstance(op, Call)))
        if len(self.all) > 1 and any(
            op.name == "pto.store_scalar" and not parent_of(op, Section) for op in ops
        ):
            self.own.add(Core.VECTOR)
        for op in ops:
            section, core = parent_of(op, Section), self.core_of(op)
            if section and core and core is not section.kind:
                named = next(iter(walk(op)), op)
                problem = named.error(f"is {core} work, but stands in a {section.kind} section")
                raise problem.note("the section starts here", section.where)

    def core_of(self, op: Op) -> Core | None:
        if isinstance(op, Call):
            cores = self.callees[op.callee]
            return next(iter(cores)) if len(cores) == 1 else None
        if op.name == LANE_QUERY:
            return Core.VECTOR
        spaces = (getattr(value.type, "space", None) for value in (*op.inputs, *op.results))
        return op.core(self.arch) or next((space.core for space in spaces if space and space.core), None)

    def settle(self, symbols: Mapping[Core, str]) -> list[Func]:
        """Give the function its kind. A mixed one then only calls its halves, which are the result."""
        if len(self.all) > 1 and self.own:
            return self._split(symbols)
        for op in walk(self.function):
            if isinstance(op, Section):
                dissolve(op)
        if len(self.all) == 1:
            set_kind(self.function, next(iter(self.all)))
        remove_unused(self.function)
        return []

    def _split(self, symbols: Mapping[Core, str]) -> list[Func]:
        halves = [self._half(core, symbols[core]) for core in Core]
        block = self.function.entry_block
        for op in reversed(ops_in(block)):
            erase(op)
        for half in halves:
            call = Call.make(callee=half.symbol, arguments=list(block.args))
            append(block, call.located_at(self.function))
        append(block, Return.make().located_at(self.function))
        return halves

    def _half(self, core: Core, symbol: str) -> Func:
        half = self.function.clone()
        half.symbol, half.visibility = symbol, "private"
        half.attributes.clear()
        set_kind(half, core)
        for old, new in zip(self.function.entry_block.args, half.entry_block.args, strict=True):
            set_name(new, name_of(old))
        # From the end, so that an op's users have gone before it is asked whether it has any.
        for op in reversed(walk(half)):
            is_loose_store = op.name == "pto.store_scalar" and not parent_of(op, Section)
            owner = Core.VECTOR if is_loose_store else self.core_of(op)
            section = parent_of(op, Section)
            owner = owner or (section.kind if section else None)
            if isinstance(op, Section) and owner is core:
                dissolve(op)
            elif (owner not in (None, core) and not op.is_terminator) or _is_idle(op):
                _check_unused(op, core)
                erase(op)
            elif _marker_kind(op) == "begin" and _marker_kind(following := op.next_op) == "end":
                erase(following)  # type: ignore[arg-type]
                erase(op)
        return half


def _marker_kind(op: Any) -> str | None:
    return op.kind if op is not None and op.name == "pto.trace_marker" else None


def _is_idle(op: Op) -> bool:
    if op.regions:
        return not op.results and all(each.is_terminator for each in walk(op))
    return (op.removable or op.name == "pto.load_scalar") and not any(r.first_use for r in op.results)


def remove_unused(function: Func) -> None:
    for op in reversed(walk(function)):
        if _is_idle(op):
            erase(op)


def _check_unused(op: Op, core: Core) -> None:
    user = next((user for result in op.results for user in users(result)), None)
    if user is None:
        return
    while user.removable and (later := [each for result in user.results for each in users(result)]):
        user = later[0]
    problem = user.error(f"runs on the {core} core, but depends on a value that only the other core has")
    raise problem.note("the value comes from here", op.where)
