"""The offsets, sizes and strides of memrefs."""

from __future__ import annotations

from xdsl.dialects.builtin import DYNAMIC_INDEX, MemRefType, StridedLayoutAttr
from xdsl.ir import SSAValue

from ptopy.dialects.memref import Cast, ReinterpretCast, Subview
from ptopy.ir import Op, defining_op

Extent = int | SSAValue
_DYNAMIC = -(2**63)  # in the lists of static offsets, sizes and strides


def mixed(op: ReinterpretCast | Subview, name: str) -> list[Extent]:
    """Its `offsets`, `sizes` or `strides`: numbers, with values in the dynamic places."""
    stored, dynamic = {
        "offsets": (op.static_offsets, op.offsets),
        "sizes": (op.static_sizes, op.sizes),
        "strides": (op.static_strides, op.strides),
    }[name]
    static, values = stored.get_values(), list(dynamic)
    if static.count(_DYNAMIC) != len(values):
        raise op.error(f"expects a value for each dynamic place in its {name}")
    return [values.pop(0) if number == _DYNAMIC else number for number in static]


def layout_of(value: SSAValue, user: Op) -> tuple[list[Extent], list[Extent]]:
    """The sizes and strides of a memref, from the ops that made it or else from its type."""
    op, type_ = defining_op(value), value.type
    if isinstance(op, Cast):
        return layout_of(op.source, user)
    if isinstance(op, ReinterpretCast):
        return mixed(op, "sizes"), mixed(op, "strides")
    if isinstance(op, Subview):
        kept = layout_of(op.source, op)[1]
        if mixed(op, "strides") != [1] * len(kept) or len(mixed(op, "offsets")) != len(kept):
            raise op.error(f"expects {len(kept)} offsets and as many steps of 1")
        return mixed(op, "sizes"), kept
    assert isinstance(type_, MemRefType)
    sizes, layout = type_.get_shape(), type_.layout
    strides = layout.get_strides() if isinstance(layout, StridedLayoutAttr) else type_.get_strides()
    if not strides or None in strides or (DYNAMIC_INDEX in sizes and len(sizes) > 1):
        raise user.error(f"needs the sizes and strides of {type_}", "state them with memref.reinterpret_cast")
    return list(sizes), [stride for stride in strides if stride is not None]


def whole_buffer(value: SSAValue) -> SSAValue:
    """The memref that `value` is a window on, from whose start a `reinterpret_cast` counts its offset."""
    while isinstance(op := defining_op(value), Cast | ReinterpretCast | Subview):
        value = op.source
    return value
