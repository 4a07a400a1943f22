"""The means by which an op writes its C++: expressions, names and statements."""

from ptopy.backend.cpp.expr import Expr, binary, call, cast, conditional, literal, string_literal, unary
from ptopy.backend.cpp.writer import View, Writer

__all__ = [
    "Expr",
    "View",
    "Writer",
    "binary",
    "call",
    "cast",
    "conditional",
    "literal",
    "string_literal",
    "unary",
]
