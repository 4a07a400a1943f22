"""Regions that group ops without choosing a core: SIMT threads, and fused ops."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING

from xdsl.ir import SSAValue

from ptopy.dialects.constraints import ANY, check_types, types_text
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.sections import check_plain_body, parse_body, print_body, running_core
from ptopy.ir import INT32, Op, Operands, Phase, Prop, Results, defining_op, ops_in, parent_of, text_of, walk
from ptopy.ir.format import Parsed, write
from ptopy.target import Arch, Core, Pipe

if TYPE_CHECKING:
    from xdsl.printer import Printer

_MOST_THREADS = 2048


def as_one_instruction(region: Op, arch: Arch) -> Phase:
    """From outside the op is one Vector instruction, which touches all that the ops in it do."""
    ops = walk(region)
    inside, phases = set(ops), [phase for op in ops for phase in op.phases(arch)]

    def outer(value: SSAValue) -> SSAValue:
        while (op := defining_op(value)) in inside and op and (source := op.aliased()) is not None:
            value = source
        return value

    reads = [outer(value) for phase in phases for value in phase.reads]
    return Phase(Pipe.V, reads, [outer(value) for phase in phases for value in phase.writes])


class SimtSection(PtoOp):
    """Ops that each of x * y * z threads runs on a Vector core. Only the VPTO backend compiles it."""

    name = "pto.section.simt"
    x = Prop(INT32, key="dimX")
    y = Prop(INT32, key="dimY")
    z = Prop(INT32, key="dimZ")

    syntax = "<<<$x, $y, $z>>>"
    region_count = 1
    needs_terminator = False
    runs_on = Pipe.V
    is_simt = True

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(cls.syntax)
        parse_body(parsed)

    def print(self, printer: Printer) -> None:
        write(printer, self, self.syntax)
        printer.print_string(" ")
        printer.print_region(self.regions[0], print_empty_block=False)
        printer.print_op_attributes(self.attributes)

    def check(self, arch: Arch) -> None:
        check_plain_body(self)
        extents = (self.x, self.y, self.z)
        if min(extents) < 1 or prod(extents) > _MOST_THREADS:
            raise self.error(f"expects 1 to {_MOST_THREADS} threads, got {' x '.join(map(str, extents))}")
        if not arch.is_a5:
            raise self.error(f"needs A5, got {arch}")

    def check_context(self, arch: Arch) -> None:
        if parent_of(self, SimtSection):
            raise self.error("cannot be nested in another pto.section.simt")
        if running_core(self) is Core.CUBE:
            raise self.error("runs on the vector core, but stands in cube code")

    def phases(self, arch: Arch) -> Sequence[Phase]:
        return [as_one_instruction(self, arch)]


class FusionRegion(Op):
    """Ops that were grouped for fusion. They run once, in order."""

    name = "pto.fusion_region"
    outputs = Results(ANY)

    region_count = 1

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parser = parsed.parser
        parse_body(parsed)
        types = []
        if parser.parse_optional_characters(":") and (first := parser.parse_optional_type()):
            types.append(first)
            while parser.parse_optional_characters(","):
                types.append(parser.parse_type())
        parsed.types["outputs"] = types

    def print(self, printer: Printer) -> None:
        print_body(printer, self)
        if self.results:
            printer.print_string(f" : {', '.join(map(text_of, self.result_types))}")

    def check(self, arch: Arch) -> None:
        check_plain_body(self)
        if not any(isinstance(op, FusionYield) for op in ops_in(self.regions[0].block)[-1:]):
            raise self.error("expects its block to end with pto.yield")


class FusionYield(Op):
    """Hand values to the results of a fusion region."""

    name = "pto.yield"
    values = Operands(ANY)

    syntax = "($values) attr-dict : "
    is_terminator = True

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(cls.syntax)
        signature = parsed.parser.parse_function_type()
        if signature.outputs.data:
            parsed.parser.raise_error("expected pto.yield to have no results", parsed.start)
        parsed.types["values"] = signature.inputs.data

    def print(self, printer: Printer) -> None:
        write(printer, self, self.syntax)
        printer.print_string(f"{types_text(self.operand_types)} -> ()")

    def check_context(self, arch: Arch) -> None:
        if not isinstance(region := self.enclosing, FusionRegion):
            raise self.error("must end a pto.fusion_region")
        check_types(self, "operands", self.values, region.result_types)
