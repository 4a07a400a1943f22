"""Single elements of a tile, read and written by the scalar unit."""

from __future__ import annotations

from ptopy.dialects.constraints import INDEX, SCALAR
from ptopy.dialects.pto.base import TILE, TileOp
from ptopy.dialects.pto.rules import in_space, same_dtype
from ptopy.ir import READ, WRITE, Operand, Result
from ptopy.target import Pipe, Space


class TGetVal(TileOp):
    """The element that lies `offset` elements from the start of src"""

    name = "pto.tgetval"
    src = Operand(TILE, READ)
    offset = Operand(INDEX)
    dst = Result(SCALAR)

    syntax = " ins($src, $offset : type(src, offset)) outs : type(dst)attr-dict"
    ignores_rows = True
    runs_on = Pipe.S
    removable = True
    rules = [in_space("src", Space.VEC), same_dtype("src dst")]


class TSetVal(TileOp):
    """The element that lies `offset` elements from the start of dst = val"""

    name = "pto.tsetval"
    dst = Operand(TILE, WRITE)
    offset = Operand(INDEX)
    val = Operand(SCALAR)

    ignores_rows = True
    runs_on = Pipe.S
    keeps_destination = True
    rules = [in_space("dst", Space.VEC), same_dtype("dst val")]
