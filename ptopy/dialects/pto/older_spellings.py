"""Ops that PTOAS 0.60 has folded into others, and that PyPTO still prints. Each is read as its successor."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ptopy.dialects.pto.moves import TMov
from ptopy.dialects.pto.vector.fills import TFillPad
from ptopy.ir import Op
from ptopy.ir.format import Parsed

if TYPE_CHECKING:
    from xdsl.parser import Parser

_SUCCESSORS: dict[str, tuple[type[Op], str]] = {
    "pto.tfillpad_expand": (TFillPad, TFillPad.syntax),
    "pto.tmov.fp": (TMov, "ins($src, $fp : type(src, fp)) outs($dst : type(dst)) attr-dict"),
}


def parse_spelled(name: str, parser: Parser) -> Op:
    successor, syntax = _SUCCESSORS[name]
    parsed = Parsed(successor, parser)
    parsed.read(syntax)
    return parsed.build()
