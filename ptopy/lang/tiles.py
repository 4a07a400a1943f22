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
from ptopy.lang import scalars
from ptopy.lang.dtypes import spelling
from ptopy.lang.indexing import most, same_shape, shape_text, static
from ptopy.lang.lanes import lanes
from ptopy.lang.placement import Choice, Retrace, Site
from ptopy.lang.places import described, mistake
from ptopy.lang.tracer import METHODS, Scope, Value, emit, tracer
from ptopy.sim.dtypes import numpy_dtype
from ptopy.target import DTYPES, Core, Space
from ptopy.target.units import BLOCK_BYTES, BOX_LINES, round_up

Shape = tuple[Any, Any]

_SPACES = (Space.VEC, Space.MAT, Space.LEFT, Space.RIGHT, Space.ACC)
_MOST_SLOTS = 16
_FLIPPED = {ROW_MAJOR: COL_MAJOR, COL_MAJOR: ROW_MAJOR, NONE_BOX: NONE_BOX}


def tile_type(shape: Shape, dtype: str, space: Space, *, as_row: bool = False) -> TileBufType:
    """In vec the shape is the valid shape. The Cube core works on whole boxes, whose rest holds zeros."""
    rows, cols = (max(most(extent), 1) for extent in shape)
    # Whole blocks of 32 bytes; at least 16 elements, so that 16-bit and 32-bit tiles convert directly.
    sized_as = "i8" if (space, dtype) == (Space.ACC, "i32") else dtype  # a product has its factors' boxes
    unit = max(BOX_LINES, BLOCK_BYTES // DTYPES[sized_as].size)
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

    def method(self: Array, *rest: object, **options: object) -> Any:
        found = METHODS[function]
        operands = (*rest, self) if swap else (self, *rest)
        if unknown := options and options.keys() - inspect.signature(found).parameters.keys():
            raise mistake(f"this method of a tile takes no {min(unknown)}=")
        result = found(*leading, *operands, **options, **({"out": self} if in_place else {}))
        return self if in_place else result

    return method


def _operators(name: str, *leading: object) -> list[Any]:
    return [_method(name, *leading, swap=way == 1, in_place=way == 2) for way in range(3)]


class Storage:
    """Stands for the bytes of one allocation, so it is shared by all tiles that may overlap."""

    def __init__(self) -> None:
        self.is_returned = False  # it was a slot of a FIFO, which has it back
        self.may_be_halved = False
        self.written_at: float = -1  # how many scopes had been opened at its last write
        self.hoists: list[tuple[Scope, Site]] = []  # the loops before which it went to the Cube core
        self.holds_zeros = False  # and has held nothing else
        self.is_sum = False  # of products, so a store may convert it wherever it is now
        self.is_factor = False
        self.is_used = False  # other than as a factor, or for one of its `transposes`
        self.transposes: list[Storage] = []


class Blanks(set[SSAValue]):
    """The tiles and rings that the kernel has made with no contents."""


class Array(Value):
    """What the user calls a tile. Operators make new tiles; `+=` and `tile[...] =` write in place."""

    noun = "tile"

    def __init__(self, ssa: SSAValue[Any], shape: Shape, storage: Storage) -> None:
        super().__init__(ssa)
        self.type: TileBufType = ssa.type
        self.shape = shape
        self.storage = storage
        self.site: Site | None = None  # where it was made, if that could have been in another memory
        self.home: Array | None = None  # where it has gone from acc

    @property
    def dtype(self) -> np.dtype:
        return numpy_dtype(self.type.dtype)

    def check_in_scope(self) -> None:
        super().check_in_scope()
        if self.storage.is_returned:
            raise mistake("this tile is used after its pop has ended", "copy it inside the with statement")
        self.storage.is_used = True
        lanes().touch(self.storage)

    def check_writable(self) -> None:
        storage = self.storage
        if stale := [site for loop, site in storage.hoists if loop.is_open]:
            raise Retrace(dict.fromkeys(stale, Choice.EACH_TRIP))
        storage.written_at, storage.holds_zeros = max(storage.written_at, tracer().opened), False

    __add__, __radd__ = _operators("add")[:2]
    __iadd__ = _method("add_in_place")
    __sub__, __rsub__, __isub__ = _operators("subtract")
    __mul__, __rmul__, __imul__ = _operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("divided", 0)
    __mod__, __rmod__, __imod__ = _operators("divided", 1)
    __and__, __rand__, __iand__ = _operators("bitwise", "and")
    __or__, __ror__, __ior__ = _operators("bitwise", "or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise", "xor")
    __lshift__, __rlshift__, __ilshift__ = _operators("bitwise", "shl")
    __rshift__, __rrshift__, __irshift__ = _operators("bitwise", "shr")
    __neg__, __abs__, __invert__ = (_method("unary", name) for name in ("neg", "abs", "not"))
    __matmul__ = _method("matmul")
    __lt__, __le__, __gt__, __ge__ = (_method("compare", mode) for mode in ("lt", "le", "gt", "ge"))
    __eq__, __ne__ = (_method("compare", mode) for mode in ("eq", "ne"))
    __getitem__, __setitem__ = _method("get_item"), _method("set_item")
    sum, max, min = (_method("reduce", name) for name in ("sum", "max", "min"))
    argmax, argmin = (_method("reduce", name) for name in ("argmax", "argmin"))
    astype, cumsum, reshape, view = map(_method, ("astype", "cumsum", "reshape", "view"))
    T = property(_method("transpose"))

    def __repr__(self) -> str:
        return f"a {shape_text(self.shape)} {self.type.dtype} tile in {self.type.space}"


class Tile(Array):
    """A 2-D array in one core's own memory."""

    def __init__(self, ssa: SSAValue[Any], shape: Shape, storage: Storage | None = None) -> None:
        super().__init__(ssa, shape, storage or Storage())
        self.corner: Shape = (0, 0)
        self.frame = self.type  # whose strides it has
        self.is_slice = False
        self.frozen = ""  # why it cannot be written

    def check_writable(self) -> None:
        if self.frozen:
            raise mistake(f"this tile cannot be written: {self.frozen}")
        super().check_writable()

    @property
    def is_column(self) -> bool:
        return self.type.space is Space.VEC and self.type.blayout == COL_MAJOR

    @property
    def fills_blocks(self) -> bool:
        """Whether each run of adjacent elements ends where a block of 32 bytes does."""
        return scalars.step_of(self.shape[not self.is_column]) * self.type.element_size % BLOCK_BYTES == 0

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

    def cut(self, corner: Shape, shape: Shape) -> Tile:
        """A slice on the same bytes."""
        if same_shape((*corner, *shape), (0, 0, *self.shape)):
            return self
        if not most(shape[0]) or not most(shape[1]):
            return new_tile(shape, self.type.dtype, self.type.space)
        made = self._slice(corner, shape)
        made.corner, made.is_slice = (self.corner[0] + corner[0], self.corner[1] + corner[1]), True
        return made

    def _slice(self, corner: Shape, shape: Shape) -> Tile:
        type_, block = self.type, BLOCK_BYTES // self.type.element_size
        if type_.space is Space.VEC:
            units = (block, 1) if self.is_column else (1, block)
        elif type_.space is Space.MAT:
            units = (max(BOX_LINES, block),) * 2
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

    def overlaps_askew(self, other: Tile) -> bool:
        """Whether the two may share bytes, other than element for element."""
        in_step = self.frame is other.frame and same_shape(
            self.corner + self.shape, other.corner + other.shape
        )
        return self.storage is other.storage and not in_step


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


def current(given: Any) -> Any:
    """A product that has gone to the Vector cores is there for good."""
    return given.home if isinstance(given, Array) and given.home is not None else given


def on_vector(given: Any) -> Any:
    """A tile of acc goes to vec. Anything else stays as it is."""
    found = current(given)
    return METHODS["to_vector"](found) if isinstance(found, Tile) and found.type.space is Space.ACC else found


def expect_array(given: object) -> Array:
    """It does not count as a use of the tile."""
    return given if isinstance(given, Array) else expect_tile(given, Space.VEC)


def expect_tile(given: object, *spaces: Space) -> Tile:
    found = on_vector(given) if Space.VEC in spaces else current(given)
    if not isinstance(found, Tile) or found.type.space not in spaces:
        mend = "bring it into a tile with pto.load" if getattr(found, "noun", "") == "tensor" else ""
        if isinstance(found, Tile) and found.type.space.core is Core.CUBE and Space.VEC in spaces:
            mend = "the Cube core can only multiply it: load it into vec as well"
        raise mistake(f"expected a tile in {either(spaces)}, got {described(found)}", mend)
    found.check_in_scope()
    return found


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
        tracer().part(Blanks).add(self.ssa)

    def __getitem__(self, turn: object) -> Tile:
        slot, found = scalars.integer(turn, "an integer to pick a tile of the ring") % self._count, self.ir()
        if self._count > 1:
            found = emit("pto.multi_tile_get", source=found, slot=slot, result=self._slot).result
        return Tile(found, self._shape, self._storage)

    def __setitem__(self, turn: object, value: object) -> None:
        self[turn][...] = value

    def __repr__(self) -> str:
        return f"a ring of {self._count} tiles"
