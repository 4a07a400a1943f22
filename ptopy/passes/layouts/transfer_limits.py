"""Loads and stores that the library refuses, or takes otherwise than their numbers say.

From common/arch/{memory,register}/t{load,store}_common.hpp, a2a3/TStore.hpp, a5/TLoad.hpp and a5/TStore.hpp.
"""

from collections.abc import Iterator, Sequence

from xdsl.ir import Operation

from ptopy.dialects.pto.fixpipe import UNBUILT
from ptopy.dialects.pto.layout_rules import layout_name
from ptopy.dialects.pto.rules import may_equal
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.transfers import TLoadOp
from ptopy.dialects.pto.types import ViewType, element_count, shape_text
from ptopy.dialects.pto.view_layouts import Geometry
from ptopy.target import Arch, Space
from ptopy.target.units import MOST_BOXED_PITCH, MOST_COPY_LINES

_SCALE_BOX = (16, 2)

# The tile layouts that a view of each layout can fill in mat, beside its own. A5 has the last one too.
_INTO_MAT = {"nd": ("NZ",), "dn": ("ZN", "NZ")}


def misreadings(
    transfer: Operation, tile: TileBufType, layout: str, geometry: Geometry, arch: Arch
) -> Iterator[str]:
    shape = next(value.type.shape for value in transfer.operands if isinstance(value.type, ViewType))
    loads = isinstance(transfer, TLoadOp)
    if layout in ("mx_a_zz", "mx_b_nn"):
        if any(
            found not in (None, wanted) for found, wanted in zip((1, 1, *shape)[-2:], _SCALE_BOX, strict=True)
        ):
            yield f"uses a {layout} view that does not end in axes of 16 and 2, {UNBUILT}"
        return
    if layout.startswith("mx") or tile.dtype == "!pto.f8E8M0":
        return
    if not _fits(layout, tile, arch, loads):
        yield f"copies between a {layout} view and a {layout_name(tile)} tile in {tile.space}, {UNBUILT}"
    if layout == "nz" or min(len(shape), len(geometry.strides)) < 1 + (layout == "dn"):
        return
    inner, outer = (-1, -2) if layout == "nd" else (-2, -1)
    if (stride := geometry.strides[inner]) not in (None, 1) and shape[inner] != 1:
        yield f"uses a {layout} view whose inner stride is {stride}, but the NPU copies adjacent elements"
    if arch.is_a5:
        yield from _unlike_shapes(shape, tile) if loads and tile.space is Space.VEC and layout == "nd" else ()
        return
    bursts = max((1, *shape)[outer] or 0, tile.rows * (loads and layout == "nd" and tile.space is Space.VEC))
    if bursts > MOST_COPY_LINES and tile.space is not Space.ACC and not tile.is_boxed:
        yield f"copies {bursts} runs, but one instruction on {arch} takes at most {MOST_COPY_LINES}"
    pitch = [None, *geometry.strides][outer] or 0
    if (
        loads
        and tile.space is Space.MAT
        and tile.is_boxed
        and pitch > MOST_BOXED_PITCH
        and (1, *shape)[outer] != 1
    ):
        yield f"loads runs that are {pitch} elements apart, but {arch} holds that stride in 16 bits"


def _fits(layout: str, tile: TileBufType, arch: Arch, loads: bool) -> bool:
    name = layout_name(tile)
    if tile.space is Space.ACC:
        return layout != "dn"
    if loads and tile.space is Space.MAT:
        converted = _INTO_MAT.get(layout, ())[: 1 + arch.is_a5]
        return name == layout.upper() or name in converted or 1 in tile.shape
    return name == layout.upper() or (not loads and 1 in tile.shape)


def _unlike_shapes(shape: Sequence[int | None], tile: TileBufType) -> Iterator[str]:
    found = (element_count(shape[:-1]), shape[-1])
    if tile.library_units == (1, 1) and not all(
        may_equal(one, other or None) for one, other in zip(found, tile.valid_shape, strict=True)
    ):
        yield (
            f"loads a {shape_text(shape)} view into a valid shape of "
            f"{shape_text(tile.valid_shape)}, {UNBUILT}"
        )
