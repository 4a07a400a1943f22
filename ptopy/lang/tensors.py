"""Tensors in GM, and their slices."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple, NoReturn

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects.pto.types import PartitionTensorViewType, TensorViewType
from ptopy.dialects.utils.attributes import scalar_type
from ptopy.lang import scalars
from ptopy.lang.control import on_core
from ptopy.lang.guards import Subscript
from ptopy.lang.indexing import clipped, cuts_of, shape_text, static
from ptopy.lang.lanes import lanes, named_core, once
from ptopy.lang.places import mistake
from ptopy.lang.scalars import Integer
from ptopy.lang.tiles import Array
from ptopy.lang.tracer import METHODS, DeviceValue, Value, emit, tracer
from ptopy.sim.dtypes import numpy_dtype
from ptopy.target import Core


class Written(set[str]):
    """The names of the tensors that a trace writes."""


class Picked(NamedTuple):
    """`table[indices]`, which can be loaded or stored to."""

    table: Tensor
    indices: Array


class Tensor(DeviceValue):
    """An array in GM, or a slice of one. A slice that runs past the end is clipped, as in NumPy."""

    noun = "tensor"

    def __init__(
        self,
        pointer: Value,
        name: str,
        shape: Sequence[Integer],
        strides: Sequence[Integer] | None = None,
        *,
        writable: bool,
    ) -> None:
        super().__init__()
        self.pointer = pointer
        self.name = name
        self.writable = writable
        self.element: str = pointer.ssa.type.dtype
        self.shape: tuple[Any, ...] = tuple(shape)
        self.asked = self.shape  # the shape before clipping
        self.strides: tuple[Any, ...] = tuple(
            strides or (math.prod(self.shape[axis + 1 :]) for axis in range(len(shape)))
        )
        self.offset: Any = 0
        self._subscripts: tuple[Subscript, ...] = ()  # they are checked where it is used
        self._shared: tuple[Integer, Integer] | None = None  # the offset and pitch of rows that cores share

    @property
    def dtype(self) -> np.dtype[Any]:
        return numpy_dtype(self.element)

    def reshaped(self, shape: Sequence[Any], strides: Sequence[Any], asked: Sequence[Any] = ()) -> Tensor:
        """Other elements from the same start."""
        self.check_in_scope()
        made = copy.copy(self)
        DeviceValue.__init__(made)
        made.shape, made.strides, made.asked = tuple(shape), tuple(strides), tuple(asked or shape)
        return made

    def part(self, subscript: object) -> Tensor:
        self.check_in_scope()
        cuts = cuts_of(subscript, self.shape, self.asked)
        if any(cut.step < 0 for cut in cuts):
            raise mistake("a copy cannot go through a tensor backwards", "reverse the tile, with [::-1]")
        kept = [cut for cut in cuts if cut.extent is not None]
        strides = [1 if cut.axis is None else self.strides[cut.axis] * cut.step for cut in kept]
        made = self.reshaped([cut.extent for cut in kept], strides, [cut.asked for cut in kept])
        made.offset = sum((c.start * self.strides[c.axis] for c in cuts if c.axis is not None), self.offset)
        made._subscripts += tuple(cut.subscript for cut in cuts if cut.subscript)
        return made

    def rows_from(self, start: Integer, half: int, rows: Integer, count: Integer) -> Tensor:
        """One core's share of a matrix, which goes with `count` of a tile's `rows`."""
        mine = count if scalars.same(self.shape[0], rows) else clipped(start, half, self.shape[0])
        made = self.reshaped((mine, self.shape[1]), self.strides, (count, self.asked[1]))
        made.offset, made._shared = self.offset + start * self.strides[0], (self.offset, self.strides[0])
        return made

    @property
    def T(self) -> Tensor:
        return self.reshaped(self.shape[::-1], self.strides[::-1], self.asked[::-1])

    def _picked(self, subscript: object) -> Picked | None:
        first, *rest = subscript if isinstance(subscript, tuple) and subscript else (subscript,)
        return Picked(self.part((slice(None), *rest)), first) if isinstance(first, Array) else None

    def __getitem__(self, subscript: object) -> Any:
        """A slice, or with an index on every axis the element itself."""
        if picked := self._picked(subscript):
            return picked
        if (part := self.part(subscript)).shape:
            return part
        part.access(named_core(), writes=False)
        read = emit("pto.load_scalar", ptr=self.pointer, offset=part.offset, value=scalar_type(self.element))
        return scalars.wrap(read.value)

    def __setitem__(self, subscript: object, value: object) -> None:
        part = self._picked(subscript) or self.part(subscript)
        if isinstance(part, Picked) or part.shape:
            METHODS["copy"](value, part)
            return
        part.check_writable()
        with once():
            part.access(named_core() or Core.VECTOR, writes=True)
            stored = scalars.as_type(value, self.element)
            emit("pto.store_scalar", ptr=self.pointer, offset=part.offset, value=stored)

    def check_writable(self) -> None:
        if not self.writable:
            raise mistake(f"'{self.name}' is an input, so it cannot be written", "declare it with pto.Out")
        tracer().part(Written).add(self.name)

    def access(self, core: Core | None, *, writes: bool) -> None:
        """Call it before each op that touches the elements."""
        needs_section = core is Core.CUBE and named_core() is None and tracer().is_simulated
        for subscript in self._subscripts:
            with on_core(Core.CUBE) if needs_section else nullcontext():
                subscript.check(f"'{self.name}'")
        start, pitch = map(scalars.key_of, self._shared or (self.offset, 0))
        lanes().note_access(self.name, start, pitch, core, writes)

    def matrix(self) -> Tensor:
        """The same elements with two axes, as a copy moves them. One axis makes a row."""
        self.check_in_scope()
        if not 1 <= len(self.shape) <= 2:
            raise mistake(
                f"a copy moves one or two axes, but this slice of '{self.name}' is {shape_text(self.shape)}",
                "index the other axes with integers",
            )
        return self if len(self.shape) == 2 else self.part(None)

    @property
    def has_runs(self) -> bool:
        """Whether the elements of each row of a matrix are adjacent, as one copy needs."""
        return 1 in (static(self.strides[1]), static(self.shape[1]))

    def start(self) -> SSAValue[Any]:
        """A pointer to the first element."""
        base = self.pointer.ir()
        if static(self.offset) == 0:
            return base
        return emit("pto.addptr", ptr=base, offset=self.offset, result=base.type).result  # type: ignore[no-any-return]

    def view(self, *, as_column: bool = False) -> SSAValue[Any]:
        """The partition view that a load or a store of a matrix takes."""
        rows, cols = self.shape
        # An axis of one element may have any stride. This one leaves no doubt about the layout.
        pitch = self.strides[0] if static(rows) != 1 else cols
        return self.window((1, rows) if as_column else (pitch, 1), "dn" if as_column else None)

    def window(self, strides: Sequence[Integer], layout: str | None = None) -> SSAValue[Any]:
        described = self.element, tuple(map(static, self.shape))
        whole = emit(
            "pto.make_tensor_view",
            ptr=self.start(),
            shape=self.shape,
            strides=strides,
            layout=layout,
            result=TensorViewType(*described),
        )
        window = emit(
            "pto.partition_view",
            source=whole.result,
            offsets=(0,) * len(self.shape),
            sizes=self.shape,
            result=PartitionTensorViewType(*described),
        )
        return window.result  # type: ignore[no-any-return]

    def __matmul__(self, other: object) -> Any:
        return METHODS["matmul"](self, other)

    def _no_arithmetic(self, *_: object) -> NoReturn:
        raise mistake(
            f"'{self.name}' is in GM, where nothing computes",
            "bring it into a tile with pto.load; pto.copy with atomic=True adds to it",
        )

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _no_arithmetic
    __neg__ = __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = _no_arithmetic

    def __repr__(self) -> str:
        return f"a {shape_text(self.shape)} {self.element} tensor"
