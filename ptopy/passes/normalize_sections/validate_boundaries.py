"""Checks what crosses the edge of a section, and warns of code that no core can reach."""

from functools import cache

from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation

from ptopy.dialects.pto.functions import callee_of, definition_of
from ptopy.dialects.pto.sections import Section, own_kind, running_core
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.dialects.utils.traversal import parent_of, walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.passes.normalize_sections.kinds import CorePolicy, Kinds
from ptopy.target import Arch, Core


class ValidatePhysicalSectionBoundaries(FunctionPass):
    """Refuse a value that is defined in one section and used in another."""

    name = "pto-validate-physical-section-boundaries"
    keeps_functions = True

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        only_core = cache(_only_core)
        for op in [op for op in walk(function) if isinstance(op, (Section, CallOp))]:
            if isinstance(op, Section):
                needs, what = op.KIND, f"holds {op.KIND} work"
                if parent_of(op, Section):  # dominance rules out any other crossing
                    _check_captures(op)
            elif running_core(op) and (kind := only_core(definition_of(callee_of(op)))):
                needs, what = kind, f"calls the {kind} function '{op.callee.root_reference.data}'"
            else:
                continue
            if (around := running_core(op.parent_op())) not in (None, needs):
                ctx.warn(op, f"{what} in {around} code, so that work runs on neither core")


def _only_core(callee: FuncOp) -> Core | None:
    if callee.is_declaration:
        return own_kind(callee)
    if kind := running_core(callee):
        return kind
    needs = Kinds(CorePolicy()).needed_by(callee)
    return next(iter(needs)) if len(needs) == 1 else None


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
