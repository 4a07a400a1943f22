"""Other names for ops, from newer and older PTOAS. Each is read as the op that it stands for."""

from xdsl.dialects import arith
from xdsl.ir import Attribute, Block, Operation
from xdsl.parser import Parser, UnresolvedOperand

from ptopy.dialects.arith_meaning import RELATIONS
from ptopy.dialects.scalars import FLOAT_PREDICATES, INTEGER_PREDICATES
from ptopy.dialects.standard import OPS, op_named
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.editing import replace_uses
from ptopy.dialects.utils.fields import FIELDS
from ptopy.dialects.utils.format import Parsed, skip_promises
from ptopy.dialects.utils.packed import lane_type
from ptopy.dialects.utils.properties import INT64, STRING
from ptopy.syntax.standard import PARSERS

# One op, or the ops for `signed` and for `unsigned`. They are in `arith` unless they name a dialect.
_SCALAR = {
    **{name: name for name in "addi subi muli addf subf mulf divf remf negf trunci select cmpf".split()},
    **{name: f"{name}i" for name in ("and", "or", "xor", "shl")},
    **{f"{name}i": f"{name}si {name}ui" for name in ("div", "rem", "max", "min", "ext")},
    "addui_extended": "addui_extended",
    "absf": "math.absf",
    "absi": "math.absi builtin.unrealized_conversion_cast",
    "ceildiv": "ceildivsi ceildivui",
    "cmpi": "cmpi cmpi",
    "constant": "constant",
    "floordiv": "floordivsi divui",
    "ftof": "extf",
    "ftoi": "fptosi fptoui",
    "index_cast": "index_cast index_castui",
    "itof": "sitofp uitofp",
    "maxf": "maxnumf",
    "maximum": "maximumf",
    "minf": "minnumf",
    "minimum": "minimumf",
    "mul_extended": "mulsi_extended mului_extended",
    "shr": "shrsi shrui",
}
SCALAR_SPELLINGS = {f"pto.{name}": meanings.split() for name, meanings in _SCALAR.items()}
# PTOAS 0.60 folded these into others, and PyPTO still prints them.
OLDER_SPELLINGS = {
    "pto.tfillpad_expand": ("pto.tfillpad", "ins($src : type(src)) outs($dst : type(dst)) attr-dict"),
    "pto.tmov.fp": ("pto.tmov", "ins($src, $fp : type(src, fp)) outs($dst : type(dst)) attr-dict"),
}
_RENAMED = {
    **OLDER_SPELLINGS,
    "pto.pipe_barrier": ("pto.barrier", "$drained attr-dict"),
}  # as its manual has it
_STRICT_SCOPE = "pto.strict_vecscope"
# Newer PTOAS tells a warp's reductions of integers from those of floats.
_REDUCTIONS = {f"pto.redux_{how}{kind}": f"pto.redux_{how}" for how in ("add", "max", "min") for kind in "if"}
SPELLINGS = {*SCALAR_SPELLINGS, *_RENAMED, *_REDUCTIONS, _STRICT_SCOPE}
_CONVERSIONS = {"pto.ftof": "r", "pto.itof": "r", "pto.ftoi": "z"}  # and the rounding that each implies


def parse_spelled(name: str, parser: Parser) -> Operation:
    """The rest of an op such as `pto.divi %a, %b signed : i32`."""
    if name == _STRICT_SCOPE:
        return _parse_strict_scope(parser)
    if name in _REDUCTIONS:
        return parser.ctx.get_op(_REDUCTIONS[name]).parse(parser)
    if name in _RENAMED:
        successor, syntax = _RENAMED[name]
        parsed = Parsed(parser.ctx.get_op(successor), parser)
        parsed.read(syntax)
        return parsed.build()
    classes = [op_named(each) or OPS[f"arith.{each}"] for each in SCALAR_SPELLINGS[name]]
    parsed = Parsed(classes[0], parser)
    if parsed.cls is arith.ConstantOp:
        PARSERS[parsed.cls](parsed)
    else:
        _parse_scalar(parsed, name, classes)
    return parsed.build()


