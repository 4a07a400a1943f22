"""Runs passes, and lets observers print, verify or time between them."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.passes import ModulePass
from xdsl.utils.exceptions import DiagnosticException

from ptopy.diagnostics import CompileError, error
from ptopy.dialects.pto.functions import functions_fixed
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.utils.traversal import ops_in
from ptopy.dialects.verifier import verify
from ptopy.passes import pipeline
from ptopy.passes.base import FunctionPass, Pass, PassContext
from ptopy.passes.options import Options
from ptopy.passes.registry import PASS_MODULES, pass_class


class PipelineStep(NamedTuple):
    """A pass on the modules `depth` levels down, or on the functions that stand directly in them."""

    pass_: ModulePass
    depth: int = 0
    on_functions: bool = False
    options: Options | None = None  # in place of the context's

    def run(self, root: ModuleOp, ctx: PassContext, cached: bool = False) -> None:
        """With `cached`, the censuses of the last step still hold, and are left for the next."""
        own = self.pass_ if isinstance(self.pass_, Pass) else Pass
        censuses = ctx.censuses
        try:
            censuses.are_kept = cached
            if cached and own.acts_on and not censuses.of(root).has(own.acts_on):
                return
            if not (cached and own.keeps_census):
                censuses.are_kept = False
                censuses.forget()
            with functions_fixed() if own.keeps_functions else nullcontext():
                for module in self._modules(root):
                    self._run_on(module, ctx.with_options(self.options) if self.options else ctx)
        finally:
            censuses.are_kept = False

    def _modules(self, root: ModuleOp) -> list[ModuleOp]:
        modules = [root]
        for _ in range(self.depth):
            modules = [
                child
                for module in modules
                for child in ops_in(module.body.block)
                if isinstance(child, ModuleOp)
            ]
        return modules

    def _run_on(self, module: ModuleOp, ctx: PassContext) -> None:
        if self.on_functions and isinstance(self.pass_, FunctionPass):
            for op in ops_in(module.body.block):
                if isinstance(op, FuncOp) and not op.is_declaration:
                    self.pass_.run_on(op, arch_of(op), ctx)
        elif isinstance(self.pass_, Pass):
            self.pass_.run(module, ctx)
        else:
            try:
                self.pass_.apply(ctx, module)
            except DiagnosticException as problem:
                raise error(f"the pass {self.pass_.name} failed: {problem}", place_of(module)) from None


class Observer:
    """Told of each pass, and of each other stage, for which `module` is None. It never changes the IR."""

    def start(self, steps: Sequence[PipelineStep], module: ModuleOp, ctx: PassContext) -> None:
        """These steps are about to run. A compile may have several such runs."""

    def failed(self, stage: str, module: ModuleOp) -> None:
        """The pass, or an observer's check of its result, has raised."""

    def before(self, stage: str, module: ModuleOp | None) -> None:
        pass

    def after(self, stage: str, module: ModuleOp | None) -> None:
        pass


def steps_named(names: Iterable[str], options: Options | None = None) -> list[PipelineStep]:
    if options and options.policies:
        return [PipelineStep(pass_class(name, options)()) for name in names if name]
    return [
        _own_step(name) if name in PASS_MODULES else PipelineStep(pass_class(name)())
        for name in names
        if name
    ]


@cache
def _own_step(name: str) -> PipelineStep:
    """Passes are frozen, so one serves every compile."""
    return PipelineStep(pass_class(name)())


def run_steps(
    steps: Sequence[PipelineStep], module: ModuleOp, ctx: PassContext, observers: Sequence[Observer] = ()
) -> None:
    for observer in observers if steps else ():
        observer.start(steps, module, ctx)
    try:
        _run_each(steps, module, ctx, observers)
    finally:
        ctx.censuses.forget()


def _run_each(
    steps: Sequence[PipelineStep], module: ModuleOp, ctx: PassContext, observers: Sequence[Observer]
) -> None:
    for step in steps:
        for observer in observers:
            observer.before(step.pass_.name, module)
        try:
            step.run(module, ctx, cached=True)
            for observer in reversed(observers):
                observer.after(step.pass_.name, module)
        except Exception:
            for observer in observers:
                observer.failed(step.pass_.name, module)
            raise


def verify_after(stage: str, module: ModuleOp, options: Options) -> None:
    try:
        verify(module, waived=options.waived)
    except CompileError as problem:
        raise problem.note(f"the IR became invalid in the pass {stage}") from None


@dataclass(frozen=True)
class Lower(Pass):
    """The whole pipeline."""

    name = pipeline.LOWER

    level: int | None = None
    sync: str | None = None

    def steps(self, options: Options) -> list[PipelineStep]:
        options = options.replace(**{key: value for key, value in vars(self).items() if value is not None})
        names = pipeline.arranged([*pipeline.lowering(options), *pipeline.finishing(options)], options)
        return [step._replace(options=options) for step in steps_named(names, options)]

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        run_steps(self.steps(ctx.options), module, ctx)
