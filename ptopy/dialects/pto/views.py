"""Strided views of GM."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING, Any

from xdsl.ir import SSAValue

from ptopy.dialects.constraints import INDEX
from ptopy.dialects.pto.base import PARTITION_VIEW, PTR, TENSOR_VIEW, VIEW, PtoOp
from ptopy.dialects.pto.enums import LAYOUT
from ptopy.dialects.pto.rules import in_space, may_equal, same_dtype
from ptopy.dialects.pto.types import PartitionViewType, ViewType, shape_text
from ptopy.ir import Operand, Operands, OptionalProp, Result, constant_of, users
from ptopy.ir.format import Parsed, write
from ptopy.target import Arch, Space

if TYPE_CHECKING:
    from xdsl.printer import Printer


_TAKE_ALL_ELEMENTS = ("pto.tload", "pto.tstore", "pto.tprefetch")


class ViewOp(PtoOp):
    """An op that needs only the description of its view operand, and no C++ object."""

    pure = True

    def check_rank(self, type_: ViewType, **groups: Sequence[SSAValue]) -> None:
        for name, group in groups.items():
            if len(group) != len(type_.shape):
                raise self.error(
                    f"expects {len(type_.shape)} {name}, one for each axis of {type_}, got {len(group)}"
                )


class MakeTensorView(ViewOp):
    """A view from a pointer, extents and strides in elements."""

    name = "pto.make_tensor_view"
    ptr = Operand(PTR)
    shape = Operands(INDEX)
    strides = Operands(INDEX)
    result = Result(TENSOR_VIEW)
    layout = OptionalProp(LAYOUT)

    syntax = " $ptr, shape = [$shape], strides = [$strides] attr-dict : type(result)"
    rules = [in_space("ptr", Space.GM), same_dtype("ptr result")]

    def check(self, arch: Arch) -> None:
        super().check(arch)
        self.check_rank(self.result.type, extents=self.shape, strides=self.strides)
        if self.layout and (typed := self.result.type.layout) not in (None, self.layout):
            raise self.error(f"has a layout mismatch: {self.layout} as an attribute, and {typed} in its type")

    def aliased(self) -> SSAValue:
        return self.ptr


class PartitionView(ViewOp):
    """A window on a view. It keeps the strides of its source, and its axes too, whatever its type lists."""

    name = "pto.partition_view"
    source = Operand(VIEW)
    offsets = Operands(INDEX)
    sizes = Operands(INDEX)
    result = Result(PARTITION_VIEW)

    syntax = " $source, offsets = [$offsets], sizes = [$sizes] attr-dict : type(source)"
    rules = [same_dtype("source result")]

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(cls.syntax + "[? -> type(result)?]")
        source = parsed.types["source"][0]
        if "result" not in parsed.types and isinstance(source, ViewType):
            parsed.uses_context = True
            parsed.types["result"] = [
                _implied_type(source, [parsed.value(size) for size in parsed.operands["sizes"]])
            ]
        elif "result" not in parsed.types:
            parsed.parser.raise_error(f"'{cls.name}' op expects a view, got {source}", parsed.start)

    def print(self, printer: Printer) -> None:
        implied = _implied_type(self.source.type, self.sizes) is self.result.type
        write(printer, self, self.syntax if implied else self.syntax + " -> type(result)")

    def check(self, arch: Arch) -> None:
        super().check(arch)
        self.check_rank(self.source.type, offsets=self.offsets, sizes=self.sizes)

    @property
    def regroups_axes(self) -> bool:
        """Whether its type drops, adds or merges axes."""
        return len(self.result.type.shape) != len(self.sizes)

    @property
    def stated_shape(self) -> tuple[int | None, ...]:
        """What its type says of each axis of the source."""
        return (None,) * len(self.sizes) if self.regroups_axes else self.result.type.shape

    def check_context(self, arch: Arch) -> None:
        if self.regroups_axes:
            self._check_regrouped()
        for axis, (offset, size, declared, whole) in enumerate(
            zip(self.offsets, self.sizes, self.stated_shape, self.source.type.shape, strict=True)
        ):
            start, extent = constant_of(offset), constant_of(size)
            if (start or 0) < 0 or (extent or 0) < 0:
                raise self.error(f"expects no negative offset or size, got one on axis {axis}")
            if whole is not None and extent and (start or 0) + extent > whole:
                found = f"{extent}" if start is None else f"{extent} from {start}"
                raise self.error(f"expects a window within the extent {whole} of axis {axis}, got {found}")
            if not may_equal(extent, declared):
                raise self.error(
                    f"expects size {extent} on axis {axis} to match the result type, which has {declared}"
                )

    def _check_regrouped(self) -> None:
        sizes: Any = [constant_of(size) for size in self.sizes]
        stated: Any = self.result.type.shape
        if None not in (*sizes, *stated) and prod(sizes) != prod(stated):
            raise self.error(f"expects a result of {prod(sizes)} elements, got {shape_text(stated)}")
        if not (sizes and stated and may_equal(sizes[-1], stated[-1])):
            raise self.error(f"expects a result that keeps the last axis as it is, got {self.result.type}")
        for user in users(self.result):
            if user.name not in _TAKE_ALL_ELEMENTS:
                problem = self.error(
                    f"expects a result with the {len(sizes)} axes of its source for '{user.name}'",
                    "only loads and stores take a window whose type has other axes",
                )
                raise problem.note("it is used here", user.where)

    def aliased(self) -> SSAValue:
        return self.source


def _implied_type(source: ViewType, sizes: Sequence[SSAValue]) -> PartitionViewType:
    extents = tuple(None if (known := constant_of(size)) is None or known < 0 else known for size in sizes)
    return PartitionViewType((extents, source.dtype)).with_layout(source.layout)
