"""Reads `-p`: xDSL's flat pipelines, MLIR's nested ones, and `pto-lower`."""

import re
from collections.abc import Iterator, Sequence

from xdsl.passes import ModulePass
from xdsl.utils.arg_spec import parse_pipeline
from xdsl.utils.exceptions import ArgSpecParseError

from ptopy.diagnostics import error
from ptopy.passes.base import FunctionPass
from ptopy.passes.manager import Lower, PipelineStep
from ptopy.passes.options import Options
from ptopy.passes.registry import pass_class, spelled_name

_PIECE = re.compile(r"\s*([\w.\-]+)\s*(?:(\()|\{([^{}]*)\})?\s*|\s*([,)])\s*")
_ANY = "any"
_ANCHORS = ("builtin.module", "func.func", _ANY)


def parse_steps(spec: str, options: Options) -> list[PipelineStep]:
    return [
        nested
        for name, arguments, anchors in _entries(spec)
        for step in steps_of(_configured(pass_class(name, options), arguments), options)
        for nested in _nested(step, anchors)
    ]


def spec_of(steps: Sequence[PipelineStep]) -> str:
    """The steps as one pipeline in MLIR's nested form, which `parse_steps` reads."""
    texts = []
    for step in steps:
        anchors = ["builtin.module"] * step.depth + ["func.func"] * step.on_functions
        name = spelled_name(type(step.pass_))
        options = str(step.pass_.spec()).removeprefix(step.pass_.name)
        options = re.sub(
            r'"(?:[^"\\]|\\.)*"|(\w+)=', lambda m: m[0].replace("_", "-") if m[1] else m[0], options
        )
        texts.append("".join(f"{anchor}(" for anchor in anchors) + name + options + ")" * len(anchors))
    return f"builtin.module({','.join(texts)})"


def steps_of(pass_: ModulePass, options: Options) -> list[PipelineStep]:
    """`pto-lower` is taken apart, so that observers see each of its passes."""
    return pass_.steps(options) if isinstance(pass_, Lower) else [PipelineStep(pass_)]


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
            raise error(f"cannot nest a pipeline under '{name}' here; the anchors are {', '.join(_ANCHORS)}")
        if opens:
            anchors.append(name)
        elif separator == ")":
            anchors.pop()
        elif name:
            yield name, arguments or "", tuple(anchors)
        position = piece.end()
    if anchors:
        raise error(f"the pipeline '{spec}' lacks a closing ')'")


def _configured(cls: type[ModulePass], arguments: str) -> ModulePass:
    name = cls.name
    if not (arguments.strip() or cls.required_fields()):
        return cls()
    # MLIR lets a boolean option stand alone.
    spelled = " ".join(
        word if "=" in word else f"{word}=true" for word in re.findall(r'(?:"[^"]*"|\S)+', arguments)
    )
    try:
        return cls.from_pass_spec(next(parse_pipeline(f"{name}{{{spelled}}}" if spelled else name)))
    except (ValueError, ArgSpecParseError) as problem:
        raise error(f"bad options for {name}: {problem}") from None


def _nested(step: PipelineStep, anchors: Sequence[str]) -> Iterator[PipelineStep]:
    """As in MLIR, `any` is the top module if it comes first, and else each function and child."""
    is_on_function = isinstance(step.pass_, FunctionPass)
    depth = max(0, len(anchors) - 1)
    if "func.func" in anchors:
        if not is_on_function:
            raise error(f"{step.pass_.name} runs on a module, so it cannot be nested under func.func")
        yield step._replace(depth=max(0, depth - 1), on_functions=True)
        return
    if depth and anchors[-1] == _ANY:
        if not is_on_function:
            raise error(f"{step.pass_.name} runs on a module, so nest it under builtin.module, not under any")
        yield step._replace(depth=depth - 1, on_functions=True)
    yield step._replace(depth=depth)
