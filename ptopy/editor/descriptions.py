"""The Markdown that describes an op."""

import inspect
from collections.abc import Iterable, Iterator

from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.utils.fields import FIELDS, READ, WRITE, Field
from ptopy.dialects.utils.op import DialectOp
from ptopy.editor.reading import Reading


def code_block(text: str) -> str:
    fence = "`" * max(3, text.count("`") + 1)
    return f"{fence}mlir\n{text}\n{fence}"


def describe_op(cls: type[Operation], op: Operation | None, reading: Reading) -> str:
    """Without a well-formed `op`, it says what holds for the whole class."""
    facts = list(_fields(cls)) if issubclass(cls, DialectOp) else []
    if isinstance(op, PtoOp) and reading.is_well_formed(op):
        facts += _work(op, reading)
    elif issubclass(cls, PtoOp):
        facts += _declared_work(cls)
    documentation = inspect.cleandoc(vars(cls).get("__doc__") or "")
    listed = "\n".join(f"- {title}: {text}" for title, text in facts if text)
    return "\n\n".join(filter(None, [f"**`{cls.name}`**", documentation, listed]))


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in dict.fromkeys(names))


def _marked(field: Field) -> str:
    """As docs/ops.md marks an optional field and a list."""
    return field.name + ("" if field.least else "?" if field.most else "*")


def _fields(cls: type[DialectOp]) -> Iterator[tuple[str, str]]:
    yield "Operands", _names(map(_marked, FIELDS[cls].operands))
    yield "Results", _names(map(_marked, FIELDS[cls].results))
    yield "Attributes", _names(each.key for each in FIELDS[cls].properties.values())


def _work(op: PtoOp, reading: Reading) -> Iterator[tuple[str, str]]:
    def spelled(values: Iterable[SSAValue]) -> str:
        return _names(reading.value_names.get(value) or f"%{value.name_hint or '?'}" for value in values)

    arch = reading.arch_for(op)
    effects, pipe = op.pipe_effects(arch), op.pipe(arch)
    yield "Pipe", _names(each for each in (pipe, *(work.pipe for work in effects)) if each)
    yield "Core", op.core(arch) or running_core(op) or ""
    yield "Reads", spelled(value for work in effects for value in work.reads)
    yield "Writes", spelled(value for work in effects for value in work.writes)


def _declared_work(cls: type[PtoOp]) -> Iterator[tuple[str, str]]:
    if cls.pipe is not PtoOp.pipe:
        yield "Pipe", "depends on the operands or on the target"
    elif cls.RUNS_ON:
        yield "Pipe", _names([cls.RUNS_ON])
        yield "Core", cls.RUNS_ON.core or ""
    for title, effect in (("Reads", READ), ("Writes", WRITE)):
        yield title, _names(field.name for field in FIELDS[cls].operands if field.constraint.effect & effect)
