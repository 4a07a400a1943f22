"""Single elements of a tile, read and written by the scalar unit."""

from xdsl.irdl import irdl_op_definition, traits_def

from ptopy.dialects.pto.base import TILE, TileOp
from ptopy.dialects.pto.rules import in_space, same_dtype
from ptopy.dialects.utils.constraints import INDEX, SCALAR
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, result_def
from ptopy.dialects.utils.traits import Removable
from ptopy.target import Pipe, Space


@irdl_op_definition
class TGetValOp(TileOp):
    """The element that lies `offset` elements from the start of src"""

    name = "pto.tgetval"
    src = operand_def(TILE, READ)
    offset = operand_def(INDEX)
    dst = result_def(SCALAR)

    SYNTAX = " ins($src, $offset : type(src, offset)) outs : type(dst)attr-dict"
    IGNORES_ROWS = True
    RUNS_ON = Pipe.S
    traits = traits_def(Removable())
    RULES = [in_space("src", Space.VEC), same_dtype("src dst")]


@irdl_op_definition
class TSetValOp(TileOp):
    """The element that lies `offset` elements from the start of dst = val"""

    name = "pto.tsetval"
    dst = operand_def(TILE, WRITE)
    offset = operand_def(INDEX)
    val = operand_def(SCALAR)

    IGNORES_ROWS = True
    RUNS_ON = Pipe.S
    KEEPS_DESTINATION = True
    RULES = [in_space("dst", Space.VEC), same_dtype("dst val")]
