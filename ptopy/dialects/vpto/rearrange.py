"""Moving elements between lanes."""

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.utils.constraints import INDEX
from ptopy.dialects.utils.fields import operand_def, prop_def, result_def
from ptopy.dialects.utils.format import Parsed
from ptopy.dialects.utils.traversal import users
from ptopy.dialects.vpto.base import HALF, INTEGERS, MASK, VREG, WIDE_INTEGERS, RegisterOp, mask_fits
from ptopy.dialects.vpto.conversions import VBitcastOp
from ptopy.dialects.vpto.types import VRegType
from ptopy.dialects.vpto.unaligned import VSturOp
from ptopy.target import DTYPES, Arch


@irdl_op_definition
class VPackOp(RegisterOp):
    """The low half of each lane, gathered in one half of a register. The other half becomes zero."""

    name = "pto.vpack"
    input = operand_def(VREG)
    result = result_def(VREG)
    part = prop_def(HALF)

    TOKENS = "part"
    TYPES = WIDE_INTEGERS

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if self.result.type is not (wanted := VRegType(f"ui{self.input.type.width * 4}")):
            raise self.error(f"expects the result to be {wanted}, got {self.result.type}")


class Unpack(RegisterOp):
    input = operand_def(VREG)
    part = operand_def(INDEX)
    result = result_def(VREG)

    TYPES = "i8 ui8 i16 ui16"
    SYNTAX = " $input, $part attr-dict : type(input) -> type(result)"

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        """The manual, unlike PTOAS, also gives the type of `part`."""
        parsed.read(cls.SYNTAX.replace(" ->", "[?, type(part)?] ->"))

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        made = self.result.type
        if DTYPES[made.dtype].is_float or made.width != 2 * self.input.type.width:
            raise self.error(f"expects a result of integers twice as wide as the input's, got {made}")


@irdl_op_definition
class VSunpackOp(Unpack):
    """Half 0 or 1 of the lanes, extended by their signs."""

    name = "pto.vsunpack"


@irdl_op_definition
class VZunpackOp(Unpack):
    """Half 0 or 1 of the lanes, extended by zeros."""

    name = "pto.vzunpack"


class Shuffle(RegisterOp):
    lhs = operand_def(VREG)
    rhs = operand_def(VREG, same_as="lhs")
    low = result_def(VREG, same_as="lhs")
    high = result_def(VREG, same_as="lhs")


@irdl_op_definition
class VIntlvOp(Shuffle):
    """The lanes of two registers in turn."""

    name = "pto.vintlv"


@irdl_op_definition
class VDintlvOp(Shuffle):
    """The even lanes of two registers, and the odd ones."""

    name = "pto.vdintlv"


class HalfShuffle(RegisterOp):
    lhs = operand_def(VREG)
    rhs = operand_def(VREG, same_as="lhs")
    result = result_def(VREG, same_as="lhs")
    part = prop_def(HALF)

    TOKENS = "part"


@irdl_op_definition
class VIntlvV2Op(HalfShuffle):
    """One result of `vintlv`."""

    name = "pto.vintlvv2"


@irdl_op_definition
class VDintlvV2Op(HalfShuffle):
    """One result of `vdintlv`."""

    name = "pto.vdintlvv2"


class Squeeze(RegisterOp):
    input = operand_def(VREG)
    mask = operand_def(MASK)
    result = result_def(VREG, same_as="input")

    RULES = [mask_fits("input")]


@irdl_op_definition
class VSqzOp(Squeeze):
    """The active lanes, moved to the front. The others become zero."""

    name = "pto.vsqz"

    @property
    def ignores_inactive_lanes(self) -> bool:
        return True

    @property
    def is_stored(self) -> bool:
        """Whether `vstur` stores its result. It then leaves its length for that op, in a special register."""
        readers = users(self.result)
        for op in readers:
            readers += users(op.result) if isinstance(op, VBitcastOp) else ()
        return any(isinstance(op, VSturOp) for op in readers)

    def merges_within(self) -> PtoOp:
        return self if self.is_stored else super().merges_within()


@irdl_op_definition
class VUsqzOp(Squeeze):
    """In each lane, the number of active lanes before it. `input` only gives the type."""

    name = "pto.vusqz"
    TYPES = INTEGERS


@irdl_op_definition
class VMovOp(RegisterOp):
    """A copy in a register of its own."""

    name = "pto.vmov"
    input = operand_def(VREG)
    result = result_def(VREG, same_as="input")

    def merges_within(self) -> PtoOp:
        return self
