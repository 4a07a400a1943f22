"""Gives each op of a traced function its core, and makes a function for each core of a mixed one."""

from collections.abc import Mapping

from xdsl.dialects.builtin import StringAttr
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.ir import Operation

from ptopy.dialects.pto.effects import core_of
from ptopy.dialects.pto.launch import GetSubblockIdxOp
from ptopy.dialects.pto.pointers import StoreScalarOp
from ptopy.dialects.pto.sections import Section, dissolve, set_kind
from ptopy.dialects.pto.trace import TraceMarkerOp
from ptopy.dialects.utils.editing import append, erase
from ptopy.dialects.utils.locations import located_at, op_error, place_of
from ptopy.dialects.utils.traits import is_removable, is_terminator
from ptopy.dialects.utils.traversal import ops_in, parent_of, users, walk
from ptopy.syntax.internals import set_name
from ptopy.target import Arch, Core


class Work:
    """The cores that the ops of one function need. `callees` are those of the functions that it calls."""

    def __init__(self, function: FuncOp, arch: Arch, callees: Mapping[str, set[Core]]) -> None:
        self.function = function
        self.arch = arch
        self.callees = callees
        ops = walk(function)
        self.own = {core for op in ops if not isinstance(op, CallOp) and (core := self.core_of(op))}
        self.all = self.own.union(
            *(callees[op.callee.root_reference.data] for op in ops if isinstance(op, CallOp))
        )
        if len(self.all) > 1 and any(
            isinstance(op, StoreScalarOp) and not parent_of(op, Section) for op in ops
        ):
            self.own.add(Core.VECTOR)
        for op in ops:
            section, core = parent_of(op, Section), self.core_of(op)
            if section and core and core is not section.KIND:
                named = next(iter(walk(op)), op)
                problem = op_error(named, f"is {core} work, but stands in a {section.KIND} section")
                raise problem.note("the section starts here", place_of(section))

    def core_of(self, op: Operation) -> Core | None:
        if isinstance(op, CallOp):
            cores = self.callees[op.callee.root_reference.data]
            return next(iter(cores)) if len(cores) == 1 else None
        if isinstance(op, GetSubblockIdxOp):
            return Core.VECTOR
        spaces = (getattr(value.type, "space", None) for value in (*op.operands, *op.results))
        return core_of(op, self.arch) or next((space.core for space in spaces if space and space.core), None)

    def settle(self, symbols: Mapping[Core, str]) -> list[FuncOp]:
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

    def _split(self, symbols: Mapping[Core, str]) -> list[FuncOp]:
        halves = [self._half(core, symbols[core]) for core in Core]
        block = self.function.body.blocks[0]
        for op in reversed(ops_in(block)):
            erase(op)
        for half in halves:
            call = CallOp(half.sym_name.data, block.args, ())
            append(block, located_at(call, self.function))
        append(block, located_at(ReturnOp(), self.function))
        return halves

    def _half(self, core: Core, symbol: str) -> FuncOp:
        half = self.function.clone()
        half.sym_name, half.sym_visibility = StringAttr(symbol), StringAttr("private")
        half.attributes.clear()
        set_kind(half, core)
        for old, new in zip(self.function.body.blocks[0].args, half.body.blocks[0].args, strict=True):
            set_name(new, old.name_hint)
        # From the end, so that an op's users have gone before it is asked whether it has any.
        for op in reversed(walk(half)):
            is_loose_store = isinstance(op, StoreScalarOp) and not parent_of(op, Section)
            owner = Core.VECTOR if is_loose_store else self.core_of(op)
            section = parent_of(op, Section)
            owner = owner or (section.KIND if section else None)
            if isinstance(op, Section) and owner is core:
                dissolve(op)
            elif (owner not in (None, core) and not is_terminator(op)) or _is_idle(op):
                _check_unused(op, core)
                erase(op)
            elif _marker_kind(op) == "begin" and _marker_kind(following := op.next_op) == "end":
                erase(following)  # type: ignore[arg-type]
                erase(op)
        return half


def _marker_kind(op: Operation | None) -> str | None:
    return op.kind.data if isinstance(op, TraceMarkerOp) else None


def _is_idle(op: Operation) -> bool:
    if op.regions:
        return not op.results and all(is_terminator(each) for each in walk(op))
    return is_removable(op) and not any(r.first_use for r in op.results)


def remove_unused(function: FuncOp) -> None:
    for op in reversed(walk(function)):
        if _is_idle(op):
            erase(op)


def _check_unused(op: Operation, core: Core) -> None:
    user = next((user for result in op.results for user in users(result)), None)
    if user is None:
        return
    while is_removable(user) and (later := [each for result in user.results for each in users(result)]):
        user = later[0]
    problem = op_error(user, f"runs on the {core} core, but depends on a value that only the other core has")
    raise problem.note("the value comes from here", place_of(op))
