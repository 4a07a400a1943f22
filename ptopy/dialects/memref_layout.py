"""The offsets, sizes and strides of memrefs."""

from xdsl.dialects.builtin import DYNAMIC_INDEX, MemRefType, StridedLayoutAttr
from xdsl.dialects.memref import CastOp, ReinterpretCastOp, SubviewOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.traversal import defining_op

Extent = int | SSAValue
_DYNAMIC = -(2**63)  # in the lists of static offsets, sizes and strides


def mixed(op: ReinterpretCastOp | SubviewOp, name: str) -> list[Extent]:
    """Its `offsets`, `sizes` or `strides`: numbers, with values in the dynamic places."""
    stored, dynamic = {
        "offsets": (op.static_offsets, op.offsets),
        "sizes": (op.static_sizes, op.sizes),
        "strides": (op.static_strides, op.strides),
    }[name]
    static, values = stored.get_values(), list(dynamic)
    if static.count(_DYNAMIC) != len(values):
        raise op_error(op, f"expects a value for each dynamic place in its {name}")
    return [values.pop(0) if number == _DYNAMIC else number for number in static]


def layout_of(value: SSAValue, user: Operation) -> tuple[list[Extent], list[Extent]]:
    """The sizes and strides of a memref, from the ops that made it or else from its type."""
    op, type_ = defining_op(value), value.type
    if isinstance(op, CastOp):
        return layout_of(op.source, user)
    if isinstance(op, ReinterpretCastOp):
        return mixed(op, "sizes"), mixed(op, "strides")
    if isinstance(op, SubviewOp):
        kept = layout_of(op.source, op)[1]
        if mixed(op, "strides") != [1] * len(kept) or len(mixed(op, "offsets")) != len(kept):
            raise op_error(op, f"expects {len(kept)} offsets and as many steps of 1")
        return mixed(op, "sizes"), kept
    assert isinstance(type_, MemRefType)
    sizes, layout = type_.get_shape(), type_.layout
    strides = layout.get_strides() if isinstance(layout, StridedLayoutAttr) else type_.get_strides()
    if not strides or None in strides or (DYNAMIC_INDEX in sizes and len(sizes) > 1):
        raise op_error(
            user, f"needs the sizes and strides of {type_}", "state them with memref.reinterpret_cast"
        )
    return list(sizes), [stride for stride in strides if stride is not None]


def whole_buffer(value: SSAValue) -> SSAValue:
    """The memref that `value` is a window on, from whose start a `reinterpret_cast` counts its offset."""
    while isinstance(op := defining_op(value), CastOp | ReinterpretCastOp | SubviewOp):
        value = op.source
    return value
