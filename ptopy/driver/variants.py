"""Compiles one input under every variant of every finding, and runs what each variant makes of it."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import Literal

from xdsl.dialects.builtin import ModuleOp

from ptopy.diagnostics import CompileError, Diagnostic, Source
from ptopy.dialects.verifier import verify
from ptopy.driver.compiler import compile_to_ir, compile_units, read_module
from ptopy.driver.observers import Watcher
from ptopy.driver.plugins import Plugins, Review, choices_in
from ptopy.passes.base import PassContext
from ptopy.passes.options import Options, SyncMode
from ptopy.review.bench import Bench
from ptopy.sim.compare.verdict import Reference, Subject, diagnostics_of, has_flags
from ptopy.syntax import parse_source
from ptopy.syntax.sources import as_source

VariantVerdict = Literal["refused", "invalid", "hangs", "races", "differs", "same", "unknown"]


class Input:
    """What the variants of one input are held to: what the input itself computes."""

    def __init__(self, source: Source, options: Options) -> None:
        self.source, self.options = source, options
        self.outputs: dict[tuple[str, ...], Result] = {}  # the first result with each
        self.verdicts: dict[tuple[str, ...], tuple[VariantVerdict, Diagnostic | None]] = {}

    @cached_property
    def reference(self) -> Reference:
        try:
            module = read_module(self.source, PassContext(self.options))
        except CompileError:  # a variant has accepted what ptopy does not
            module = parse_source(self.source, self.options.arch, waived=(object,))
        return Reference(Subject(module, awaits_sync=True))


class Result(Watcher):
    """The diagnostics and the output of one compile, as lines to compare."""

    def __init__(self, input_: Input, options: Options, as_ir: bool) -> None:
        self._input, self._options = input_, options
        self._module = ModuleOp([])
        ctx, source, output = PassContext(options), input_.source, ""
        try:
            made = (
                compile_to_ir(source, ctx, "--emit-pto-ir", [self])
                if as_ir
                else compile_units(source, ctx, [self])
            )
            output = (
                made
                if isinstance(made, str)
                else "".join(f"// {name}\n{text}" for name, text in made.items())
            )
        except CompileError as problem:
            ctx.diagnostics += problem.diagnostics
        self.lines = tuple("".join([*(f"{each}\n" for each in ctx.diagnostics), output]).splitlines())
        if (first := input_.outputs.setdefault(self.lines, self)) is not self:  # most variants change nothing
            self.lines, self._module = first.lines, first._module
        self.errors = [each for each in ctx.diagnostics if each.severity == "error"]
        self.warnings = [each for each in ctx.diagnostics if each.severity == "warning"]

    def after(self, stage: str, module: ModuleOp | None) -> None:
        if module is not None:
            self._module = module

    def judged(self) -> tuple[VariantVerdict, Diagnostic | None]:
        """The verdict, and its reason. Equal outputs are run only once."""
        if self.errors:
            return "refused", self.errors[0]
        if self.lines not in self._input.verdicts:
            self._input.verdicts[self.lines] = self._run()
        return self._input.verdicts[self.lines]

    def _run(self) -> tuple[VariantVerdict, Diagnostic | None]:
        try:
            verify(self._module)
        except CompileError as problem:
            return "invalid", problem.diagnostics[0]
        subject = Subject(
            self._module, awaits_sync=self._options.sync == "none" and not has_flags(self._module)
        )
        try:
            comparison = self._input.reference.compare(subject, ("in the input", "in the output"))
        except CompileError as problem:
            return "unknown", problem.diagnostics[0]
        return comparison.verdict, None if comparison.same else diagnostics_of(comparison)[0]


Results = dict[str, dict[str, Result]]  # by finding and variant


def compile_variants(
    source: Source, options: Options, bench: Bench, choices: Mapping[str, str], as_ir: bool
) -> Results:
    """`choices` hold for the findings that are not varied."""
    input_ = Input(source, options.replace(policies=bench.policies(choices)))
    return {
        finding: {
            variant: Result(
                input_, options.replace(policies=bench.policies({**choices, finding: variant})), as_ir
            )
            for variant in variants
        }
        for finding, variants in bench.findings.items()
    }


def review_verdicts(
    source: str | os.PathLike[str] | ModuleOp,
    *,
    arch: str | None = None,
    sync: SyncMode = "insert",
    plugins: Plugins = (),
    review: Review = (),
) -> dict[str, dict[str, VariantVerdict]]:
    """What each variant of each finding makes of an input. `review` holds the other findings at a variant."""
    bench = Bench(plugins)
    choices = bench.read_choices(choices_in(review))
    results = compile_variants(as_source(source), Options(arch=arch, sync=sync), bench, choices, as_ir=False)
    return {
        finding: {name: each.judged()[0] for name, each in variants.items()}
        for finding, variants in results.items()
    }
