"""Reads `-p`: xDSL's flat pipelines, MLIR's nested ones, and `pto-lower`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from xdsl.utils.arg_spec import parse_pipeline
from xdsl.utils.exceptions import ArgSpecParseError

from ptopy.diagnostics import error
from ptopy.passes import pipeline
from ptopy.passes.base import FunctionPass, Pass
from ptopy.passes.manager import Step
from ptopy.passes.options import Options
from ptopy.passes.registry import pass_class

_PIECE = re.compile(r"\s*([\w.\-]+)\s*(?:(\()|\{([^{}]*)\})?\s*|\s*([,)])\s*")
_ANCHORS = ("builtin.module", "func.func")


def parse_steps(spec: str, options: Options) -> list[Step]:
    steps = []
    for name, arguments, anchors in _entries(spec):
        if name == pipeline.LOWER:
            if arguments:
                raise error(f"{name} takes no options").note("use the flags, such as --pto-level=level3")
            names = pipeline.arranged([*pipeline.lowering(options), *pipeline.finishing(options)], options)
            passes = [pass_class(each, options)() for each in names]
        else:
            passes = [_configured(pass_class(name, options), arguments)]
        steps += [_step(each, anchors) for each in passes]
    return steps


def _entries(spec: str) -> Iterator[tuple[str, str, Sequence[str]]]:
    """Each pass with its options and the anchors around it."""
    anchors: list[str] = []
    position = 0
    while position < len(spec):
        piece = _PIECE.match(spec, position)
        if piece is None or (piece[4] == ")" and not anchors):
            raise error(f"cannot read the pipeline at '{spec[position:]}'")
        name, opens, arguments, separator = piece.groups()
        if opens and (name not in _ANCHORS or "func.func" in anchors):
            raise error(
                f"cannot nest a pipeline under '{name}' here; the anchors are builtin.module and func.func"
            )
        if opens:
            anchors.append(name)
        elif separator == ")":
            anchors.pop()
        elif name:
            yield name, arguments or "", tuple(anchors)
        position = piece.end()
    if anchors:
        raise error(f"the pipeline '{spec}' lacks a closing ')'")


def _configured(cls: type[Pass], arguments: str) -> Pass:
    name = cls.name
    if not arguments.strip():
        return cls()
    # MLIR lets a boolean option stand alone.
    spelled = " ".join(
        word if "=" in word else f"{word}=true" for word in re.findall(r'(?:"[^"]*"|\S)+', arguments)
    )
    try:
        return cls.from_pass_spec(next(parse_pipeline(f"{name}{{{spelled}}}")))
    except (ValueError, ArgSpecParseError) as problem:
        raise error(f"bad options for {name}: {problem}") from None


def _step(pass_: Pass, anchors: Sequence[str]) -> Step:
    on_functions = "func.func" in anchors
    if on_functions and not isinstance(pass_, FunctionPass):
        raise error(f"{pass_.name} runs on a module, so it cannot be nested under func.func")
    return Step(pass_, max(0, anchors.count("builtin.module") - 1), on_functions)
