"""Which of the library's layouts a view of GM has, from its strides and the tiles that it fills."""

from collections.abc import Iterator

from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.handles import valid_extent
from ptopy.dialects.pto.tile_type import COL_MAJOR, ROW_MAJOR, TileBufType
from ptopy.dialects.pto.transfers import TLoadOp, TStoreOp
from ptopy.dialects.pto.views import MakeTensorViewOp, PartitionViewOp
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.utils.traversal import constant_of, users
from ptopy.target import Space
from ptopy.target.units import BLOCK_BYTES, BOX_LINES


def inferred_layout(view: MakeTensorViewOp) -> str:
    stated = unwrap(view.layout) or view.result.type.layout
    return stated or Geometry(view).layout([tile for _, tile in transfers_through(view.result)])


def windows_on(view: SSAValue) -> Iterator[PartitionViewOp]:
    waiting = [view]
    while waiting:
        for user in users(waiting.pop()):
            if type(user) is PartitionViewOp:
                waiting.append(user.result)
                yield user


def transfers_through(view: SSAValue) -> Iterator[tuple[Operation, TileBufType]]:
    """Each load and store through the view, with the type of its tile."""
    for window in windows_on(view):
        for user in users(window.result):
            if isinstance(user, (TLoadOp, TStoreOp)):
                source, target, *_ = user.operand_values
                yield user, (target if source is window.result else source).type


def counts_pairs(window: PartitionViewOp, axis: int) -> bool:
    """Whether a window on FP4 counts bytes along its dense axis. It may count values, as the library does."""
    for user in users(window.result) if window.result.type.dtype.startswith("!pto.f4") else ():
        if isinstance(user, TLoadOp | TStoreOp) and len(window.sizes) >= -axis:
            tile = user.dst if isinstance(user, TLoadOp) else user.src
            size = window.stated_shape[axis] or constant_of(window.sizes[axis]) or window.sizes[axis]
            valid = valid_extent(tile, axis) or tile.type.shape[axis]
            # Only vec counts pairs itself.
            return (
                size == valid if tile.type.space is Space.VEC else isinstance(size, int) and 2 * size == valid
            )
    return False


class Geometry:
    """A view's extents and strides, where they are constant."""

    def __init__(self, view: MakeTensorViewOp) -> None:
        self.view = view
        self.shape = [constant_of(extent) for extent in view.shape]
        self.strides = [constant_of(stride) for stride in view.strides]
        self.rows, self.cols = [1, 1, *self.shape][-2:]
        self.row_stride, self.col_stride = [None, None, *self.strides][-2:]

    def layout(self, tiles: list[TileBufType]) -> str:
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
        across = BLOCK_BYTES // self.view.result.type.element_size
        return [BOX_LINES, across], [BOX_LINES * across, across, 1]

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


def _scale_layout(tile: TileBufType) -> str | None:
    """MX scales have layouts of their own in GM, except for the single row of a GEMV."""
    if tile.dtype != "!pto.f8E8M0" or tile.fractal != 32 or tile.blayout != tile.slayout:
        return None
    return "mx_b_nn" if tile.blayout != ROW_MAJOR else "mx_a_zz" if tile.rows > 1 else None
