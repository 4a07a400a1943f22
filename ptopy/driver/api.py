"""The public calls of the `ptopy` package."""

import os
from collections.abc import Sequence
from importlib import import_module

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ptopy.diagnostics import CompileError, error, issue_warnings
from ptopy.dialects.context import context
from ptopy.driver.compiler import compile_source
from ptopy.driver.observers import Verifier
from ptopy.driver.plugins import Plugins, Review, policies_for
from ptopy.passes.base import PassContext
from ptopy.passes.manager import PipelineStep, run_steps
from ptopy.passes.options import Options, SyncMode
from ptopy.passes.spec import parse_steps, steps_of
from ptopy.syntax import parse_source, print_ir
from ptopy.syntax.adoption import adopt
from ptopy.syntax.sources import as_source

__all__ = ["CompileError", "compile", "context", "parse", "run_passes", "to_mlir"]


def parse(source: str | os.PathLike[str], *, arch: str | None = None, plugins: Plugins = ()) -> ModuleOp:
    """Read and verify IR from a path or from text. The result is an xDSL `ModuleOp`."""
    policies_for(plugins)
    return parse_source(as_source(source), Options(arch=arch).arch)


def to_mlir(module: ModuleOp, *, generic: bool = False) -> str:
    """The module as MLIR 19 prints it."""
    return print_ir(module, generic=generic)


def compile(
    source: str | os.PathLike[str] | ModuleOp,
    *,
    arch: str | None = None,
    level: int | None = None,
    sync: SyncMode = "insert",
    plugins: Plugins = (),
    review: Review = (),
    optimize: bool = False,
) -> str:
    """The C++ for a path, text or module. A module is left as it was. Warnings go to `warnings`."""
    policies = policies_for(plugins, review)
    ctx = PassContext(Options(arch=arch, level=level, sync=sync, optimize=optimize, policies=policies))
    cpp = compile_source(as_source(source), ctx)
    issue_warnings(ctx.diagnostics)
    return cpp


def run_passes(
    module: ModuleOp,
    pipeline: str | ModulePass | Sequence[str | ModulePass],
    *,
    level: int | None = None,
    sync: SyncMode = "insert",
    plugins: Plugins = (),
    review: Review = (),
    compare_each: bool = False,
) -> None:
    """Run passes in place, as `ptopy-opt -p` does. A string is a pipeline. Warnings go to `warnings`."""
    if not isinstance(module, ModuleOp):
        raise error(f"expected a module, got {module!r:.40}").note("ptopy.parse reads a path or text")
    ctx = PassContext(Options(level=level, sync=sync, policies=policies_for(plugins, review)))
    steps: list[PipelineStep] = []
    for each in pipeline if isinstance(pipeline, Sequence) and not isinstance(pipeline, str) else [pipeline]:
        if not isinstance(each, str | ModulePass):
            raise error(f"expected the name of a pass or an instance of ModulePass, got {each!r:.80}")
        steps += parse_steps(each, ctx.options) if isinstance(each, str) else steps_of(each, ctx.options)
    adopt(module)
    comparers = [import_module("ptopy.driver.comparison").Comparer()] if compare_each else []  # with NumPy
    run_steps(steps, module, ctx, [*comparers, Verifier()])
    issue_warnings(ctx.diagnostics)
