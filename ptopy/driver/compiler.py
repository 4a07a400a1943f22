"""One compile, from a source to C++ or to lowered IR."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ptopy.diagnostics import Source
from ptopy.emit import emit_cpp
from ptopy.passes import pipeline
from ptopy.passes.base import PassContext
from ptopy.passes.manager import Observer, run_steps, steps_named
from ptopy.syntax import parse_source, print_ir


@contextmanager
def stage(name: str, observers: Sequence[Observer]) -> Iterator[None]:
    """Tell the observers of a stage that is not a pass."""
    for observer in observers:
        observer.before(name, None)
    yield
    for observer in reversed(observers):
        observer.after(name, None)


def compile_source(
    source: Source, ctx: PassContext, observers: Sequence[Observer] = (), *, emit_ir: bool = False
) -> str:
    with stage("parse and verify", observers):
        module = parse_source(source, ctx.options.arch)
    run_steps(steps_named(pipeline.lowering(ctx.options)), module, ctx, observers)
    if emit_ir:
        return print_ir(module)
    run_steps(steps_named(pipeline.finishing(ctx.options)), module, ctx, observers)
    with stage("emit C++", observers):
        return emit_cpp(module)
