"""Turns a function's kind into a section."""

from xdsl.dialects.func import FuncOp

from ptopy.dialects.pto.sections import SECTIONS, Section, own_kind
from ptopy.dialects.utils.editing import insert_before
from ptopy.dialects.utils.locations import located_at, op_error, place_of
from ptopy.dialects.utils.traversal import defining_op, ops_in, walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch, Core


class WrapFunctionsInSections(FunctionPass):
    """Move the body of each function that has a kind of its own into one section."""

    name = "pto-wrap-functions-in-sections"

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        if (kind := own_kind(function)) is None:
            return
        if section := next((op for op in walk(function) if isinstance(op, Section)), None):
            raise op_error(function, "already contains a section").note("it is here", place_of(section))
        wrap_body(function, kind)


def wrap_body(function: FuncOp, kind: Core) -> None:
    if len(function.regions[0].blocks) != 1:
        raise op_error(function, "requires a single-block body to be put in a section")
    *body, end = ops_in(function.body.blocks[0])
    if any(map(defining_op, end.operands)):
        raise op_error(end, "returns a value that would be hidden in a section, which has no results")
    located_at(insert_before(end, SECTIONS[kind].around(body)), function)
