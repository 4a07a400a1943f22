"""Loads and stores of registers and of masks.

A form that returns the moved pointer has `.post` after its stem, and gives that pointer last.
"""

from collections.abc import Sequence

from xdsl.dialects import llvm
from xdsl.dialects.builtin import VectorType, i16, i32
from xdsl.ir import Attribute, Operation, SSAValue

from ptopy.backend.llvm.builder import Operand
from ptopy.backend.llvm.lowering import Lowering, Results, lowers
from ptopy.backend.llvm.spelling import lanes_of
from ptopy.backend.llvm.types import ALIGN, BYTES, MASK, VENDOR_FLOATS, llvm_type
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.utils.traversal import constant_of
from ptopy.dialects.vpto import gathers, mask_memory, memory, unaligned
from ptopy.dialects.vpto.memory import RegisterAccess
from ptopy.dialects.vpto.types import VRegType
from ptopy.target import DTYPES

# Each in the order of its codes
_LOADS = """NORM BRC_B8 BRC_B16 BRC_B32 - - US_B8 US_B16 DS_B8 DS_B16 BDINTLV DINTLV_B8 DINTLV_B16 UNPK_B8
UNPK_B16 BRC_BLK E2B_B16 E2B_B32 UNPK_B32 DINTLV_B32 UNPK4 SPLT4CHN SPLT2CHN_B8 SPLT2CHN_B16""".split()
_STORES = """NORM_B8 NORM_B16 NORM_B32 1PT_B8 1PT_B16 1PT_B32 PK_B16 PK_B32 INTLV_B8 INTLV_B16 PK_B64
INTLV_B32 PK4_B32 MRG4CHN_B8 MRG2CHN_B8 MRG2CHN_B16""".split()
_MASK_LOADS, _MASK_STORES = ("NORM", "US", "DS"), ("NORM", "PK")

_AR = 74  # the number of the special register
_OFFSETS = range(-(1 << 31), 1 << 31)
_OFFSET_WORDS = VectorType(i32, [64])


def _carried(type_: VRegType) -> Attribute:
    """Narrow floats travel as bytes."""
    found = BYTES if type_.dtype in VENDOR_FLOATS else llvm_type(type_)
    assert found is not None
    return found


def _stored(b: Lowering, value: SSAValue[VRegType]) -> SSAValue:
    return b.bitcast(b[value], _carried(value.type))


def _suffix(b: Lowering, type_: VRegType) -> str:
    plain = lanes_of(type_.dtype).plain
    return "." + b.named(plain.replace("hif8", "s8"), plain)


def _access(op: RegisterAccess, b: Lowering, stem: str, suffix: str, *operands: Operand) -> list[SSAValue]:
    """The intrinsic has the op's results."""
    gives = [
        _carried(type_) if isinstance(type_, VRegType) else converted
        for type_, converted in zip(op.result_types, b.result_types, strict=True)
    ]
    return b.call(stem + ".post" * (op.moved is not None) + suffix, *operands, gives=gives)


def _post(op: RegisterAccess) -> int:
    return int(op.moved is not None)


def _aligned(
    op: RegisterAccess,
    b: Lowering,
    name: tuple[str, str],
    dist: int,
    values: Sequence[SSAValue] = (),
    mask: Sequence[SSAValue] = (),
) -> Results:
    """An offset that is no constant of 32 bits is added to the pointer, or to the one that is returned."""
    assert op.step is not None
    pointer, steps = b[op.pointer], constant_of(op.step)
    scale = 1 if isinstance(op, mask_memory.MaskAccess) else op.step_bytes  # `pldi` keeps its own unit
    if steps is not None and steps * scale in _OFFSETS:
        return _access(op, b, *name, *values, pointer, steps * scale, dist, _post(op), *mask)
    moved = b.moved(pointer, b[op.step], op.step_bytes)
    results = _access(op, b, *name, *values, pointer if _post(op) else moved, 0, dist, _post(op), *mask)
    return [*results[:-1], moved] if _post(op) else results


@lowers(memory.VLdsOp, memory.VLdsX2Op)
def _load(op: memory.VLdsOp | memory.VLdsX2Op, b: Lowering) -> Results:
    stem, type_ = ("vldsx1", op.result.type) if isinstance(op, memory.VLdsOp) else ("vldsx2", op.low.type)
    return _aligned(op, b, (stem, _suffix(b, type_)), _LOADS.index(unwrap(op.dist) or "NORM"))


def stores_one_lane(op: Operation) -> bool:
    """Such a store ignores its mask."""
    return isinstance(op, memory.VStsOp) and op.distribution(1)[0] == "1PT"


@lowers(memory.VStsOp, memory.VStsX2Op)
def _store(op: memory.VStsOp | memory.VStsX2Op, b: Lowering) -> Results:
    values = [op.value] if isinstance(op, memory.VStsOp) else [op.low, op.high]
    type_, mask = values[0].type, b.undefined(MASK) if stores_one_lane(op) else b[op.mask]
    dist = _STORES.index(unwrap(op.dist) or f"NORM_B{type_.mask.width * 8}")
    name = f"vstsx{len(values)}", _suffix(b, type_)
    return _aligned(op, b, name, dist, [_stored(b, value) for value in values], [mask])


@lowers(mask_memory.MaskLoad)
def _load_mask(op: mask_memory.MaskLoad, b: Lowering) -> Results:
    return _aligned(op, b, (_stem(op), ".b8"), _MASK_LOADS.index(op.dist.data))


