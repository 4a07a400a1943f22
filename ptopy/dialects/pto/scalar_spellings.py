"""The scalar `pto.*` arithmetic of newer PTOAS. Each is read as the `arith` or `math` op it stands for."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ptopy.dialects import op_class
from ptopy.dialects.arith import Comparison, Constant
from ptopy.dialects.arith_meaning import RELATIONS
from ptopy.ir import INT64, Op, dtype_of
from ptopy.ir.format import Parsed, skip_promises

if TYPE_CHECKING:
    from xdsl.parser import Parser

# One op, or the ops for `signed` and for `unsigned`. They are in `arith` unless they name a dialect.
_MEANINGS = {
    **{
        name: name
        for name in [
            "addi",
            "subi",
            "muli",
            "addf",
            "subf",
            "mulf",
            "divf",
            "remf",
            "negf",
            "trunci",
            "select",
            "cmpf",
        ]
    },
    **{name: f"{name}i" for name in ("and", "or", "xor", "shl")},
    **{f"{name}i": f"{name}si {name}ui" for name in ("div", "rem", "max", "min", "ext")},
    "addui_extended": "addui_extended",
    "absf": "math.absf",
    "absi": "math.absi builtin.unrealized_conversion_cast",
    "ceildiv": "ceildivsi ceildivui",
    "cmpi": "cmpi cmpi",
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


def parse_spelled(name: str, parser: Parser) -> Op:
    """The rest of an op such as `pto.divi %a, %b signed : i32`."""
    short, start = name.removeprefix("pto."), parser.pos
    if short == "constant":
        return Constant.parse(parser)
    predicate = parser.parse_identifier() if short.startswith("cmp") else ""
    names = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_unresolved_operand)
    meanings = _MEANINGS[short].split()
    unsigned = len(meanings) == 2 and parser.parse_keyword_in(("signed", "unsigned")) == "unsigned"
    parsed = Parsed(_class_named(meanings[unsigned]), parser)
    if parsed.peek() in ("round", "sat", "nosat"):
        parser.raise_error(f"'{name}' op with a rounding or saturation mode has no C++ form")
    skip_promises(parsed)
    parsed.read("attr-dict")
    if "precisionType" in parsed.attributes and "default" not in str(parsed.attributes.pop("precisionType")):
        parser.raise_error(f"'{name}' op with high precision has no C++ form", start)
    types = _parse_types(parser)
    if short == "ftof" and _bits(types[0]) > _bits(types[-1]):
        parsed.cls = _class_named("truncf")
    _fill(parsed, name, names, types)
    if predicate:
        _set_predicate(parsed, predicate, "o" if short == "cmpf" else "u" if unsigned else "s", start)
    return parsed.build()


def _class_named(name: str) -> type[Op]:
    found = op_class(name if "." in name else f"arith.{name}")
    assert found is not None
    return found


def _bits(type_: Any) -> int:
    return dtype.bits if (dtype := dtype_of(type_)) else 0


def _parse_types(parser: Parser) -> list[Any]:
    """`: a`, `: a -> b` or `: a, b`."""
    parser.parse_characters(":")
    types = [parser.parse_type()]
    if parser.parse_optional_characters("->") or parser.parse_optional_characters(","):
        types.append(parser.parse_type())
    return types


def _fill(parsed: Parsed, name: str, names: list[Any], types: list[Any]) -> None:
    operands, results = parsed.cls.operand_fields, parsed.cls.result_fields
    if len(names) != len(operands):
        parsed.parser.raise_error(
            f"'{name}' op expects {len(operands)} operands, got {len(names)}", names[0].span
        )
    for field, operand in zip(operands, names, strict=True):
        parsed.operands[field.name] = [operand]
        parsed.types[field.name] = [field.constraint.only or types[0]]
    for field in results:
        parsed.types[field.name] = [field.constraint.only or types[-1 if len(results) == 1 else 0]]


def _set_predicate(parsed: Parsed, predicate: str, prefix: str, start: int) -> None:
    assert issubclass(parsed.cls, Comparison)
    known = parsed.cls.predicates
    full = prefix + predicate if predicate in RELATIONS and predicate not in known else predicate
    if full not in known or (prefix != "o" and predicate not in RELATIONS):
        parsed.parser.raise_error(f"expected one of the predicates {', '.join(RELATIONS)}", start)
    parsed.properties["predicate"] = INT64.wrap(known.index(full))
