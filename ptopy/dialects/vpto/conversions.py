"""Conversions. Where widths differ, `part` picks one narrow lane out of each wide one."""

from xdsl.irdl import irdl_op_definition

from ptopy.diagnostics import either
from ptopy.dialects.pto.rules import dtypes
from ptopy.dialects.utils.constraints import SCALAR
from ptopy.dialects.utils.fields import operand_def, opt_prop_def, prop_def, result_def
from ptopy.dialects.utils.properties import Token, unwrap
from ptopy.dialects.vpto.base import FLOATS, MASK, VREG, RegisterOp, mask_fits, scalar_fits
from ptopy.target import Arch

_EIGHT_BIT = "f8E4M3FN f8E4M3 f8E5M2 !pto.hif8"
FOUR_BIT = ("!pto.f4E1M2x2", "!pto.f4E2M1x2")  # a lane holds two
TARGETS = {
    "ui8": "ui16 ui32 f16",
    "i8": "i16 i32 f16",
    "ui16": "ui8 ui32",
    "i16": "ui8 ui32 i32 f16 f32",
    "ui32": "ui8 ui16 i16",
    "i32": "ui8 ui16 i16 i64 f32",
    "i64": "i32 f32",
    "f16": f"ui8 i8 i16 i32 f32 bf16 {_EIGHT_BIT}",
    "bf16": f"i32 f16 f32 f8E4M3FN f8E4M3 f8E5M2 {' '.join(FOUR_BIT)}",
    "f32": f"i16 i32 i64 f16 bf16 {_EIGHT_BIT}",
    **dict.fromkeys(_EIGHT_BIT.split(), "f32"),
    **dict.fromkeys(FOUR_BIT, "bf16"),
}
ROUNDINGS = {
    "R": "RINT",
    "A": "ROUND",
    "F": "FLOOR",
    "C": "CEIL",
    "Z": "TRUNC",
    "O": "ODD",
}  # as `tcvt` names them
PARTS = {1: (), 2: ("EVEN", "ODD"), 4: ("P0", "P1", "P2", "P3")}  # by the ratio of the widths


class Conversion(RegisterOp):
    input = operand_def(VREG)
    mask = operand_def(MASK)
    result = result_def(VREG)

    RULES = [mask_fits("input")]

    @property
    def ratio(self) -> int:
        """How many narrow lanes there are to pick from."""
        narrow, wide = sorted((self.input.type, self.result.type), key=lambda type_: type_.width)
        return wide.width // narrow.width * (2 if narrow.dtype in FOUR_BIT else 1)

    @property
    def part_number(self) -> int:
        """The lane that `part` picks, which is by default the first."""
        part = unwrap(getattr(self, "part", None))
        return next((parts.index(part) for parts in PARTS.values() if part in parts), 0)

    @property
    def ignores_inactive_lanes(self) -> bool:
        return True

    def check_part(self, part: str, allowed: tuple[str, ...]) -> None:
        if not allowed:
            raise self.error("takes no part, since both types have one width")
        if part not in allowed:
            raise self.error(f"part must be {either(allowed)}, got '{part}'")


@irdl_op_definition
class VCvtOp(Conversion):
    """The numbers in another type. `rnd` is by default to the nearest, with ties to even."""

    name = "pto.vcvt"
    rounding = opt_prop_def(Token("RAFCZOH"), prop_name="rnd")
    saturation = opt_prop_def(Token(("SAT", "NOSAT")), prop_name="sat")
    part = opt_prop_def(Token())

    TYPES = " ".join(TARGETS)

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        dtypes("result", TARGETS[self.input.type.dtype.replace("si", "i")])(self, arch)
        if self.part is not None:
            self.check_part(self.part.data, PARTS[self.ratio])
        if unwrap(self.rounding) == "H" and self.result.type.dtype != "!pto.hif8":
            raise self.error(f"has the hybrid rounding H only for !pto.hif8, got {self.result.type.dtype}")


@irdl_op_definition
class VTrcOp(RegisterOp):
    """Floats rounded to whole numbers."""

    name = "pto.vtrc"
    input = operand_def(VREG)
    mask = operand_def(MASK)
    result = result_def(VREG, same_as="input")
    rounding = prop_def(Token("RAFCZ"), prop_name="round_mode")

    TOKENS = "rounding"
    TYPES = f"bf16 {FLOATS}"
    RULES = Conversion.RULES
    IS_LANEWISE = True


@irdl_op_definition
class VMulsCvtOp(Conversion):
    """input * scalar, narrowed from f32 to f16."""

    name = "pto.vmulscvt"
    input = operand_def(VREG)
    scalar = operand_def(SCALAR)
    mask = operand_def(MASK)
    result = result_def(VREG)
    rounding = prop_def(Token(), prop_name="rnd")
    part = prop_def(Token())

    TOKENS = "rounding part"
    TYPES = "f32"
    RULES = [*Conversion.RULES, scalar_fits("scalar", "input"), dtypes("result", "f16")]

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if self.rounding.data != "A":
            raise self.error(f"currently only supports rnd A, got '{self.rounding.data}'")
        self.check_part(self.part.data, PARTS[2])


@irdl_op_definition
class VExpDifOp(Conversion):
    """exp(input - subtrahend), in f32."""

    name = "pto.vexpdif"
    input = operand_def(VREG)
    subtrahend = operand_def(VREG, same_as="input")
    mask = operand_def(MASK)
    result = result_def(VREG)
    part = prop_def(Token(PARTS[2]))

    TOKENS = "part"
    TYPES = FLOATS
    RULES = [*Conversion.RULES, dtypes("result", "f32")]


@irdl_op_definition
class VBitcastOp(RegisterOp):
    """The same bytes, as lanes of another type."""

    name = "pto.vbitcast"
    input = operand_def(VREG)
    result = result_def(VREG)
