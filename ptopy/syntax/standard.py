"""The standard ops that MLIR 19 reads or prints otherwise than xDSL does."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects import arith, cf, scf
from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseIntOrFPElementsAttr,
    DictionaryAttr,
    FunctionType,
    IntegerType,
    ModuleOp,
    StringAttr,
    VectorType,
)
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer

from ptopy.dialects.arith_meaning import predicate_of
from ptopy.dialects.scalars import FLOAT_PREDICATES, INTEGER_PREDICATES, dtype, read_as, wrapped
from ptopy.dialects.standard import NUMBER, VISIBILITIES
from ptopy.dialects.switches import branch_edges, switch_cases
from ptopy.dialects.utils.attributes import INDEX_TYPE, dtype_of, scalar_type, text_of
from ptopy.dialects.utils.constraints import types_text
from ptopy.dialects.utils.fields import FIELDS, segment_sizes
from ptopy.dialects.utils.format import Parsed, skip_promises, write
from ptopy.dialects.utils.op import DialectOp
from ptopy.dialects.utils.packed import is_packed
from ptopy.dialects.utils.properties import INT64, INT64_ARRAY, unwrap
from ptopy.dialects.utils.traits import is_terminator
from ptopy.dialects.utils.traversal import integer_of
from ptopy.syntax.internals import link, new_op

_Parameter = tuple[Parser.Argument | None, Attribute, dict[str, Attribute]]


# Flags that only allow more. They are dropped on reading, since the strict meaning stays right.
PROMISES: dict[str, Attribute] = {
    "overflowFlags": arith.IntegerOverflowAttr("none"),
    "fastmath": arith.FastMathFlagsAttr("none"),
}

# arith


def _parse_constant(parsed: Parsed) -> None:
    """Unlike xDSL's, it takes signed and unsigned types."""
    parsed.read("attr-dict $value")
    value = parsed.properties["value"]
    type_ = getattr(value, "type", value)
    if (found := dtype_of(type_)) is not None and NUMBER.accepts(value):
        type_ = scalar_type(found.name)
    elif not is_packed(type_):
        parsed.parser.raise_error("expected an integer or a float of a type that the NPU has", parsed.start)
    parsed.types["result"] = [type_]


def _parse_comparison(parsed: Parsed) -> None:
    known = INTEGER_PREDICATES if parsed.cls is arith.CmpiOp else FLOAT_PREDICATES
    start, predicate = parsed.parser.pos, parsed.parser.parse_identifier_or_str_literal()
    if predicate not in known:
        parsed.parser.raise_error(f"expected one of the predicates {', '.join(known)}", start)
    parsed.properties["predicate"] = INT64.wrap(known.index(predicate))
    parsed.read(", $lhs, $rhs")
    skip_promises(parsed)
    parsed.read("attr-dict : type(lhs)")


def _print_comparison(printer: Printer, op: arith.CmpiOp | arith.CmpfOp) -> None:
    write(printer, op, f" {predicate_of(op)}, $lhs, $rhs attr-dict : type(lhs)", elided=["predicate"])


def _parse_cast(parsed: Parsed) -> None:
    """Unlike xDSL's, it takes vectors."""
    parsed.read("$input")
    skip_promises(parsed)
    parsed.read("attr-dict : type(input) to type(result)")


def _parse_select(parsed: Parsed) -> None:
    """Unlike xDSL's, it takes the type of the condition."""
    parsed.read("$cond, $lhs, $rhs attr-dict :")
    condition, type_ = scalar_type("i1"), parsed.parser.parse_type()
    if parsed.parser.parse_optional_characters(","):
        condition, type_ = type_, parsed.parser.parse_type()
    parsed.types.update(cond=[condition], lhs=[type_], rhs=[type_], result=[type_])


