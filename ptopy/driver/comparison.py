"""Compiles one input under every variant of every finding, and reports where the outcomes differ."""

from collections.abc import Iterator, Mapping
from difflib import unified_diff

from ptopy.diagnostics import CompileError, Source
from ptopy.driver.compiler import compile_to_ir, compile_units
from ptopy.passes.base import PassContext
from ptopy.passes.options import Options
from ptopy.review.bench import Bench


class Result:
    """The diagnostics and the output of one compile, as lines to compare."""

    def __init__(self, source: Source, options: Options, as_ir: bool) -> None:
        ctx, output = PassContext(options), ""
        try:
            made = compile_to_ir(source, ctx, "--emit-pto-ir") if as_ir else compile_units(source, ctx)
            files = {} if isinstance(made, str) else made
            output = "".join(f"// {name}\n{text}" for name, text in files.items()) if files else str(made)
        except CompileError as problem:
            ctx.diagnostics += problem.diagnostics
        self.lines = "".join([*(f"{each}\n" for each in ctx.diagnostics), output]).splitlines()
        self.errors = [each for each in ctx.diagnostics if each.severity == "error"]
        warnings = [each for each in ctx.diagnostics if each.severity == "warning"]
        if self.errors:
            self.summary = f"refused: {self.errors[0].message}"
        else:
            self.summary = f"compiles, with a warning: {warnings[0].message}" if warnings else "compiles"


def compare_variants(
    source: Source, options: Options, bench: Bench, choices: Mapping[str, str], *, as_ir: bool
) -> dict[str, dict[str, Result]]:
    """The result of each variant of each finding. `choices` hold for the findings that are not varied."""
    return {
        finding: {
            variant: Result(
                source, options.replace(policies=bench.policies({**choices, finding: variant})), as_ir
            )
            for variant in variants
        }
        for finding, variants in bench.findings.items()
    }


def report(results: Mapping[str, Mapping[str, Result]], *, diffs: bool = True) -> Iterator[str]:
    """Each variant is compared with its finding's first, which is what the reviewer saw."""
    differing = 0
    for finding, variants in results.items():
        (first_name, first), *others = variants.items()
        if all(result.lines == first.lines for _, result in others):
            yield f"{finding}: same ({'refused' if first.errors else 'compiles'})"
            continue
        differing += 1
        yield f"{finding}: differs"
        width = max(map(len, variants))
        for variant, result in variants.items():
            twin = next(name for name, other in variants.items() if other.lines == result.lines)
            yield f"  {variant:{width}}  {result.summary if twin == variant else f'the same as {twin}'}"
        for variant, result in others if diffs else ():
            labels = (f"{finding}={first_name}", f"{finding}={variant}")
            yield from (
                f"    {line}" for line in unified_diff(first.lines, result.lines, *labels, lineterm="")
            )
    yield f"{differing} of {len(results)} findings change this input"
