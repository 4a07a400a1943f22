"""Reading and printing IR exactly as MLIR 19 does."""

from __future__ import annotations

from ptopy.ir import Op
from ptopy.syntax.parser import parse_source

__all__ = ["parse_source", "print_ir"]


def print_ir(op: Op, *, generic: bool = False, locations: bool = False, names: bool = False) -> str:
    """With `names`, values keep theirs, where MLIR would number them."""
    from ptopy.syntax.printer import Printer  # compiling to C++ does without it

    return Printer(op, generic, locations, names).text()