def result_names(op: Operation) -> Sequence[str]:
    """The names that MLIR prints for the results, if not numbers."""
    if isinstance(op, DialectOp):
        return op.result_names()
    if isinstance(op, arith.ConstantOp):
        if (known := integer_of(op)) is None:
            return ("cst",)
        type_ = dtype(op.result).name
        return (
            str(bool(known)).lower() if type_ == "i1" else f"c{known}" + f"_{type_}" * (type_ != "index"),
        )
    if isinstance(op, arith.AddUIExtendedOp | arith.MulExtendedBase):
        return [field.name for field in FIELDS[type(op)].results]
    return (op.name.removeprefix("memref."),) if op.name in _NAMED_MEMREFS else ()


_NAMED_MEMREFS = ("memref.alloc", "memref.cast", "memref.subview", "memref.reinterpret_cast")


# builtin and func


def _parse_module(parsed: Parsed) -> None:
    if (symbol := parsed.parser.parse_optional_symbol_name()) is not None:
        parsed.properties["sym_name"] = symbol
    if parsed.parser.parse_optional_keyword("attributes"):
        parsed.read("attr-dict")
    region = parsed.parser.parse_region()
    parsed.regions.append(region if region.blocks else Region(Block()))


def _print_module(printer: Printer, op: ModuleOp) -> None:
    if op.sym_name is not None:
        printer.print_string(" ")
        printer.print_symbol_name(op.sym_name.data)
    printer.print_op_attributes(op.attributes, print_keyword=True)
    printer.print_string(" ")
    printer.print_region(op.body, print_empty_block=False)


def _parse_function(parsed: Parsed) -> None:
    parser = parsed.parser
    if visibility := parser.parse_optional_keyword_in(VISIBILITIES):
        parsed.properties["sym_visibility"] = StringAttr(visibility)
    parsed.properties["sym_name"] = parser.parse_symbol_name()
    inputs = parser.parse_comma_separated_list(parser.Delimiter.PAREN, lambda: _parse_parameter(parser))
    outputs: list[_Parameter] = []
    if parser.parse_optional_characters("->"):
        listed = parser.parse_optional_comma_separated_list(
            parser.Delimiter.PAREN, lambda: _parse_parameter(parser)
        )
        outputs = [(None, parser.parse_type(), {})] if listed is None else listed
    parsed.properties["function_type"] = FunctionType.from_lists(
        [p[1] for p in inputs], [p[1] for p in outputs]
    )
    for key, parameters in (("arg_attrs", inputs), ("res_attrs", outputs)):
        if any(attributes for *_, attributes in parameters):
            parsed.properties[key] = ArrayAttr([DictionaryAttr(each) for *_, each in parameters])
    if parser.parse_optional_keyword("attributes"):
        parsed.read("attr-dict")
    arguments = [argument for argument, *_ in inputs if argument is not None]
    if parsed.peek() == "{" and 0 < len(arguments) < len(inputs):
        parser.raise_error("expected a name for every argument of a function with a body", parsed.start)
    body = parser.parse_optional_region(arguments or None)
    if body is not None and body.first_block is None:
        parser.raise_error("expected a function body that is not empty", parsed.start)
    parsed.regions.append(body or Region())


def _parse_parameter(parser: Parser) -> _Parameter:
    argument = parser.parse_optional_argument()
    type_ = parser.parse_type() if argument is None else argument.type
    attributes = parser.parse_optional_attr_dict()
    if (location := parser.parse_optional_location()) is not None and argument is not None:
        argument.location = location
    return argument, type_, attributes


def _print_function(printer: Printer, op: FuncOp) -> None:
    printer.print_string(f" {op.sym_visibility.data} " if op.sym_visibility else " ")
    printer.print_symbol_name(op.sym_name.data)
    inputs, outputs = op.function_type.inputs.data, op.function_type.outputs.data
    _print_parameters(printer, inputs, op.arg_attrs, () if op.is_declaration else op.args)
    printer.print_string(" -> " if outputs else "")
    if len(outputs) == 1 and op.res_attrs is None:
        printer.print_attribute(outputs[0])
    elif outputs:
        _print_parameters(printer, outputs, op.res_attrs, ())
    printer.print_op_attributes(op.attributes, print_keyword=True)
    if not op.is_declaration:
        printer.print_string(" ")
        printer.print_region(op.body, print_entry_block_args=False)


