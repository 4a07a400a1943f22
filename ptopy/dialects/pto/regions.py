"""Regions that group ops without choosing a core: SIMT threads, and fused ops."""

from collections.abc import Sequence
from math import prod

from xdsl.ir import Operation, SSAValue
from xdsl.irdl import irdl_op_definition, region_def, traits_def
from xdsl.printer import Printer
from xdsl.traits import IsTerminator, NoTerminator, Pure, RecursiveMemoryEffect

from ptopy.dialects.pto.base import PipeEffects, PtoOp
from ptopy.dialects.pto.effects import pipe_effects, view_source
from ptopy.dialects.pto.sections import parse_body, print_body, running_core
from ptopy.dialects.utils.attributes import text_of
from ptopy.dialects.utils.constraints import ANY, check_types, types_text
from ptopy.dialects.utils.field_checks import check_plain_body
from ptopy.dialects.utils.fields import prop_def, var_operand_def, var_result_def
from ptopy.dialects.utils.format import Parsed, write
from ptopy.dialects.utils.op import DialectOp
from ptopy.dialects.utils.properties import INT32
from ptopy.dialects.utils.traversal import defining_op, ops_in, parent_of, walk
from ptopy.target import Arch, Core, Pipe

_MOST_THREADS = 2048


def as_one_instruction(region: Operation, arch: Arch) -> PipeEffects:
    """From outside the op is one Vector instruction, which touches all that the ops in it do."""
    ops = walk(region)
    inside, effects = set(ops), [effect for op in ops for effect in pipe_effects(op, arch)]

    def outer(value: SSAValue) -> SSAValue:
        while (op := defining_op(value)) in inside and op and (source := view_source(op)) is not None:
            value = source
        return value

    reads = [outer(value) for effect in effects for value in effect.reads]
    return PipeEffects(Pipe.V, reads, [outer(value) for effect in effects for value in effect.writes])


@irdl_op_definition
class SectionSimtOp(PtoOp):
    """Ops that each of x * y * z threads runs on a Vector core. Only the VPTO backend compiles it."""

    name = "pto.section.simt"
    x = prop_def(INT32, prop_name="dimX")
    y = prop_def(INT32, prop_name="dimY")
    z = prop_def(INT32, prop_name="dimZ")

    SYNTAX = "<<<$x, $y, $z>>>"
    body = region_def()
    traits = traits_def(NoTerminator())
    RUNS_ON = Pipe.V
    IS_SIMT = True

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(cls.SYNTAX)
        parse_body(parsed)

    def print(self, printer: Printer) -> None:
        write(printer, self, self.SYNTAX)
        printer.print_string(" ")
        printer.print_region(self.regions[0], print_empty_block=False)
        printer.print_op_attributes(self.attributes)

    def verify_op(self, arch: Arch) -> None:
        check_plain_body(self)
        extents = (self.x.value.data, self.y.value.data, self.z.value.data)
        if min(extents) < 1 or prod(extents) > _MOST_THREADS:
            raise self.error(f"expects 1 to {_MOST_THREADS} threads, got {' x '.join(map(str, extents))}")
        if not arch.is_a5:
            raise self.error(f"needs A5, got {arch}")

    def verify_context(self, arch: Arch) -> None:
        if parent_of(self, SectionSimtOp):
            raise self.error("cannot be nested in another pto.section.simt")
        if running_core(self) is Core.CUBE:
            raise self.error("runs on the vector core, but stands in cube code")

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        return [as_one_instruction(self, arch)]


@irdl_op_definition
class FusionRegionOp(DialectOp):
    """Ops that were grouped for fusion. They run once, in order."""

    name = "pto.fusion_region"
    outputs = var_result_def(ANY)
    traits = traits_def(RecursiveMemoryEffect())

    body = region_def()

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

    def verify_op(self, arch: Arch) -> None:
        check_plain_body(self)
        if not any(isinstance(op, YieldOp) for op in ops_in(self.regions[0].block)[-1:]):
            raise self.error("expects its block to end with pto.yield")


@irdl_op_definition
class YieldOp(DialectOp):
    """Hand values to the results of a fusion region."""

    name = "pto.yield"
    values = var_operand_def(ANY)

    SYNTAX = "($values) attr-dict : "
    traits = traits_def(IsTerminator(), Pure())

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(cls.SYNTAX)
        signature = parsed.parser.parse_function_type()
        if signature.outputs.data:
            parsed.parser.raise_error("expected pto.yield to have no results", parsed.start)
        parsed.types["values"] = signature.inputs.data

    def print(self, printer: Printer) -> None:
        write(printer, self, self.SYNTAX)
        printer.print_string(f"{types_text(self.operand_types)} -> ()")

    def verify_context(self, arch: Arch) -> None:
        if not isinstance(region := self.parent_op(), FusionRegionOp):
            raise self.error("must end a pto.fusion_region")
        check_types(self, "operands", self.values, region.result_types)
