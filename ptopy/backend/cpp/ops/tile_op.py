"""The form of a plain tile op: `TADD(dst, src0, src1)`."""

from xdsl.ir import Operation, SSAValue

from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.base import TileOp


def instruction(op: Operation | type[Operation]) -> str:
    """The op's name in capitals."""
    return op.name.removeprefix("pto.").upper().replace(".", "_")


def arguments(op: TileOp) -> list[SSAValue]:
    """The outputs, then the inputs, and the scratch tile last."""
    groups = {field.name: field.values(op) for field in op.fields.operands}
    scratch = groups.pop("tmp", ())
    first = [value for name in op.OUTS.split() for value in groups.pop(name, ())]
    return [*first, *(value for group in groups.values() for value in group), *scratch]


@FORMS.of(TileOp)
def emit_call(cpp: Writer, op: TileOp, *template: object) -> None:
    cpp.call(instruction(op), *arguments(op), template=template)
