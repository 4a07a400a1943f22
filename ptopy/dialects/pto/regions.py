"""Regions that group ops without choosing a core."""

from xdsl.ir import Operation, SSAValue
from xdsl.irdl import irdl_op_definition, region_def, traits_def
from xdsl.printer import Printer
from xdsl.traits import IsTerminator, Pure, RecursiveMemoryEffect

from ptopy.dialects.pto.base import PipeEffects
from ptopy.dialects.pto.effects import pipe_effects, view_source
from ptopy.dialects.pto.sections import parse_body, print_body
from ptopy.dialects.utils.attributes import text_of
from ptopy.dialects.utils.constraints import ANY, check_types, types_text
from ptopy.dialects.utils.field_checks import check_plain_body
from ptopy.dialects.utils.fields import var_operand_def, var_result_def
from ptopy.dialects.utils.format import Parsed, write
from ptopy.dialects.utils.op import DialectOp
from ptopy.dialects.utils.traversal import defining_op, ops_in, walk
from ptopy.target import Arch, Pipe


def as_one_instruction(region: Operation, arch: Arch) -> PipeEffects:
    """From outside the op is one Vector instruction, which touches all that the ops in it do."""
    effects = [effect for op in walk(region) for effect in pipe_effects(op, arch)]
    reads = [seen_outside(region, value) for effect in effects for value in effect.reads]
    return PipeEffects(
        Pipe.V, reads, [seen_outside(region, value) for effect in effects for value in effect.writes]
    )


def seen_outside(region: Operation, value: SSAValue) -> SSAValue:
    """What the value is a view of, as far as ops in the region make that."""
    while (op := defining_op(value)) and region.is_ancestor(op) and (source := view_source(op)) is not None:
        value = source
    return value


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
