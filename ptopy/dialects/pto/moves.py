"""Copies between the local memories."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import SSAValue

from ptopy.cpp import Writer
from ptopy.dialects.constraints import I64, INDEX
from ptopy.dialects.pto.base import TILE
from ptopy.dialects.pto.fixpipe import LocalCopy
from ptopy.dialects.pto.rules import legal_copy
from ptopy.ir import READ, WRITE, Operand, OptionalOperand


class TMov(LocalCopy):
    """Copy a tile to another memory or layout."""

    name = "pto.tmov"
    src = Operand(TILE, READ)
    dst = Operand(TILE, WRITE)
    fp = OptionalOperand(TILE, READ)
    pre_quant_scalar = OptionalOperand(I64)

    syntax = " ins($src : type(src)[?, $fp : type(fp)?]) outs($dst : type(dst)) attr-dict"
    rules = [legal_copy]


class TExtract(LocalCopy):
    """Fill a tile from the window of a larger one that starts at a row and a column."""

    name = "pto.textract"
    src = Operand(TILE, READ)
    index_row = Operand(INDEX)
    index_col = Operand(INDEX)
    dst = Operand(TILE, WRITE)
    fp = OptionalOperand(TILE, READ)
    pre_quant_scalar = OptionalOperand(I64)

    syntax = (
        " ins($(src, index_row, index_col, pre_quant_scalar) : type(src, index_row, index_col, pre_quant_scalar)"
        "[? fp $fp : type(fp)?]) outs($dst : type(dst)) attr-dict"
    )
    rules = [legal_copy]

    def arguments(self, cpp: Writer) -> Sequence[SSAValue | None]:
        return self.dst, self.src, self.scale, self.index_row, self.index_col
