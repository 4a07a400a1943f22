"""Timing a kernel as it would be compiled: with its addresses and its flags."""

import os
from collections.abc import Mapping, Sequence

from xdsl.dialects.builtin import ModuleOp

from ptopy.diagnostics import Source
from ptopy.driver.compiler import read_module, run_passes
from ptopy.driver.plugins import Plugins, policies_for
from ptopy.passes import pipeline
from ptopy.passes.base import PassContext, issue_warnings
from ptopy.passes.manager import Observer
from ptopy.passes.options import Options, SyncMode
from ptopy.sim.launch import Launch
from ptopy.sim.made_inputs import Result, run_named
from ptopy.sim.program import Program
from ptopy.sim.runner import choose_launch, execute
from ptopy.sim.timeline.model import Timeline
from ptopy.sim.timeline.modelled import Modeller
from ptopy.sim.timeline.profile import Profile
from ptopy.syntax.sources import as_source


def context_for(arch: str | None, sync: SyncMode, plugins: Plugins = ()) -> PassContext:
    return PassContext(Options(arch=arch, sync=sync, trace="keep", policies=policies_for(plugins)))


def compiled(source: Source, ctx: PassContext, observers: Sequence[Observer] = ()) -> Program:
    """Without flags nothing would wait, and the times would flatter."""
    module = read_module(source, ctx)
    run_passes(pipeline.lowering(ctx.options), module, ctx, observers)
    return Program(module)


def profile(
    source: str | os.PathLike[str] | ModuleOp,
    *arguments: object,
    functions: str | Sequence[str] | None = None,
    arch: str | None = None,
    blocks: int = 1,
    sync: SyncMode = "insert",
) -> Profile:
    """Compile a kernel, run it as `ptopy.sim.run` does, and time it with the cost model."""
    ctx = context_for(arch, sync)
    program = compiled(as_source(source), ctx)
    launch = choose_launch(program, functions, blocks)
    found = execute(program, launch, arguments, [modeller := Modeller(program, launch)])
    timeline = modeller.finish()
    issue_warnings([*ctx.diagnostics, *found, *timeline.warnings()])
    return Profile(timeline)


def profile_named(
    program: Program, launch: Launch, given: Mapping[str, object], seed: int
) -> tuple[Result, Timeline]:
    """Run on named arguments. Those that are not given are made up."""
    modellers: list[Modeller] = []

    def observers() -> list[Modeller]:
        modellers[:] = [Modeller(program, launch)]
        return modellers

    result = run_named(program, launch, given, seed, observers)
    timeline = modellers[0].finish()
    result.warnings.extend(timeline.warnings())
    return result, timeline
