"""Which of the library's layouts each view of GM has."""

from __future__ import annotations

from collections.abc import Iterator

from xdsl.ir import SSAValue

from ptopy.dialects.builtin import Module
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.enums import LAYOUT
from ptopy.dialects.pto.tile_type import COL_MAJOR, ROW_MAJOR, TileType
from ptopy.dialects.pto.types import ViewType
from ptopy.dialects.pto.views import MakeTensorView, PartitionView
from ptopy.ir import BOOL, Op, constant_of, users, walk
from ptopy.passes.base import Pass, PassContext
from ptopy.target import Space

_INFERRED = "pto.inferred_layout"
_TRANSFERS = ("pto.tload", "pto.tstore")
_FRACTAL_ROWS, _BLOCK_BYTES = 16, 32


class InferLayout(Pass):
    """Label each view of GM as ND, DN, NZ or MX scales, from its strides and the tiles that it fills."""

    name = "pto-infer-layout"

    def run(self, module: Module, ctx: PassContext) -> None:
        views = [op for op in walk(module) if type(op) is MakeTensorView]
        for view in views:
            _label(view, ctx)
        if any(view.layout != "nd" and _is_handed_on(view.result) for view in views):
            from ptopy.passes.tidy.carried_layouts import carry_layouts  # rare

            carry_layouts(module)


def inferred_layout(view: MakeTensorView) -> str:
    stated = view.layout or view.result.type.layout
    return stated or _Geometry(view).layout([tile for _, tile in _transfers(view.result)])


def _is_handed_on(view: SSAValue) -> bool:
    values = [view, *(window.result for window in _windows(view))]
    return any(not isinstance(user, PtoOp) for value in values for user in users(value))


def _label(view: MakeTensorView, ctx: PassContext) -> None:
    geometry = _Geometry(view)
    transfers = list(_transfers(view.result))
    marks = {}
    if (layout := view.layout or view.result.type.layout) is None:
        view.layout = layout = geometry.layout([tile for _, tile in transfers])
        marks[_INFERRED] = view.attributes[_INFERRED] = BOOL.wrap(True)
    else:
        geometry.check(layout)
        view.layout = layout
    if layout == "nz":
        _check_whole_fractals(view.result, geometry)
    marks["layout"] = LAYOUT.wrap(layout)
    for transfer, tile in transfers:
        if "layout" not in transfer.attributes:
            transfer.attributes.update(marks)
        if doubt := _misreading(transfer, tile, layout, geometry):
            ctx.warn(transfer, doubt)


def _misreading(transfer: Op, tile: TileType, layout: str, geometry: _Geometry) -> str:
    """How the library would take the view otherwise than its numbers say, if it would."""
    shape = next(value.type.shape for value in transfer.inputs if isinstance(value.type, ViewType))
    if layout not in ("nd", "dn") or len(shape) < 1 + (layout == "dn"):
        return ""
    axis = -1 if layout == "nd" else -2
    if (stride := geometry.strides[axis]) not in (None, 1) and shape[axis] != 1:
        return f"uses a {layout} view whose inner stride is {stride}, but the NPU copies adjacent elements"
    if tile.library_units != (1, 1) and shape[axis] is not None and shape[axis] == tile.valid_shape[axis]:
        return "uses a view that counts FP4 pairs, but the library counts its extents and strides in halves"
    return ""


def _windows(view: SSAValue) -> Iterator[PartitionView]:
    waiting = [view]
    while waiting:
        for user in users(waiting.pop()):
            if type(user) is PartitionView:
                waiting.append(user.result)
                yield user


def _transfers(view: SSAValue) -> Iterator[tuple[Op, TileType]]:
    """Each load and store through the view, with the type of its tile."""
    for window in _windows(view):
        for user in users(window.result):
            if user.name in _TRANSFERS:
                yield user, user.inputs[user.inputs[0] is window.result].type


class _Geometry:
    """A view's extents and strides, where they are constant."""

    def __init__(self, view: MakeTensorView) -> None:
        self.view = view
        self.shape = [constant_of(extent) for extent in view.shape]
        self.strides = [constant_of(stride) for stride in view.strides]
        self.rows, self.cols = [1, 1, *self.shape][-2:]
        self.row_stride, self.col_stride = [None, None, *self.strides][-2:]

    def layout(self, tiles: list[TileType]) -> str:
        if self._is_dense_nz():
            return "nz"
        wanted = {_scale_layout(tile) for tile in tiles}
        if len(wanted) == 1 and (scales := wanted.pop()):
            return scales
        if self.row_stride != 1:
            return "nd"
        if self.cols != 1:
            return "nd" if self.col_stride == 1 else "dn"
        # One dense column reads the same either way, so the tiles decide.
        orders = {tile.blayout for tile in tiles if tile.space is Space.VEC}
        return "dn" if orders == {COL_MAJOR} else "nd"

    def _fractal(self) -> tuple[list[int], list[int]]:
        """The last two extents and the last three strides of an NZ view."""
        across = _BLOCK_BYTES // self.view.result.type.element_size
        return [_FRACTAL_ROWS, across], [_FRACTAL_ROWS * across, across, 1]

    def _is_dense_nz(self) -> bool:
        """One fractal alone is also a plain matrix, and stays ND."""
        if len(self.shape) != 5 or (self.shape[3:], self.strides[2:]) != self._fractal():
            return False
        outer, across, down = self.shape[:3]
        if outer != 1 or across is None or down is None or across * down <= 1:
            return False
        column = down * self._fractal()[1][0]
        return self.strides[:2] == [across * column, column]

    def check(self, layout: str) -> None:
        if layout == "nz":
            shape, strides = self._fractal()
            pairs = (*zip(self.shape[::-1], shape[::-1]), *zip(self.strides[::-1], strides[::-1]))  # noqa: B905
            if any(found not in (None, wanted) for found, wanted in pairs):
                raise self.view.error(
                    f"has a layout mismatch: an nz view ends in extents {shape} and strides {strides}"
                )
        elif layout in ("nd", "dn") and (self.rows or 0) > 1 and (self.cols or 0) > 1:
            inner, outer = (self.col_stride, self.row_stride)[:: 1 if layout == "nd" else -1]
            if outer == 1 and inner not in (None, 1):
                raise self.view.error(
                    f"has a layout mismatch: the strides {self.strides[-2:]} are not {layout}",
                    f"write #pto.layout<{layout[::-1]}>, or leave the layout out",
                )


def _scale_layout(tile: TileType) -> str | None:
    """MX scales have layouts of their own in GM, except for the single row of a GEMV."""
    if tile.dtype != "!pto.f8E8M0" or tile.fractal != 32 or tile.blayout != tile.slayout:
        return None
    return "mx_b_nn" if tile.blayout != ROW_MAJOR else "mx_a_zz" if tile.rows > 1 else None


def _check_whole_fractals(view: SSAValue, geometry: _Geometry) -> None:
    for window in _windows(view):
        for offset, size, whole in zip(
            window.offsets[-2:], window.sizes[-2:], geometry.shape[-2:], strict=True
        ):
            if constant_of(offset) != 0 or constant_of(size) != whole:
                raise window.error(
                    "cannot cut an nz view inside a fractal", "keep the last two axes whole, from offset 0"
                )
