"""The form of a plain tile op: `TADD(dst, src0, src1)`."""

from functools import cache

from xdsl.ir import Operation, SSAValue

from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.utils.fields import FIELDS, Field


def instruction(op: Operation | type[Operation]) -> str:
    """The op's name in capitals."""
    return op.name.removeprefix("pto.").upper().replace(".", "_")


def arguments(op: TileOp) -> list[SSAValue]:
    """The outputs, then the inputs, and the scratch tile last."""
    return [value for field in _argument_fields(type(op)) for value in field.values(op)]


@cache
def _argument_fields(cls: type[TileOp]) -> list[Field]:
    fields = {field.name: field for field in FIELDS[cls].operands}
    scratch = [fields.pop("tmp")] if "tmp" in fields else []
    first = [fields.pop(name) for name in cls.OUTS.split() if name in fields]
    return [*first, *fields.values(), *scratch]


@FORMS.of(TileOp)
def emit_call(cpp: Writer, op: TileOp, *template: object) -> None:
    cpp.call(instruction(op), *arguments(op), template=template)
