"""Ops that make and combine masks. Both namings agree on them."""

from xdsl.dialects.builtin import i32
from xdsl.ir import Operation

from ptopy.backend.llvm.lowering import Lowering, Results, lowers
from ptopy.backend.llvm.ops.memory import stores_one_lane
from ptopy.backend.llvm.ops.registers import HALVES
from ptopy.backend.llvm.types import MASK
from ptopy.dialects.utils.traversal import users
from ptopy.dialects.vpto import mask_rearrange, masks

_PATTERNS = {
    f"PAT_{name}": code
    for code, name in enumerate("ALL VL1 VL2 VL3 VL4 VL8 VL16 VL32 VL64 VL128 M3 M4 H Q".split())
} | {"PAT_ALLF": 15}

# What follows the op's own name. A subclass comes before its base.
_SUFFIXES: dict[type[Operation], str] = {
    masks.TailMask: ".v300",
    masks.CountedMask: ".v300",
    masks.PSelOp: "",
    masks.MaskLogic: ".z",
    masks.PNotOp: ".z",
    mask_rearrange.MaskShuffle: "",
    mask_rearrange.PPackOp: ".z",
    mask_rearrange.PUnpackOp: "",
}


def _stem(op: Operation) -> str:
    return op.name.removeprefix("pto.").replace("_", ".")


@lowers(*_SUFFIXES)
def _as_listed(op: Operation, b: Lowering) -> Results:
    suffix = next(suffix for cls, suffix in _SUFFIXES.items() if isinstance(op, cls))
    half = [HALVES.index(op.part.data)] if isinstance(op, mask_rearrange.MaskPacking) else []
    return b.call(_stem(op) + suffix, *b.all(op.operands), *half, gives=b.result_types)


@lowers(masks.PatternMask)
def _pattern(op: masks.PatternMask, b: Lowering) -> Results:
    if all(map(stores_one_lane, users(op.result))):
        return b.undefined(MASK)
    if op.pattern.data not in _PATTERNS:  # only some lengths have a code
        assert op.leading is not None
        return b.call(f"plt.b{op.MADE.width * 8}.v300", op.leading, gives=[MASK, i32])[0]
    is_tail = isinstance(op, masks.PGeB8Op | masks.PGeB16Op | masks.PGeB32Op)
    return b.call(_stem(op), _PATTERNS[op.pattern.data], *[0] * is_tail, gives=[MASK])


@lowers(masks.PBitcastOp)
def _same_bits(op: masks.PBitcastOp, b: Lowering) -> Results:
    return b[op.input]
