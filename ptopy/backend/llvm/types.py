"""The LLVM type of each type of ours."""

from functools import cache

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, IntAttr, IntegerType, StringAttr, VectorType, i1, i8
from xdsl.ir import Attribute

from ptopy.dialects.pto.arrays import ArrayType
from ptopy.dialects.pto.base import pointer_type
from ptopy.dialects.pto.structs import StructType
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.attributes import dtype_of, scalar_type
from ptopy.dialects.utils.packed import lane_count, lane_type
from ptopy.dialects.vpto.types import REGISTER_BYTES, AlignType, MaskType, VRegType
from ptopy.target import DTYPES, Space
from ptopy.target.units import BLOCK_BYTES

_SPACES = (Space.GM, Space.MAT, Space.LEFT, Space.RIGHT, Space.ACC, Space.VEC, Space.BIAS, Space.SCALING)
POINTERS = {space: llvm.LLVMPointerType(IntAttr(number)) for number, space in enumerate(_SPACES, 1)}
STACK = llvm.LLVMPointerType()
MASK = VectorType(i1, [REGISTER_BYTES])
ALIGN = VectorType(i8, [BLOCK_BYTES])
BYTES = VectorType(i8, [REGISTER_BYTES])

NATIVE_FLOATS = ("f16", "bf16", "f32", "f64")
# Only the vendor's LLVM has these. In the dialect each is a struct of one byte that bears its name.
VENDOR_FLOATS = {
    "f8E4M3": "float8e4m3",
    "f8E4M3FN": "float8e4m3",
    "f8E5M2": "float8e5m2",
    "!pto.hif8": "hifloat8",
    "!pto.f4E1M2x2": "float4e1m2x2",
    "!pto.f4E2M1x2": "float4e2m1x2",
}


def integer(bits: int) -> IntegerType:
    return scalar_type(f"i{bits}") if f"i{bits}" in DTYPES else IntegerType(bits)


def struct(fields: list[Attribute], name: str = "") -> llvm.LLVMStructType:
    return llvm.LLVMStructType(StringAttr(name), ArrayAttr(fields))


@cache
def element_type(dtype: str) -> Attribute:
    """For a key of `DTYPES`."""
    found = DTYPES[dtype]
    if dtype in VENDOR_FLOATS:
        return struct([i8], VENDOR_FLOATS[dtype])
    if found.lane and dtype != "!pto.bf16x2":
        return VectorType(element_type(found.lane), [found.size // DTYPES[found.lane].size])
    return scalar_type(dtype) if dtype in NATIVE_FLOATS else integer(found.bits)


@cache
def llvm_type(type_: Attribute) -> Attribute | None:
    """None if it has none. An array or a struct is its address on the stack."""
    if dtype := dtype_of(type_):
        return element_type(dtype.name)
    if pointer := type_ if isinstance(type_, PtrType) else pointer_type(type_):
        return POINTERS[pointer.space]
    match type_:
        case VRegType():
            lane = integer(type_.width * 8) if DTYPES[type_.dtype].lane else element_type(type_.dtype)
            return VectorType(lane, [type_.lanes])
        case MaskType():
            return MASK
        case AlignType():
            return ALIGN
        case ArrayType() | StructType():
            return STACK
        case VectorType() if type_.get_num_dims() == 1 and (part := llvm_type(type_.element_type)):
            return None if isinstance(part, VectorType) else VectorType(part, type_.get_shape())
        case llvm.LLVMArrayType() if part := llvm_type(type_.type):
            return llvm.LLVMArrayType(type_.size, part)
    return type_ if isinstance(type_, llvm.LLVMPointerType) else None


def stored_type(type_: ArrayType | StructType) -> Attribute:
    """What lies on the stack."""
    if isinstance(type_, StructType):
        return struct([element_type(f) if isinstance(f, str) else stored_type(f) for f in type_.fields])
    stored = element_type(type_.dtype)
    for extent in reversed(type_.shape):
        stored = llvm.LLVMArrayType(IntAttr(extent), stored)
    return stored


def bits_in(type_: Attribute) -> int:
    """Of an LLVM scalar or vector."""
    lane_bits: int = getattr(lane_type(type_), "bitwidth", 8)  # a vendor's float has none
    return lane_bits * lane_count(type_)


def size_of(type_: Attribute) -> int:
    """In bytes, which is also its alignment."""
    return -(-bits_in(type_) // 8)
