"""Loads and stores at the unsigned offsets in a register. An inactive lane touches no memory."""

from xdsl.irdl import irdl_op_definition, traits_def

from ptopy.dialects.pto.rules import dtypes
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, result_def
from ptopy.dialects.utils.traits import Removable
from ptopy.dialects.vpto.base import MASK, UB, VREG, WIDE_INTEGERS, mask_fits
from ptopy.dialects.vpto.memory import RegisterAccess
from ptopy.dialects.vpto.types import VRegType
from ptopy.target import Arch

_WORD_OFFSETS = dtypes("offsets", "i32 ui32")


def _check_offsets(op: "VGather2Op | VScatterOp", lanes: VRegType, arch: Arch) -> None:
    """There is no lane of 8 bits for an offset, so bytes take lanes of 16."""
    dtypes("offsets", WIDE_INTEGERS)(op, arch)
    if op.offsets.type.width != max(op.base.type.element_size, 2):
        raise op.error(f"cannot reach elements of {op.base.type.dtype} with the offsets {op.offsets.type}")
    width = op.offsets.type.width if isinstance(op, VGather2Op) else op.base.type.element_size
    if lanes.width != width:
        raise op.error(f"expects lanes of {width * 8} bits for elements of {op.base.type.dtype}, got {lanes}")
    mask_fits("offsets")(op, arch)


class Gather(RegisterAccess):
    base = operand_def(UB, READ)
    offsets = operand_def(VREG)
    mask = operand_def(MASK)
    result = result_def(VREG)

    SYNTAX = " $(base, offsets, mask) attr-dict : type(base, offsets, mask) -> type(result)"
    traits = traits_def(Removable())

    @property
    def ignores_inactive_lanes(self) -> bool:
        return True


@irdl_op_definition
class VGather2Op(Gather):
    """base[offsets] in each lane. Bytes are extended by zeros to 16 bits."""

    name = "pto.vgather2"

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        _check_offsets(self, self.result.type, arch)


@irdl_op_definition
class VGather2BcOp(Gather):
    """base[offsets] in lanes of 32 bits, of which an element of 16 bits takes the low half."""

    name = "pto.vgather2_bc"

    RULES = [_WORD_OFFSETS]

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if self.result.type.width not in (2, 4) or self.result.type.width != self.base.type.element_size:
            types = f"{self.base.type.dtype} and {self.result.type.dtype}"
            raise self.error(f"expects elements of 16 bits, or of 32, on both sides, got {types}")


@irdl_op_definition
class VGatherBOp(Gather):
    """Eight blocks of 32 bytes, at the byte offsets in the first eight lanes."""

    name = "pto.vgatherb"

    RULES = [_WORD_OFFSETS]


@irdl_op_definition
class VScatterOp(RegisterAccess):
    """base[offsets] = value. Of a register of bytes, only the even lanes are stored."""

    name = "pto.vscatter"
    value = operand_def(VREG)
    base = operand_def(UB, WRITE)
    offsets = operand_def(VREG)
    mask = operand_def(MASK)

    SYNTAX = " $(value, base, offsets, mask) attr-dict : type(value, base, offsets, mask)"

    @property
    def ignores_inactive_lanes(self) -> bool:
        return True

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        _check_offsets(self, self.value.type, arch)
