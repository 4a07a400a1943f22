"""`--verify-sync`: the race checker, run on what the pipeline made."""

from xdsl.dialects.builtin import ModuleOp

from ptopy.diagnostics import CompileError, Diagnostic
from ptopy.passes.base import PassContext
from ptopy.sim import check
from ptopy.sim.checker.report import diagnostic_of, gaps_in


def verify_sync(module: ModuleOp, ctx: PassContext) -> None:
    report = check(module)
    warnings = [each for each in report.findings if each.severity == "warning"]
    # An unwritten read is no fault of the sync.
    ctx.diagnostics += [diagnostic_of(each) for each in warnings if each.kind != "unwritten-read"]
    if not report.complete:
        message = "--verify-sync could not check all of the code, so a race or a hang may remain"
        ctx.diagnostics.append(Diagnostic("warning", message, diagnostic_of(gaps_in(report)[0]).location))
    if report.errors:
        raise CompileError(*map(diagnostic_of, report.errors))