def _parse_strict_scope(parser: Parser) -> Operation:
    """A vector scope that takes the values around it as arguments, which become those values."""
    parsed = Parsed(parser.ctx.get_op("pto.vecscope"), parser)
    names = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parser.parse_unresolved_operand)
    parsed.regions.append(body := parser.parse_region())
    parsed.read("attr-dict :")
    signature = parser.parse_function_type()
    values = parser.resolve_operands(names, signature.inputs.data, parsed.start)
    if not body.blocks:
        body.add_block(Block())
    block = body.blocks[0]
    if block.arg_types != signature.inputs.data or signature.outputs.data:
        message = f"'{_STRICT_SCOPE}' op expects a block argument like each operand, and no results"
        parser.raise_error(message, parsed.start)
    for argument, value in zip(block.args, values, strict=True):
        replace_uses(argument, value)
        block.erase_arg(argument)
    return parsed.build()


def _parse_scalar(parsed: Parsed, name: str, classes: list[type[Operation]]) -> None:
    parser, is_float = parsed.parser, parsed.cls is arith.CmpfOp
    predicate = parser.parse_identifier() if is_float or parsed.cls is arith.CmpiOp else ""
    names = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_unresolved_operand)
    unsigned = len(classes) == 2 and parser.parse_keyword_in(("signed", "unsigned")) == "unsigned"
    parsed.cls = classes[unsigned]
    if name in _CONVERSIONS and parsed.peek() in ("round", "sat", "nosat"):
        _parse_modes(parsed, name, ("signed", "unsigned")[unsigned] if len(classes) == 2 else None)
    skip_promises(parsed)
    parsed.read("attr-dict :")
    if "precisionType" in parsed.attributes and "default" not in str(parsed.attributes.pop("precisionType")):
        parser.raise_error(f"'{name}' op with high precision has no C++ form", parsed.start)
    types: list[Attribute] = [parser.parse_type()]
    if parser.parse_optional_characters("->") or parser.parse_optional_characters(","):
        types.append(parser.parse_type())
    source, target = dtype_of(lane_type(types[0])), dtype_of(lane_type(types[-1]))
    if parsed.cls is arith.ExtFOp and source and target and source.bits > target.bits:
        parsed.cls = arith.TruncFOp
    _fill(parsed, name, names, types)
    if predicate:
        known, prefix = (FLOAT_PREDICATES, "o") if is_float else (INTEGER_PREDICATES, "su"[unsigned])
        full = prefix + predicate if predicate in RELATIONS and predicate not in known else predicate
        if full not in known or not (is_float or predicate in RELATIONS):
            parser.raise_error(f"expected one of the predicates {', '.join(RELATIONS)}", parsed.start)
        parsed.properties["predicate"] = INT64.wrap(known.index(full))


def _parse_modes(parsed: Parsed, name: str, signedness: str | None) -> None:
    """A conversion with a mode is SIMT's."""
    parsed.cls = parsed.parser.ctx.get_op("pto.convert")
    parsed.read("[? round($rounding)?]")
    saturation = parsed.parser.parse_optional_keyword_in(("sat", "nosat")) or "nosat"
    implied = {"rounding": _CONVERSIONS[name], "saturation": saturation, "signedness": signedness}
    parsed.properties = {key: STRING.wrap(word) for key, word in implied.items() if word} | parsed.properties


def _fill(parsed: Parsed, name: str, names: list[UnresolvedOperand], types: list[Attribute]) -> None:
    operands, results = FIELDS[parsed.cls].operands, FIELDS[parsed.cls].results
    if len(names) != len(operands):
        message = f"'{name}' op expects {len(operands)} operands, got {len(names)}"
        parsed.parser.raise_error(message, names[0].span)
    for field, operand in zip(operands, names, strict=True):
        parsed.operands[field.name], parsed.types[field.name] = [operand], [field.constraint.only or types[0]]
    for field in results:
        parsed.types[field.name] = [field.constraint.only or types[-1 if len(results) == 1 else 0]]
