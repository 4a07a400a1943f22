"""Tensors in GM, and their slices."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects.pto.types import PartitionTensorViewType, TensorViewType
from ptopy.dialects.utils.attributes import scalar_type
from ptopy.lang import scalars
from ptopy.lang.indexing import cuts_of, shape_text, static
from ptopy.lang.places import mistake
from ptopy.lang.tracer import METHODS, DeviceValue, Value, emit, tracer
from ptopy.sim.dtypes import numpy_dtype


class Written(set[str]):
    """The names of the tensors that a trace writes."""


class Tensor(DeviceValue):
    """An array in GM, or a slice of one. A slice that runs past the end is clipped, as in NumPy."""

    noun = "tensor"

    def __init__(self, pointer: Value, name: str, shape: Sequence[int], *, writable: bool) -> None:
        super().__init__()
        self.pointer = pointer
        self.name = name
        self.writable = writable
        self.element: str = pointer.ssa.type.dtype
        self.shape: tuple[Any, ...] = tuple(shape)
        self.asked = self.shape  # the shape before clipping
        self.strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
        self.offset: Any = 0

    @property
    def dtype(self) -> np.dtype[Any]:
        return numpy_dtype(self.element)

    def part(self, subscript: object) -> Tensor:
        self.check_in_scope()
        cuts = cuts_of(subscript, self.shape, self.asked)
        kept = [cut for cut in cuts if cut.extent is not None]
        made = Tensor(self.pointer, self.name, (), writable=self.writable)
        made.shape, made.asked = tuple(cut.extent for cut in kept), tuple(cut.asked for cut in kept)
        made.strides = tuple(1 if cut.axis is None else self.strides[cut.axis] for cut in kept)
        made.offset = sum((c.start * self.strides[c.axis] for c in cuts if c.axis is not None), self.offset)
        return made

    def __getitem__(self, subscript: object) -> Any:
        """A slice, or with an index on every axis the element itself."""
        part = self.part(subscript)
        if part.shape:
            return part
        read = emit("pto.load_scalar", ptr=self.pointer, offset=part.offset, value=scalar_type(self.element))
        return scalars.wrap(read.value)

    def __setitem__(self, subscript: object, value: object) -> None:
        part = self.part(subscript)
        if part.shape:
            METHODS["copy"](value, part)
            return
        part.check_writable()
        emit(
            "pto.store_scalar",
            ptr=self.pointer,
            offset=part.offset,
            value=scalars.as_type(value, self.element),
        )

    def check_writable(self) -> None:
        if not self.writable:
            raise mistake(f"'{self.name}' is an input, so it cannot be written", "declare it with pto.Out")
        tracer().part(Written).add(self.name)

    def matrix(self) -> Tensor:
        """The same elements with two axes, as a copy moves them. One axis makes a row."""
        self.check_in_scope()
        if not 1 <= len(self.shape) <= 2:
            raise mistake(
                f"a copy moves one or two axes, but this slice of '{self.name}' is {shape_text(self.shape)}",
                "index the other axes with integers",
            )
        found = self if len(self.shape) == 2 else self.part(None)
        if found.strides[1] != 1 and static(found.shape[1]) != 1:
            raise mistake(
                f"the elements of a row must be adjacent, but here they are {found.strides[1]} apart",
                "to copy a column, keep its axis, as in x[:, j : j + 1]",
            )
        return found

    def start(self) -> SSAValue[Any]:
        """A pointer to the first element."""
        base = self.pointer.ir()
        if static(self.offset) == 0:
            return base
        return emit("pto.addptr", ptr=base, offset=self.offset, result=base.type).result  # type: ignore[no-any-return]

    def view(self, *, as_column: bool = False) -> SSAValue[Any]:
        """The partition view that a load or a store takes."""
        described = self.element, tuple(map(static, self.shape))
        rows, cols = self.shape
        # An axis of one element may have any stride. This one leaves no doubt about the layout.
        pitch = self.strides[0] if static(rows) != 1 else cols
        whole = emit(
            "pto.make_tensor_view",
            ptr=self.start(),
            shape=self.shape,
            strides=(1, rows) if as_column else (pitch, 1),
            layout="dn" if as_column else None,
            result=TensorViewType(*described),
        )
        window = emit(
            "pto.partition_view",
            source=whole.result,
            offsets=(0, 0),
            sizes=self.shape,
            result=PartitionTensorViewType(*described),
        )
        return window.result  # type: ignore[no-any-return]

    def _no_arithmetic(self, *_: object) -> NoReturn:
        raise mistake(
            f"'{self.name}' is in GM, where nothing computes",
            "bring it into a tile with pto.load; pto.copy with atomic=True adds to it",
        )

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _no_arithmetic
    __matmul__ = __neg__ = __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = _no_arithmetic

    def __repr__(self) -> str:
        return f"a {shape_text(self.shape)} {self.element} tensor"
