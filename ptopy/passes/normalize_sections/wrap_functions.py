"""Turns a function's kind into a section."""

from __future__ import annotations

from ptopy.dialects.func import Func
from ptopy.dialects.pto.sections import SECTIONS, Section, own_kind
from ptopy.ir import defining_op, insert_before, ops_in, walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch, Core


class WrapFunctionsInSections(FunctionPass):
    """Move the body of each function that has a kind of its own into one section."""

    name = "pto-wrap-functions-in-sections"

    def run_on(self, function: Func, arch: Arch, ctx: PassContext) -> None:
        if (kind := own_kind(function)) is None:
            return
        if section := next((op for op in walk(function) if isinstance(op, Section)), None):
            raise function.error("already contains a section").note("it is here", section.where)
        wrap_body(function, kind)


def wrap_body(function: Func, kind: Core) -> None:
    if len(function.regions[0].blocks) != 1:
        raise function.error("requires a single-block body to be put in a section")
    *body, end = ops_in(function.entry_block)
    if any(map(defining_op, end.inputs)):
        raise end.error("returns a value that would be hidden in a section, which has no results")
    insert_before(end, SECTIONS[kind].around(body)).located_at(function)
