"""Printing and stopping. The device prints only if the C++ is built with -D_DEBUG --cce-enable-print."""

from __future__ import annotations

import re
from typing import Any

from xdsl.ir import SSAValue

from ptopy.dialects.constraints import SCALAR
from ptopy.dialects.pto.base import TILE, VIEW, PtoOp, TileOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.rules import dtypes, in_space, same_dtype
from ptopy.dialects.pto.tile_type import TileType
from ptopy.dialects.pto.vector.base import INTEGERS
from ptopy.ir import READ, STRING, WRITE, Operand, OptionalOperand, OptionalProp, Prop, text_of
from ptopy.target import Arch, Space

_CONVERSION = r"%[-+ #0]*\d*(?:\.\d*)?(?:hh?|ll?|[jztL])?(.?)"


def _printable_space(op: Any, arch: Arch) -> None:
    """The Cube core's tiles go through `tmp` in GM."""
    if not isinstance(op.src.type, TileType):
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


class TPrint(TileOp):
    """Print a tile or a view, once all earlier work of the core is complete"""

    name = "pto.tprint"
    src = Operand(TILE | VIEW, READ)
    tmp = OptionalOperand(VIEW, WRITE)
    print_format = OptionalProp(Enum[str]("print_format"), key="printFormat")

    outs = ""
    rules = [dtypes("src", f"{INTEGERS} f16 f32"), _printable_space]

    @property
    def scratch(self) -> SSAValue[TileType] | None:
        """`tmp` is in GM."""
        return None


class Print(PtoOp):
    """Print a scalar as `printf` does"""

    name = "pto.print"
    scalar = Operand(SCALAR)
    format = Prop(STRING)

    syntax = " ins($format, $scalar : type(scalar))attr-dict"

    def check(self, arch: Arch) -> None:
        conversions = [match for match in re.finditer(_CONVERSION, self.format) if match[0] != "%%"]
        if len(conversions) > 1:
            raise self.error(f"expects at most one conversion in its format, got {len(conversions)}")
        for match in conversions:
            if not match[1] or match[1] not in "cdiouxXaAeEfFgG":
                raise self.error(f"expects a conversion for a number, such as %d or %f, got '{match[0]}'")


class Trap(PtoOp):
    """Stop the kernel with an error"""

    name = "pto.trap"
