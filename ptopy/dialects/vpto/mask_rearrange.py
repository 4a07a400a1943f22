"""Moving the bits of masks, to go with lanes that are packed, unpacked or interleaved."""

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.utils.fields import operand_def, prop_def, result_def
from ptopy.dialects.vpto.base import HALF, MASK, RegisterOp
from ptopy.dialects.vpto.masks import MaskMaker


class MaskPacking(RegisterOp):
    input = operand_def(MASK)
    result = result_def(MASK)
    part = prop_def(HALF)

    TOKENS = "part"


@irdl_op_definition
class PPackOp(MaskPacking):
    """Every second bit, gathered in one half of a mask. The other half becomes zero."""

    name = "pto.ppack"


@irdl_op_definition
class PUnpackOp(MaskPacking):
    """The bits of one half of a mask, each followed by a zero."""

    name = "pto.punpack"


class MaskShuffle(MaskMaker):
    lhs = operand_def(MASK)
    rhs = operand_def(MASK, same_as="lhs")
    low = result_def(MASK, same_as="lhs")
    high = result_def(MASK, same_as="lhs")


class MaskInterleave(MaskShuffle):
    """As `vintlv`."""


class MaskDeinterleave(MaskShuffle):
    """As `vdintlv`."""


@irdl_op_definition
class PIntlvB8Op(MaskInterleave):
    """The 8-bit lanes of two masks in turn."""

    name = "pto.pintlv_b8"


@irdl_op_definition
class PIntlvB16Op(MaskInterleave):
    """The 16-bit lanes of two masks in turn."""

    name = "pto.pintlv_b16"


@irdl_op_definition
class PIntlvB32Op(MaskInterleave):
    """The 32-bit lanes of two masks in turn."""

    name = "pto.pintlv_b32"


@irdl_op_definition
class PDintlvB8Op(MaskDeinterleave):
    """The even 8-bit lanes of two masks, and the odd ones."""

    name = "pto.pdintlv_b8"


@irdl_op_definition
class PDintlvB16Op(MaskDeinterleave):
    """The even 16-bit lanes of two masks, and the odd ones."""

    name = "pto.pdintlv_b16"


@irdl_op_definition
class PDintlvB32Op(MaskDeinterleave):
    """The even 32-bit lanes of two masks, and the odd ones."""

    name = "pto.pdintlv_b32"
