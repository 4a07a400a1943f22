"""Starting threads on a Vector core."""

from collections.abc import Sequence
from math import prod

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition, region_def, traits_def
from xdsl.printer import Printer
from xdsl.traits import NoTerminator

from ptopy.dialects.pto.base import PipeEffects
from ptopy.dialects.pto.functions import find_function
from ptopy.dialects.pto.marks import SIMT_ENTRY, is_simt_entry
from ptopy.dialects.pto.sections import parse_body
from ptopy.dialects.utils.constraints import ANY, I32, check_types, types_text
from ptopy.dialects.utils.field_checks import check_plain_body
from ptopy.dialects.utils.fields import operand_def, prop_def, var_operand_def
from ptopy.dialects.utils.format import Parsed, write
from ptopy.dialects.utils.properties import INT32, SYMBOL
from ptopy.dialects.utils.traversal import constant_of, parent_of
from ptopy.dialects.vpto.simt.base import SimtOp
from ptopy.dialects.vpto.simt.bodies import captured_by, check_body, effects_of_threads
from ptopy.target import Arch, Pipe
from ptopy.target.simt import MOST_THREADS


def unfit_extents(extents: Sequence[int]) -> str:
    """What is wrong with launching x * y * z threads, if anything."""
    fits = min(extents) >= 1 and prod(extents) <= MOST_THREADS
    return "" if fits else f"expects 1 to {MOST_THREADS} threads, got {' x '.join(map(str, extents))}"


class StartsThreads(SimtOp):
    """It sets the number of threads, for itself and for later calls of an entry."""

    STARTS_THREADS = True


@irdl_op_definition
class SectionSimtOp(StartsThreads):
    """Ops that each of x * y * z threads runs."""

    name = "pto.section.simt"
    x = prop_def(INT32, prop_name="dimX")
    y = prop_def(INT32, prop_name="dimY")
    z = prop_def(INT32, prop_name="dimZ")

    SYNTAX = "<<<$x, $y, $z>>>"
    body = region_def()
    traits = traits_def(NoTerminator())
    RUNS_ON = Pipe.V

    @property
    def extents(self) -> tuple[int, int, int]:
        return self.x.value.data, self.y.value.data, self.z.value.data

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
        if fault := unfit_extents(self.extents):
            raise self.error(fault)
        super().verify_op(arch)

    def verify_context(self, arch: Arch) -> None:
        super().verify_context(arch)
        check_body(self, captured_by(self))

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        return [effects_of_threads(self, (), arch)]


class _CountsThreads(StartsThreads):
    """The number is in the operands x, y and z."""

    @property
    def extents(self) -> list[SSAValue]:
        return [self.fields.by_name[axis].values(self)[0] for axis in "xyz"]

    def verify_context(self, arch: Arch) -> None:
        super().verify_context(arch)
        # Folding may leave a count of 0 in code that never runs, so only the simulator refuses that.
        if prod(constant_of(each) or 1 for each in self.extents) > MOST_THREADS:
            raise self.error(unfit_extents([constant_of(each) or 1 for each in self.extents]))


@irdl_op_definition
class SimtLaunchOp(_CountsThreads):
    """Run a `pto.simt_entry` function on x * y * z threads."""

    name = "pto.simt_launch"
    x, y, z = (operand_def(I32) for _ in range(3))
    arguments = var_operand_def(ANY)
    callee = prop_def(SYMBOL)

    RUNS_ON = Pipe.V
    IS_SIMT = False  # a tileop helper may hold it
    SYNTAX = " $callee<<<$x, $y, $z>>>($arguments) attr-dict : "

    @property
    def entry(self) -> FuncOp:
        module, symbol = parent_of(self, ModuleOp), self.callee.root_reference.data
        function = module and find_function(module, symbol)
        if not function or not is_simt_entry(function):
            raise self.error(f"expects '{symbol}' to be a function of this module with {SIMT_ENTRY}")
        return function

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(cls.SYNTAX)
        signature = parsed.parser.parse_function_type()
        if signature.outputs.data:
            parsed.parser.raise_error(f"'{cls.name}' op has no results", parsed.start)
        parsed.types["arguments"] = signature.inputs.data

    def print(self, printer: Printer) -> None:
        write(printer, self, self.SYNTAX)
        printer.print_string(f"{types_text([value.type for value in self.arguments])} -> ()")

    def verify_context(self, arch: Arch) -> None:
        super().verify_context(arch)
        check_types(self, "operands", self.arguments, self.entry.function_type.inputs.data)

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        return [effects_of_threads(self.entry, self.arguments, arch)]


@irdl_op_definition
class StoreVfSimtInfoOp(_CountsThreads):
    """Set the number of threads for the later calls of `pto.simt_entry` functions."""

    name = "pto.store_vfsimt_info"
    z, y, x = (operand_def(I32) for _ in range(3))

    SYNTAX = " $z, $y, $x attr-dict : type(z, y, x)"