def _print_parameters(
    printer: Printer,
    types: Sequence[Attribute],
    attributes: ArrayAttr[DictionaryAttr] | None,
    values: Sequence[SSAValue],
) -> None:
    printer.print_string("(")
    for index, type_ in enumerate(types):
        printer.print_string(", " if index else "")
        if values:
            printer.print_ssa_value(values[index])
            printer.print_string(": ")
        printer.print_attribute(type_)
        printer.print_op_attributes({} if attributes is None else attributes.data[index].data)
    printer.print_string(")")


# scf and cf


def with_yield(region: Region) -> Region:
    """A yield of nothing may be left out."""
    block = region.last_block
    if block is not None and (block.last_op is None or not is_terminator(block.last_op)):
        link(block, new_op(scf.YieldOp, (), (), {}, {}))
    return region


def _parse_result_types(parser: Parser) -> list[Attribute]:
    if not parser.parse_optional_characters("->"):
        return []
    listed = parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, parser.parse_type)
    return [parser.parse_type()] if listed is None else list(listed)


def _parse_assignments(parsed: Parsed, field: str) -> list[Parser.UnresolvedArgument]:
    """`(%a = %x, ...)`: the names are returned, and the values go to an operand field."""
    parser, values = parsed.parser, []

    def assignment() -> Parser.UnresolvedArgument:
        name = parser.parse_argument(expect_type=False)
        parser.parse_characters("=")
        values.append(parser.parse_unresolved_operand())
        return name

    parsed.operands[field] = values
    return parser.parse_comma_separated_list(parser.Delimiter.PAREN, assignment)


def _print_assignments(printer: Printer, names: Sequence[SSAValue], values: Sequence[SSAValue]) -> None:
    with printer.in_parens():
        pairs = zip(names, values, strict=True)
        printer.print_list(pairs, lambda pair: printer.print_list(pair, printer.print_ssa_value, " = "))


def _print_body(printer: Printer, op: Operation, region: Region) -> None:
    printer.print_region(region, print_entry_block_args=False, print_block_terminators=bool(op.results))


def _parse_for(parsed: Parsed) -> None:
    parser = parsed.parser
    names = [parser.parse_argument(expect_type=False)]
    parsed.read("= $lb to $ub step $step")
    names += _parse_assignments(parsed, "iter_args") if parser.parse_optional_keyword("iter_args") else []
    parsed.types["iter_args"] = parsed.types["res"] = types = _parse_result_types(parser)
    if len(types) != len(names) - 1:
        parser.raise_error(f"expected {len(names) - 1} types, one for each of iter_args, got {len(types)}")
    parsed.types["lb"] = [parser.parse_type() if parser.parse_optional_characters(":") else INDEX_TYPE]
    arguments = [name.resolve(t) for name, t in zip(names, [*parsed.types["lb"], *types], strict=True)]
    parsed.regions.append(with_yield(parser.parse_region(arguments)))
    parsed.read("attr-dict")


def _print_for(printer: Printer, op: scf.ForOp) -> None:
    induction, *carried = op.body.block.args
    printer.print_string(" ")
    printer.print_ssa_value(induction)
    write(printer, op, " = $lb to $ub step $step")
    if carried:
        printer.print_string(" iter_args")
        _print_assignments(printer, carried, op.iter_args)
        printer.print_string(f" -> {types_text(op.result_types)}")
    printer.print_string(" " if op.lb.type == INDEX_TYPE else f"  : {text_of(op.lb.type)} ")
    _print_body(printer, op, op.body)
    write(printer, op, "attr-dict")


def _parse_if(parsed: Parsed) -> None:
    parser = parsed.parser
    parsed.read("$cond")
    parsed.types["output"] = _parse_result_types(parser)
    parsed.regions.append(with_yield(parser.parse_region(())))
    parsed.regions.append(
        with_yield(parser.parse_region(()) if parser.parse_optional_keyword("else") else Region())
    )
    parsed.read("attr-dict")


