"""What only the VPTO backend compiles."""

from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.regions import SectionSimtOp
from ptopy.dialects.vpto.base import MicroOp


@FORMS.of(MicroOp)
def _micro_op(cpp: Writer, op: MicroOp) -> None:
    raise op.error(
        "is a micro-op, which has no C++ form",
        'put its function in a module with pto.backend = "vpto", and compile with --out-dir',
    )


@FORMS.of(SectionSimtOp)
def _simt_section(cpp: Writer, op: SectionSimtOp) -> None:
    raise op.error("has no C++ form", "only the vpto backend compiles SIMT code")
