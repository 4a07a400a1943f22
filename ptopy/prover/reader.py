"""Executes one core's code on symbols. Calls are followed, and both arms of a branch are taken."""

from functools import partial
from typing import Any

from xdsl.dialects import arith, scf
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.arith_meaning import number_of
from ptopy.dialects.pto.functions import callee_of
from ptopy.dialects.pto.marks import is_helper
from ptopy.dialects.pto.sections import Section
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.types import PtrType, ViewType
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.prover import effects, fifos, handles, loops  # noqa: F401  (they fill the table)
from ptopy.prover.events import Branch, CannotFollow, Event
from ptopy.prover.scalars import computed, range_of
from ptopy.prover.scope import Scope, Shared, reads
from ptopy.prover.terms import Term, Variable, greatest, negated, term
from ptopy.prover.values import Handle, TileValue, Unlike, ViewValue, zipped
from ptopy.sim.dtypes import held
from ptopy.sim.launch import LANES, MOST_BLOCKS
from ptopy.sim.parameters import buffer_type, input_name
from ptopy.sim.program import home_of
from ptopy.target import Core, Space

_LARGEST_EXTENT = (1 << 31) - 1


def events_of(shared: Shared, kind: Core) -> list[Event]:
    scope, function = Scope(shared, kind), shared.launch.by_kind[kind]
    queries = shared.launch.queries(function)
    names = [input_name(shared.launch, function, each.index) for each in function.args]
    for parameter, name in zip(function.args, names, strict=True):
        if names.count(name) > 1:
            raise CannotFollow(function, f"has two parameters that go by the name {name}")
        scope[parameter] = (
            _answer(scope, queries[parameter.index])
            if parameter.index in queries
            else _given(scope, function, parameter, name)
        )
    try:
        scope.read(function.body.blocks[0])
    except Unlike:
        raise CannotFollow(scope.op, "is under control flow that joins buffers of unlike layouts") from None
    return scope.events


def _given(scope: Scope, function: FuncOp, parameter: Any, name: str) -> object:
    if dtype := dtype_of(parameter.type):
        return None if dtype.is_float else scope.shared.input(name, *range_of(dtype))
    type_ = buffer_type(function, parameter)
    scope.assume("the arguments share no byte, and no access leaves its own")
    if isinstance(type_, TileBufType):
        rows, cols = handles.any_valid_shape(scope, type_)
        return TileValue(type_, type_, scope.shared.unplaced(name), rows, cols)
    if not isinstance(type_, PtrType | ViewType):
        raise CannotFollow(function, f"takes {name}, whose type the prover does not follow")
    root, offset = (name, term(0)) if type_.space is Space.GM else (type_.space, scope.shared.unplaced(name))
    extents = getattr(type_, "shape", ())
    shape = tuple(scope.anything(0, _LARGEST_EXTENT).term if n is None else term(n) for n in extents)
    strides = [term(1)]
    for extent in shape[:0:-1]:
        scope.assume("a view that is an argument is dense")
        strides.insert(0, strides[0] * extent)
    return ViewValue(root, type_.space, offset, type_.dtype, shape, tuple(strides[: len(shape)]))


def declare_queries(shared: Shared) -> None:
    """So that an assumption can name them, whether or not the kernel asks."""
    for query in ("block_num", "subblock_idx"):
        _answer(Scope(shared, Core.VECTOR), query)


def _answer(scope: Scope, query: str) -> Term:
    shared, is_vector = scope.shared, scope.kind is Core.VECTOR
    if query == "subblock_num":
        return term(LANES if is_vector else 1)
    if query == "subblock_idx":
        lane = Variable(0, LANES - 1, name=query, is_input=shared.launch.lanes == 1)
        return shared.inputs.setdefault(query, lane).term if is_vector else term(0)
    index = shared.input("block_idx", 0, MOST_BLOCKS - 1)
    return index if query == "block_idx" else greatest(index + 1, shared.input("block_num", 1, MOST_BLOCKS))


