"""What `textract` and `tinsert` share: the window, and the library's limits on it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from xdsl.ir import SSAValue

from ptopy.dialects.pto.fixpipe import UNBUILT, LocalCopy
from ptopy.dialects.pto.layout_changes import keeps_the_layout
from ptopy.dialects.pto.tile_type import COMPACT_MODES, TileBufType
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.utils.traversal import constant_of
from ptopy.target import Arch, Pipe, Space
from ptopy.target.units import BLOCK_BYTES


def _within_vec(op: WindowCopy, arch: Arch) -> None:
    """a2a3/TExtract.hpp and a2a3/TInsert.hpp copy whole blocks, and then pairs of bytes."""
    whole, part = (tile.type for tile in op.tiles())
    if whole.space is not Space.VEC or part.space is not Space.VEC:
        return
    if part.rows > whole.rows or part.cols > whole.cols:
        raise op.error(f"copies a tile that is larger than {op.LARGER}, {UNBUILT}")
    if arch.is_a5 or part.valid_shape == (1, 1):
        return
    if part.element_size == 1 and (part.valid_cols is None or part.valid_cols % 2):
        raise op.error(
            f"copies bytes by a width that is odd or dynamic, {UNBUILT}", "give it an even valid width"
        )
    if (start := (constant_of(op.index_col) or 0) * whole.element_size) % BLOCK_BYTES:
        raise op.error(
            f"starts {start} bytes into a row, but {arch} copies only from multiples of {BLOCK_BYTES}"
        )


def _whole_boxes(op: WindowCopy, arch: Arch) -> None:
    """textract_common.hpp and a5/TExtract.hpp count the corner in boxes, and drop what is left over."""
    whole, part = (tile.type for tile in op.tiles())
    corner = [constant_of(index) or 0 for index in (op.index_row, op.index_col)]
    is_matrix = part.space in (Space.LEFT, Space.RIGHT) and whole.is_boxed and whole.rows > 1
    if is_matrix and any(start % unit for start, unit in zip(corner, whole.box, strict=True)):
        raise op.error(f"starts inside a {shape_text(whole.box)} box, but the NPU loads whole ones")


class WindowCopy(LocalCopy):
    """A copy between a tile and a window of a larger one."""

    if TYPE_CHECKING:
        index_row: SSAValue
        index_col: SSAValue

    LARGER: ClassVar[str]  # the operand that has the window
    LINTS = [*LocalCopy.LINTS, _within_vec, _whole_boxes, keeps_the_layout]

    def tiles(self) -> tuple[SSAValue[TileBufType], SSAValue[TileBufType]]:
        """The tile that has the window, and the other."""
        return (self.src, self.dst) if self.LARGER == "src" else (self.dst, self.src)

    def window_on(self, value: SSAValue) -> tuple[SSAValue, SSAValue, tuple[int, int]] | None:
        """Only copies within vec keep to the valid shape. A packed tile counts as a whole."""
        larger, other = self.tiles()
        whole, part = larger.type, other.type
        is_plain = COMPACT_MODES[whole.compact] == "null" and not whole.dtype.startswith("!pto.f")
        if value is not larger or larger is other or not is_plain or whole.rows % whole.box[0]:
            return None
        valid = part.valid_shape if whole.space is part.space else (None, None)
        rows, cols = (
            -(-(known or extent) // unit) * unit
            for known, extent, unit in zip(valid, part.shape, whole.box, strict=True)
        )
        return self.index_row, self.index_col, (rows, cols)

    def verify_context(self, arch: Arch) -> None:
        whole, part = (tile.type for tile in self.tiles())
        for axis, index in enumerate((self.index_row, self.index_col)):
            start = constant_of(index)
            if start is None:
                continue
            size, limit = part.valid_shape[axis] or part.shape[axis], whole.shape[axis]
            if start < 0 or start + size > limit:
                what = ("rows", "columns")[axis]
                raise self.error(
                    f"expects its window to stay within the {limit} {what} of {self.LARGER}, "
                    f"got {size} from {start}"
                )

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        """Within vec, the library may hand elements to the scalar unit."""
        within_vec = self.src.type.space is Space.VEC and self.dst.type.space is Space.VEC
        return ((Pipe.V, Pipe.S, 0), (Pipe.S, Pipe.V, 0)) if within_vec else ()
