"""Loads and stores of registers. Offsets count the pointer's elements.

With a pointer as a further result, the access is at the pointer itself, and the offset moves that result.
"""

from __future__ import annotations

from typing import Any

from ptopy.dialects.constraints import INDEX
from ptopy.dialects.vpto.base import ALIGN, MASK, UB, VREG, Token, VectorOp, mask_fits
from ptopy.ir import READ, WRITE, Operand, OptionalOperand, OptionalProp, OptionalResult, Prop, Result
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


class Access(VectorOp):
    runs_on = Pipe.V

    def distribution(self, width: int) -> tuple[str, int]:
        """The family of its `dist`, and the bytes of an element in it, which are by default `width`."""
        dist: str = getattr(self, "dist", None) or "NORM"
        family, _, bits = dist.rpartition("_B")
        return (family, int(bits) // 8) if bits.isdigit() else (dist, width)


class VLds(Access):
    """A register from memory. `dist` says how the elements are spread over the lanes."""

    name = "pto.vlds"
    base = Operand(UB, READ)
    offset = Operand(INDEX)
    result = Result(VREG)
    updated = OptionalResult(UB, same_as="base")
    dist = OptionalProp(Token(_LOADS))

    syntax = " $base[$offset] attr-dict : type(base) -> type(result)[?, type(updated)?]"
    removable = True


class VLdsX2(Access):
    """Two registers from memory: the even elements, or blocks of 32 bytes, and the odd ones."""

    name = "pto.vldsx2"
    base = Operand(UB, READ)
    offset = Operand(INDEX)
    low = Result(VREG)
    high = Result(VREG, same_as="low")
    updated = OptionalResult(UB, same_as="base")
    dist = Prop(Token(["BDINTLV", *_by_width("DINTLV")]))

    syntax = " $base[$offset], $dist attr-dict : type(base, offset) -> type(low, high)[?, type(updated)?]"
    removable = True


class VLdas(Access):
    """Start a stream of unaligned loads."""

    name = "pto.vldas"
    base = Operand(UB, READ)
    result = Result(ALIGN)

    syntax = " $base attr-dict : type(base) -> type(result)"
    removable = True


class VLdus(Access):
    """A register from an address that need not be aligned."""

    name = "pto.vldus"
    base = Operand(UB, READ)
    align = Operand(ALIGN)
    offset = OptionalOperand(INDEX)
    result = Result(VREG)
    next_align = Result(ALIGN)
    updated = OptionalResult(UB, same_as="base")

    syntax = (
        " $(base, align, offset) attr-dict : type(base, align, offset)"
        " -> type(result, next_align)[?, type(updated)?]"
    )
    removable = True

    def check(self, arch: Arch) -> None:
        super().check(arch)
        if (self.offset is None) != (self.updated is None):
            raise self.error("expects both an increment and an updated pointer, or neither")


def _plain_store_fits(op: Any, arch: Arch) -> None:
    """With a `dist`, the mask is read at the width that it names."""
    if op.dist is None:
        mask_fits("value")(op, arch)


class VSts(Access):
    """The active lanes of a register, to memory. `dist` can narrow them, or keep only the first."""

    name = "pto.vsts"
    value = Operand(VREG)
    base = Operand(UB, WRITE)
    offset = Operand(INDEX)
    mask = Operand(MASK)
    updated = OptionalResult(UB, same_as="base")
    dist = OptionalProp(Token(_STORES))

    syntax = " $value, $base[$offset], $mask attr-dict : type(value, base, mask)[? -> type(updated)?]"
    rules = [_plain_store_fits]


class VStsX2(Access):
    """The lanes of two registers in turn, to memory. The mask is ignored."""

    name = "pto.vstsx2"
    low = Operand(VREG)
    high = Operand(VREG, same_as="low")
    base = Operand(UB, WRITE)
    offset = Operand(INDEX)
    mask = Operand(MASK)
    dist = Prop(Token(_by_width("INTLV")))

    syntax = " $low, $high, $base[$offset], $dist, $mask attr-dict : type(low, high, base, offset, mask)"
