"""Masks: patterns, tails, and logic on them."""

from typing import ClassVar

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.utils.constraints import I32
from ptopy.dialects.utils.fields import operand_def, prop_def, result_def
from ptopy.dialects.utils.properties import Token
from ptopy.dialects.vpto.base import I16, MASK, RegisterOp
from ptopy.dialects.vpto.types import MASK_WIDTHS, REGISTER_BYTES, MaskType
from ptopy.target import Arch

_NAMED_PATTERNS = ("PAT_ALL", "PAT_ALLF", "PAT_H", "PAT_Q", "PAT_M3", "PAT_M4")


class MaskMaker(RegisterOp):
    """The end of its name gives the type of its mask."""

    MADE: ClassVar[MaskType]

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            cls.MADE = MaskType(MASK_WIDTHS[cls.name.rpartition("_")[2]])
        super().__init_subclass__()

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if (found := self.results[0].type) is not self.MADE:
            raise self.error(f"makes {self.MADE}, not {found}")


class PatternMask(MaskMaker):
    result = result_def(MASK)
    pattern = prop_def(Token())

    SYNTAX = " $pattern attr-dict : type(result)"

    @property
    def leading(self) -> int | None:
        """The N of `PAT_VLN`."""
        lanes = range(1, REGISTER_BYTES // 2 + 1)
        return next((count for count in lanes if self.pattern.data == f"PAT_VL{count}"), None)

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if self.pattern.data not in _NAMED_PATTERNS and self.leading is None:
            choices = f"{', '.join(_NAMED_PATTERNS)} or PAT_VL1 to PAT_VL128"
            raise self.error(f"expects the pattern to be {choices}, got '{self.pattern.data}'")


class TailMask(MaskMaker):
    count = operand_def(I32)
    result = result_def(MASK)
    rest = result_def(I32)


class CountedMask(MaskMaker):
    trip = operand_def(I16)
    count = operand_def(I32)
    result = result_def(MASK)


class MaskLogic(RegisterOp):
    lhs = operand_def(MASK)
    rhs = operand_def(MASK, same_as="lhs")
    mask = operand_def(MASK, same_as="lhs")
    result = result_def(MASK, same_as="lhs")


@irdl_op_definition
class PSetB8Op(PatternMask):
    """The 8-bit lanes that a pattern names."""

    name = "pto.pset_b8"


@irdl_op_definition
class PSetB16Op(PatternMask):
    """The 16-bit lanes that a pattern names."""

    name = "pto.pset_b16"


@irdl_op_definition
class PSetB32Op(PatternMask):
    """The 32-bit lanes that a pattern names."""

    name = "pto.pset_b32"


@irdl_op_definition
class PGeB8Op(PatternMask):
    """The 8-bit lanes that a pattern names, as a tail."""

    name = "pto.pge_b8"


@irdl_op_definition
class PGeB16Op(PatternMask):
    """The 16-bit lanes that a pattern names, as a tail."""

    name = "pto.pge_b16"


@irdl_op_definition
class PGeB32Op(PatternMask):
    """The 32-bit lanes that a pattern names, as a tail."""

    name = "pto.pge_b32"


@irdl_op_definition
class PLtB8Op(TailMask):
    """The first `count` 8-bit lanes, and the count that is left."""

    name = "pto.plt_b8"


@irdl_op_definition
class PLtB16Op(TailMask):
    """The first `count` 16-bit lanes, and the count that is left."""

    name = "pto.plt_b16"


@irdl_op_definition
class PLtB32Op(TailMask):
    """The first `count` 32-bit lanes, and the count that is left."""

    name = "pto.plt_b32"


@irdl_op_definition
class PAndOp(MaskLogic):
    """lhs & rhs, within the mask."""

    name = "pto.pand"


@irdl_op_definition
class POrOp(MaskLogic):
    """lhs | rhs, within the mask."""

    name = "pto.por"


@irdl_op_definition
class PXorOp(MaskLogic):
    """lhs ^ rhs, within the mask."""

    name = "pto.pxor"


@irdl_op_definition
class PSelOp(MaskLogic):
    """lhs within the mask, and rhs outside it."""

    name = "pto.psel"


@irdl_op_definition
class PNotOp(RegisterOp):
    """~input, within the mask."""

    name = "pto.pnot"
    input = operand_def(MASK)
    mask = operand_def(MASK, same_as="input")
    result = result_def(MASK, same_as="input")


@irdl_op_definition
class PBitcastOp(RegisterOp):
    """The same bits, for lanes of another width."""

    name = "pto.pbitcast"
    input = operand_def(MASK)
    result = result_def(MASK)


@irdl_op_definition
class PLtmB8Op(CountedMask):
    """The 8-bit lanes that are among the first `count`, after `trip` whole registers."""

    name = "pto.pltm_b8"


@irdl_op_definition
class PLtmB16Op(CountedMask):
    """The 16-bit lanes that are among the first `count`, after `trip` whole registers."""

    name = "pto.pltm_b16"


@irdl_op_definition
class PLtmB32Op(CountedMask):
    """The 32-bit lanes that are among the first `count`, after `trip` whole registers."""

    name = "pto.pltm_b32"
