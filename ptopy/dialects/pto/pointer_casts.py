"""Casts between pointers and byte addresses."""

from __future__ import annotations

from xdsl.ir import SSAValue

from ptopy.dialects.constraints import I64, INTEGER
from ptopy.dialects.pto.base import PTR, PtoOp
from ptopy.dialects.pto.types import PtrType
from ptopy.ir import Operand, Result, defining_op, dtype_of, text_of
from ptopy.target import Arch


class PointerCast(PtoOp):
    pure = True

    def aliased(self) -> SSAValue | None:
        """The pointer that a pointer result was cast from, directly or through an unchanged address.

        None means that it may point anywhere in its space.
        """
        source, result = self.inputs[0], self.results[0].type
        if isinstance(maker := defining_op(source), PointerCast) and is_whole_address(source):
            source = maker.inputs[0]
        known = isinstance(result, PtrType) and isinstance(source.type, PtrType)
        return source if known and source.type.space is result.space else None  # type: ignore[attr-defined]


def is_whole_address(value: SSAValue) -> bool:
    dtype = dtype_of(value.type)
    return dtype is not None and dtype.bits == 64


class PtrToInt(PointerCast):
    """The byte address of a pointer."""

    name = "pto.ptrtoint"
    ptr = Operand(PTR)
    result = Result(I64)

    syntax = " $ptr attr-dict : bare_type(ptr) -> type(result)"


class IntToPtr(PointerCast):
    """A pointer to a byte address, for scalar loads and stores only."""

    name = "pto.inttoptr"
    addr = Operand(I64)
    result = Result(PTR)

    syntax = " $addr attr-dict : type(addr) -> bare_type(result)"

    def check(self, arch: Arch) -> None:
        if (dtype := self.result.type.dtype) in ("index", "i1"):
            raise self.error(f"expects a pointer to a float or to an integer of 8 to 64 bits, got {dtype}")


class CastPtr(PointerCast):
    """An integer as a pointer, a pointer as an integer, or a pointer to another type in the same space."""

    name = "pto.castptr"
    input = Operand(PTR | INTEGER)
    result = Result(PTR | INTEGER)

    syntax = " $input attr-dict : type(input) -> type(result)"

    def check(self, arch: Arch) -> None:
        source, result = self.input.type, self.result.type
        spaces = [type_.space for type_ in (source, result) if isinstance(type_, PtrType)]
        if not spaces:
            raise self.error(
                f"expects a pointer on one side, got {text_of(source)} and {text_of(result)}",
                "arith has the casts between integers",
            )
        if spaces[0] is not spaces[-1]:
            raise self.error(f"expects both pointers to be in one space, got {spaces[0]} and {spaces[1]}")
