"""The ops of plugins, which write their own C++."""

from textwrap import dedent

from ptopy.backend.cpp.expr import POSTFIX, Expr
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.custom import CustomOp


@FORMS.of(CustomOp)
def _custom(cpp: Writer, op: CustomOp) -> None:
    operands: dict[str, object] = {}
    for field in op.fields.operands:
        texts = [cpp.typed(value).within(POSTFIX) for value in field.values(op)]
        operands[field.name] = next(iter(texts), None) if field.most == 1 else texts
    text = op.cpp(**operands)
    if not isinstance(text, str):
        raise op.error(f"expects its cpp method to return a string, got {text!r:.40}")
    if op.CPP_PRELUDE:
        cpp.preamble[op.CPP_PRELUDE] = dedent(op.CPP_PRELUDE).strip()
    if op.results:
        cpp.declare(op.results[0], Expr(text))
    else:
        cpp.statements(dedent(text).strip().splitlines())
