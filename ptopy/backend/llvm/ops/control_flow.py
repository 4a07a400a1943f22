"""Loops, branches, calls and vector scopes."""

from xdsl.dialects import cf, func, llvm, scf
from xdsl.dialects.builtin import DenseArrayBase, i16, i64
from xdsl.ir import Block, SSAValue

from ptopy.backend.llvm.builder import Values, returned_type
from ptopy.backend.llvm.lowering import Lowering, Results, converted, lowers
from ptopy.backend.llvm.types import bits_in
from ptopy.dialects.pto.functions import callee_of, definition_of
from ptopy.dialects.pto.marks import is_simt_entry
from ptopy.dialects.pto.regions import FusionRegionOp
from ptopy.dialects.switches import branch_edges
from ptopy.dialects.utils.traversal import constant_of, parent_of
from ptopy.dialects.vpto.scope import VecScopeOp

SIMT_CONVENTION = "simt_entry"
_SHORT = range(-(1 << 15), 1 << 15)


@lowers(VecScopeOp)
def _scope(op: VecScopeOp, b: Lowering) -> None:
    """A marked loop of one trip, which the vendor's compiler turns into one Vector instruction."""
    b.loop(b.counting(1), lambda *_: b.inline(op.body.block), mark="llvm.loop.aivector_scope")


def _has_short_counter(op: scf.ForOp) -> bool:
    """The loops of a scope count in 16 bits. The step beyond the last trip must fit too."""
    first, end, step = map(constant_of, (op.lb, op.ub, op.step))
    if first is None or end is None or step is None or parent_of(op, VecScopeOp) is None:
        return False
    return all(number in _SHORT for number in (first, end, step, end - 1 + step))


@lowers(scf.ForOp)
def _for(op: scf.ForOp, b: Lowering) -> Results:
    bounds, type_ = b.all([op.lb, op.ub, op.step]), b[op.lb].type
    if _has_short_counter(op) and bits_in(type_) > bits_in(i16):
        bounds = [b.resized(bound, i16) for bound in bounds]

    def body(counter: SSAValue, carried: Values) -> Values:
        return b.inline(op.body.block, [b.resized(counter, type_, signed=True), *carried])

    return b.loop(bounds, body, b.all(op.iter_args))


@lowers(scf.IfOp)
def _if(op: scf.IfOp, b: Lowering) -> Results:
    after = Block(arg_types=b.result_types)
    for arm, region in zip(b.fork(b[op.cond]), op.regions, strict=True):
        b.start(arm)
        b.jump(after, b.inline(region.block) if region.blocks else ())
    return b.start(after)


@lowers(scf.WhileOp)
def _while(op: scf.WhileOp, b: Lowering) -> Results:
    header = Block(arg_types=converted(op.operand_types, op))
    b.jump(header, b.all(op.operands))
    condition, *handed = b.inline(op.before_region.block, b.start(header))
    inside, after = b.fork(condition)
    b.start(inside)
    b.jump(header, b.inline(op.after_region.block, handed))
    b.start(after)
    return handed


@lowers(scf.ExecuteRegionOp)
def _execute_region(op: scf.ExecuteRegionOp, b: Lowering) -> Results:
    after = b.exits[op] = Block(arg_types=b.result_types)
    b.graph(op.region)
    if after.predecessors():
        return b.start(after)
    b.start(Block())  # it never ends, and a phi needs an entry
    return [b.undefined(type_) for type_ in b.result_types]


@lowers(FusionRegionOp)
def _fusion_region(op: FusionRegionOp, b: Lowering) -> Results:
    return b.inline(op.body.block)


@lowers(scf.YieldOp)
def _yield(op: scf.YieldOp, b: Lowering) -> None:
    """Only that of an `scf.execute_region` comes here."""
    b.jump(b.exits[op.parent_op()], b.all(op.operands))


@lowers(cf.BranchOp)
def _branch(op: cf.BranchOp, b: Lowering) -> None:
    b.jump(b.target(op.successor), b.all(op.operands))


@lowers(cf.ConditionalBranchOp)
def _conditional_branch(op: cf.ConditionalBranchOp, b: Lowering) -> None:
    for edge, (successor, values) in zip(b.fork(b[op.cond]), branch_edges(op), strict=True):
        b.start(edge)
        b.jump(b.target(successor), b.all(values))


@lowers(func.CallOp)
def _call(op: func.CallOp, b: Lowering) -> Results:
    callee = callee_of(op)
    if callee not in b.program.symbols:
        raise b.refuse(f"as a call of '{callee.sym_name.data}', which runs on the other kind of core")
    convention = SIMT_CONVENTION * is_simt_entry(definition_of(callee))
    return b.call_symbol(b.program.symbols[callee], b.all(op.operands), b.result_types, convention)


@lowers(func.ReturnOp)
def _return(op: func.ReturnOp, b: Lowering) -> None:
    values = b.all(op.operands)
    if len(values) > 1:
        type_ = returned_type([value.type for value in values])
        assert type_ is not None
        whole = b.undefined(type_)
        for index, value in enumerate(values):
            whole = b.add(llvm.InsertValueOp(DenseArrayBase.from_list(i64, [index]), whole, value)).res
        values = [whole]
    b.before_return()
    b.add(llvm.ReturnOp(*values))
