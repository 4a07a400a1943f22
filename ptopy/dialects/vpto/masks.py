"""Masks: patterns, tails, and logic on them."""

from __future__ import annotations

from typing import ClassVar

from ptopy.dialects.constraints import I32
from ptopy.dialects.vpto.base import MASK, RegisterOp, Token
from ptopy.dialects.vpto.types import MASK_WIDTHS, REGISTER_BYTES, MaskType
from ptopy.ir import Operand, Prop, Result
from ptopy.target import Arch

_NAMED_PATTERNS = ("PAT_ALL", "PAT_ALLF", "PAT_H", "PAT_Q", "PAT_M3", "PAT_M4")


class MaskMaker(RegisterOp):
    """The end of its name gives the type of its mask."""

    made: ClassVar[MaskType]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "name" in vars(cls):
            cls.made = MaskType(MASK_WIDTHS[cls.name.rpartition("_")[2]])

    def check(self, arch: Arch) -> None:
        super().check(arch)
        if (found := self.results[0].type) is not self.made:
            raise self.error(f"makes {self.made}, not {found}")


class PatternMask(MaskMaker):
    result = Result(MASK)
    pattern = Prop(Token())

    syntax = " $pattern attr-dict : type(result)"

    @property
    def leading(self) -> int | None:
        """The N of `PAT_VLN`."""
        lanes = range(1, REGISTER_BYTES // 2 + 1)
        return next((count for count in lanes if self.pattern == f"PAT_VL{count}"), None)

    def check(self, arch: Arch) -> None:
        super().check(arch)
        if self.pattern not in _NAMED_PATTERNS and self.leading is None:
            choices = f"{', '.join(_NAMED_PATTERNS)} or PAT_VL1 to PAT_VL128"
            raise self.error(f"expects the pattern to be {choices}, got '{self.pattern}'")


class TailMask(MaskMaker):
    count = Operand(I32)
    result = Result(MASK)
    rest = Result(I32)


class MaskLogic(RegisterOp):
    lhs = Operand(MASK)
    rhs = Operand(MASK, same_as="lhs")
    mask = Operand(MASK, same_as="lhs")
    result = Result(MASK, same_as="lhs")


class PSetB8(PatternMask):
    """The 8-bit lanes that a pattern names."""

    name = "pto.pset_b8"


class PSetB16(PatternMask):
    """The 16-bit lanes that a pattern names."""

    name = "pto.pset_b16"


class PSetB32(PatternMask):
    """The 32-bit lanes that a pattern names."""

    name = "pto.pset_b32"


class PGeB8(PatternMask):
    """The 8-bit lanes that a pattern names, as a tail."""

    name = "pto.pge_b8"


class PGeB16(PatternMask):
    """The 16-bit lanes that a pattern names, as a tail."""

    name = "pto.pge_b16"


class PGeB32(PatternMask):
    """The 32-bit lanes that a pattern names, as a tail."""

    name = "pto.pge_b32"


class PLtB8(TailMask):
    """The first `count` 8-bit lanes, and the count that is left."""

    name = "pto.plt_b8"


class PLtB16(TailMask):
    """The first `count` 16-bit lanes, and the count that is left."""

    name = "pto.plt_b16"


class PLtB32(TailMask):
    """The first `count` 32-bit lanes, and the count that is left."""

    name = "pto.plt_b32"


class PAnd(MaskLogic):
    """lhs & rhs, within the mask."""

    name = "pto.pand"


class POr(MaskLogic):
    """lhs | rhs, within the mask."""

    name = "pto.por"


class PXor(MaskLogic):
    """lhs ^ rhs, within the mask."""

    name = "pto.pxor"


class PSel(MaskLogic):
    """lhs within the mask, and rhs outside it."""

    name = "pto.psel"


class PNot(RegisterOp):
    """~input, within the mask."""

    name = "pto.pnot"
    input = Operand(MASK)
    mask = Operand(MASK, same_as="input")
    result = Result(MASK, same_as="input")


class PBitcast(RegisterOp):
    """The same bits, for lanes of another width."""

    name = "pto.pbitcast"
    input = Operand(MASK)
    result = Result(MASK)
