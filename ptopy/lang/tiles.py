"""Tiles and rings in a core's own memories. Layouts and padding follow from the memory and the shape."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from ptopy.diagnostics import either
from ptopy.dialects.pto.multi_tiles import MultiTileBufType
from ptopy.dialects.pto.tile_type import COL_MAJOR, NONE_BOX, ROW_MAJOR, TileBufType
from ptopy.dialects.pto.types import BufferType
from ptopy.dialects.pto.vector.base import BLOCK_BYTES, round_up
from ptopy.dialects.utils.attributes import scalar_type
from ptopy.lang import scalars
from ptopy.lang.dtypes import spelling
from ptopy.lang.indexing import cuts_of, most, same_shape, shape_text, static
from ptopy.lang.places import described, mistake
from ptopy.lang.tracer import METHODS, Value, emit, tracer
from ptopy.sim.dtypes import numpy_dtype
from ptopy.target import DTYPES, Space

Shape = tuple[Any, Any]

_SPACES = (Space.VEC, Space.MAT, Space.LEFT, Space.RIGHT, Space.ACC)
_BOX = 16
_MOST_SLOTS = 16
_OTHER_WAYS = {
    Space.VEC: ', or load it with pto.load(..., "mat")',
    Space.ACC: "; to add products up, give pto.matmul accumulate=",
}
_FLIPPED = {ROW_MAJOR: COL_MAJOR, COL_MAJOR: ROW_MAJOR, NONE_BOX: NONE_BOX}


def tile_type(shape: Shape, dtype: str, space: Space, *, as_row: bool = False) -> TileBufType:
    """In vec the shape is the valid shape. The Cube core works on whole boxes, whose rest holds zeros."""
    rows, cols = (max(most(extent), 1) for extent in shape)
    # Whole blocks of 32 bytes; at least 16 elements, so that 16-bit and 32-bit tiles convert directly.
    sized_as = "i8" if (space, dtype) == (Space.ACC, "i32") else dtype  # a product has its factors' boxes
    unit = max(_BOX, BLOCK_BYTES // DTYPES[sized_as].size)
    if space is Space.VEC:
        valid = {"valid_rows": static(shape[0]), "valid_cols": static(shape[1])}
        if static(shape[1]) == 1 and not as_row:
            return TileBufType(space, dtype, round_up(rows, unit), 1, blayout=COL_MAJOR, **valid)
        return TileBufType(space, dtype, rows, round_up(cols, unit), **valid)
    by_rows = space is Space.RIGHT or (space is Space.LEFT and not tracer().arch.is_a5)
    return TileBufType(
        space,
        dtype,
        round_up(rows, unit),
        round_up(cols, unit),
        blayout=ROW_MAJOR if by_rows else COL_MAJOR,
        slayout=COL_MAJOR if space is Space.RIGHT else ROW_MAJOR,
        fractal=1024 if space is Space.ACC else 512,
    )


def _method(function: str, *leading: object, swap: bool = False, in_place: bool = False) -> Any:
    """A method that calls one of `METHODS`."""

    def method(self: Tile, *rest: object, **options: object) -> Any:
        found = METHODS[function]
        operands = (*rest, self) if swap else (self, *rest)
        if unknown := options and options.keys() - inspect.signature(found).parameters.keys():
            raise mistake(f"this method of a tile takes no {min(unknown)}=")
        return found(*leading, *operands, **options, **({"out": self} if in_place else {}))

    return method


def _operators(name: str) -> list[Any]:
    return [_method(name, swap=swap, in_place=own) for swap, own in ((0, 0), (1, 0), (0, 1))]  # type: ignore[arg-type]


class Storage:
    """Stands for the bytes of one allocation, so it is shared by all tiles that may overlap."""

    is_returned = False  # it was a slot of a FIFO, which has it back


class Tile(Value):
    """A 2-D array in a core's own memory. Operators make new tiles; `+=` and `tile[...] =` write in place."""

    noun = "tile"

    def __init__(self, ssa: SSAValue[Any], shape: Shape, storage: Storage | None = None) -> None:
        super().__init__(ssa)
        self.type: TileBufType = ssa.type
        self.shape = shape
        self.storage = storage or Storage()
        self.corner: Shape = (0, 0)
        self.frame = self.type  # whose strides it has
        self.is_slice = False
        self.frozen = ""  # why it cannot be written

    @property
    def dtype(self) -> np.dtype:
        return numpy_dtype(self.type.dtype)

    @property
    def is_column(self) -> bool:
        return self.type.space is Space.VEC and self.type.blayout == COL_MAJOR

    @property
    def fills_blocks(self) -> bool:
        """Whether each run of adjacent elements ends where a block of 32 bytes does."""
        return scalars.step_of(self.shape[not self.is_column]) * self.type.element_size % BLOCK_BYTES == 0

    def check_in_scope(self) -> None:
        super().check_in_scope()
        if self.storage.is_returned:
            raise mistake("this tile is used after its pop has ended", "copy it inside the with statement")

    def alias(self, ssa: SSAValue[Any], shape: Shape) -> Tile:
        made = Tile(ssa, shape, self.storage)
        made.corner, made.frame, made.is_slice, made.frozen = (
            self.corner,
            self.frame,
            self.is_slice,
            self.frozen,
        )
        return made

    def window(self, corner: Shape, shape: Shape, sizes: tuple[int, int]) -> Tile:
        rows, cols = map(static, shape)
        result = self.type.replace(rows=sizes[0], cols=sizes[1], valid_rows=rows, valid_cols=cols)
        made = emit(
            "pto.subview",
            source=self,
            offsets=corner,
            sizes=sizes,
            valid_row=shape[0],
            valid_col=shape[1],
            result=result,
        )
        return self.alias(made.result, shape)

    def narrowed(self, shape: Shape) -> Tile:
        """A handle on the same bytes whose valid shape is `shape`."""
        valid = self.shape if self.type.space is Space.VEC else self.type.valid_shape
        return self if same_shape(valid, shape) else self.window((0, 0), shape, self.type.shape)

    def retyped(self, result: TileBufType, shape: Shape) -> Tile:
        """A handle of another type, all of which is valid."""
        whole = result.replace(valid_rows=result.rows, valid_cols=result.cols)
        return self.alias(emit("pto.treshape", src=self, result=whole).result, shape)

    def flipped(self) -> Tile:
        """The transpose on the same bytes, of a tile in mat or of one row or column."""
        old, shape = self.type, self.shape[::-1]
        new = old.replace(
            rows=old.cols, cols=old.rows, blayout=_FLIPPED[old.blayout], slayout=_FLIPPED[old.slayout]
        )
        if old.space is Space.VEC:
            return self.retyped(new, new.shape).narrowed(shape)
        made = self.retyped(new, shape)
        made.corner = self.corner[::-1]
        return made

    def __getitem__(self, subscript: object) -> Any:
        """A slice on the same bytes, in which an index keeps its axis; or one element, from two indices."""
        self.check_in_scope()
        cuts = cuts_of(subscript, self.shape, self.shape)
        if len(cuts) != 2:
            raise mistake("a tile always has two axes, so it takes no None", "a reduction keeps its axis")
        corner = (cuts[0].start, cuts[1].start)
        if all(cut.extent is None for cut in cuts):
            read = emit("pto.tgetval", **self._element(corner, "src"), dst=scalar_type(self.type.dtype))
            return scalars.wrap(read.dst)
        rows, cols = (1 if cut.extent is None else cut.extent for cut in cuts)
        if same_shape((*corner, rows, cols), (0, 0, *self.shape)):
            return self
        if not most(rows) or not most(cols):
            return new_tile((rows, cols), self.type.dtype, self.type.space)
        made = self._slice(corner, (rows, cols))
        made.corner, made.is_slice = (self.corner[0] + corner[0], self.corner[1] + corner[1]), True
        return made

    def _element(self, corner: Shape, field: str) -> dict[str, Any]:
        if self.type.space is not Space.VEC:
            raise mistake(f"only a tile in vec gives single elements, but this one is in {self.type.space}")
        pitch = 1 if self.is_column else self.frame.cols if self.type.rows > 1 else 0
        return {field: self, "offset": corner[0] * pitch + corner[1]}

    def _slice(self, corner: Shape, shape: Shape) -> Tile:
        type_, block = self.type, BLOCK_BYTES // self.type.element_size
        if type_.space is Space.VEC:
            units = (block, 1) if self.is_column else (1, block)
        elif type_.space is Space.MAT:
            units = (max(_BOX, block),) * 2
        else:
            raise mistake(f"only tiles in vec and mat can be sliced, but this one is in {type_.space}")
        for axis, (start, unit) in enumerate(zip(corner, units, strict=True)):
            if scalars.step_of(start) % unit:
                raise mistake(
                    f"this slice must start at a multiple of {unit} on axis {axis}, got {described(start)}",
                    "the elements of a column are adjacent, as those of a row are" * self.is_column,
                )
        if type_.space is Space.VEC:
            rows, cols = (round_up(max(most(n), 1), unit) for n, unit in zip(shape, units, strict=True))
            return self.window(corner, shape, (rows, cols))
        for axis, (start, extent, unit) in enumerate(zip(corner, shape, units, strict=True)):
            if static(extent) is None or (
                extent % unit and not scalars.same(start + extent, self.shape[axis])
            ):
                raise mistake(
                    f"a slice in mat takes a fixed multiple of {unit} on axis {axis}, or all the rest"
                )
        return self.alias(self.ir(), shape)  # the copy out of it takes the corner

    def __setitem__(self, subscript: object, value: object) -> None:
        cuts = cuts_of(subscript, self.shape, self.shape)
        if any(cut.extent is not None for cut in cuts):
            METHODS["copy"](value, self[subscript])
            return
        self.check_writable()
        where = self._element((cuts[0].start, cuts[1].start), "dst")
        emit("pto.tsetval", **where, val=scalars.as_type(value, self.type.dtype))

    def check_writable(self) -> None:
        if self.frozen:
            raise mistake(f"this tile cannot be written: {self.frozen}")

    def overlaps_askew(self, other: Tile) -> bool:
        """Whether the two may share bytes, other than element for element."""
        in_step = self.frame is other.frame and same_shape(
            self.corner + self.shape, other.corner + other.shape
        )
        return self.storage is other.storage and not in_step

    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("subtract")
    __mul__, __rmul__, __imul__ = _operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operators("divide")
    __neg__ = _method("unary", "neg")
    __abs__ = _method("unary", "abs")
    __matmul__ = _method("matmul")
    __lt__, __le__, __gt__, __ge__ = (_method("compare", mode) for mode in ("lt", "le", "gt", "ge"))
    __eq__, __ne__ = (_method("compare", mode) for mode in ("eq", "ne"))
    sum, max, min = (_method("reduce", name) for name in ("sum", "max", "min"))
    astype = _method("astype")
    T = property(_method("transpose"))

    def __repr__(self) -> str:
        return f"a {shape_text(self.shape)} {self.type.dtype} tile in {self.type.space}"


