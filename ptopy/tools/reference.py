"""Writes docs/ops.md and docs/passes.md from the definitions: python -m ptopy.tools.reference DIR"""

import inspect
import os
import re
import sys
from collections.abc import Iterable
from itertools import groupby

from xdsl.dialects import memref, scf
from xdsl.ir import Operation
from xdsl.traits import IsolatedFromAbove, IsTerminator

from ptopy.backend.cpp.ops.tile_op import instruction
from ptopy.backend.cpp.writer import FORMS
from ptopy.dialects.context import all_op_classes
from ptopy.dialects.pto.base import PtoOp, TileOp
from ptopy.dialects.pto.vector.base import VectorOp
from ptopy.dialects.utils.fields import FIELDS, Field
from ptopy.dialects.utils.op import DialectOp
from ptopy.driver.files import write_output
from ptopy.passes import pipeline
from ptopy.passes.base import option_names
from ptopy.passes.options import Options
from ptopy.passes.registry import PASS_MODULES, pass_class
from ptopy.sim.meanings import meaning_of
from ptopy.syntax.spellings import OLDER_SPELLINGS, SCALAR_SPELLINGS
from ptopy.tools.stub import stub

_INTRODUCTION = """# Ops

Generated from the definitions by `make docs`.

Operands are in generic-form order: `?` marks an optional one and `*` a list, and `r` and `w` say that the
op reads or writes the memory behind it. `tmp` is a scratch tile. A pipe of "varies" depends on the operands
or on the target. Each op's verifier says what it allows when it refuses something."""
_EFFECTS = ("", " (r)", " (w)", " (rw)")


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _fields(fields: list[Field]) -> str:
    marks = {(1, 1): "", (0, 1): "?", (0, None): "*"}
    return ", ".join(
        f"{field.name}{marks[field.least, field.most]}{_EFFECTS[field.constraint.effect]}" for field in fields
    )


def _summary(thing: object) -> str:
    """The first paragraph of its own docstring, on one line."""
    paragraph = inspect.cleandoc(vars(thing).get("__doc__") or "").partition("\n\n")[0]
    pieces = " ".join(paragraph.split()).split("`")  # the odd ones are code
    return "`".join(
        re.sub(r"\|" if index % 2 else r"[|*<]", r"\\\g<0>", text) for index, text in enumerate(pieces)
    )


def _row(cls: type[DialectOp]) -> str:
    signature = _fields(FIELDS[cls].operands) + (
        f" → {_fields(FIELDS[cls].results)}" if FIELDS[cls].results else ""
    )
    attributes = ", ".join(prop.key for prop in FIELDS[cls].properties.values())
    pipe = ""
    if issubclass(cls, PtoOp):
        pipe = "varies" if cls.pipe is not PtoOp.pipe else cls.RUNS_ON.name if cls.RUNS_ON else ""
    is_plain = issubclass(cls, TileOp) and FORMS[cls] in (FORMS[TileOp], FORMS[VectorOp])
    call = f"`{instruction(cls)}`" if is_plain else ""
    cells = (f"`{cls.name}`", _summary(cls), signature.replace("*", "\\*").strip(), attributes, pipe, call)
    return f"| {' | '.join(cells)} |"


def _is_executed(cls: type[Operation]) -> bool:
    """Terminators are part of the op around them. Switches and most memref ops are rewritten."""
    rewritten = cls in (memref.AllocOp, memref.LoadOp, memref.StoreOp, scf.IndexSwitchOp)
    rewritten = rewritten or cls.__module__.endswith("memref_bridge")
    return not (cls.has_trait(IsolatedFromAbove) or cls.has_trait(IsTerminator) or rewritten)


def ops_page() -> str:
    classes = all_op_classes()
    own = sorted((cls for cls in classes if issubclass(cls, DialectOp)), key=lambda cls: cls.__module__)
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
        "These ops of older PTOAS are read and printed as `pto.tfillpad` and `pto.tmov`:",
        _names(sorted(OLDER_SPELLINGS)),
        "`pto.pipe_barrier` is read as `pto.barrier`, and `pto.strict_vecscope` as `pto.vecscope`.",
        "## Ops that the simulator does not run",
        "They compile, but `ptopy run` refuses them by name.",
        _names(cls.name for cls in classes if not meaning_of(cls) and _is_executed(cls)),
    ]
    return "\n\n".join(parts) + "\n"


def passes_page() -> str:
    options = Options(sync="insert")
    piped = dict.fromkeys(filter(None, [*pipeline.lowering(options), *pipeline.finishing(options)]))
    parts = ["# Passes", "Generated from the definitions by `make docs`. `ptopy-opt -p NAME` runs one alone."]
    for title, names in (
        ("In `pto-lower`, in order", piped),
        ("Others", sorted(PASS_MODULES.keys() - piped)),
    ):
        rows = [f"| `{c.name}` | {_summary(c)} | {_names(option_names(c))} |" for c in map(pass_class, names)]
        parts += [f"## {title}", "\n".join(["| Pass | Job | Options |", "|---|---|---|", *rows])]
    return "\n\n".join(parts) + "\n"


PAGES = {"ops.md": ops_page, "passes.md": passes_page, "../ptopy/dialects/pto/__init__.pyi": stub}

if __name__ == "__main__":
    for page, make in PAGES.items():
        write_output(os.path.join(sys.argv[1], page), make())
