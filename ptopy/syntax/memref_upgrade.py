"""Reads IR in which tile ops take memrefs, as at PTOAS PR 816, by giving them tiles and views instead."""

from typing import Any

from xdsl.dialects import memref
from xdsl.dialects.arith import AddiOp, MuliOp
from xdsl.dialects.builtin import ModuleOp, UnrealizedConversionCastOp
from xdsl.ir import Attribute, Operation, SSAValue

from ptopy.dialects.memref_layout import Extent, layout_of
from ptopy.dialects.pto.base import TileOp, pointer_type
from ptopy.dialects.pto.layout_rules import layout_name
from ptopy.dialects.pto.memref_bridge import BindTileOp, PointerCastOp
from ptopy.dialects.pto.pointers import LoadScalarOp, StoreScalarOp
from ptopy.dialects.pto.tile_type import COL_MAJOR, COMPACT_MODES, NONE_BOX, PADS, ROW_MAJOR, TileBufType
from ptopy.dialects.pto.tiles import AllocTileOp, TileBufAddrOp
from ptopy.dialects.pto.types import VIEW_RANK, PartitionTensorViewType, TensorViewType
from ptopy.dialects.pto.vector.elements import TGetValOp, TSetValOp
from ptopy.dialects.pto.views import MakeTensorViewOp, PartitionViewOp
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.editing import erase, insert_before, replace_uses
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.traversal import constant_of, defining_op, walk
from ptopy.dialects.verifier import check_alone
from ptopy.target import Space

_CONFIG: dict[str, tuple[str, dict[str, Any]]] = {
    "blayout": ("blayout", {name: name for name in (ROW_MAJOR, COL_MAJOR)}),
    "slayout": ("slayout", {name: name for name in (NONE_BOX, ROW_MAJOR, COL_MAJOR)}),
    "s_fractal_size": ("fractal", {str(size): size for size in (32, 512, 1024)}),
    "pad": ("pad", {name: index for index, name in enumerate(PADS)}),
    "compact": ("compact", {name: index for index, name in enumerate(COMPACT_MODES)}),
}


def upgrade_memrefs(module: ModuleOp) -> bool:
    """Whether anything was rewritten. The module is not yet verified."""
    changed = False
    for op in walk(module):
        if op.dialect_name() == memref.MemRef.name or isinstance(op, PointerCastOp | BindTileOp):
            check_alone(op, arch_of(op))
        if isinstance(op, memref.AllocOp | PointerCastOp | BindTileOp):
            _replace(op, _upgraded(op))
            changed = True
        elif isinstance(op, memref.LoadOp | memref.StoreOp):
            access = _scalar_access(op)
            for loaded, named in zip(access.results, op.results, strict=True):
                loaded.name_hint = named.name_hint
            _replace(op, access)
            changed = True
        elif isinstance(op, TileBufAddrOp) and len(op.operands) == len(op.results) == 1:
            if pointer_type(op.result.type):
                _replace(op, _as_memref(op, op.src))
                changed = True
        elif isinstance(op, TileOp):
            for index, value in enumerate(op.operands):
                if (pointer := pointer_type(value.type)) is not None:
                    op.operands[index] = _view(value, op) if pointer.space is Space.GM else _tile(value, op)
                    changed = True
    return changed


def _replace(op: Operation, made: Operation) -> None:
    for old, new in zip(op.results, insert_before(op, made).results, strict=True):
        replace_uses(old, new)
    erase(op)


def _upgraded(op: memref.AllocOp | PointerCastOp | BindTileOp) -> Operation:
    if not isinstance(op, BindTileOp):
        return _address_of(op, _default_tile(op), op.addr if isinstance(op, PointerCastOp) else None, ())
    allocation = defining_op(_tile_behind(op.source) or op.source)
    if not isinstance(allocation, AllocTileOp):  # it can still be passed on as a pointer
        return memref.CastOp.create(operands=[op.source], result_types=op.result_types)
    if allocation.addr is None or len(op.valid) not in (0, 2):
        raise op.error("expects a pto.pointer_cast, and both valid extents or neither")
    changes: dict[str, Any] = dict.fromkeys(("valid_rows", "valid_cols") if op.valid else ())
    for key, stored in op.config.data.items() if op.config else ():
        field, choices = _CONFIG.get(key, ("", {}))
        if getattr(stored, "data", None) not in choices:
            raise op.error(f"has a config with an unknown {key}: {stored}")
        changes[field] = choices[stored.data]  # type: ignore[attr-defined]
    return _address_of(op, allocation.result.type.replace(**changes), allocation.addr, op.valid)