def _allocate(name: str, result: BufferType, type_: TileBufType, shape: Shape) -> SSAValue[Any]:
    row, col = (
        extent if fixed is None else None for extent, fixed in zip(shape, type_.valid_shape, strict=True)
    )
    return emit(name, valid_row=row, valid_col=col, result=result).result  # type: ignore[no-any-return]


def new_tile(shape: Shape, dtype: str, space: Space = Space.VEC, *, as_row: bool = False) -> Tile:
    type_ = tile_type(shape, dtype, space, as_row=as_row)
    return Tile(_allocate("pto.alloc_tile", type_, type_, shape), shape)


def space_named(name: object) -> Space:
    if not isinstance(name, str) or name not in _SPACES:
        raise mistake(
            f"expected the memory {either([repr(str(each)) for each in _SPACES])}, got {described(name)}"
        )
    return Space(name)


def checked_shape(shape: object, space: Space) -> Shape:
    """Two extents. One alone makes a row, and only vec takes those that are known at run time."""
    extents = list(shape) if isinstance(shape, Sequence) else [shape]
    if not 1 <= len(extents) <= 2:
        raise mistake(f"a tile has one or two axes, got {len(extents)}")
    rows, cols = (
        scalars.integer(extent)
        if isinstance(extent, scalars.Scalar) and space is Space.VEC
        else scalars.static_size(extent, f"an extent of a tile in {space}")
        for extent in [1, *extents][-2:]
    )
    return scalars.extreme("max", rows, 0), scalars.extreme("max", cols, 0)


