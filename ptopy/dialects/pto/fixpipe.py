"""What the copies share that can leave the accumulator, converting, scaling and rectifying on the way."""

from __future__ import annotations

from typing import ClassVar

from xdsl.ir import SSAValue

from ptopy.cpp import Writer
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.tile_type import TileType
from ptopy.dialects.pto.types import camel
from ptopy.ir import Operand, OptionalOperand, OptionalProp, Prop
from ptopy.target import Arch, Pipe

NO_RELU = "no_relu"


class Copy(TileOp):
    """`fp` holds a scale for each column, and `pre_quant_scalar` one for all."""

    src: Operand[TileType]
    dst: Operand[TileType]
    fp: OptionalOperand[TileType]
    pre_quant_scalar: OptionalOperand[TileType]
    relu_pre_mode = Prop(Enum[str]("relu_pre_mode"), NO_RELU, key="reluPreMode")

    def pipe(self, arch: Arch) -> Pipe:
        return arch.copies[self.src.type.space, self.dst.type.space]

    @property
    def scale(self) -> SSAValue | None:
        return self.pre_quant_scalar if self.fp is None else self.fp

    def relu_argument(self) -> str:
        return f"ReluPreMode::{camel(self.relu_pre_mode)}"


class LocalCopy(Copy):
    """A copy between two tiles."""

    acc_to_vec_mode = OptionalProp(Enum[str]("acc_to_vec_mode"), key="accToVecMode")

    spells_scalar_form: ClassVar[bool] = True

    def template(self, cpp: Writer) -> list[str]:
        mode = self.acc_to_vec_mode
        if mode is None and self.relu_pre_mode == NO_RELU:
            if self.pre_quant_scalar is None or not self.spells_scalar_form:
                return []
        types = [cpp.type_of(tile) for tile in (self.dst, self.src, self.fp) if tile is not None]
        return [*types, *([f"pto::AccToVecMode::{camel(mode)}"] if mode else []), self.relu_argument()]

    def emit(self, cpp: Writer) -> None:
        suffix = "_FP" if self.fp is not None and self.acc_to_vec_mode is None else ""
        cpp.call(self.call + suffix, *self.arguments(cpp), template=self.template(cpp))
