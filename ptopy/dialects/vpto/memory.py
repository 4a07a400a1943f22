"""Aligned loads and stores of registers.

With a pointer as a further result, the access is at the pointer itself, and the offset moves that result.
"""

from __future__ import annotations

from collections.abc import Callable

from xdsl.ir import OpResult, SSAValue
from xdsl.irdl import irdl_op_definition, traits_def

from ptopy.dialects.pto.base import Reach
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.constraints import INDEX
from ptopy.dialects.utils.fields import (
    READ,
    WRITE,
    operand_def,
    opt_prop_def,
    opt_result_def,
    prop_def,
    result_def,
)
from ptopy.dialects.utils.properties import Token, unwrap
from ptopy.dialects.utils.traits import Removable
from ptopy.dialects.utils.traversal import defining_op, users
from ptopy.dialects.vpto.base import I16, MASK, UB, VREG, VectorOp, mask_fits
from ptopy.dialects.vpto.masks import PatternMask, TailMask
from ptopy.dialects.vpto.types import REGISTER_BYTES
from ptopy.target import Arch, Pipe
from ptopy.target.units import BLOCK_BYTES

MOVED_AFTER = "[?, type(updated)?]"  # the syntax of the moved pointer, after other results
MOVED_ALONE = "[? -> type(updated)?]"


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
_LOADED_BYTES = {"BRC_BLK": 32, "E2B": 32, "US": 128, "UNPK": 128, "UNPK4": 64, "DS": 512}


def _active_bytes(mask: SSAValue, most: Callable[[SSAValue], int]) -> int:
    """How far into a register its lanes may reach."""
    maker = defining_op(mask)
    if not isinstance(maker, TailMask | PatternMask):
        return REGISTER_BYTES
    lanes = most(maker.count) if isinstance(maker, TailMask) else maker.leading or REGISTER_BYTES
    return min(max(lanes, 1) * maker.MADE.width, REGISTER_BYTES)


class RegisterAccess(VectorOp):
    """An op in a vector scope that touches vec through its operand `base`."""

    RUNS_ON = Pipe.V

    @property
    def pointer(self) -> SSAValue[PtrType]:
        return getattr(self, "base")  # type: ignore[no-any-return]  # noqa: B009 (each op has its own order)

    @property
    def step(self) -> SSAValue | None:
        """The operand that moves the pointer, in units of `step_bytes`."""
        return getattr(self, "offset", None)

    @property
    def step_bytes(self) -> int:
        return self.pointer.type.element_size

    @property
    def moved(self) -> OpResult[PtrType] | None:
        """The pointer after the step, if the op returns it."""
        return getattr(self, "updated", None)

    def most_bytes(self, most: Callable[[SSAValue], int]) -> int | None:
        """How many it may touch from its address on, if they are known."""
        return None

    def reach(self, most: Callable[[SSAValue], int]) -> Reach | None:
        length = self.most_bytes(most)
        return None if length is None else Reach(None if self.moved else self.step, self.step_bytes, length)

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

    SYNTAX = f" $base[$offset] attr-dict : type(base) -> type(result){MOVED_AFTER}"
    traits = traits_def(Removable())

    def most_bytes(self, most: Callable[[SSAValue], int]) -> int:
        """The lanes that no reader takes do not count."""
        family, width = self.distribution(self.result.type.width)
        if family != "NORM":
            return width if family == "BRC" else _LOADED_BYTES.get(family, REGISTER_BYTES)
        masks = [
            getattr(op, "ignores_inactive_lanes", False) and getattr(op, "mask", None)
            for op in users(self.result)
        ]
        return max((_active_bytes(each, most) if each else REGISTER_BYTES for each in masks), default=1)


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

    SYNTAX = f" $base[$offset], $dist attr-dict : type(base, offset) -> type(low, high){MOVED_AFTER}"
    traits = traits_def(Removable())

    def most_bytes(self, most: Callable[[SSAValue], int]) -> int:
        return 2 * REGISTER_BYTES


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

    SYNTAX = f" $value, $base[$offset], $mask attr-dict : type(value, base, mask){MOVED_ALONE}"
    RULES = [_plain_store_fits]

    @property
    def ignores_inactive_lanes(self) -> bool:
        family, width = self.distribution(self.value.type.width)
        return family in ("NORM", "PK", "PK4") and width == self.mask.type.width

    def most_bytes(self, most: Callable[[SSAValue], int]) -> int:
        family, width = self.distribution(self.value.type.width)
        if not self.ignores_inactive_lanes:
            return width if family == "1PT" else REGISTER_BYTES
        return -(-_active_bytes(self.mask, most) // {"NORM": 1, "PK": 2, "PK4": 4}[family])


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

    def most_bytes(self, most: Callable[[SSAValue], int]) -> int:
        return 2 * REGISTER_BYTES


class BlockAccess(RegisterAccess):
    """Blocks of 32 bytes, `block_stride` blocks apart. A block is active if its first lane is."""

    @property
    def step_bytes(self) -> int:
        return BLOCK_BYTES


@irdl_op_definition
class VSldbOp(BlockAccess):
    """The active blocks of a register, from evenly spaced places. The offset counts blocks too."""

    name = "pto.vsldb"
    base = operand_def(UB, READ)
    block_stride = operand_def(I16)
    offset = operand_def(I16)
    mask = operand_def(MASK)
    result = result_def(VREG)
    updated = opt_result_def(UB, same_as="base")

    SYNTAX = (
        " $(base, block_stride, offset, mask) attr-dict : type(base, block_stride, offset, mask)"
        f" -> type(result){MOVED_AFTER}"
    )
    traits = traits_def(Removable())


@irdl_op_definition
class VSstbOp(BlockAccess):
    """The active blocks of a register, to evenly spaced places. The offset counts blocks too."""

    name = "pto.vsstb"
    value = operand_def(VREG)
    base = operand_def(UB, WRITE)
    block_stride = operand_def(I16)
    offset = operand_def(I16)
    mask = operand_def(MASK)
    updated = opt_result_def(UB, same_as="base")

    SYNTAX = (
        " $(value, base, block_stride, offset, mask) attr-dict"
        f" : type(value, base, block_stride, offset, mask){MOVED_ALONE}"
    )
