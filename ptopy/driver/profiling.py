"""Timing a kernel as it would be compiled: with its addresses and its flags."""

import os
from collections.abc import Callable, Mapping, Sequence
from math import inf

from xdsl.dialects.builtin import ModuleOp

from ptopy.diagnostics import Diagnostic, Source, issue_warnings
from ptopy.driver.compiler import read_module, run_passes
from ptopy.driver.plugins import Plugins, policies_for
from ptopy.passes import pipeline
from ptopy.passes.base import PassContext
from ptopy.passes.manager import Observer
from ptopy.passes.options import Options, SyncMode
from ptopy.sim.events import Observer as RunObserver
from ptopy.sim.launch import Launch
from ptopy.sim.made_inputs import Result, run_named
from ptopy.sim.program import Program
from ptopy.sim.runner import choose_launch, execute
from ptopy.sim.timeline.likeness import are_blocks_alike
from ptopy.sim.timeline.profile import Profile
from ptopy.sim.timeline.waves import Modeller
from ptopy.syntax.sources import as_source


def context_for(
    arch: str | None, sync: SyncMode, plugins: Plugins = (), optimize: bool = False
) -> PassContext:
    policies = policies_for(plugins)
    return PassContext(Options(arch=arch, sync=sync, trace="keep", optimize=optimize, policies=policies))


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
    blocks: int | None = None,
    sync: SyncMode = "insert",
    cores: int | None = None,
    outputs: bool = True,
    optimize: bool = False,
) -> Profile:
    """Compile a kernel, run it as `ptopy.sim.run` does, and time it with the cost model.

    `cores` is how many blocks run at once. With `outputs=False`, of blocks that are alike only the first
    and the last are executed.
    """
    ctx = context_for(arch, sync, optimize=optimize)
    module = read_module(as_source(source), ctx)
    return profile_module(module, ctx, arguments, functions, blocks, cores, outputs)


def profile_module(
    module: ModuleOp,
    ctx: PassContext,
    arguments: Sequence[object],
    functions: str | Sequence[str] | None,
    blocks: int | None,
    cores: int | None,
    outputs: bool,
) -> Profile:
    """It lowers the module in place, so each error is at the place that its op came from."""
    run_passes(pipeline.lowering(ctx.options), module, ctx, ())
    program = Program(module)
    launch = choose_launch(program, functions, blocks)
    if not outputs:
        skip_like_blocks(program, launch)
    found = execute(program, launch, arguments, [modeller := Modeller(program, launch, cores)])
    issue_warnings(
        [*ctx.diagnostics, *found, *(Diagnostic("warning", note, None) for note in modeller.notes)]
    )
    return Profile(modeller)


def skip_like_blocks(program: Program, launch: Launch) -> None:
    if launch.blocks > 2 and are_blocks_alike(program, launch):
        launch.executed = [0, launch.blocks - 1]


def profile_named(
    program: Program,
    launch: Launch,
    given: Mapping[str, object],
    seed: int,
    cores: int | None = None,
    most_slices: float = inf,
    others: Callable[[Modeller], Sequence[RunObserver]] = lambda modeller: (),
) -> tuple[Result, Modeller]:
    """Run on named arguments. Those that are not given are made up, which may take several starts.

    `others` gives further observers for each start.
    """
    modellers: list[Modeller] = []

    def observers() -> list[RunObserver]:
        modellers[:] = [modeller := Modeller(program, launch, cores, most_slices)]
        return [modeller, *others(modeller)]

    return run_named(program, launch, given, seed, observers), modellers[0]