def expect_tile(given: object, *spaces: Space) -> Tile:
    if not isinstance(given, Tile) or given.type.space not in spaces:
        mend = "bring it into a tile with pto.load" if getattr(given, "noun", "") == "tensor" else ""
        if isinstance(given, Tile) and given.type.space.core is not spaces[0].core:
            mend = "the other core has it: hand it over through a pto.fifo or a pto.workspace"
            mend += _OTHER_WAYS.get(given.type.space, "")
        raise mistake(f"expected a tile in {either(spaces)}, got {described(given)}", mend)
    given.check_in_scope()
    return given


def tile(shape: object, dtype: object, space: str = "vec") -> Tile:
    """A new tile with no defined contents."""
    memory = space_named(space)
    return new_tile(checked_shape(shape, memory), spelling(dtype), memory)


class ring(Value):
    """`count` tiles that take turns, so that one fills while another is read. `ring[i]` is `i % count`."""

    noun = "ring"

    def __init__(self, count: int, shape: object, dtype: object, space: str = "vec") -> None:
        self._count, memory = scalars.static_size(count, "the count of a ring"), space_named(space)
        if self._count > _MOST_SLOTS:
            raise mistake(f"a ring has at most {_MOST_SLOTS} tiles, got {count}")
        self._shape, self._storage = checked_shape(shape, memory), Storage()
        self._slot = slot = tile_type(self._shape, spelling(dtype), memory)
        if self._count == 1:
            super().__init__(_allocate("pto.alloc_tile", slot, slot, self._shape))
        else:
            super().__init__(
                _allocate("pto.alloc_multi_tile", MultiTileBufType(slot, self._count), slot, self._shape)
            )

    def __getitem__(self, turn: object) -> Tile:
        slot, found = scalars.integer(turn, "an integer to pick a tile of the ring") % self._count, self.ir()
        if self._count > 1:
            found = emit("pto.multi_tile_get", source=found, slot=slot, result=self._slot).result
        return Tile(found, self._shape, self._storage)

    def __setitem__(self, turn: object, value: object) -> None:
        self[turn][...] = value

    def __repr__(self) -> str:
        return f"a ring of {self._count} tiles"
