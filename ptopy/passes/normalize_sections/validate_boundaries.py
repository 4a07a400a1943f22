"""Checks what crosses the edge of a section, and warns of code that no core can reach."""

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ptopy.dialects.pto.sections import Section
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.dialects.utils.traversal import parent_of, walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.passes.normalize_sections.lost_work import warn_of_lost_work
from ptopy.target import Arch


class ValidatePhysicalSectionBoundaries(FunctionPass):
    """Refuse a value that is defined in one section and used in another."""

    name = "pto-validate-physical-section-boundaries"
    keeps_functions = True
    keeps_census = True

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        census = ctx.census(function)
        for op in census.of(Section):
            if parent_of(op, Section):  # dominance rules out any other crossing
                _check_captures(op)
        warn_of_lost_work(function, census.ops, arch, ctx)


def _check_captures(section: Section) -> None:
    for op in walk(section):
        for index, value in enumerate(op.operands):
            owner = value.owner
            maker: Operation = owner if isinstance(owner, Operation) else owner.parent_op()  # type: ignore[assignment]
            home = parent_of(maker, Section)
            if home is not None and home is not parent_of(op, Section):
                problem = op_error(
                    op,
                    f"uses operand #{index} of another section, but physical sections have lexical SSA scope",
                )
                raise problem.note("define it outside all sections", place_of(maker))
