"""Strided views of GM."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING, Any, ClassVar

from xdsl.ir import SSAValue

from ptopy.backend.cpp import Expr, View, Writer
from ptopy.backend.cpp.expr import ATOM, index_literal
from ptopy.dialects.constraints import INDEX
from ptopy.dialects.pto.base import PARTITION_VIEW, PTR, TENSOR_VIEW, VIEW, PtoOp
from ptopy.dialects.pto.enums import LAYOUT
from ptopy.dialects.pto.handles import is_moved
from ptopy.dialects.pto.rules import in_space, may_equal, same_dtype
from ptopy.dialects.pto.types import PartitionViewType, ViewType, padded, shape_text
from ptopy.ir import Operand, Operands, OptionalProp, Result, constant_of, users
from ptopy.ir.format import Parsed, write
from ptopy.target import Arch, Space

if TYPE_CHECKING:
    from xdsl.printer import Printer


_TAKE_ALL_ELEMENTS = ("pto.tload", "pto.tstore", "pto.tprefetch")


class ViewOp(PtoOp):
    """An op that needs only the description of its view operand, and no C++ object."""

    needs_extents: ClassVar[bool] = False
    pure = True

    def check_rank(self, type_: ViewType, **groups: Sequence[SSAValue]) -> None:
        for name, group in groups.items():
            if len(group) != len(type_.shape):
                raise self.error(
                    f"expects {len(type_.shape)} {name}, one for each axis of {type_}, got {len(group)}"
                )


def _needs_object(value: SSAValue) -> bool:
    return not all(isinstance(user, ViewOp) for user in users(value))


def define_view(cpp: Writer, value: SSAValue[ViewType], view: View, leading: Expr | None = None) -> None:
    cpp.views[value] = view
    if not _needs_object(value):
        return
    shape, strides = padded(view, leading)
    extents, steps = [extent.integer for extent in shape], [step.integer for step in strides]
    cpp.types[value] = spelled = value.type.spelled(extents, steps, view.layout)
    arguments = [(view.base + view.offset).text]
    if None in extents or None in steps:
        for part, known in ((shape, extents), (strides, steps)):
            arguments.append(f"{{{', '.join(map(str, part)) if None in known else ''}}}")
    cpp.line(f"{spelled} {cpp.variable(value, 'view')}({', '.join(arguments)});")
    if is_moved(value):  # in a loop, the move may come before a use that stands above it
        view.base, view.offset = cpp.member(value, "data()"), index_literal(0)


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

    def _prints_extents(self) -> bool:
        return not all(isinstance(user, ViewOp) and not user.needs_extents for user in users(self.result))

    def printed_operands(self) -> Sequence[SSAValue]:
        return self.inputs if self._prints_extents() else (self.ptr, *self.strides)

    def emit(self, cpp: Writer) -> None:
        shape = [cpp.atom(extent) for extent in self.shape] if self._prints_extents() else []
        strides = [cpp.atom(stride) for stride in self.strides]
        layout = self.layout or self.result.type.layout or "nd"
        define_view(cpp, self.result, View(cpp.atom(self.ptr), index_literal(0), shape, strides, layout))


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

    def emit(self, cpp: Writer) -> None:
        source = self.source.type.view_of(cpp, self.source)
        if self.regroups_axes and source.layout != "nd":
            raise self.error(f"expects a result with the axes of its source, a {source.layout} view")
        offset = source.offset
        for start, stride in zip(self.offsets, source.strides, strict=True):
            offset += cpp[start] * stride
        shape = [
            cpp.atom(size) if declared is None else index_literal(declared)
            for size, declared in zip(self.sizes, self.stated_shape, strict=True)
        ]
        view = View(self._base(cpp, source), offset, shape, source.strides, source.layout)
        define_view(cpp, self.result, view, cpp.atom(self.sizes[0]) if shape else None)

    def _base(self, cpp: Writer, source: View) -> Expr:
        """Views and copies of this view are worked out later, when the source's handle may have moved."""
        at_once = all(isinstance(user, PtoOp) and not isinstance(user, ViewOp) for user in users(self.result))
        if source.base.precedence == ATOM or at_once or not is_moved(self.source):
            return source.base
        held = cpp.names.fresh("base")
        cpp.line(f"auto {held} = {source.base};")
        return Expr(held)


def _implied_type(source: ViewType, sizes: Sequence[SSAValue]) -> PartitionViewType:
    extents = tuple(None if (known := constant_of(size)) is None or known < 0 else known for size in sizes)
    return PartitionViewType((extents, source.dtype)).with_layout(source.layout)