def _print_if(printer: Printer, op: scf.IfOp) -> None:
    write(printer, op, " $cond [?-> (type(output)) ?]")
    _print_body(printer, op, op.true_region)
    if op.false_region.blocks:
        printer.print_string(" else ")
        _print_body(printer, op, op.false_region)
    write(printer, op, "attr-dict")


def _parse_while(parsed: Parsed) -> None:
    parser = parsed.parser
    names = _parse_assignments(parsed, "arguments") if parsed.peek() == "(" else []
    parser.parse_characters(":")
    start, signature = parser.pos, parser.parse_function_type()
    inputs = signature.inputs.data
    if len(inputs) != len(names):
        parser.raise_error(f"expected {len(names)} input types, one for each value, got {len(inputs)}", start)
    parsed.types |= {"arguments": inputs, "res": signature.outputs.data}
    parsed.regions.append(parser.parse_region([n.resolve(t) for n, t in zip(names, inputs, strict=True)]))
    parser.parse_characters("do")
    parsed.regions.append(parser.parse_region())
    if parser.parse_optional_keyword("attributes"):
        parsed.read("attr-dict")


def _print_while(printer: Printer, op: scf.WhileOp) -> None:
    if op.arguments:
        printer.print_string(" ")
        _print_assignments(printer, op.before_region.block.args, op.arguments)
    printer.print_string(" : ")
    printer.print_function_type(op.operand_types, op.result_types)
    printer.print_string(" ")
    printer.print_region(op.before_region, print_entry_block_args=False)
    printer.print_string(" do ")
    printer.print_region(op.after_region)
    printer.print_op_attributes(op.attributes, print_keyword=True)


def _parse_execute_region(parsed: Parsed) -> None:
    parsed.types["outs"] = _parse_result_types(parsed.parser)
    parsed.regions.append(parsed.parser.parse_region())
    parsed.read("attr-dict")


def _print_execute_region(printer: Printer, op: scf.ExecuteRegionOp) -> None:
    write(printer, op, " -> (type(outs)) " if len(op.outs) > 1 else "[? -> type(outs)?] ")
    printer.print_region(op.region)
    write(printer, op, "attr-dict")


def _parse_index_switch(parsed: Parsed) -> None:
    parser, cases = parsed.parser, []
    parsed.read("$arg attr-dict")
    types = _parse_result_types(parser)
    while types and parser.parse_optional_characters(","):
        types.append(parser.parse_type())
    while parser.parse_optional_keyword("case"):
        cases.append(unwrap(INT64.parse(parser)))
        parsed.regions.append(with_yield(parser.parse_region(())))
    parsed.read("default")
    parsed.regions.insert(0, with_yield(parser.parse_region(())))
    parsed.types["output"], parsed.properties["cases"] = types, INT64_ARRAY.wrap(cases)


def _print_index_switch(printer: Printer, op: scf.IndexSwitchOp) -> None:
    write(printer, op, " $arg attr-dict[? -> type(output)?] ", elided=["cases"])
    for case, region in zip(op.cases.get_values(), op.case_regions, strict=True):
        printer.print_string(f"\ncase {case} ")
        printer.print_region(region)
    printer.print_string("\ndefault ")
    printer.print_region(op.default_region, print_block_terminators=bool(op.results))


