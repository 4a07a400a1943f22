"""The standard ops that the NPU can run, and MLIR 19's rules for them, which xDSL's differ from."""

from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from typing import Any, get_args

from xdsl.dialects import arith, cf, scf
from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IntegerAttr,
    ModuleOp,
    UnrealizedConversionCastOp,
)
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.ir import Operation, Region

from ptopy.dialects.arith_meaning import FloatBinaryOp, IndexCastLike, IntegerBinaryOp
from ptopy.dialects.pto.functions import callee_of, is_entry
from ptopy.dialects.pto.marks import SIMT_ENTRY, SIMT_MAX_THREADS, role_core
from ptopy.dialects.scalars import FLOAT_PREDICATES, INTEGER_PREDICATES, dtype
from ptopy.dialects.switches import branch_edges, switch_cases
from ptopy.dialects.utils.attributes import dtype_of, same_type, text_of
from ptopy.dialects.utils.constraints import (
    ANY,
    FLOAT,
    I1,
    INDEX,
    SCALAR,
    SIGNLESS,
    Constraint,
    check_types,
    types_text,
)
from ptopy.dialects.utils.field_checks import check_plain_body
from ptopy.dialects.utils.fields import FIELDS, Fields
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.dialects.utils.packed import SCALAR_OR_PACKED, lane_count, lane_type, lanewise
from ptopy.dialects.utils.properties import INT64, INT64_ARRAY, Kind, unwrap
from ptopy.dialects.utils.traits import is_terminator
from ptopy.dialects.utils.traversal import constant_of, integer_of
from ptopy.target import DType

Rule = Callable[[Any], None]

_RARE_DIALECTS = ("math", "memref")

OPS: dict[str, type[Operation]] = {}
RULES: dict[type[Operation], Rule] = {}  # as `verify_op`
CONTEXT_RULES: dict[type[Operation], Rule] = {}  # as `verify_context`
VISIBILITIES = ("public", "private", "nested")
NUMBER: Kind[Any] = Kind(
    "an integer or a float", lambda it: isinstance(it, IntegerAttr | FloatAttr | DenseIntOrFPElementsAttr)
)


def op_named(name: str) -> type[Operation] | None:
    """The ops of a rare dialect come to be in `OPS` when one is asked for."""
    if (dialect := name.partition(".")[0]) in _RARE_DIALECTS:
        import_module(f"ptopy.dialects.standard_{dialect}")
    return OPS.get(name)


def all_ops() -> dict[str, type[Operation]]:
    for dialect in _RARE_DIALECTS:
        op_named(dialect)
    return OPS


def support(
    *classes: Any, rule: Rule | None = None, context: Rule | None = None, **fields: Constraint[Any]
) -> None:
    """`fields` narrow xDSL's constraints, which also allow vectors, tensors and integers of any width."""
    for cls in (cls for given in classes for cls in get_args(given) or [given]):
        OPS[cls.name], FIELDS[cls] = cls, Fields(cls, **fields)
        RULES.update({cls: rule} if rule else {})
        CONTEXT_RULES.update({cls: context} if context else {})


def like(constraint: Constraint[Any], field: str = "result") -> Constraint[Any]:
    """The constraint, and the type of another field."""
    return Constraint(constraint.description, constraint.accepts, same_as=field)


# arith


def _constant(op: arith.ConstantOp) -> None:
    if not same_type(op.value.type, op.result.type):
        raise op_error(op, f"expects a value of its result's type, {op.result.type}, got {op.value}")
    if (number := integer_of(op)) and not -(2**63) <= number < 2 ** (63 + dtype(op.result).unsigned):
        raise op_error(op, f"expects a value that fits in 64 bits, got {number}")


def _predicate(op: arith.CmpiOp | arith.CmpfOp) -> None:
    count = len(INTEGER_PREDICATES if isinstance(op, arith.CmpiOp) else FLOAT_PREDICATES)
    if not 0 <= (code := op.predicate.value.data) < count:
        raise op_error(op, f"expects a predicate from 0 to {count - 1}, got {code}")


def _cast(demand: str, allows: Callable[[DType, DType], bool]) -> Rule:
    def rule(op: Operation) -> None:
        given, made = op.operands[0].type, op.results[0].type
        source, target = dtype_of(lane_type(given)), dtype_of(lane_type(made))
        if not (source and target and allows(source, target)) or lane_count(given) != lane_count(made):
            raise op_error(op, f"expects {demand}, got {text_of(given)} to {text_of(made)}")

    return rule


