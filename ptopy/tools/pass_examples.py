"""What each pass does to a small input, for docs/passes.md.

The inputs are parts of lit tests, marked `// EXAMPLE: PASS`. Passes that only prepare it may come first.
"""

import re
from difflib import unified_diff
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from ptopy.diagnostics import CompileError, Source
from ptopy.driver.compiler import read_module
from ptopy.passes.base import PassContext
from ptopy.passes.manager import run_steps
from ptopy.passes.options import Options
from ptopy.passes.spec import parse_steps
from ptopy.syntax import print_ir

_MARK = re.compile(r"^// EXAMPLE: (\S+)", re.M)
_TYPES = re.compile(r" : (?:[^()]|\([^()]*\))*?(?=\)| \{|$)")
_INNER_TYPES = re.compile(r"(?<=\d) : i\d+(?=}|, [\w.]+ =)|(?<=\w): !pto\.\w+<[^<>]*>")
_NUMBER = re.compile(r"%c-?\d+\w* = arith.constant")  # its name tells its value
_MOST_LINES = 26


def examples_in(folder: Path) -> dict[str, str]:
    """A block of Markdown for each pass that has an example."""
    parts = (part for path in sorted(folder.rglob("*.mlir")) for part in path.read_text().split("// -----\n"))
    return {
        pipeline.rpartition(",")[2].partition("{")[0]: example(part, pipeline)
        for part in parts
        for pipeline in _MARK.findall(part)
    }


def example(text: str, pipeline: str) -> str:
    """The lines that the last pass changes, and the first thing that it says. Empty if it does neither."""
    options = Options(arch="a5" if re.search("--pto-arch[= ]a5", text) else None, sync="insert")
    ctx, (earlier, _, last) = PassContext(options), pipeline.rpartition(",")
    module = read_module(Source(text), ctx)
    run_steps(parse_steps(earlier, ctx.options) if earlier else [], module, ctx)
    before = after = _lines(module)
    ctx.diagnostics.clear()
    try:
        run_steps(parse_steps(last, ctx.options), module, ctx)
        after = _lines(module)
    except CompileError as problem:
        ctx.diagnostics[:0] = problem.diagnostics
    changes = [
        "..." if line[0] == "@" else line for line in [*unified_diff(before, after, n=2, lineterm="")][3:]
    ]
    shown = changes[:_MOST_LINES] + ["..."] * (len(changes) > _MOST_LINES)
    for said in ctx.diagnostics[:1]:
        source = getattr(said.location, "line_text", "").strip()
        shown += [f" {_untyped(source)}"] * (bool(source) and not changes)
        shown += [f"# {said.severity}: {said.message}"]
    return "\n".join(["```diff", *shown, "```"]) if shown else ""


def _lines(module: ModuleOp) -> list[str]:
    """Indentation would mark a line as changed when only the op around it is new."""
    lines = (line.strip() for line in print_ir(module, names=True).splitlines())
    return [_untyped(line) for line in lines if line and not _NUMBER.match(line)]


def _untyped(line: str) -> str:
    return _TYPES.sub("", _INNER_TYPES.sub("", line))
