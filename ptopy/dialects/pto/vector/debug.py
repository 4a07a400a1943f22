"""Printing and stopping. The device prints only if the C++ is built with -D_DEBUG --cce-enable-print."""

from __future__ import annotations

import re

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, VIEW, PtoOp, TileOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.rules import dtypes, in_space, same_dtype
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.types import element_count
from ptopy.dialects.pto.vector.base import INTEGERS
from ptopy.dialects.utils.attributes import text_of
from ptopy.dialects.utils.constraints import SCALAR
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_operand_def, opt_prop_def, prop_def
from ptopy.dialects.utils.properties import STRING
from ptopy.target import Arch, Core, Pipe, Space

_CONVERSION = r"%[-+ #0]*\d*(?:\.\d*)?(?P<length>hh?|ll?|[jztL])?(?P<kind>.?)"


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


def _goes_through_tmp(op: TPrintOp, arch: Arch) -> None:
    src = op.src.type
    if op.tmp is None or not isinstance(src, TileBufType):
        return
    if src.space is Space.VEC:
        raise op.error("prints tmp after a tile in vec, but never copies the tile there", "leave tmp out")
    if (room := element_count(op.tmp.type.shape)) is not None and room < src.rows * src.cols:
        raise op.error(f"copies all {src.rows * src.cols} elements of src to tmp, which has {room}")


@irdl_op_definition
class TPrintOp(TileOp):
    """Print a tile or a view, once all earlier work of the core is complete"""

    name = "pto.tprint"
    src = operand_def(TILE | VIEW, READ)
    tmp = opt_operand_def(VIEW, WRITE)
    print_format = opt_prop_def(Enum[str]("print_format"), prop_name="printFormat")

    OUTS = ""
    RULES = [dtypes("src", f"{INTEGERS} f16 f32"), _printable_space]
    LINTS = [_goes_through_tmp]

    def pipe(self, arch: Arch) -> Pipe:
        """The scalar unit prints, after a full barrier (a2a3/TPrint.hpp). The Cube core has no V for it."""
        return Pipe.S if self.src.type.space.core is Core.CUBE else Pipe.V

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

    def conversions(self) -> list[re.Match[str]]:
        return [match for match in re.finditer(_CONVERSION, self.format.data) if match[0] != "%%"]

    def verify_op(self, arch: Arch) -> None:
        conversions = self.conversions()
        if len(conversions) > 1:
            raise self.error(f"expects at most one conversion in its format, got {len(conversions)}")
        for match in conversions:
            if not match["kind"] or match["kind"] not in "cdiouxXaAeEfFgG":
                raise self.error(f"expects a conversion for a number, such as %d or %f, got '{match[0]}'")


@irdl_op_definition
class TrapOp(PtoOp):
    """Stop the kernel with an error"""

    name = "pto.trap"
