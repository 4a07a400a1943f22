"""Warns of IR that PTOAS compiles, but that the library may get wrong.

Each op lists its own `LINTS`. What concerns the two ends of a FIFO is in `fifos.py`.
"""

from difflib import get_close_matches

from xdsl.dialects.builtin import ModuleOp

from ptopy.diagnostics import CompileError, Diagnostic
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.enums import EnumAttr
from ptopy.dialects.pto.functions import functions_in
from ptopy.dialects.pto.handles import handles_fixed
from ptopy.dialects.pto.pipe_pairs import group_ends
from ptopy.dialects.pto.pipes import InternalInit
from ptopy.dialects.utils.arch import arch_of
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.lint.fifos import about_fifo
from ptopy.target import Arch


class Lint(Pass):
    """Warn of operands, settings and FIFOs that compile, but that the library may get wrong."""

    name = "pto-lint"
    keeps_functions = True
    keeps_census = True

    @handles_fixed()
    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        inits = []
        for function in functions_in(module):
            arch, census = arch_of(function), ctx.census(function)
            inits += census.of(InternalInit)
            for op in census.of(PtoOp):
                for rule in [*op.LINTS, _no_stray_setting] if op.attributes else op.LINTS:
                    try:
                        rule(op, arch)
                    except CompileError as broken:
                        ctx.diagnostics += map(_as_warning, broken.diagnostics)
        for ends in group_ends(inits):
            for about, message in about_fifo(ends):
                ctx.warn(about, message)


def _as_warning(error: Diagnostic) -> Diagnostic:
    return Diagnostic("warning", error.message, error.location, error.notes)


def _no_stray_setting(op: PtoOp, arch: Arch) -> None:
    """Any attribute may annotate an op, so only an enum or a near miss is taken for a setting."""
    for key, attribute in op.attributes.items():
        if "." in key or key == "layout":  # a transfer copies that from its view
            continue
        own = {each.lower(): each for each in op.fields.keys}
        near = get_close_matches(key.lower(), own, 1, 0.8)
        if near or isinstance(attribute, EnumAttr):
            note = f"did you mean '{own[near[0]]}'?" if near else ""
            raise op.error(f"has no setting '{key}', so it changes nothing", note)
