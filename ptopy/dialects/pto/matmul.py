"""Matrix products on the Cube core."""

from __future__ import annotations

from ptopy.cpp import Writer
from ptopy.dialects.pto.base import TILE, TileOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.types import camel
from ptopy.ir import READ, READ_WRITE, WRITE, Operand, Prop
from ptopy.target import Pipe


class Product(TileOp):
    acc_phase = Prop(Enum[str]("acc_phase"), "unspecified", key="accPhase")

    runs_on = Pipe.M

    def template(self, cpp: Writer) -> list[str]:
        return [] if self.acc_phase == "unspecified" else [f"pto::AccPhase::{camel(self.acc_phase)}"]


class TMatmul(Product):
    """dst = lhs @ rhs"""

    name = "pto.tmatmul"
    lhs = Operand(TILE, READ)
    rhs = Operand(TILE, READ)
    dst = Operand(TILE, WRITE)


class TMatmulAcc(Product):
    """dst = acc_in + lhs @ rhs"""

    name = "pto.tmatmul.acc"
    acc_in = Operand(TILE, READ)
    lhs = Operand(TILE, READ)
    rhs = Operand(TILE, READ)
    dst = Operand(TILE, READ_WRITE)
