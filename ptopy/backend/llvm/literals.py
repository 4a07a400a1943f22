"""How LLVM's text spells types, constants and strings."""

import math
import re
import struct
from functools import cache

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IntAttr,
    IntegerAttr,
    IntegerType,
    VectorType,
)
from xdsl.ir import Attribute

from ptopy.backend.llvm.types import size_of
from ptopy.dialects.nans import nan_bits, nan_of
from ptopy.dialects.scalars import wrapped

_FLOATS = {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double"}


def quoted(text: str) -> str:
    content = text.encode("utf-8", "surrogateescape")
    return '"' + re.sub(rb'[^ -~]|["\\]', lambda found: b"\\%02X" % found[0][0], content).decode() + '"'


def symbol_text(symbol: str) -> str:
    return "@" + (symbol if re.fullmatch(r"[A-Za-z_][\w.]*", symbol, re.ASCII) else quoted(symbol))


@cache
def type_text(type_: Attribute) -> str:
    match type_:
        case IntegerType():
            return f"i{type_.bitwidth}"
        case VectorType():
            return f"<{type_.element_count()} x {type_text(type_.element_type)}>"
        case llvm.LLVMPointerType(addr_space=IntAttr(data=space)) if space:
            return f"ptr addrspace({space})"
        case llvm.LLVMPointerType():
            return "ptr"
        case llvm.LLVMArrayType():
            return f"[{type_.size.data} x {type_text(type_.type)}]"
        case llvm.LLVMStructType():  # only a vendor's float has a name
            return type_.struct_name.data or f"{{ {', '.join(map(type_text, type_.types))} }}"
        case llvm.LLVMVoidType():
            return "void"
    return _FLOATS[type_.name]


def float_bits(value: FloatAttr) -> int:
    number = value.value.data
    kept = nan_bits(number, value.type.name) if math.isnan(number) else None
    return int.from_bytes(value.type.pack((number,)), "little") if kept is None else kept


def constant_text(value: Attribute, type_: Attribute) -> str:
    if isinstance(value, IntegerAttr):
        return _scalar(value.value.data, type_)
    if isinstance(value, FloatAttr):
        return _scalar(float_bits(value), type_)
    assert isinstance(value, DenseIntOrFPElementsAttr) and isinstance(type_, VectorType)
    lane, content = type_.element_type, value.data.data
    parts = (content[at : at + size_of(lane)] for at in range(0, len(content), size_of(lane)))
    lanes = (f"{type_text(lane)} {_scalar(int.from_bytes(part, 'little'), lane)}" for part in parts)
    return f"<{', '.join(lanes)}>"


def _scalar(bits: int, type_: Attribute) -> str:
    """LLVM writes a `float` as the `double` of the same value."""
    if isinstance(type_, IntegerType):
        return ("false", "true")[bits & 1] if type_.bitwidth == 1 else str(wrapped(bits, type_.bitwidth))
    if type_.name == "f32":
        number = nan_of(bits, "f32") or struct.unpack(">f", bits.to_bytes(4))[0]
        return f"0x{struct.pack('>d', number).hex().upper()}"
    return {"f16": "0xH{:04X}", "bf16": "0xR{:04X}", "f64": "0x{:016X}"}[type_.name].format(bits)