_LOW = like(SIGNLESS, "low")
_INTEGERS, _FLOATS = lanewise(SIGNLESS), lanewise(FLOAT)
support(arith.ConstantOp, rule=_constant, result=SCALAR_OR_PACKED, value=NUMBER)
support(IntegerBinaryOp, lhs=like(_INTEGERS), rhs=like(_INTEGERS), result=_INTEGERS)
support(FloatBinaryOp, lhs=like(_FLOATS), rhs=like(_FLOATS), result=_FLOATS)
support(arith.NegfOp, operand=like(_FLOATS), result=_FLOATS)
support(arith.CmpiOp, rule=_predicate, lhs=SIGNLESS, rhs=like(SIGNLESS, "lhs"), result=I1, predicate=INT64)
support(arith.CmpfOp, rule=_predicate, lhs=FLOAT, rhs=like(FLOAT, "lhs"), result=I1, predicate=INT64)
support(arith.SelectOp, cond=I1, lhs=like(ANY), rhs=like(ANY))
support(arith.AddUIExtendedOp, lhs=like(SIGNLESS, "sum"), rhs=like(SIGNLESS, "sum"), overflow=I1)
support(arith.MulSIExtendedOp, arith.MulUIExtendedOp, lhs=_LOW, rhs=_LOW, high=_LOW)
_KEEPS_LANES = _cast("as many lanes as it is given", lambda a, b: True)
_SIZED = lanewise(
    Constraint.scalar(
        "a signless integer other than index", lambda type_: type_.name[0] == "i" and type_.name != "index"
    )
)
support(arith.SIToFPOp, arith.UIToFPOp, rule=_KEEPS_LANES, input=_SIZED, result=_FLOATS)
support(arith.FPToSIOp, arith.FPToUIOp, rule=_KEEPS_LANES, input=_FLOATS, result=_SIZED)
for _ops, _types, _rule in (
    (
        IndexCastLike,
        SIGNLESS,
        _cast("a cast to or from index", lambda a, b: [a.name, b.name].count("index") == 1),
    ),
    (
        arith.ExtSIOp | arith.ExtUIOp,
        SIGNLESS,
        _cast("a cast to a wider integer", lambda a, b: a.bits < b.bits and b.name != "index"),
    ),
    (
        arith.TruncIOp,
        SIGNLESS,
        _cast("a cast to a narrower integer", lambda a, b: a.bits > b.bits and a.name != "index"),
    ),
    (arith.ExtFOp, FLOAT, _cast("a cast to a wider float", lambda a, b: a.bits < b.bits)),
    (arith.TruncFOp, FLOAT, _cast("a cast to a narrower float", lambda a, b: a.bits > b.bits)),
    (arith.BitcastOp, SCALAR, _cast("types of one width", lambda a, b: a.bits == b.bits)),
):
    support(_ops, rule=_rule, input=lanewise(_types), result=lanewise(_types))


# builtin and func


def _unique_symbols(module: ModuleOp) -> None:
    seen: dict[str, Operation] = {}
    for op in module.ops:
        symbol = unwrap(op.sym_name) if isinstance(op, FuncOp | ModuleOp) else None
        if symbol is not None and seen.setdefault(symbol, op) is not op:
            problem = op_error(op, f"is a redefinition of symbol '{symbol}'")
            raise problem.note("the first is here", place_of(seen[symbol]))


def _one_to_one(op: UnrealizedConversionCastOp) -> None:
    if (len(op.inputs), len(op.outputs)) != (1, 1):
        raise op_error(op, f"expects one operand and one result, got {len(op.inputs)} and {len(op.outputs)}")


def _function(op: FuncOp) -> None:
    visibility, inputs, outputs = unwrap(op.sym_visibility), op.function_type.inputs, op.function_type.outputs
    if visibility not in (None, *VISIBILITIES):
        raise op_error(op, f"expects the visibility public, private or nested, got '{visibility}'")
    for attributes, types in ((op.arg_attrs, inputs), (op.res_attrs, outputs)):
        if attributes is not None and len(attributes) != len(types):
            raise op_error(op, "expects one dictionary of attributes for each argument and result")
    if not op.is_declaration:
        check_types(op, "entry block arguments", op.args, inputs.data)
    elif is_entry(op):
        raise op_error(op, "is marked as an entry, which is only valid on function definitions")
    elif visibility in (None, "public"):
        raise op_error(op, "is a declaration, which cannot be public", "write func.func private")
    role_core(op)
    if is_entry(op) and outputs:
        raise op_error(op, f"is an entry and must return void, got {types_text(outputs.data)}")


def _in_module(op: FuncOp) -> None:
    if not isinstance(op.parent_op(), ModuleOp | None):
        raise op_error(op, "must stand directly in a module")
    if SIMT_ENTRY in op.attributes or SIMT_MAX_THREADS in op.attributes:
        import_module("ptopy.dialects.vpto.simt.bodies").check_entry(op)


def _return(op: ReturnOp) -> None:
    if not isinstance(function := op.parent_op(), FuncOp):
        raise op_error(op, "must stand directly in a function")
    check_types(op, "operands", op.arguments, function.function_type.outputs.data)


def _call(op: CallOp) -> None:
    signature = callee_of(op).function_type
    check_types(op, "operands", op.arguments, signature.inputs.data)
    check_types(op, "results", op.res, signature.outputs.data)


support(ModuleOp, rule=check_plain_body, context=_unique_symbols)
support(UnrealizedConversionCastOp, rule=_one_to_one)
support(FuncOp, rule=_function, context=_in_module)
support(ReturnOp, context=_return)
support(CallOp, context=_call)


