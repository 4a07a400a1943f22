"""Copies between GM and the local memories."""

from __future__ import annotations

from ptopy.cpp import Writer
from ptopy.dialects.constraints import I64
from ptopy.dialects.pto.base import PARTITION_VIEW, TILE, TileOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.fixpipe import NO_RELU, Copy
from ptopy.dialects.pto.rules import legal_copy
from ptopy.dialects.pto.types import camel
from ptopy.ir import READ, WRITE, Operand, OptionalOperand, Prop
from ptopy.target import Pipe


class TLoad(TileOp):
    """Fill the valid part of a tile from GM."""

    name = "pto.tload"
    src = Operand(PARTITION_VIEW, READ)
    dst = Operand(TILE, WRITE)

    fills_destination = True
    runs_on = Pipe.MTE2
    rules = [legal_copy]


class TStore(Copy):
    """Write the valid part of a tile to GM, or add it to what is there."""

    name = "pto.tstore"
    src = Operand(TILE, READ)
    dst = Operand(PARTITION_VIEW, WRITE)
    fp = OptionalOperand(TILE, READ)
    pre_quant_scalar = OptionalOperand(I64)
    st_phase = Prop(Enum[str]("st_phase"), "unspecified", key="stPhase")
    atomic_type = Prop(Enum[str]("atomic_type"), "atomic_none", key="atomicType")

    syntax = (
        " ins($src : type(src)[? fp $fp : type(fp)?][?, $pre_quant_scalar : type(pre_quant_scalar)?])"
        " outs($dst : type(dst)) attr-dict"
    )
    rules = [legal_copy]

    def template(self, cpp: Writer) -> list[str]:
        phase = [] if self.st_phase == "unspecified" else [f"STPhase::{camel(self.st_phase)}"]
        converts = self.relu_pre_mode != NO_RELU or self.pre_quant_scalar is not None
        if not converts and self.atomic_type == "atomic_none":
            return phase
        types = [cpp.type_of(value) for value in (self.src, self.dst, self.fp) if value is not None]
        relu = [self.relu_argument()] if converts or self.fp is not None else []
        return [*phase, *types, f"AtomicType::{camel(self.atomic_type)}", *relu]

    def emit(self, cpp: Writer) -> None:
        call = self.call if self.fp is None else "TSTORE_FP"
        cpp.call(call, self.dst, self.src, self.scale, template=self.template(cpp))