def _parse_switch(parsed: Parsed) -> None:
    parser, cases, counts = parsed.parser, [], []
    operands: list[UnresolvedOperand] = []
    types: list[Attribute] = []
    parsed.read("$flag : type(flag), [default:")
    if not isinstance(flag := parsed.types["flag"][0], IntegerType) or dtype_of(flag) is None:
        parser.raise_error("'cf.switch' op expects flag to be a signless integer", parsed.start)
    parsed.successors.append(parser.parse_successor())
    parsed.read("[?($default_operands : type(default_operands))?]")
    while parser.parse_optional_characters(","):
        start, case, bits = parser.pos, parser.parse_integer(allow_boolean=False), flag.bitwidth
        if not -(2 ** (bits - 1)) <= case < 2**bits:
            parser.raise_error(f"{case} does not fit in {flag}", start)
        cases.append(read_as(wrapped(case, bits), bits, False))
        parser.parse_characters(":")
        parsed.successors.append(parser.parse_successor())
        parsed.read("[?($case_operands : type(case_operands))?]")
        counts.append(len(parsed.operands.get("case_operands", ())))
        operands += parsed.operands.pop("case_operands", ())
        types += parsed.types.pop("case_operands", ())
    parsed.read("] attr-dict")
    parsed.operands["case_operands"], parsed.types["case_operands"] = operands, types
    parsed.properties["case_operand_segments"] = segment_sizes(tuple(counts))
    if cases:
        parsed.properties["case_values"] = DenseIntOrFPElementsAttr.from_list(
            VectorType(flag, [len(cases)]), cases
        )


def _print_switch(printer: Printer, op: cf.SwitchOp) -> None:
    write(printer, op, " $flag : type(flag), [")
    labels = ["default", *(case % 2 ** dtype(op.flag).bits for case in switch_cases(op))]
    for label, (block, values) in zip(labels, branch_edges(op), strict=True):
        printer.print_string(f"{'' if label == 'default' else ','}\n  {label}: ")
        printer.print_block_name(block)
        if values:
            printer.print_string("(")
            printer.print_list(values, printer.print_ssa_value)
            printer.print_string(f" : {', '.join(text_of(value.type) for value in values)})")
    printer.print_string("\n]" if labels[1:] else "]")
    write(printer, op, "attr-dict", elided=["case_values", "case_operand_segments"])


_CASTS = (
    arith.ExtFOp, arith.TruncFOp, arith.ExtSIOp, arith.ExtUIOp, arith.TruncIOp, arith.BitcastOp,
    arith.SIToFPOp, arith.UIToFPOp, arith.FPToSIOp, arith.FPToUIOp,
)  # fmt: skip
_FORMATS = {  # by name, as their dialect loads on demand
    "memref.alloc": "() attr-dict : type(memref)",
    "memref.cast": " $source attr-dict : type(source) to type(dest)",
}
PARSERS: dict[type[Operation], Callable[[Parsed], None]] = {
    **dict.fromkeys((arith.CmpiOp, arith.CmpfOp), _parse_comparison),
    **dict.fromkeys(_CASTS, _parse_cast),
    arith.ConstantOp: _parse_constant,
    arith.SelectOp: _parse_select,
    ModuleOp: _parse_module,
    FuncOp: _parse_function,
    scf.ForOp: _parse_for,
    scf.IfOp: _parse_if,
    scf.WhileOp: _parse_while,
    scf.ExecuteRegionOp: _parse_execute_region,
    scf.IndexSwitchOp: _parse_index_switch,
    cf.SwitchOp: _parse_switch,
}
_PRINTERS: dict[type[Operation], Callable[[Printer, Any], None]] = {
    **dict.fromkeys((arith.CmpiOp, arith.CmpfOp), _print_comparison),
    ModuleOp: _print_module,
    FuncOp: _print_function,
    scf.ForOp: _print_for,
    scf.IfOp: _print_if,
    scf.WhileOp: _print_while,
    scf.ExecuteRegionOp: _print_execute_region,
    scf.IndexSwitchOp: _print_index_switch,
    cf.SwitchOp: _print_switch,
}


def parser_of(cls: type[Operation]) -> Callable[[Parsed], None] | None:
    syntax = _FORMATS.get(cls.name)
    return (lambda parsed: parsed.read(syntax)) if syntax else PARSERS.get(cls)


def printer_of(cls: type[Operation]) -> Callable[[Printer, Any], None] | None:
    syntax = _FORMATS.get(cls.name)
    return (lambda printer, op: write(printer, op, syntax)) if syntax else _PRINTERS.get(cls)
