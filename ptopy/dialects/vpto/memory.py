"""Loads and stores of registers. Offsets count the pointer's elements.

With a pointer as a further result, the access is at the pointer itself, and the offset moves that result.
"""

from __future__ import annotations

from xdsl.irdl import irdl_op_definition, traits_def

from ptopy.dialects.utils.constraints import INDEX
from ptopy.dialects.utils.fields import (
    READ,
    WRITE,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    opt_result_def,
    prop_def,
    result_def,
)
from ptopy.dialects.utils.properties import Token, unwrap
from ptopy.dialects.utils.traits import Removable
from ptopy.dialects.vpto.base import ALIGN, MASK, UB, VREG, VectorOp, mask_fits
from ptopy.target import Arch, Pipe


def _by_width(family: str, *bits: int) -> list[str]:
    return [f"{family}_B{each}" for each in bits or (8, 16, 32)]


_LOADS = [
    *("NORM", *_by_width("BRC"), "BRC_BLK", *_by_width("US", 8, 16), *_by_width("DS", 8, 16)),
    *(*_by_width("UNPK"), "UNPK4", *_by_width("E2B", 16, 32), "SPLT4CHN", *_by_width("SPLT2CHN", 8, 16)),
]
_STORES = [
    *(*_by_width("NORM"), *_by_width("1PT"), *_by_width("PK", 16, 32, 64), "PK4_B32"),
    *("MRG4CHN_B8", *_by_width("MRG2CHN", 8, 16)),
]


class RegisterAccess(VectorOp):
    RUNS_ON = Pipe.V

    def distribution(self, width: int) -> tuple[str, int]:
        """The family of its `dist`, and the bytes of an element in it, which are by default `width`."""
        dist: str = unwrap(getattr(self, "dist", None)) or "NORM"
        family, _, bits = dist.rpartition("_B")
        return (family, int(bits) // 8) if bits.isdigit() else (dist, width)


@irdl_op_definition
class VLdsOp(RegisterAccess):
    """A register from memory. `dist` says how the elements are spread over the lanes."""

    name = "pto.vlds"
    base = operand_def(UB, READ)
    offset = operand_def(INDEX)
    result = result_def(VREG)
    updated = opt_result_def(UB, same_as="base")
    dist = opt_prop_def(Token(_LOADS))

    SYNTAX = " $base[$offset] attr-dict : type(base) -> type(result)[?, type(updated)?]"
    traits = traits_def(Removable())


@irdl_op_definition
class VLdsX2Op(RegisterAccess):
    """Two registers from memory: the even elements, or blocks of 32 bytes, and the odd ones."""

    name = "pto.vldsx2"
    base = operand_def(UB, READ)
    offset = operand_def(INDEX)
    low = result_def(VREG)
    high = result_def(VREG, same_as="low")
    updated = opt_result_def(UB, same_as="base")
    dist = prop_def(Token(["BDINTLV", *_by_width("DINTLV")]))

    SYNTAX = " $base[$offset], $dist attr-dict : type(base, offset) -> type(low, high)[?, type(updated)?]"
    traits = traits_def(Removable())


@irdl_op_definition
class VLdasOp(RegisterAccess):
    """Start a stream of unaligned loads."""

    name = "pto.vldas"
    base = operand_def(UB, READ)
    result = result_def(ALIGN)

    SYNTAX = " $base attr-dict : type(base) -> type(result)"
    traits = traits_def(Removable())


@irdl_op_definition
class VLdusOp(RegisterAccess):
    """A register from an address that need not be aligned."""

    name = "pto.vldus"
    base = operand_def(UB, READ)
    align = operand_def(ALIGN)
    offset = opt_operand_def(INDEX)
    result = result_def(VREG)
    next_align = result_def(ALIGN)
    updated = opt_result_def(UB, same_as="base")

    SYNTAX = (
        " $(base, align, offset) attr-dict : type(base, align, offset)"
        " -> type(result, next_align)[?, type(updated)?]"
    )
    traits = traits_def(Removable())

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if (self.offset is None) != (self.updated is None):
            raise self.error("expects both an increment and an updated pointer, or neither")


def _plain_store_fits(op: VStsOp, arch: Arch) -> None:
    """With a `dist`, the mask is read at the width that it names."""
    if op.dist is None:
        mask_fits("value")(op, arch)


@irdl_op_definition
class VStsOp(RegisterAccess):
    """The active lanes of a register, to memory. `dist` can narrow them, or keep only the first."""

    name = "pto.vsts"
    value = operand_def(VREG)
    base = operand_def(UB, WRITE)
    offset = operand_def(INDEX)
    mask = operand_def(MASK)
    updated = opt_result_def(UB, same_as="base")
    dist = opt_prop_def(Token(_STORES))

    SYNTAX = " $value, $base[$offset], $mask attr-dict : type(value, base, mask)[? -> type(updated)?]"
    RULES = [_plain_store_fits]


@irdl_op_definition
class VStsX2Op(RegisterAccess):
    """The lanes of two registers in turn, to memory. The mask is ignored."""

    name = "pto.vstsx2"
    low = operand_def(VREG)
    high = operand_def(VREG, same_as="low")
    base = operand_def(UB, WRITE)
    offset = operand_def(INDEX)
    mask = operand_def(MASK)
    dist = prop_def(Token(_by_width("INTLV")))

    SYNTAX = " $low, $high, $base[$offset], $dist, $mask attr-dict : type(low, high, base, offset, mask)"