@reads(pto.GetBlockIdxOp, pto.GetBlockNumOp, pto.GetSubblockIdxOp, pto.GetSubblockNumOp)
def _query(scope: Scope, op: Operation) -> None:
    scope[op.results[0]] = _answer(scope, op.name.removeprefix("pto.get_"))


@reads(arith.ConstantOp)
def _constant(scope: Scope, op: arith.ConstantOp) -> None:
    dtype = dtype_of(op.result.type)
    scope[op.result] = term(int(held(number_of(op), dtype))) if dtype and not dtype.is_float else None


@reads(arith.SelectOp)
def _select(scope: Scope, op: Operation) -> None:
    condition, then, otherwise = (scope[value] for value in op.operands)
    scope[op.results[0]] = zipped(then, otherwise, partial(scope.choose, condition))


@reads(Operation)
def _any_op(scope: Scope, op: Operation) -> None:
    operands = [scope[value] for value in op.operands]
    if op.regions:
        raise CannotFollow(op, "has a region that the prover does not follow")
    if not all(dtype_of(value.type) for value in (*op.operands, *op.results)) or not effects.is_silent(
        scope, op
    ):
        effects.read_effects(scope, op)
    is_integer = len(op.results) == 1 and operands and all(isinstance(each, Term) for each in operands)
    if is_integer and dtype_of(op.results[0].type) and (result := computed(op, operands)) is not None:
        scope[op.results[0]] = result
    else:
        scope.give_any(op)


@reads(Section)
def _section(scope: Scope, op: Section) -> None:
    if op.KIND is scope.kind:
        scope.read(op.body.block)


@reads(scf.ExecuteRegionOp)
def _region(scope: Scope, op: Operation) -> None:
    scope.bind(op.results, scope.read(op.regions[0].blocks[0]))


@reads(scf.IfOp)
def _if(scope: Scope, op: scf.IfOp) -> None:
    condition, place, before = scope[op.cond], scope.place, scope.held
    if condition.value is not None:
        block = op.regions[not condition.value].first_block
        scope.bind(op.results, scope.read(block) if block else [])
        return
    arms, ends = [], []
    for region, holds in zip(op.regions, (condition, negated(condition)), strict=True):
        scope.held = dict(before)
        with scope.within(place._replace(context=(*place.context, holds))) as events:
            ends.append((scope.read(region.first_block) if region.first_block else [], scope.held))
        arms.append(events)
    (then, after_then), (otherwise, after_else) = ends
    scope.op, pick = op, partial(scope.choose, condition)
    scope.held = {
        each: after_then[each]
        if after_then[each] is after_else[each]
        else zipped(after_then[each], after_else[each], pick)
        for each in before
    }
    scope.bind(op.results, zipped(tuple(then), tuple(otherwise), pick))
    if any(arms):
        scope.emit(Branch, condition, arms)


@reads(CallOp)
def _call(scope: Scope, op: CallOp) -> None:
    callee = scope.program.callee(op, scope.kind)
    if home_of(callee or callee_of(op)) not in (None, scope.kind):
        scope.bind(op.results, [term(0) if _is_integer(result.type) else None for result in op.results])
        return
    if scope.program.simt_class(op):
        raise CannotFollow(op, "launches threads, which the prover does not model")
    if callee is None or callee.function_type != callee_of(op).function_type:
        raise CannotFollow(op, f"calls @{op.callee.root_reference.data}, which has no body in this input")
    if op in scope.calls:
        raise CannotFollow(op, "is recursive")
    scope.calls += (op,)
    outer, scope.at_return = scope.at_return, scope.at_return if is_helper(callee) else []
    for parameter, value in zip(callee.args, op.operands, strict=True):
        # A helper is inlined, so it works on the caller's own handles.
        is_shared = is_helper(callee) and isinstance(scope.values[value], Handle)
        scope[parameter] = scope.values[value] if is_shared else scope[value]
    scope.bind(op.results, scope.read(callee.body.blocks[0]))
    for finish in () if is_helper(callee) else scope.at_return:
        finish()
    scope.calls, scope.at_return = scope.calls[:-1], outer


def _is_integer(type_: Any) -> bool:
    return (dtype := dtype_of(type_)) is not None and not dtype.is_float
