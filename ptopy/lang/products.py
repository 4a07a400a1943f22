"""Matrix products on the Cube core."""

from typing import Any

from ptopy.diagnostics import either
from ptopy.lang import scalars
from ptopy.lang.control import Branch
from ptopy.lang.copies import copy
from ptopy.lang.dtypes import BYTE_FLOATS
from ptopy.lang.indexing import shape_text
from ptopy.lang.places import mistake
from ptopy.lang.tiles import Tile, expect_tile, new_tile
from ptopy.lang.tracer import METHODS, emit, tracer
from ptopy.target import DTYPES, Space


def _factor(given: Tile, space: Space) -> Tile:
    if given.type.space is space:
        return given
    moved = new_tile(given.shape, given.type.dtype, space)
    copy(given, moved)
    return moved


def matmul(a: Any, b: Any, *, out: Any = None, accumulate: Any = False) -> Tile:
    """`a @ b` in acc, as f32 or i32. Factors in mat are moved to left and right first.

    With `accumulate`, which may be a run-time condition, the product is added to `out`.
    """
    a, b = expect_tile(a, Space.MAT, Space.LEFT), expect_tile(b, Space.MAT, Space.RIGHT)
    if a.shape[1] != b.shape[0]:
        raise mistake(f"cannot multiply the shapes {shape_text(a.shape)} and {shape_text(b.shape)}")
    known = ["f16", "bf16", "f32", "i8", *BYTE_FLOATS * tracer().arch.is_a5]
    if not {a.type.dtype, b.type.dtype} <= set(known):
        raise mistake(f"expected factors of {either(known)}, got {a.type.dtype} and {b.type.dtype}")
    adds = scalars.condition(accumulate)
    if out is None and adds is not False:
        raise mistake("accumulate needs out=, the tile to add to")
    shape, dtype = (a.shape[0], b.shape[1]), "f32" if DTYPES[a.type.dtype].is_float else "i32"
    result = new_tile(shape, dtype, Space.ACC) if out is None else expect_tile(out, Space.ACC)
    if (result.shape, result.type.dtype) != (shape, dtype):
        raise mistake(f"the product is {shape_text(shape)} {dtype}, so it cannot go into {result!r}")
    factors: dict[str, Any] = {"lhs": _factor(a, Space.LEFT), "rhs": _factor(b, Space.RIGHT)}
    branch = Branch(adds)
    with branch.then():
        emit("pto.tmatmul.acc", acc_in=result, **factors, dst=result)
    with branch.otherwise():
        emit("pto.tmatmul", **factors, dst=result)
    return result


METHODS.update(matmul=matmul)
