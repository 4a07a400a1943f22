"""The architecture that an op is compiled for."""

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Operation

from ptopy.diagnostics import either
from ptopy.dialects.utils.locations import op_error
from ptopy.target import A3, A5, ARCHS, Arch

ARCH_ATTRIBUTE = "pto.target_arch"
_DEVICE_ATTRIBUTE = "pto.device-spec"


def _holder(op: Operation | None, key: str) -> Operation | None:
    while op is not None and key not in op.attributes:
        op = region.parent if (block := op.parent) and (region := block.parent) else None
    return op


def arch_of(op: Operation) -> Arch:
    """The architecture that the nearest module names, or else that of its device, or else A2/A3."""
    holder = _holder(op, ARCH_ATTRIBUTE)
    if holder is None:
        return A5 if names_a5_device(op) else A3
    named = holder.attributes[ARCH_ATTRIBUTE]
    text = named.data if type(named) is StringAttr else ""
    found = A3 if text == "a2a3" else ARCHS.get(text.lower())  # a2a3 is the library's name for the family
    if found is None:
        raise op_error(holder, f"expects {ARCH_ATTRIBUTE} to be {either(list(ARCHS))}, got {named}")
    return found


def names_a5_device(op: Operation) -> bool:
    """Whether the nearest `pto.device-spec` is a chip of the A5 family."""
    holder = _holder(op, _DEVICE_ATTRIBUTE)
    device = holder and holder.attributes[_DEVICE_ATTRIBUTE]
    return isinstance(device, StringAttr) and device.data.startswith(("Ascend950", "Ascend910_95"))
