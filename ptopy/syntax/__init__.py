"""Reading and printing IR exactly as MLIR 19 does."""

from xdsl.ir import Operation

from ptopy.syntax.parser import parse_source
from ptopy.syntax.printer import Printer

__all__ = ["parse_source", "print_ir"]


def print_ir(op: Operation, *, generic: bool = False, locations: bool = False, names: bool = False) -> str:
    """With `names`, values keep theirs, where MLIR would number them."""

    return Printer(op, generic, locations, names).text()
