"""Which tile and view handles an op changes after they are made, and what is known of the others.

A yield, a branch, a select or a call hands on a copy of a handle. So two values that start alike
may stand for one another only if neither is changed. A `tassign`'s result is its operand, and no copy.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, cast

from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.regions import YieldOp as FusionYieldOp
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tiles import Allocation, SetValidShapeOp
from ptopy.dialects.pto.types import BufferType
from ptopy.dialects.utils.by_class import ByClass, among, overriding
from ptopy.dialects.utils.traversal import constant_of, defining_op

_MAY_REBIND = overriding(PtoOp, "rebound")
_MAY_CHANGE = ByClass(lambda cls: _MAY_REBIND[cls] or issubclass(cls, SetValidShapeOp | FusionYieldOp))


class Changes(NamedTuple):
    """What the ops that make and use a handle do to it."""

    is_moved: bool = False
    is_resized: bool = False
    is_shared: bool = False  # a region hands it on without a copy, so it may change under another name


_UNCHANGED = Changes()
_known: ContextVar[dict[object, dict[SSAValue, Any]] | None] = ContextVar("handles", default=None)


@contextmanager
def handles_fixed() -> Iterator[None]:
    """A promise that no use of a handle comes or goes in the block, so that each is looked into once."""
    token = _known.set(defaultdict(dict))
    try:
        yield
    finally:
        _known.reset(token)


def answers_to(question: Callable[..., object]) -> dict[SSAValue, Any]:
    """A place for its answers, which lasts while handles are fixed."""
    known = _known.get()
    return {} if known is None else known[question]


def changes_of(handle: SSAValue) -> Changes:
    known: dict[SSAValue, Changes] = answers_to(changes_of)
    return known.get(handle) or known.setdefault(handle, _changes_of(handle))


def _changes_of(handle: SSAValue) -> Changes:
    ops = [op for use in handle.uses if _MAY_CHANGE[type(op := use.operation)]]
    maker = defining_op(handle)
    makers = [maker] if maker is not None and _MAY_REBIND[type(maker)] else []
    if not (ops or makers):
        return _UNCHANGED
    return Changes(
        handle in moved_handles(makers + ops),
        bool(among(ops, SetValidShapeOp)),
        bool(among(ops, FusionYieldOp)),
    )


def moved_handles(ops: Sequence[Operation]) -> set[SSAValue]:
    """Those that these ops point at other bytes."""
    return {handle for op, moved in rebindings(ops) for handle in (moved, *op.results)}


def rebindings(ops: Sequence[Operation]) -> list[tuple[Operation, SSAValue]]:
    """Each op that points a handle at other bytes, with that handle."""
    found = cast("list[PtoOp]", _MAY_REBIND.select(ops))
    return [(op, moved) for op in found if (moved := op.rebound()) is not None]


def changed_handles(ops: list[Operation]) -> set[SSAValue]:
    """Those that these ops move or give another valid shape."""
    return moved_handles(ops).union(op.source for op in among(ops, SetValidShapeOp))


def may_be_resized(handle: SSAValue) -> bool:
    changes = changes_of(handle)
    return changes.is_resized or changes.is_shared


def is_moved(handle: SSAValue) -> bool:
    return changes_of(handle).is_moved


def valid_extent(tile: SSAValue[BufferType], axis: int) -> int | SSAValue | None:
    """A number, or else the value that gives it for good, or else None."""
    assert isinstance(tile.type, TileBufType)
    stated, maker = tile.type.valid_shape[axis], defining_op(tile)
    if stated is not None or not isinstance(maker, Allocation) or may_be_resized(tile):
        return stated
    given = (maker.valid_row, maker.valid_col)[axis]
    return given if (known := constant_of(given)) is None else known