@lowers(mask_memory.MaskStore)
def _store_mask(op: mask_memory.MaskStore, b: Lowering) -> Results:
    return _aligned(op, b, (_stem(op), ".b8"), _MASK_STORES.index(op.dist.data), [b[op.value]])


def _stem(op: Operation) -> str:
    return op.name.removeprefix("pto.")


@lowers(memory.VSldbOp, memory.VSstbOp)
def _blocks(op: memory.VSldbOp | memory.VSstbOp, b: Lowering) -> Results:
    values = [] if isinstance(op, memory.VSldbOp) else [_stored(b, op.value)]
    dtype = (op.result if isinstance(op, memory.VSldbOp) else op.value).type.dtype
    stride = b.binary(llvm.ShlOp, b.resized(b[op.block_stride], i32), 16)
    word = b.binary(llvm.OrOp, stride, b.resized(b[op.offset], i32))
    suffix = "." + lanes_of("i8" if dtype in VENDOR_FLOATS else dtype).plain
    return _access(op, b, _stem(op), suffix, *values, b[op.base], word, _post(op), b[op.mask])


# Gathers and scatters


@lowers(gathers.VGather2Op)
def _gather(op: gathers.VGather2Op, b: Lowering) -> Results:
    dtype = op.base.type.dtype if op.base.type.element_size == 1 else op.result.type.dtype
    lanes = lanes_of("ui8" if DTYPES[dtype].is_float and DTYPES[dtype].size == 1 else dtype)
    offsets = b.bitcast(b[op.offsets], _OFFSET_WORDS)
    return _access(op, b, "vgather2.v300.", lanes.signed, b[op.base], offsets, b[op.mask])


@lowers(gathers.VGather2BcOp, gathers.VGatherBOp)
def _gather_by_words(op: gathers.Gather, b: Lowering) -> Results:
    stem = "vgatherb.v310." if isinstance(op, gathers.VGatherBOp) else "vgather2.bc."
    return _access(op, b, stem, lanes_of(op.result.type.dtype).signed, *b.all(op.operands))


@lowers(gathers.VScatterOp)
def _scatter(op: gathers.VScatterOp, b: Lowering) -> None:
    name = f"vscatter.{lanes_of(op.value.type.dtype).signed}.v300"
    b.call(name, _stored(b, op.value), *b.all([op.base, op.offsets, op.mask]))


# Unaligned streams


def _bytes(op: RegisterAccess, b: Lowering) -> SSAValue:
    assert op.step is not None
    return b.binary(llvm.MulOp, b.resized(b[op.step], i32), op.step_bytes)


@lowers(unaligned.InitAlignOp)
def _start_stores(op: unaligned.InitAlignOp, b: Lowering) -> Results:
    return b.call("init.vector.align.data", gives=[ALIGN])


@lowers(unaligned.VLdasOp)
def _start_loads(op: unaligned.VLdasOp, b: Lowering) -> Results:
    return b.call("vldas", b[op.base], gives=[ALIGN])


def _next_load(b: Lowering, type_: VRegType, pointer: SSAValue, align: SSAValue) -> list[SSAValue]:
    """Even without `.post` it returns a pointer."""
    return b.call(f"vldus{_suffix(b, type_)}", pointer, align, gives=[_carried(type_), ALIGN, pointer.type])


@lowers(unaligned.VLdusOp)
def _load_unaligned(op: unaligned.VLdusOp, b: Lowering) -> Results:
    if op.moved is None:
        return _next_load(b, op.result.type, b[op.base], b[op.align])[:2]
    return _access(op, b, "vldus", _suffix(b, op.result.type), b[op.base], b[op.align], _bytes(op, b))


@lowers(unaligned.UvldOp)
def _load_anywhere(op: unaligned.UvldOp, b: Lowering) -> Results:
    pointer = b.moved(b[op.base], b[op.offset], op.step_bytes)
    return _next_load(b, op.result.type, pointer, *b.call("vldas", pointer, gives=[ALIGN]))[0]


@lowers(unaligned.VStusOp)
def _store_unaligned(op: unaligned.VStusOp, b: Lowering) -> Results:
    suffix = _suffix(b, op.value.type)
    return _access(op, b, "vstus", suffix, _stored(b, op.value), b[op.base], _bytes(op, b), b[op.align])


@lowers(unaligned.VSturOp)
def _store_squeezed(op: unaligned.VSturOp, b: Lowering) -> Results:
    return _access(op, b, "vstur", "", _stored(b, op.value), b[op.base], b[op.align], int(op.moves_ar), 0)


@lowers(unaligned.PStuOp)
def _store_mask_unaligned(op: unaligned.PStuOp, b: Lowering) -> Results:
    name = f"pstu.b{op.value.type.width * 8}"
    return b.call(name, *b.all([op.value, op.base, op.align]), gives=b.result_types)


@lowers(unaligned.VStasOp)
def _flush(op: unaligned.VStasOp, b: Lowering) -> Results:
    return _access(op, b, "vstas", "", b[op.align], b[op.base], _bytes(op, b), _post(op))


@lowers(unaligned.VStarOp)
def _flush_at_ar(op: unaligned.VStarOp, b: Lowering) -> None:
    b.call("vstar", b[op.align], b[op.base], 0)


@lowers(unaligned.SprClrOp)
def _clear_ar(op: unaligned.SprClrOp, b: Lowering) -> None:
    b.call("sprclr", b.constant(_AR, i16))


@lowers(unaligned.SprStore)
def _store_ar(op: unaligned.SprStore, b: Lowering) -> Results:
    return _access(op, b, _stem(op), "", b.constant(_AR, i16), b[op.base], b[op.offset], _post(op))
