"""Launching threads on a Vector core, and what they run."""

from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.irdl import irdl_op_definition, traits_def
from xdsl.printer import Printer
from xdsl.traits import Pure

from ptopy.dialects.pto.base import PipeEffects
from ptopy.dialects.pto.functions import find_function
from ptopy.dialects.pto.rules import a5_only
from ptopy.dialects.pto.types import BufferType
from ptopy.dialects.utils.constraints import ANY, I32, check_types, types_text
from ptopy.dialects.utils.fields import operand_def, prop_def, result_def, var_operand_def
from ptopy.dialects.utils.format import Parsed, write
from ptopy.dialects.utils.properties import SYMBOL
from ptopy.dialects.utils.traversal import parent_of
from ptopy.dialects.vpto.base import MicroOp
from ptopy.target import Arch, Core, Pipe

SIMT_ENTRY = "pto.simt_entry"


class SimtOp(MicroOp):
    OWNER = Core.VECTOR
    RULES = [a5_only]


@irdl_op_definition
class SimtLaunchOp(SimtOp):
    """Run a `pto.simt_entry` function on x * y * z threads. It may touch all that it is given."""

    name = "pto.simt_launch"
    x, y, z = (operand_def(I32) for _ in range(3))
    arguments = var_operand_def(ANY)
    callee = prop_def(SYMBOL)

    RUNS_ON = Pipe.V
    SYNTAX = " $callee<<<$x, $y, $z>>>($arguments) attr-dict : "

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
        module = parent_of(self, ModuleOp)
        function = module and find_function(module, self.callee.root_reference.data)
        if not function or SIMT_ENTRY not in function.attributes:
            raise self.error(
                f"expects '{self.callee.root_reference.data}' to be a "
                f"function of this module with {SIMT_ENTRY}"
            )
        check_types(self, "operands", self.arguments, function.function_type.inputs.data)

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        buffers = [value for value in self.arguments if isinstance(value.type, BufferType)]
        return [PipeEffects(Pipe.V, buffers, buffers)]


@irdl_op_definition
class StoreVfSimtInfoOp(SimtOp):
    """Set the number of threads for the next call of a `pto.simt_entry` function."""

    name = "pto.store_vfsimt_info"
    z, y, x = (operand_def(I32) for _ in range(3))

    IS_SIMT = True
    SYNTAX = " $z, $y, $x attr-dict : type(z, y, x)"


@irdl_op_definition
class PrmtOp(SimtOp):
    """Four bytes picked from two words, in one thread."""

    name = "pto.prmt"
    lhs, rhs, selector = (operand_def(I32) for _ in range(3))
    result = result_def(I32)

    IS_SIMT = True
    traits = traits_def(Pure())
    SYNTAX = " $lhs, $rhs, $selector attr-dict : type(lhs, rhs, selector) -> type(result)"
