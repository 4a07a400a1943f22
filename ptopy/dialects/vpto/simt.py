"""Launching threads on a Vector core, and what they run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ptopy.dialects.builtin import Module
from ptopy.dialects.constraints import ANY, I32, check_types, types_text
from ptopy.dialects.functions import find_function
from ptopy.dialects.pto.rules import a5_only
from ptopy.dialects.pto.types import BufferType
from ptopy.dialects.vpto.base import MicroOp
from ptopy.ir import SYMBOL, Operand, Operands, Phase, Prop, Result, parent_of
from ptopy.ir.format import Parsed, write
from ptopy.target import Arch, Core, Pipe

if TYPE_CHECKING:
    from xdsl.printer import Printer

SIMT_ENTRY = "pto.simt_entry"


class SimtOp(MicroOp):
    owner = Core.VECTOR
    rules = [a5_only]


class SimtLaunch(SimtOp):
    """Run a `pto.simt_entry` function on x * y * z threads. It may touch all that it is given."""

    name = "pto.simt_launch"
    x, y, z = (Operand(I32) for _ in range(3))
    arguments = Operands(ANY)
    callee = Prop(SYMBOL)

    runs_on = Pipe.V
    syntax = " $callee<<<$x, $y, $z>>>($arguments) attr-dict : "

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(cls.syntax)
        signature = parsed.parser.parse_function_type()
        if signature.outputs.data:
            parsed.parser.raise_error(f"'{cls.name}' op has no results", parsed.start)
        parsed.types["arguments"] = signature.inputs.data

    def print(self, printer: Printer) -> None:
        write(printer, self, self.syntax)
        printer.print_string(f"{types_text([value.type for value in self.arguments])} -> ()")

    def check_context(self, arch: Arch) -> None:
        module = parent_of(self, Module)
        function = module and find_function(module, self.callee)
        if not function or SIMT_ENTRY not in function.attributes:
            raise self.error(f"expects '{self.callee}' to be a function of this module with {SIMT_ENTRY}")
        check_types(self, "operands", self.arguments, function.input_types)

    def phases(self, arch: Arch) -> Sequence[Phase]:
        buffers = [value for value in self.arguments if isinstance(value.type, BufferType)]
        return [Phase(Pipe.V, buffers, buffers)]


class StoreVfSimtInfo(SimtOp):
    """Set the number of threads for the next call of a `pto.simt_entry` function."""

    name = "pto.store_vfsimt_info"
    z, y, x = (Operand(I32) for _ in range(3))

    is_simt = True
    syntax = " $z, $y, $x attr-dict : type(z, y, x)"


class Prmt(SimtOp):
    """Four bytes picked from two words, in one thread."""

    name = "pto.prmt"
    lhs, rhs, selector = (Operand(I32) for _ in range(3))
    result = Result(I32)

    is_simt = True
    pure = True
    syntax = " $lhs, $rhs, $selector attr-dict : type(lhs, rhs, selector) -> type(result)"
