"""`--prove-sync`: the prover, run on what the pipeline made."""

from xdsl.dialects.builtin import ModuleOp

from ptopy.diagnostics import CompileError, Diagnostic
from ptopy.passes.base import PassContext
from ptopy.prover import prove
from ptopy.prover.proof import diagnostics_of


def prove_sync(module: ModuleOp, ctx: PassContext) -> None:
    """What is only unknown between cores is a warning."""
    proof = prove(module)
    found = diagnostics_of([*proof.reasons, *proof.reasons_between_cores])
    if not proof.ok:
        verdict = proof.between_cores if proof.verdict == "proved" else proof.verdict
        raise CompileError(*found, Diagnostic("error", f"the synchronisation is not proved: it is {verdict}"))
    ctx.diagnostics += found
