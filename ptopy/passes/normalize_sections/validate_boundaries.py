"""Checks what crosses the edge of a section, and warns of code that no core can reach."""

from __future__ import annotations

from functools import cache

from ptopy.dialects.func import Call, Func
from ptopy.dialects.functions import callee_of, definition_of
from ptopy.dialects.pto.sections import Section, own_kind, running_core
from ptopy.ir import Op, parent_of, walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch, Core


class ValidatePhysicalSectionBoundaries(FunctionPass):
    """Refuse a value that is defined in one section and used in another."""

    name = "pto-validate-physical-section-boundaries"
    keeps_functions = True

    def run_on(self, function: Func, arch: Arch, ctx: PassContext) -> None:
        only_core = cache(_only_core)
        for op in [op for op in walk(function) if isinstance(op, (Section, Call))]:
            if isinstance(op, Section):
                needs, what = op.kind, f"holds {op.kind} work"
                if parent_of(op, Section):  # dominance rules out any other crossing
                    _check_captures(op)
            elif running_core(op) and (kind := only_core(definition_of(callee_of(op)))):
                needs, what = kind, f"calls the {kind} function '{op.callee}'"
            else:
                continue
            if (around := running_core(op.enclosing)) not in (None, needs):
                ctx.warn(op, f"{what} in {around} code, so that work runs on neither core")


def _only_core(callee: Func) -> Core | None:
    if callee.is_declaration:
        return own_kind(callee)
    if kind := running_core(callee):
        return kind
    from ptopy.passes.normalize_sections.kinds import (  # a function without a kind has loaded it
        CorePolicy,
        Kinds,
    )

    needs = Kinds(CorePolicy()).needed_by(callee)
    return next(iter(needs)) if len(needs) == 1 else None


def _check_captures(section: Section) -> None:
    for op in walk(section):
        for index, value in enumerate(op.inputs):
            owner = value.owner
            maker: Op = owner if isinstance(owner, Op) else owner.parent_op()  # type: ignore[assignment]
            home = parent_of(maker, Section)
            if home is not None and home is not parent_of(op, Section):
                problem = op.error(
                    f"uses operand #{index} of another section, but physical sections have lexical SSA scope"
                )
                raise problem.note("define it outside all sections", maker.where)
