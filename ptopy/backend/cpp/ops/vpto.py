"""What only the VPTO backend compiles."""

from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.vpto.base import MicroOp


@FORMS.of(MicroOp)
def _micro_op(cpp: Writer, op: MicroOp) -> None:
    raise op.error(
        "is a micro-op, which has no C++ form",
        'put its function in a module with pto.backend = "vpto", and compile with --out-dir',
    )
