"""Gives each op of a traced function its core, and makes a function for each core of a mixed one."""

from collections.abc import Mapping

from xdsl.dialects.arith import CmpiOp
from xdsl.dialects.builtin import StringAttr, i64
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.dialects.memref import AllocaOp, LoadOp, StoreOp
from xdsl.dialects.scf import IfOp, YieldOp
from xdsl.ir import Block, Operation, Region

from ptopy.dialects.pto.effects import core_of
from ptopy.dialects.pto.launch import GetSubblockIdxOp
from ptopy.dialects.pto.pointers import StoreScalarOp
from ptopy.dialects.pto.sections import Section, dissolve, set_kind
from ptopy.dialects.pto.trace import TraceMarkerOp
from ptopy.dialects.pto.vector.debug import PrintOp, TrapOp
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.editing import append, detach, erase, insert_before
from ptopy.dialects.utils.locations import located_at, op_error, place_of
from ptopy.dialects.utils.traits import is_removable, is_terminator
from ptopy.dialects.utils.traversal import defining_op, ops_in, parent_of, users, walk
from ptopy.lang.promotion import promote_variables
from ptopy.syntax.internals import set_name
from ptopy.target import Arch, Core

_LOOSE = (StoreScalarOp, PrintOp, TrapOp)  # outside a section, a mixed kernel runs them on the Vector cores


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
        if len(self.all) > 1 and any(isinstance(op, _LOOSE) and not parent_of(op, Section) for op in ops):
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

    def settle(self, symbols: Mapping[Core, str], *, has_one_lane: bool) -> list[FuncOp]:
        """Give the function its kind. A mixed one then only calls its halves, which are the result."""
        if len(self.all) > 1 and (self.own or has_one_lane):
            return self._split(symbols, has_one_lane)
        for op in walk(self.function):
            if isinstance(op, Section):
                dissolve(op)
        if len(self.all) == 1:
            set_kind(self.function, next(iter(self.all)))
        tidy(self.function)
        return []

    def _split(self, symbols: Mapping[Core, str], has_one_lane: bool) -> list[FuncOp]:
        halves = [self._half(core, symbols[core]) for core in Core]
        if has_one_lane:
            _keep_to_first_lane(halves[list(Core).index(Core.VECTOR)])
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
        needed = self._needed(half, core)
        for op in reversed(walk(half)):
            if op in needed and isinstance(op, Section):
                dissolve(op)
            elif op not in needed and (op.parent_op() is half or op.parent_op() in needed):
                erase(op)
        tidy(half)
        return half

    def _owner(self, op: Operation) -> Core | None:
        section = parent_of(op, Section)
        loose = Core.VECTOR if isinstance(op, _LOOSE) else None
        return self.core_of(op) or (section.KIND if section else loose)

    def _needed(self, function: FuncOp, core: Core) -> set[Operation]:
        """The core's own work, and all that leads to it."""
        needed: set[Operation] = {function}
        ops = walk(function)

        def keep(root: Operation) -> None:
            waiting = [root]
            while waiting:
                if (op := waiting.pop()) in needed:
                    continue
                if self._owner(op) not in (None, core):
                    message = f"runs on the {core} core, but depends on a value that only the other core has"
                    raise op_error(root, message).note("the value comes from here", place_of(op))
                needed.add(op)
                waiting += _sources(op)

        for op in ops:
            if _is_work(op) and self._owner(op) in (None, core):
                keep(op)
        begun = []
        for op in (each for each in ops if isinstance(each, TraceMarkerOp)):
            if op.kind.data == "begin":
                begun.append(op)
            elif needed.intersection(ops[ops.index(begin := begun.pop()) : ops.index(op)]):
                keep(begin)
                keep(op)
        return needed | {ops[-1]}


def _keep_to_first_lane(function: FuncOp) -> None:
    *ops, end = ops_in(function.body.block)
    lane = GetSubblockIdxOp.create(result_types=[i64])
    is_first = CmpiOp(lane.results[0], zero := make_constant(0, i64), "eq")
    work = Block([*map(detach, ops), located_at(YieldOp(), function)])
    for op in (lane, zero, is_first, IfOp(is_first, (), Region(work))):
        insert_before(end, located_at(op, function))


def _is_work(op: Operation) -> bool:
    serves_others = isinstance(op, TraceMarkerOp | AllocaOp | LoadOp | StoreOp)
    return not (serves_others or op.regions or is_removable(op) or is_terminator(op))


def _sources(op: Operation) -> list[Operation]:
    """What it cannot run without."""
    ends = [region.block.last_op for region in op.regions if region.blocks]
    stores = users(op.memref) if isinstance(op, LoadOp) else []
    found = [op.parent_op(), *map(defining_op, op.operands), *filter(is_terminator, filter(None, ends))]
    return [each for each in found if each] + [each for each in stores if isinstance(each, StoreOp)]


def _is_idle(op: Operation) -> bool:
    if op.regions:
        return not op.results and all(is_terminator(each) for each in walk(op))
    return is_removable(op) and not any(r.first_use for r in op.results)


def tidy(function: FuncOp) -> None:
    promote_variables(function)
    for op in reversed(walk(function)):
        if _is_idle(op):
            erase(op)
