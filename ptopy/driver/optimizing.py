"""`--optimize` checks itself: what the prover cannot prove is replaced by the plain code."""

from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp

from ptopy.diagnostics import CompileError, Diagnostic
from ptopy.dialects.pto.tiles import PLANNED, AllocTileOp
from ptopy.dialects.utils.editing import detach
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.utils.traversal import ops_in, ops_of
from ptopy.passes.base import PassContext
from ptopy.passes.manager import Observer, PipelineStep, run_steps
from ptopy.passes.pipeline import OPTIMIZATIONS, TO_MICRO_OPS
from ptopy.prover import prove
from ptopy.prover.proof import diagnostics_of


def run_proved(
    steps: Sequence[PipelineStep], module: ModuleOp, ctx: PassContext, observers: Sequence[Observer] = ()
) -> None:
    """As `run_steps`, for a pipeline that has optimisations and then auto-sync.

    The prover reads tile ops, so they become micro-ops only afterwards.
    """
    names = [step.pass_.name for step in steps]
    first = next((n for n, name in enumerate(names) if name in OPTIMIZATIONS), len(steps))
    end = next((n for n in range(first, len(steps)) if names[n] == TO_MICRO_OPS[0]), len(steps))
    run_steps(steps[:first], module, ctx, observers)
    plain, said, changes = module.clone(), len(ctx.diagnostics), len(ctx.optimized)
    plain_steps = [step for step in steps[first:end] if step.pass_.name not in OPTIMIZATIONS]
    try:
        run_steps(steps[first:end], module, ctx, observers)
        doubts = _doubts(module, plain, plain_steps, ctx) if ctx.optimized[changes:] else []
    except CompileError as problem:  # the plain code fails too, or else stands in
        doubts = problem.diagnostics
    if doubts:
        del ctx.diagnostics[said:], ctx.optimized[changes:]
        for op in ops_in(module.body.block):
            detach(op)
        module.body.block.add_ops([detach(op) for op in ops_in(plain.body.block)])
        module.attributes = dict(plain.attributes)
        run_steps(plain_steps, module, ctx, observers)
        message = "the optimised code could not be proved, so the plain code is used"
        reason = Diagnostic("note", doubts[0].message, doubts[0].location)
        ctx.diagnostics.append(Diagnostic("remark", message, place_of(module), [reason]))
    for tile in ops_of(module, AllocTileOp):  # in IR that is printed and edited, the mark could become untrue
        tile.attributes.pop(PLANNED, None)
    run_steps(steps[end:], module, ctx, observers)


def _doubts(
    module: ModuleOp, plain: ModuleOp, plain_steps: Sequence[PipelineStep], ctx: PassContext
) -> list[Diagnostic]:
    """Between the cores, the verdict must be no worse than that on the plain code."""
    proof = prove(module)
    if proof.verdict != "proved":
        return diagnostics_of(proof.reasons)
    if proof.between_cores == "proved":
        return []
    run_steps(plain_steps, reference := plain.clone(), PassContext(ctx.options))
    is_as_good = prove(reference).between_cores in (proof.between_cores, "refuted")
    return [] if is_as_good else diagnostics_of(proof.reasons_between_cores)
