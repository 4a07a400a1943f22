"""The table of templates, and what a template is given: a builder that knows each tile and view."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.types import ViewType
from ptopy.dialects.utils.traversal import walk
from ptopy.passes.vpto.expand.builder import Builder
from ptopy.passes.vpto.expand.handles import Handle, Tile, View
from ptopy.passes.vpto.expand.variables import EXTENTS, START, Key, Variables, changed_by, original
from ptopy.target import Space


class Expansion(Builder):
    """The state of one function. `notes` is for what one template leaves to another."""

    def __init__(self, function: FuncOp, is_control_set: bool) -> None:
        super().__init__(function, is_control_set)
        self.variables = Variables(self)
        self.notes: dict[Hashable, SSAValue] = {}
        self._handles: dict[SSAValue, Handle] = {}
        ops = walk(function)
        self._originals: dict[SSAValue, SSAValue] = {
            each: original(each) for op in ops for each in op.results
        }
        self._changes = {op: [(self._root(value), part) for value, part in changed_by(op)] for op in ops}
        self._mutable = set(self.changes_in(ops))

    def _root(self, value: SSAValue) -> SSAValue:
        return self._originals.get(value, value)

    def is_original(self, value: SSAValue) -> bool:
        return not isinstance(value.type, TileBufType | ViewType) or self._root(value) is value

    @contextmanager
    def _before(self, anchor: Operation) -> Iterator[None]:
        """What is read in a template's loop or branch cannot be used after it."""
        known = dict(self.variables.known)
        with super()._before(anchor):
            yield
        self.variables.known = known

    def changes_in(self, ops: Iterable[Operation]) -> list[Key]:
        return [key for op in ops for key in self._changes.get(op, ())]

    def define(self, value: SSAValue, handle: Handle, parts: Iterable[str] = (START, EXTENTS)) -> None:
        """Say what a new value stands for, or give these parts of a handle other contents."""
        root = self._root(value)
        earlier = self._handles.setdefault(root, handle)
        # A FIFO's entry learns its layout when it is bound.
        if isinstance(earlier, View) and isinstance(handle, View):
            self._handles[root] = earlier._replace(layout=handle.layout)
        if (root, START) in self._mutable and START in parts:
            start = handle.address if isinstance(handle, Tile) else self.address(handle.pointer)
            self.variables.write((root, START), [start])
        if (root, EXTENTS) in self._mutable and EXTENTS in parts:
            self.variables.write((root, EXTENTS), handle.shape + getattr(handle, "strides", ()))

    def tile(self, value: SSAValue) -> Tile:
        """As it is at the builder's place."""
        tile = self._handles[root := self._root(value)]
        assert isinstance(tile, Tile)
        if (root, START) in self._mutable:
            tile = tile._replace(address=self.variables.read((root, START), 1)[0])
        if (root, EXTENTS) in self._mutable:
            rows, cols = self.variables.read((root, EXTENTS), 2)
            tile = tile._replace(shape=(rows, cols))
        return tile

    def view(self, value: SSAValue) -> View:
        view = self._handles[root := self._root(value)]
        assert isinstance(view, View)
        if (root, START) in self._mutable:
            (address,) = self.variables.read((root, START), 1)
            view = view._replace(pointer=self.pointer(address, view.dtype, Space.GM))
        if (root, EXTENTS) in self._mutable:
            rank = len(view.shape)
            numbers = tuple(self.variables.read((root, EXTENTS), 2 * rank))
            view = view._replace(shape=numbers[:rank], strides=numbers[rank:])
        return view

    def start(self, tile: Tile, dtype: str = "") -> SSAValue:
        """A pointer to the tile's first element."""
        return self.pointer(tile.address, dtype or tile.type.dtype, tile.type.space)


Template = Callable[[Expansion, Any], None]
T = TypeVar("T", bound=Template)

_TEMPLATES: dict[type[Operation], Template] = {}


def template(*classes: type[Operation]) -> Callable[[T], T]:
    """Register the expansion of these ops, or of all those of a base class. The op is erased afterwards."""

    def register(function: T) -> T:
        for cls in classes:
            assert cls not in _TEMPLATES, f"{cls.__name__} has two templates"
            _TEMPLATES[cls] = function
        return function

    return register


def template_of(cls: type[Operation]) -> Template | None:
    return next((_TEMPLATES[base] for base in cls.__mro__ if base in _TEMPLATES), None)