# scf and cf


def _check_arms(op: Operation, regions: Iterable[Region], take_arguments: bool = False) -> None:
    for region in regions:
        if (block := region.first_block) is None or block is not region.last_block:
            raise op_error(op, f"expects a region of one block, got {len(region.blocks)}")
        last = block.last_op
        if last is not None and is_terminator(last) and not isinstance(last, scf.YieldOp):
            raise op_error(op, f"expects its block to end with scf.yield, got {last.name}")
        if block.args and not take_arguments:
            raise op_error(op, "expects blocks with no arguments")


def _check_distinct(op: Operation, cases: Sequence[int]) -> None:
    if len(set(cases)) != len(cases):
        raise op_error(op, f"has the case {next(case for case in cases if cases.count(case) > 1)} twice")


def _for(op: scf.ForOp) -> None:
    _check_arms(op, op.regions, take_arguments=True)
    lower, _, _, *carried = op.operands
    types = [result.type for result in op.results]
    check_types(op, "iter_args", carried, types)
    check_types(op, "block arguments", op.regions[0].block.args, [lower.type, *types])


def _step(op: scf.ForOp) -> None:
    if (step := constant_of(op.step)) is not None and step <= 0:
        raise op_error(
            op, f"expects a step that is positive, got {step}", "count up, and subtract in the body"
        )


def _if(op: scf.IfOp) -> None:
    if op.results and not op.false_region.blocks:
        raise op_error(op, "has results, so it must have an else block")
    _check_arms(op, op.regions if op.false_region.blocks else op.regions[:1])


def _while(op: scf.WhileOp) -> None:
    before, after = op.regions
    _check_arms(op, [after], take_arguments=True)
    if len(before.blocks) != 1 or not isinstance(before.block.last_op, scf.ConditionOp):
        raise op_error(op, "expects its first region to be one block that ends with scf.condition")
    check_types(op, "arguments of the first region", before.block.args, op.operand_types)
    check_types(op, "arguments of the second region", after.block.args, op.result_types)


def _execute_region(op: scf.ExecuteRegionOp) -> None:
    if op.region.first_block is None or op.region.first_block.args:
        raise op_error(op, "expects an entry block with no arguments")


def _index_switch(op: scf.IndexSwitchOp) -> None:
    if len(op.regions) != len(op.cases) + 1:
        raise op_error(op, f"expects a default and {len(op.cases)} cases, got {len(op.regions)} regions")
    _check_distinct(op, op.cases.get_values())
    _check_arms(op, op.regions)


def _yield(op: scf.YieldOp) -> None:
    parent = op.parent_op()
    if parent is None or parent.dialect_name() != "scf":
        raise op_error(op, "must end a region of an scf op")
    takers = parent.operands if type(parent) is scf.WhileOp else parent.results
    check_types(op, "operands", op.operands, [value.type for value in takers])


def _condition(op: scf.ConditionOp) -> None:
    if not isinstance(loop := op.parent_op(), scf.WhileOp) or op.parent_region() is not loop.before_region:
        raise op_error(op, "must end the first region of an scf.while")
    check_types(op, "operands", op.args, loop.result_types)


def _switch(op: cf.SwitchOp) -> None:
    if (stored := op.case_values) is not None and not same_type(stored.type.element_type, op.flag.type):
        raise op_error(op, f"expects cases of the type of flag, {op.flag.type}, got {stored.type}")
    cases, counts = switch_cases(op), op.case_operand_segments.get_values()
    if not len(cases) == len(counts) == len(op.successors) - 1:
        raise op_error(op, f"expects a default block and {len(cases)} more, each with its operand count")
    if min(counts, default=0) < 0 or sum(counts) != len(op.case_operands):
        raise op_error(op, f"expects case_operand_segments to divide its {len(op.case_operands)} values")
    _check_distinct(op, cases)


def _successors(op: cf.BranchOp | cf.ConditionalBranchOp | cf.SwitchOp) -> None:
    for block, values in branch_edges(op):
        if block.parent is None or block is block.parent.first_block:
            raise op_error(op, "cannot branch to the entry block")
        check_types(op, "block arguments", values, block.arg_types)


_FLAG = Constraint.scalar("a signless integer", lambda type_: type_.name[0] == "i" and type_.name != "index")
support(scf.ForOp, rule=_for, context=_step, lb=SIGNLESS, ub=like(SIGNLESS, "lb"), step=like(SIGNLESS, "lb"))
support(scf.IfOp, rule=_if, cond=I1)
support(scf.WhileOp, rule=_while)
support(scf.ExecuteRegionOp, rule=_execute_region)
support(scf.IndexSwitchOp, rule=_index_switch, arg=INDEX, cases=INT64_ARRAY)
support(scf.YieldOp, context=_yield)
support(scf.ConditionOp, context=_condition, condition=I1)
support(cf.BranchOp, cf.ConditionalBranchOp, context=_successors, cond=I1)
support(cf.SwitchOp, rule=_switch, context=_successors, flag=_FLAG)