def _address_of(
    op: Operation, type_: TileBufType, addr: SSAValue | None, valid: tuple[SSAValue, ...]
) -> Operation:
    rows, cols = valid or (None, None)
    tile = insert_before(op, AllocTileOp(addr=addr, valid_row=rows, valid_col=cols, result=type_)).result
    tile.name_hint = op.results[0].name_hint
    return _as_memref(op, tile)


def _as_memref(op: Operation, tile: SSAValue) -> Operation:
    """A cast of the tile's address to the type of the result of `op`."""
    type_ = op.results[0].type
    address = insert_before(op, TileBufAddrOp(src=tile, result=pointer_type(type_))).result
    return _cast(address, type_)


def _cast(value: SSAValue, type_: Attribute) -> Operation:
    return UnrealizedConversionCastOp.create(operands=[value], result_types=[type_])


def _default_tile(op: Operation) -> TileBufType:
    """A memref names no layout, so it gets the one that matrix products need in its space."""
    type_: Any = op.results[0].type
    pointer, shape = pointer_type(type_), type_.get_shape()
    if pointer is None or pointer.space is Space.GM or len(shape) != 2 or min(shape) <= 0:
        raise op_error(op, f"expects a memref of two static axes in a local memory, got {type_}")
    layouts: dict[Space, dict[str, Any]] = {
        Space.MAT: {"blayout": COL_MAJOR, "slayout": ROW_MAJOR},
        Space.LEFT: {"blayout": COL_MAJOR if arch_of(op).is_a5 else ROW_MAJOR, "slayout": ROW_MAJOR},
        Space.RIGHT: {"slayout": COL_MAJOR},
        Space.ACC: {"blayout": COL_MAJOR, "slayout": ROW_MAJOR, "fractal": 1024},
    }
    return TileBufType(pointer.space, pointer.dtype, *shape, **layouts.get(pointer.space, {}))


def _tile_behind(value: SSAValue) -> SSAValue | None:
    cast = defining_op(value)
    address = (
        defining_op(cast.operands[0])
        if isinstance(cast, UnrealizedConversionCastOp) and cast.operands
        else None
    )
    return address.operands[0] if isinstance(address, TileBufAddrOp) and address.operands else None


def _tile(value: SSAValue, user: Operation) -> SSAValue[Any]:
    tile = _tile_behind(value)
    if tile is None:
        raise op_error(
            user, f"expects a tile_buf, got {value.type}", "a memref does not say how its tile is laid out"
        )
    return tile


def _index(extent: Extent, user: Operation) -> SSAValue:
    return insert_before(user, make_constant(extent)).result if isinstance(extent, int) else extent


def _scalar_access(op: memref.LoadOp | memref.StoreOp) -> Operation:
    pointer, offset = pointer_type(op.memref.type), _index(0, op)
    assert pointer is not None
    for index, stride in zip(op.indices, layout_of(op.memref, op)[1], strict=True):
        step = insert_before(op, MuliOp(index, _index(stride, op))).result
        offset = insert_before(op, AddiOp(offset, step)).result
    is_load = isinstance(op, memref.LoadOp)
    value = op.res.type if isinstance(op, memref.LoadOp) else op.value
    if pointer.space is Space.GM:
        address = insert_before(op, _cast(op.memref, pointer)).results[0]
        return (LoadScalarOp if is_load else StoreScalarOp)(ptr=address, offset=offset, value=value)
    if pointer.space is not Space.VEC or layout_name((tile := _tile(op.memref, op)).type) != "ND":
        raise op_error(op, f"expects a memref in gm, or a row-major one in vec, got {op.memref.type}")
    if is_load:
        return TGetValOp(src=tile, offset=offset, dst=value)
    return TSetValOp(dst=tile, offset=offset, val=value)


def _view(value: SSAValue, user: Operation) -> SSAValue:
    pointer, (sizes, strides) = pointer_type(value.type), layout_of(value, user)
    assert pointer is not None
    shape, steps = [_index(size, user) for size in sizes], [_index(stride, user) for stride in strides]
    known = tuple(map(constant_of, shape))
    if len(shape) > VIEW_RANK or any((extent or 0) < 0 for extent in known):
        raise op_error(user, f"expects a memref of at most {VIEW_RANK} axes of known size, got {value.type}")
    address = insert_before(user, _cast(value, pointer)).results[0]
    whole = MakeTensorViewOp(
        ptr=address, shape=shape, strides=steps, result=TensorViewType(pointer.dtype, known)
    )
    window = PartitionTensorViewType(pointer.dtype, known)
    zeros = [_index(0, user)] * len(shape)
    part = PartitionViewOp(
        source=insert_before(user, whole).result, offsets=zeros, sizes=shape, result=window
    )
    return insert_before(user, part).result
