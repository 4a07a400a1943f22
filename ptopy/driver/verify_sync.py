"""`--verify-sync`: the race checker, run on what the pipeline made."""

from xdsl.dialects.builtin import ModuleOp

from ptopy.diagnostics import CompileError
from ptopy.passes.base import PassContext
from ptopy.sim import check
from ptopy.sim.checker.report import diagnostic_of


def verify_sync(module: ModuleOp, ctx: PassContext) -> None:
    report = check(module)
    ctx.diagnostics += [diagnostic_of(each) for each in report.findings if each.severity == "warning"]
    if not report.ok:
        raise CompileError(*map(diagnostic_of, report.errors))
