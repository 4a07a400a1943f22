"""Casts between pointers and byte addresses."""

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition, traits_def
from xdsl.traits import Pure

from ptopy.dialects.pto.base import PTR, PtoOp
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.attributes import dtype_of, text_of
from ptopy.dialects.utils.constraints import I64, INTEGER
from ptopy.dialects.utils.fields import operand_def, result_def
from ptopy.dialects.utils.traversal import defining_op
from ptopy.target import Arch


class PointerCast(PtoOp):
    traits = traits_def(Pure())

    def view_source(self) -> SSAValue | None:
        """The pointer that a pointer result was cast from, directly or through an unchanged address.

        None means that it may point anywhere in its space.
        """
        source, result = self.operands[0], self.results[0].type
        if isinstance(maker := defining_op(source), PointerCast) and is_whole_address(source):
            source = maker.operands[0]
        known = isinstance(result, PtrType) and isinstance(source.type, PtrType)
        return source if known and source.type.space is result.space else None  # type: ignore[attr-defined]


def is_whole_address(value: SSAValue) -> bool:
    dtype = dtype_of(value.type)
    return dtype is not None and dtype.bits == 64


@irdl_op_definition
class PtrToIntOp(PointerCast):
    """The byte address of a pointer."""

    name = "pto.ptrtoint"
    ptr = operand_def(PTR)
    result = result_def(I64)

    SYNTAX = " $ptr attr-dict : bare_type(ptr) -> type(result)"


@irdl_op_definition
class IntToPtrOp(PointerCast):
    """A pointer to a byte address, for scalar loads and stores only."""

    name = "pto.inttoptr"
    addr = operand_def(I64)
    result = result_def(PTR)

    SYNTAX = " $addr attr-dict : type(addr) -> bare_type(result)"

    def verify_op(self, arch: Arch) -> None:
        if (dtype := self.result.type.dtype) in ("index", "i1"):
            raise self.error(f"expects a pointer to a float or to an integer of 8 to 64 bits, got {dtype}")


@irdl_op_definition
class CastPtrOp(PointerCast):
    """An integer as a pointer, a pointer as an integer, or a pointer to another type in the same space."""

    name = "pto.castptr"
    input = operand_def(PTR | INTEGER)
    result = result_def(PTR | INTEGER)

    SYNTAX = " $input attr-dict : type(input) -> type(result)"

    def verify_op(self, arch: Arch) -> None:
        source, result = self.input.type, self.result.type
        spaces = [type_.space for type_ in (source, result) if isinstance(type_, PtrType)]
        if not spaces:
            raise self.error(
                f"expects a pointer on one side, got {text_of(source)} and {text_of(result)}",
                "arith has the casts between integers",
            )
        if spaces[0] is not spaces[-1]:
            raise self.error(f"expects both pointers to be in one space, got {spaces[0]} and {spaces[1]}")
