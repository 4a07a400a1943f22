"""What the SIMT families share."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp
from xdsl.ir import Attribute, Operation

from ptopy.dialects.pto.functions import callee_of, is_entry, is_private, owner
from ptopy.dialects.pto.marks import SIMT_ENTRY, is_helper
from ptopy.dialects.pto.rules import a5_only
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.pto.threads import in_threads
from ptopy.dialects.utils.attributes import dtype_of, text_of
from ptopy.dialects.utils.fields import opt_prop_def
from ptopy.dialects.utils.format import Parsed
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.utils.properties import Keyword, unwrap
from ptopy.dialects.utils.traversal import ops_of, parent_of
from ptopy.dialects.vpto.base import MicroOp
from ptopy.target import Arch, Core

SIGNEDNESS = Keyword(("signed", "unsigned"))
SIGNEDNESS_CLAUSE = "[? $signedness?]"


class SimtOp(MicroOp):
    """An op of the SIMT families. Unless it is a `ThreadOp`, the scalar unit can run it too."""

    OWNER = Core.VECTOR
    IS_SIMT = True

    def verify_op(self, arch: Arch) -> None:
        a5_only(self, arch)
        super().verify_op(arch)

    def verify_context(self, arch: Arch) -> None:
        if running_core(self) is Core.CUBE:
            raise self.error("runs on the vector core, but stands in cube code")

    def default_properties(self) -> dict[str, Attribute]:
        """A clause that was left out stays out after a trip through the generic form."""
        return {}


class ThreadOp(SimtOp):
    """An op that has a meaning on a thread only."""

    def verify_context(self, arch: Arch) -> None:
        super().verify_context(arch)
        if (outside := _way_in_without_threads(self)) is not None:
            problem = self.error(
                "must run on threads",
                f"put it in a pto.section.simt, or in a function with {SIMT_ENTRY} that is launched",
            )
            raise problem if outside is self else problem.note("this call has none", place_of(outside))


def _way_in_without_threads(op: Operation) -> Operation | None:
    """The op itself or a call that leads to it, in a kernel's own scalar code."""
    reached = [op]
    for each in reached:
        if in_threads(each):
            continue
        function = owner(each)
        module = parent_of(function, ModuleOp)
        calls = [call for call in ops_of(module or function, CallOp) if callee_of(call) is function]
        if is_entry(function) or not (calls or is_private(function) or is_helper(function)):
            return each
        reached += [call for call in calls if call not in reached]
    return None


class SignedOp(SimtOp):
    """Its syntax has `SIGNEDNESS_CLAUSE`, which says how it reads its integers."""

    signedness = opt_prop_def(SIGNEDNESS)

    @property
    def is_unsigned(self) -> bool:
        return unwrap(self.signedness) == "unsigned"

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        before, _, after = cls.syntax().partition(SIGNEDNESS_CLAUSE)
        parsed.read(before)
        if parsed.peek() in SIGNEDNESS.choices:
            parsed.read("$signedness")
        parsed.read(after)

    def check_signedness(self, type_: Attribute, *, is_required: bool) -> None:
        """Only an integer has one."""
        is_integer = (dtype := dtype_of(type_)) is not None and not dtype.is_float
        if self.signedness is not None and not is_integer:
            raise self.error(f"takes no signedness for {text_of(type_)}")
        if self.signedness is None and is_integer and is_required:
            raise self.error(f"needs 'signed' or 'unsigned' for {text_of(type_)}")
