"""Two ops with which IR from before PTOAS 0.60 made tiles out of memrefs. The parser rewrites both."""

from __future__ import annotations

from xdsl.dialects.builtin import DictionaryAttr, StringAttr

from ptopy.dialects.constraints import I64, INDEX
from ptopy.dialects.pto.base import MEMREF, PtoOp
from ptopy.ir import Kind, Operand, Operands, OptionalProp, Result
from ptopy.ir.format import Parsed


class PointerCast(PtoOp):
    """The buffer at an address of a local memory. Read as an `alloc_tile`."""

    name = "pto.pointer_cast"
    addr = Operand(I64)
    result = Result(MEMREF)

    syntax = "($addr) attr-dict : type(result)"


class BindTile(PtoOp):
    """A buffer with a tile's layout and valid shape. Read as an `alloc_tile`."""

    name = "pto.bind_tile"
    source = Operand(MEMREF)
    valid = Operands(INDEX)
    result = Result(MEMREF)
    config = OptionalProp(Kind[DictionaryAttr]("a #pto.tile_buf_config", DictionaryAttr))

    syntax = " $(source, valid) attr-dict : type(source) -> type(result)"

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
