"""Calls, loops and branches, and the cast between types."""

from __future__ import annotations

from xdsl.ir import Block

from ptopy.analysis.region_flow import only_block, yield_targets
from ptopy.backend.cpp.expr import binary, call, cast, unary
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.builtin import ConversionCast
from ptopy.dialects.cf import Branch, ConditionalBranch
from ptopy.dialects.func import Call, Return
from ptopy.dialects.pto.regions import FusionYield
from ptopy.dialects.scf import For, If, Yield
from ptopy.dialects.scf_while import Condition, ExecuteRegion, While
from ptopy.ir import ops_in


@FORMS.of(ConversionCast)
def _cast(cpp: Writer, op: ConversionCast) -> None:
    cpp.define(op.result, cast(cpp.type(op.result.type), cpp[op.input]))


@FORMS.of(Return)
def _return(cpp: Writer, op: Return) -> None:
    cpp.statements(cpp.before_return)
    results = [cpp.passed(value, cpp.type(value.type)).text for value in op.values]
    if len(results) > 1:
        cpp.line(f"return {{{', '.join(results)}}};")
    else:
        cpp.line(f"return {results[0]};" if results else "return;")


@FORMS.of(Call)
def _call(cpp: Writer, op: Call) -> None:
    name = cpp.symbols[op.callee]
    scope = "::" * name[0].isupper()  # the library may have a type of this name
    made = call(scope + name, *(cpp.passed(value, cpp.type(value.type)) for value in op.arguments))
    if not any(map(cpp.is_needed, op.outputs)):
        cpp.line(f"{made};")
    elif len(op.outputs) == 1:
        cpp.declare(op.outputs[0], made)
    else:
        cpp.line(f"auto [{', '.join(cpp.variable(value) for value in op.outputs)}] = {made};")


@FORMS.of(Yield, FusionYield)
def _yield(cpp: Writer, op: Yield | FusionYield) -> None:
    cpp.assign(yield_targets(op), op.values)


@FORMS.of(For)
def _for(cpp: Writer, op: For) -> None:
    for argument, start, result in zip(op.carried, op.initial, op.outputs, strict=True):
        cpp.declare(argument, cpp.passed(start, cpp.type_of(argument)))
        cpp.bind(result, cpp[argument])
    upper, step = cpp.atom(op.upper), cpp.atom(op.step)
    index = cpp.variable(op.induction, "i")
    test = binary(cpp[op.induction], "<", upper)
    with cpp.braces(f"for ({cpp.type(op.lower.type)} {index} = {cpp[op.lower]}; {test}; {index} += {step})"):
        cpp.block(op.body)


@FORMS.of(If)
def _if(cpp: Writer, op: If) -> None:
    for result in op.results:
        cpp.declare_unset(result)
    with cpp.braces(f"if ({cpp[op.condition]})"):
        cpp.block(op.then_block)
    if op.else_block is not None and (op.results or len(ops_in(op.else_block)) > 1):
        with cpp.braces("else"):
            cpp.block(op.else_block)


@FORMS.of(Condition)
def _condition(cpp: Writer, op: Condition) -> None:
    loop = op.enclosing
    assert loop is not None
    cpp.assign(loop.results, op.values)
    cpp.line(f"if ({unary('!', cpp[op.condition])}) break;")


@FORMS.of(While)
def _while(cpp: Writer, op: While) -> None:
    for argument, start in zip(op.before.args, op.initial, strict=True):
        cpp.declare(argument, cpp.passed(start, cpp.type_of(argument)))
    for result, argument in zip(op.outputs, op.after.args, strict=True):
        cpp.declare_unset(result)
        cpp.bind(argument, cpp[result])
    with cpp.braces("while (true)"):
        cpp.block(op.before)
        cpp.block(op.after)


@FORMS.of(ExecuteRegion)
def _execute_region(cpp: Writer, op: ExecuteRegion) -> None:
    for result in op.outputs:
        cpp.declare_unset(result)
    end = cpp.names.fresh("region_end")

    def emit_block(block: Block) -> None:
        cpp.block(block)
        if not ops_in(block)[-1].successor_count and only_block(op) is None:
            cpp.line(f"goto {end};")

    with cpp.braces(""):
        cpp.region(op.regions[0], emit_block)
    if only_block(op) is None:
        cpp.line(f"{end}:;")


@FORMS.of(Branch)
def _branch(cpp: Writer, op: Branch) -> None:
    cpp.assign(op.successors[0].args, op.inputs)
    cpp.line(f"goto {cpp.labels[op.successors[0]]};")


@FORMS.of(ConditionalBranch)
def _conditional_branch(cpp: Writer, op: ConditionalBranch) -> None:
    heads = (f"if ({cpp[op.condition]})", "else")
    for head, block, values in zip(heads, op.successors, (op.then_values, op.else_values), strict=True):
        with cpp.braces(head):
            cpp.assign(block.args, values)
            cpp.line(f"goto {cpp.labels[block]};")
