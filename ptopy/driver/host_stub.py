"""The empty kernels that host code is compiled against, so that it can launch the real ones."""

from collections.abc import Sequence

from xdsl.dialects.builtin import MemRefType
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute

from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.attributes import dtype_of

_HEADER = """\
// One empty function for each entry. Only the host's compiler reads this file.
#ifndef AICORE
#define AICORE [aicore]
#endif
"""
_INTEGERS = {1: "signed char", 2: "short", 4: "int", 8: "long long"}  # by size in bytes
_FLOATS = {"f32": "float", "f64": "double"}


def host_stub(entries: Sequence[FuncOp]) -> str:
    """The two halves of a kernel share one stub."""
    stubs = {
        entry.sym_name.data: ", ".join(map(_host_type, entry.function_type.inputs.data)) for entry in entries
    }
    lines = [f'extern "C" __global__ AICORE void {name}({types}) {{}}\n' for name, types in stubs.items()]
    return "\n".join([_HEADER, *lines])


def _host_type(type_: Attribute) -> str:
    """Only the size and the register class of an argument matter to a launch."""
    if (dtype := dtype_of(type_)) is not None:
        return _FLOATS.get(dtype.name) or _INTEGERS[dtype.size]
    return "__gm__ void *" if isinstance(type_, PtrType | MemRefType) else "long long"
