"""Runs passes, and lets observers print, verify or time between them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import nullcontext

from ptopy.dialects.builtin import Module
from ptopy.dialects.func import Func, functions_fixed
from ptopy.ir.verifier import arch_of
from ptopy.passes.base import FunctionPass, Pass, PassContext
from ptopy.passes.options import Options
from ptopy.passes.registry import pass_class


class Step:
    """A pass on the modules `depth` levels down, or on the functions that stand directly in them."""

    def __init__(self, pass_: Pass, depth: int = 0, on_functions: bool = False) -> None:
        self.pass_ = pass_
        self.depth = depth
        self.on_functions = on_functions

    def run(self, root: Module, ctx: PassContext) -> None:
        modules = [root]
        for _ in range(self.depth):
            modules = [child for module in modules for child in module.members if isinstance(child, Module)]
        for module in modules:
            if not (self.on_functions and isinstance(self.pass_, FunctionPass)):
                self.pass_.run(module, ctx)
                continue
            for op in module.members:
                if isinstance(op, Func) and not op.is_declaration:
                    self.pass_.run_on(op, arch_of(op), ctx)


class Observer:
    """Told of each stage: a pass, or a stage outside the passes, for which `module` is None."""

    def before(self, stage: str, module: Module | None) -> None:
        pass

    def after(self, stage: str, module: Module | None) -> None:
        pass


def steps_named(names: Iterable[str], options: Options | None = None) -> list[Step]:
    return [Step(pass_class(name, options)()) for name in names if name]


def run_steps(
    steps: Iterable[Step], module: Module, ctx: PassContext, observers: Sequence[Observer] = ()
) -> None:
    for step in steps:
        for observer in observers:
            observer.before(step.pass_.name, module)
        with functions_fixed() if step.pass_.keeps_functions else nullcontext():
            step.run(module, ctx)
        for observer in reversed(observers):
            observer.after(step.pass_.name, module)
