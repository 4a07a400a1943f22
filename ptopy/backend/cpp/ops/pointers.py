"""Pointer arithmetic and casts, and scalar loads and stores."""

from ptopy.backend.cpp.expr import POSTFIX, Expr, cast
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.pointer_casts import PointerCast, is_whole_address
from ptopy.dialects.pto.pointers import AddPtrOp, ScalarAccess, ScalarLoad, ScalarStore
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.attributes import dtype_of


@FORMS.of(AddPtrOp)
def _add_ptr(cpp: Writer, op: AddPtrOp) -> None:
    cpp.define(op.result, cpp[op.ptr] + cpp[op.offset])


def _element(cpp: Writer, op: ScalarAccess) -> Expr:
    return Expr(f"{cpp[op.ptr].within(POSTFIX)}[{cpp[op.offset]}]", POSTFIX)


@FORMS.of(ScalarLoad)
def _load_scalar(cpp: Writer, op: ScalarLoad) -> None:
    cpp.declare(op.value, _element(cpp, op))


@FORMS.of(ScalarStore)
def _store_scalar(cpp: Writer, op: ScalarStore) -> None:
    cpp.line(f"{_element(cpp, op)} = {cpp[op.value]};")


@FORMS.of(PointerCast)
def _pointer_cast(cpp: Writer, op: PointerCast) -> None:
    source, result = op.operands[0], op.results[0]
    expr = cpp.typed(source)
    # C++ casts only between a pointer and an integer of its own width.
    if not all(isinstance(v.type, PtrType) or is_whole_address(v) for v in (source, result)):
        narrow = dtype_of(source.type)
        expr = cast("uint64_t", cast(f"uint{narrow.size * 8}_t", expr) if narrow else expr)
    cpp.define(result, cast(cpp.type_of(result), expr))
