"""Matrix products."""

from ptopy.backend.cpp.ops.tile_op import arguments, instruction
from ptopy.backend.cpp.types import camel
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.matmul import Product


@FORMS.of(Product)
def _product(cpp: Writer, op: Product) -> None:
    function, is_mx, _ = instruction(op).partition("_MX")  # the MX forms are overloads of one function
    phase = [] if op.acc_phase.data == "unspecified" else [f"pto::AccPhase::{camel(op.acc_phase.data)}"]
    cpp.call(function + is_mx, *arguments(op), template=phase)
