"""Pointers into tiles, through which registers are loaded and stored."""

from typing import Any

from xdsl.ir import Operation

from ptopy.dialects.pto.types import PtrType
from ptopy.lang import scalars
from ptopy.lang.indexing import cuts_of, most, static
from ptopy.lang.places import described, mistake
from ptopy.lang.register_hazards import TileAccess
from ptopy.lang.registers import Register, common_count, current_accesses, filled, mask_for, register_type
from ptopy.lang.scalars import Integer
from ptopy.lang.tiles import expect_tile
from ptopy.lang.tracer import Value, emit
from ptopy.target import Space
from ptopy.target.units import BLOCK_BYTES


def _is_vector(count: Integer | None) -> bool:
    """One element has instructions of its own, which need no alignment."""
    return count is not None and static(count) != 1


class pointer(Value):
    """The address of a tile in vec, which a kernel module can take.

    `p[row, a:b]` is a register with that part of a row. `p[row, col]` is one element in all lanes.
    """

    noun = "pointer"

    def __init__(self, tile: Any) -> None:
        self._tile = tile = expect_tile(tile, Space.VEC)
        self._type = register_type(tile.type.dtype)
        self.shape, self.storage = tile.shape, tile.storage
        super().__init__(
            emit("pto.tile_buf_addr", src=tile, result=PtrType(tile.type.dtype, Space.VEC)).result
        )

    def check_in_scope(self) -> None:
        super().check_in_scope()
        self._tile.check_in_scope()

    def _part(self, subscript: object) -> tuple[Any, Any, Any]:
        """The row, the first column, and the number of columns, which is None for an index."""
        cuts = cuts_of(subscript, self.shape, self.shape)
        if len(cuts) != 2 or cuts[0].extent is not None:
            raise mistake("a register holds part of one row", "write p[row, start:stop] or p[row, column]")
        row, columns = cuts
        if columns.step != 1:
            raise mistake(f"a register takes adjacent elements, so the step must be 1, got {columns.step}")
        for cut in cuts:
            if cut.subscript:
                cut.subscript.check("a tile")
        if not _is_vector(columns.extent):
            return row.start, columns.start, None if self._tile.is_column else columns.extent
        type_, block = self._type, BLOCK_BYTES // self._type.width
        if most(columns.extent) > type_.lanes:
            raise mistake(f"a register holds {type_.lanes} of {type_.dtype}, got {most(columns.extent)}")
        if scalars.step_of(columns.start) % block:
            raise mistake(f"a register must start at a multiple of {block}, got {described(columns.start)}")
        return row.start, columns.start, columns.extent

    def _access(self, name: str, row: Any, start: Any, count: Integer | None, **fields: Any) -> Operation:
        accesses, pitch = current_accesses(), 1 if self._tile.is_column else self._tile.frame.cols
        op: Operation = emit(name, base=self, offset=scalars.as_type(row * pitch + start, "index"), **fields)
        low, high = scalars.bounds_of(start)
        columns = (low, high + (1 if count is None else most(count)))
        accesses.append(TileAccess(op, self, scalars.as_type(row, "index"), columns, not op.results))
        return op

    def __getitem__(self, subscript: object) -> Register:
        row, start, count = self._part(subscript)
        mask_for(self._type, count)  # made first, it tells the checker which lanes of the load count
        dist = None if _is_vector(count) else f"BRC_B{self._type.width * 8}"
        return Register(
            self._access("pto.vlds", row, start, count, dist=dist, result=self._type).results[0], count
        )

    def __setitem__(self, subscript: object, value: Any) -> None:
        self._tile.check_writable()
        row, start, count = self._part(subscript)
        lanes = filled(value, self._type) if scalars.is_number(value) else value
        if not isinstance(lanes, Register) or lanes.type is not self._type:
            raise mistake(f"expected a register of {self._type.dtype}, got {described(value)}")
        common_count(lanes.count, 1 if count is None else count)
        dist = f"{'NORM' if _is_vector(count) else '1PT'}_B{self._type.width * 8}"
        self._access("pto.vsts", row, start, count, value=lanes, mask=mask_for(self._type, count), dist=dist)

    def __repr__(self) -> str:
        return f"a pointer to {self._tile!r}"
