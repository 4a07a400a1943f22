"""Calls, loops and branches, and the cast between types."""

from xdsl.dialects.builtin import UnrealizedConversionCastOp
from xdsl.dialects.cf import BranchOp, ConditionalBranchOp
from xdsl.dialects.func import CallOp, ReturnOp
from xdsl.dialects.scf import ConditionOp, ExecuteRegionOp, ForOp, IfOp, WhileOp, YieldOp
from xdsl.ir import Block

from ptopy.analysis.region_flow import only_block, yield_targets
from ptopy.backend.cpp.expr import Expr, binary, call, cast, unary
from ptopy.backend.cpp.ops.sections import guard
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.functions import callee_of
from ptopy.dialects.pto.regions import YieldOp as FusionYieldOp
from ptopy.dialects.pto.sections import own_kind, running_core
from ptopy.dialects.scalars import dtype
from ptopy.dialects.utils.traversal import ops_in
from ptopy.syntax.internals import operands_of
from ptopy.target import Core


@FORMS.of(UnrealizedConversionCastOp)
def _cast(cpp: Writer, op: UnrealizedConversionCastOp) -> None:
    cpp.define(op.outputs[0], cast(cpp.type(op.outputs[0].type), cpp[op.inputs[0]]))


@FORMS.of(ReturnOp)
def _return(cpp: Writer, op: ReturnOp) -> None:
    cpp.statements(cpp.before_return)
    results = [cpp.passed(value, cpp.type(value.type)).text for value in op.arguments]
    if len(results) > 1:
        cpp.line(f"return {{{', '.join(results)}}};")
    else:
        cpp.line(f"return {results[0]};" if results else "return;")


@FORMS.of(CallOp)
def _call(cpp: Writer, op: CallOp) -> None:
    name = cpp.symbols[op.callee.root_reference.data]
    scope = "::" * name[0].isupper()  # the library may have a type of this name
    made = call(scope + name, *(cpp.passed(value, cpp.type(value.type)) for value in op.arguments))
    callee = callee_of(op)
    kind = own_kind(callee) if callee.is_declaration else None
    if kind and running_core(op) is not kind:
        _guarded_call(cpp, op, made, kind)
    elif not any(map(cpp.is_needed, op.res)):
        cpp.line(f"{made};")
    elif len(op.res) == 1:
        cpp.declare(op.res[0], made)
    else:
        cpp.line(f"auto [{', '.join(cpp.variable(value) for value in op.res)}] = {made};")


def _guarded_call(cpp: Writer, op: CallOp, made: Expr, kind: Core) -> None:
    """The other core may have no such function to link to. It gets zeros, as from one that guards itself."""
    for result in op.res:
        cpp.declare(result, Expr("{}"))
    with guard(cpp, kind):
        if len(op.res) > 1:
            both = cpp.names.fresh("results")
            cpp.line(f"auto {both} = {made};")
            cpp.statements([f"{cpp[result]} = {both}.r{result.index};" for result in op.res])
        else:
            cpp.line("".join(f"{cpp[result]} = " for result in op.res) + f"{made};")


@FORMS.of(YieldOp, FusionYieldOp)
def _yield(cpp: Writer, op: YieldOp | FusionYieldOp) -> None:
    if values := operands_of(op):
        cpp.assign(yield_targets(op), values)


@FORMS.of(ForOp)
def _for(cpp: Writer, op: ForOp) -> None:
    body, (lower, bound, stride, *starts) = op.regions[0].block, operands_of(op)
    counter, *carried = body.args
    for argument, start, result in zip(carried, starts, op.results, strict=True):
        cpp.declare(argument, cpp.passed(start, cpp.type_of(argument)))
        cpp.bind(result, cpp[argument])
    upper, step = cpp.atom(bound), cpp.atom(stride)
    bits = dtype(lower).bits
    most = 2 ** (bits - 1) - 1
    # The step past the end must not wrap, or a narrow counter would start again.
    may_wrap = (
        bits < 64 and (most if upper.integer is None else upper.integer) - 1 + (step.integer or most) > most
    )
    index = cpp.names.fresh("wide") if may_wrap else cpp.variable(counter, "i")
    type_, test = "int64_t" if may_wrap else cpp.type(lower.type), binary(Expr(index), "<", upper)
    with cpp.braces(f"for ({type_} {index} = {cpp[lower]}; {test}; {index} += {step})"):
        if may_wrap:
            cpp.declare(counter, cast(cpp.type(lower.type), Expr(index)))
        cpp.block(body)


@FORMS.of(IfOp)
def _if(cpp: Writer, op: IfOp) -> None:
    for result in op.results:
        cpp.declare_unset(result)
    with cpp.braces(f"if ({cpp[op.cond]})"):
        cpp.block(op.true_region.block)
    if op.false_region.first_block is not None and (
        op.results or len(ops_in(op.false_region.first_block)) > 1
    ):
        with cpp.braces("else"):
            cpp.block(op.false_region.first_block)


@FORMS.of(ConditionOp)
def _condition(cpp: Writer, op: ConditionOp) -> None:
    loop = op.parent_op()
    assert loop is not None
    cpp.assign(loop.results, op.args)
    cpp.line(f"if ({unary('!', cpp[op.condition])}) break;")


@FORMS.of(WhileOp)
def _while(cpp: Writer, op: WhileOp) -> None:
    for argument, start in zip(op.before_region.block.args, op.arguments, strict=True):
        cpp.declare(argument, cpp.passed(start, cpp.type_of(argument)))
    for result, argument in zip(op.res, op.after_region.block.args, strict=True):
        cpp.declare_unset(result)
        cpp.bind(argument, cpp[result])
    with cpp.braces("while (true)"):
        cpp.block(op.before_region.block)
        cpp.block(op.after_region.block)


@FORMS.of(ExecuteRegionOp)
def _execute_region(cpp: Writer, op: ExecuteRegionOp) -> None:
    for result in op.outs:
        cpp.declare_unset(result)
    end = cpp.names.fresh("region_end")

    def emit_block(block: Block) -> None:
        cpp.block(block)
        if not ops_in(block)[-1].successors and only_block(op) is None:
            cpp.line(f"goto {end};")

    with cpp.braces(""):
        cpp.region(op.regions[0], emit_block)
    if only_block(op) is None:
        cpp.line(f"{end}:;")


@FORMS.of(BranchOp)
def _branch(cpp: Writer, op: BranchOp) -> None:
    cpp.assign(op.successors[0].args, op.operands)
    cpp.line(f"goto {cpp.labels[op.successors[0]]};")


@FORMS.of(ConditionalBranchOp)
def _conditional_branch(cpp: Writer, op: ConditionalBranchOp) -> None:
    heads = (f"if ({cpp[op.cond]})", "else")
    for head, block, values in zip(heads, op.successors, (op.then_arguments, op.else_arguments), strict=True):
        with cpp.braces(head):
            cpp.assign(block.args, values)
            cpp.line(f"goto {cpp.labels[block]};")
