"""Printing and stopping. The device prints only if the C++ is built with -D_DEBUG --cce-enable-print."""

from __future__ import annotations

import re

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, VIEW, PtoOp, TileOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.rules import dtypes, in_space, same_dtype
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.vector.base import INTEGERS
from ptopy.dialects.utils.attributes import text_of
from ptopy.dialects.utils.constraints import SCALAR
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_operand_def, opt_prop_def, prop_def
from ptopy.dialects.utils.properties import STRING
from ptopy.target import Arch, Space

_CONVERSION = r"%[-+ #0]*\d*(?:\.\d*)?(?:hh?|ll?|[jztL])?(.?)"


def _printable_space(op: TPrintOp, arch: Arch) -> None:
    """The Cube core's tiles go through `tmp` in GM."""
    if not isinstance(op.src.type, TileBufType):
        if op.tmp is not None:
            raise op.error(f"takes tmp only when src is a tile_buf, got {text_of(op.src.type)}")
    elif op.tmp is None:
        if (space := op.src.type.space) is not Space.VEC:
            raise op.error(
                f"expects src to be in vec, got {space}", "to print mat or acc, give a view as tmp"
            )
    else:
        in_space("src", Space.VEC, Space.ACC, *(() if arch.is_a5 else (Space.MAT,)))(op, arch)
        same_dtype("src tmp")(op, arch)


@irdl_op_definition
class TPrintOp(TileOp):
    """Print a tile or a view, once all earlier work of the core is complete"""

    name = "pto.tprint"
    src = operand_def(TILE | VIEW, READ)
    tmp = opt_operand_def(VIEW, WRITE)
    print_format = opt_prop_def(Enum[str]("print_format"), prop_name="printFormat")

    OUTS = ""
    RULES = [dtypes("src", f"{INTEGERS} f16 f32"), _printable_space]

    @property
    def scratch(self) -> SSAValue[TileBufType] | None:
        """`tmp` is in GM."""
        return None


@irdl_op_definition
class PrintOp(PtoOp):
    """Print a scalar as `printf` does"""

    name = "pto.print"
    scalar = operand_def(SCALAR)
    format = prop_def(STRING)

    SYNTAX = " ins($format, $scalar : type(scalar))attr-dict"

    def verify_op(self, arch: Arch) -> None:
        conversions = [match for match in re.finditer(_CONVERSION, self.format.data) if match[0] != "%%"]
        if len(conversions) > 1:
            raise self.error(f"expects at most one conversion in its format, got {len(conversions)}")
        for match in conversions:
            if not match[1] or match[1] not in "cdiouxXaAeEfFgG":
                raise self.error(f"expects a conversion for a number, such as %d or %f, got '{match[0]}'")


@irdl_op_definition
class TrapOp(PtoOp):
    """Stop the kernel with an error"""

    name = "pto.trap"
