"""Prints docs/ops.md from the op definitions: python -m ptopy.tools.op_reference"""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from ptopy.dialects import all_op_classes
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.registry import SCALAR_SPELLINGS
from ptopy.ir import Op
from ptopy.ir.fields import Field
from ptopy.sim.meanings import all_meanings

_INTRODUCTION = """# Ops

Generated from the definitions by `make docs`.

Operands are in generic-form order: `?` marks an optional one and `*` a list, and `r` and `w` say that the
op reads or writes the memory behind it. `tmp` is a scratch tile. A pipe of "varies" depends on the operands or
on the target. Each op's verifier says what it allows when it refuses something."""
_EFFECTS = ("", " (r)", " (w)", " (rw)")


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _fields(fields: list[Field[Any]]) -> str:
    marks = {(1, 1): "", (0, 1): "?", (0, None): "*"}
    return ", ".join(
        f"{field.name}{marks[field.least, field.most]}{_EFFECTS[field.effect]}" for field in fields
    )


def _summary(thing: object) -> str:
    """The first paragraph of its own docstring, on one line."""
    paragraph = inspect.cleandoc(vars(thing).get("__doc__") or "").partition("\n\n")[0]
    return re.sub(r"([|*<])(?![^`]*`[^`]*(?:`[^`]*`[^`]*)*$)|(\|)", r"\\\1\2", " ".join(paragraph.split()))


def _row(cls: type[Op]) -> str:
    signature = _fields(cls.operand_fields) + (
        f" → {_fields(cls.result_fields)}" if cls.result_fields else ""
    )
    attributes = ", ".join(prop.key for prop in cls.prop_fields.values())
    pipe = "varies" if cls.pipe is not Op.pipe else cls.runs_on.name if cls.runs_on else ""
    call = f"`{cls.call}`" if issubclass(cls, TileOp) and cls.emit is TileOp.emit else ""
    cells = (f"`{cls.name}`", _summary(cls), signature.replace("*", "\\*").strip(), attributes, pipe, call)
    return f"| {' | '.join(cells)} |"


def reference() -> str:
    classes, meanings = all_op_classes(), all_meanings()
    own = sorted((cls for cls in classes if cls.name.startswith("pto.")), key=lambda cls: cls.__module__)
    parts = [_INTRODUCTION]
    for module, members in groupby(own, key=lambda cls: cls.__module__):
        title = (
            module.removeprefix("ptopy.dialects.").removeprefix("pto.").replace("_", " ").replace(".", ": ")
        )
        header = "| Op | Meaning | Operands → results | Attributes | Pipe | C++ |\n|---|---|---|---|---|---|"
        parts += [
            f"## {title.capitalize()}",
            _summary(sys.modules[module]),
            "\n".join([header, *map(_row, members)]),
        ]
    parts += [
        "## Standard ops",
        _names(cls.name for cls in classes if cls not in own),
        "These scalar ops of newer PTOAS are read and printed as the `arith` or `math` op they stand for:",
        _names(sorted(SCALAR_SPELLINGS)),
        "## Ops that the simulator does not run",
        "They compile, but `ptopy run` refuses them by name.",
        _names(cls.name for cls in classes if cls.name not in meanings and not cls.is_isolated),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    sys.stdout.write(reference())
