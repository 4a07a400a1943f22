"""Loops and branches with no results, which most are. One pattern reads each header."""

import re
from collections.abc import Callable, Sequence

from xdsl.dialects.builtin import i1
from xdsl.dialects.scf import ForOp, IfOp
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.parser import Parser
from xdsl.utils.mlir_lexer import MLIRTokenKind as Kind

from ptopy.dialects.utils.attributes import INDEX_TYPE
from ptopy.dialects.utils.fields import SEGMENT_SIZES
from ptopy.syntax.attribute_parser import AttributeParser
from ptopy.syntax.internals import created
from ptopy.syntax.lexer import SUFFIX, Token
from ptopy.syntax.standard import with_yield

_FOR = re.compile(rf"(%{SUFFIX}) = %({SUFFIX}) to %({SUFFIX}) step %({SUFFIX}) (?=\{{)", re.ASCII).match
_IF = re.compile(rf"%({SUFFIX}) (?=\{{)", re.ASCII).match


def _for(parser: AttributeParser) -> Operation | None:
    match = _FOR(parser.text, parser.pos)
    if match is None or not (bounds := _values(parser, match.groups()[1:], INDEX_TYPE)):
        return None
    counter = Token(Kind.PERCENT_IDENT, match[1], match.end(1), parser.lexer.input)
    parser._resume_from(match.end())
    body = with_yield(parser.parse_region([Parser.Argument(counter, INDEX_TYPE)]))
    return _finished(parser, ForOp, bounds, [body])


def _if(parser: AttributeParser) -> Operation | None:
    match = _IF(parser.text, parser.pos)
    if match is None or not (condition := _values(parser, match.groups(), i1)):
        return None
    parser._resume_from(match.end())
    then = with_yield(parser.parse_region(()))
    otherwise = with_yield(parser.parse_region(())) if parser.parse_optional_keyword("else") else Region()
    return _finished(parser, IfOp, condition, [then, otherwise])


def _values(parser: Parser, names: Sequence[str], type_: Attribute) -> list[SSAValue]:
    """None at all, unless each is defined and has this type."""
    found = [
        values[0] for name in names if (values := parser.ssa_values.get(name)) and values[0].type is type_
    ]
    return found if len(found) == len(names) else []


def _finished(
    parser: Parser, cls: type[Operation], operands: list[SSAValue], regions: list[Region]
) -> Operation:
    attributes = parser.parse_optional_attr_dict()
    attributes.pop(SEGMENT_SIZES, None)
    return created(cls, operands, (), {}, attributes, regions)


# Each stands after the op's name. It gives None, and reads nothing, for any other text.
USUAL_REGIONS: dict[str, Callable[[AttributeParser], Operation | None]] = {ForOp.name: _for, IfOp.name: _if}
