"""The tiles that a kernel makes itself, and those of them that it reads before it has written them."""

import math
from typing import Any

from xdsl.dialects.func import FuncOp
from xdsl.dialects.scf import IfOp
from xdsl.ir import Operation, SSAValue

from ptopy.diagnostics import issue_warnings
from ptopy.dialects.pto.effects import pipe_effects, view_source
from ptopy.dialects.pto.tile_type import ROW_MAJOR
from ptopy.dialects.pto.tile_views import TReshapeOp
from ptopy.dialects.pto.tiles import AllocTileOp
from ptopy.dialects.pto.vector.fills import TExpandSOp
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.attributes import scalar_type
from ptopy.dialects.utils.editing import insert_after
from ptopy.dialects.utils.locations import op_diagnostic
from ptopy.dialects.utils.traversal import ops_of, parent_of, walk
from ptopy.lang.copies import copy, is_zero
from ptopy.lang.dtypes import spelling
from ptopy.lang.halves import allocate
from ptopy.lang.indexing import static
from ptopy.lang.placement import Choice, Retrace, choice_at, site_here
from ptopy.lang.tiles import Blanks, Tile, checked_shape, new_tile, space_named
from ptopy.lang.tracer import tracer
from ptopy.target import DTYPES, Space

_UNWRITTEN = "reads bytes of vec that hold nothing yet"


def _allocated(shape: object, dtype: object, space: str) -> Tile:
    memory, name, site = space_named(space), spelling(dtype), site_here("tile")
    extents = checked_shape(shape, memory)
    memory = {Choice.ACC: Space.ACC, Choice.VEC: Space.VEC, None: memory}[choice_at(site)]
    made = allocate(extents, name) if memory is Space.VEC else new_tile(extents, name, memory)
    made.site, made.storage.is_sum = site, space == Space.ACC or choice_at(site) is not None
    return made


def tile(shape: object, dtype: object, space: str = "vec") -> Tile:
    """A new tile with no defined contents."""
    made = _allocated(shape, dtype, space)
    tracer().part(Blanks).add(made.ssa)
    return made


def full(shape: object, value: Any, dtype: object) -> Tile:
    """A new tile that holds `value`: a number, or a tile that broadcasts to the shape."""
    made = _allocated(shape, dtype, "vec")
    if made.type.space is Space.ACC and not (is_zero(value) and None not in map(static, made.shape)):
        raise Retrace({made.site: Choice.VEC})
    copy(value, made)
    return made


def poison_blanks(function: FuncOp) -> None:
    """A tile that is read first would show what its bytes held for an earlier tile. In a run it is NaN."""
    for op in ops_of(function, AllocTileOp):
        type_ = op.result.type
        if op.result not in tracer().part(Blanks) or not (reader := _first_read(op.result, function)):
            continue
        dtype = DTYPES[type_.dtype]
        if type_.space is not Space.VEC or dtype.size not in (2, 4) or dtype.unsigned:
            continue
        whole = type_.replace(rows=1, cols=type_.rows * type_.cols, blayout=ROW_MAJOR)
        bytes_ = TReshapeOp(src=op.result, result=whole.replace(valid_rows=1, valid_cols=whole.cols))
        poison = make_constant(math.nan if dtype.is_float else -1, scalar_type(type_.dtype))
        for each in (TExpandSOp(scalar=poison, dst=bytes_), poison, bytes_):
            insert_after(op, each)
        if parent_of(reader, IfOp) is parent_of(op, IfOp):
            issue_warnings([op_diagnostic(reader, "warning", _UNWRITTEN)])


def _first_read(tile: SSAValue, function: FuncOp) -> Operation | None:
    """The first op that uses the tile's bytes, if it reads them."""
    views = {tile}
    for op in (each for each in walk(function) if views.intersection(each.operands)):
        if view_source(op) is None:
            return op if any(views.intersection(it.reads) for it in pipe_effects(op, tracer().arch)) else None
        views.update(op.results)
    return None
