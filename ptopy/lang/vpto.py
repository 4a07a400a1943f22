"""Work in A5's vector registers: `from ptopy.lang import vpto`. Only the names in `__all__` are public.

docs/vpto.md is the manual.
"""

from ptopy.lang.register_memory import pointer
from ptopy.lang.registers import Register, arange, binary, scope, unary, where
from ptopy.lang.scalars import Number

__all__ = ["arange", "exp", "exp_diff", "log", "maximum", "minimum", "pointer", "scope", "sqrt", "where"]


def exp(x: Register) -> Register:
    return unary("vexp", x)


def log(x: Register) -> Register:
    return unary("vln", x)


def sqrt(x: Register) -> Register:
    return unary("vsqrt", x)


def maximum(a: Register | Number, b: Register | Number) -> Register:
    return binary("vmax", a, b)


def minimum(a: Register | Number, b: Register | Number) -> Register:
    return binary("vmin", a, b)


def exp_diff(a: Register, b: Register) -> Register:
    """exp(a - b) in one instruction, on f32."""
    return binary("vexpdif", a, b, part="ODD")
