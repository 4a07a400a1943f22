"""Conversions. Where widths differ, `part` picks one narrow lane out of each wide one."""

from __future__ import annotations

from ptopy.diagnostics import either
from ptopy.dialects.constraints import SCALAR
from ptopy.dialects.pto.rules import dtypes
from ptopy.dialects.vpto.base import FLOATS, MASK, VREG, RegisterOp, Token, mask_fits, scalar_fits
from ptopy.ir import Operand, OptionalProp, Prop, Result
from ptopy.target import Arch

_TARGETS = {
    "ui8": "ui16 ui32 f16",
    "i8": "i16 i32 f16",
    "ui16": "ui8 ui32",
    "i16": "ui8 ui32 i32 f16 f32",
    "ui32": "ui8 ui16 i16",
    "i32": "ui8 ui16 i16 i64 f32",
    "f16": "ui8 i8 i16 i32 f32 bf16",
    "bf16": "i32 f16 f32",
    "f32": "i16 i32 i64 f16 bf16",
}
PARTS = {1: (), 2: ("EVEN", "ODD"), 4: ("P0", "P1", "P2", "P3")}  # by the ratio of the widths


class Conversion(RegisterOp):
    input = Operand(VREG)
    mask = Operand(MASK)
    result = Result(VREG)

    rules = [mask_fits("input")]

    @property
    def ratio(self) -> int:
        narrow, wide = sorted((self.input.type.width, self.result.type.width))
        return wide // narrow

    def check_part(self, part: str, allowed: tuple[str, ...]) -> None:
        if not allowed:
            raise self.error("takes no part, since both types have one width")
        if part not in allowed:
            raise self.error(f"part must be {either(allowed)}, got '{part}'")


class VCvt(Conversion):
    """The numbers in another type. `rnd` is by default to the nearest, with ties to even."""

    name = "pto.vcvt"
    rounding = OptionalProp(Token("RAFCZO"), key="rnd")
    saturation = OptionalProp(Token(("SAT", "NOSAT")), key="sat")
    part = OptionalProp(Token())

    types = " ".join(_TARGETS)

    def check(self, arch: Arch) -> None:
        super().check(arch)
        dtypes("result", _TARGETS[self.input.type.dtype.replace("si", "i")])(self, arch)
        if self.part is not None:
            self.check_part(self.part, PARTS[self.ratio])


class VTrc(RegisterOp):
    """Floats rounded to whole numbers."""

    name = "pto.vtrc"
    input = Operand(VREG)
    mask = Operand(MASK)
    result = Result(VREG, same_as="input")
    rounding = Prop(Token("RAFCZ"), key="round_mode")

    tokens = "rounding"
    types = f"bf16 {FLOATS}"
    rules = Conversion.rules
    is_lanewise = True


class VMulsCvt(Conversion):
    """input * scalar, narrowed from f32 to f16."""

    name = "pto.vmulscvt"
    input = Operand(VREG)
    scalar = Operand(SCALAR)
    mask = Operand(MASK)
    result = Result(VREG)
    rounding = Prop(Token(), key="rnd")
    part = Prop(Token())

    tokens = "rounding part"
    types = "f32"
    rules = [*Conversion.rules, scalar_fits("scalar", "input"), dtypes("result", "f16")]

    def check(self, arch: Arch) -> None:
        super().check(arch)
        if self.rounding != "A":
            raise self.error(f"currently only supports rnd A, got '{self.rounding}'")
        self.check_part(self.part, PARTS[2])


class VExpDif(Conversion):
    """exp(input - subtrahend), in f32."""

    name = "pto.vexpdif"
    input = Operand(VREG)
    subtrahend = Operand(VREG, same_as="input")
    mask = Operand(MASK)
    result = Result(VREG)
    part = Prop(Token(PARTS[2]))

    tokens = "part"
    types = FLOATS
    rules = [*Conversion.rules, dtypes("result", "f32")]


class VBitcast(RegisterOp):
    """The same bytes, as lanes of another type."""

    name = "pto.vbitcast"
    input = Operand(VREG)
    result = Result(VREG)
