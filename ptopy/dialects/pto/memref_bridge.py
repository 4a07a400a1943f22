"""Two ops with which IR from before PTOAS 0.60 made tiles out of memrefs. The parser rewrites both."""

from xdsl.dialects.builtin import DictionaryAttr, StringAttr
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import MEMREF, PtoOp
from ptopy.dialects.utils.constraints import I64, INDEX
from ptopy.dialects.utils.fields import operand_def, opt_prop_def, result_def, var_operand_def
from ptopy.dialects.utils.format import Parsed
from ptopy.dialects.utils.properties import Kind


@irdl_op_definition
class PointerCastOp(PtoOp):
    """The buffer at an address of a local memory. Read as an `alloc_tile`."""

    name = "pto.pointer_cast"
    addr = operand_def(I64)
    result = result_def(MEMREF)

    SYNTAX = "($addr) attr-dict : type(result)"


@irdl_op_definition
class BindTileOp(PtoOp):
    """A buffer with a tile's layout and valid shape. Read as an `alloc_tile`."""

    name = "pto.bind_tile"
    source = operand_def(MEMREF)
    valid = var_operand_def(INDEX)
    result = result_def(MEMREF)
    config = opt_prop_def(Kind.of(DictionaryAttr, "a #pto.tile_buf_config"))

    SYNTAX = " $(source, valid) attr-dict : type(source) -> type(result)"

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parser = parsed.parser

        def entry() -> tuple[str, StringAttr]:
            key = parser.parse_identifier()
            parser.parse_characters("=")
            if not parsed.peek().startswith("#pto."):
                return key, StringAttr(str(parser.parse_integer()))
            parser.parse_characters(parsed.peek())
            with parser.in_angle_brackets():
                return key, StringAttr(parser.parse_identifier())

        parsed.read("$(source, valid)")
        if parsed.peek() == "{":
            parsed.read("{config =")
            parser.parse_characters("#pto.tile_buf_config")
            entries = parser.parse_comma_separated_list(parser.Delimiter.ANGLE, entry)
            parsed.properties["config"] = DictionaryAttr(dict(entries))
            parsed.read("}")
        parsed.read(": type(source) -> type(result)")
