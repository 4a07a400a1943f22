"""Pointers, views and pipes: their syntax, sizes and C++ spelling."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import SSAValue, TypeAttribute

from ptopy.backend.cpp import Expr, View, Writer, call
from ptopy.backend.cpp.expr import index_literal
from ptopy.diagnostics import either
from ptopy.dialects.pto.enums import LAYOUT
from ptopy.ir import Interned, defining_op, dtype_of, scalar_type
from ptopy.target import DTYPES, Space

if TYPE_CHECKING:
    from xdsl.parser import AttrParser

VIEW_RANK = 5  # the library's views always have five axes

_POINTER_SPACES = {
    Space.GM: ("gm", "__gm__"),
    Space.VEC: ("ub", "__ubuf__"),
    Space.MAT: ("l1", "__cbuf__"),
    Space.LEFT: ("l0a", "__ca__"),
    Space.RIGHT: ("l0b", "__cb__"),
    Space.ACC: ("l0c", "__cc__"),
    Space.BIAS: ("bt", "__gm__"),
    Space.SCALING: ("fb", "__fbuf__"),
}
_SPACE_NAMES = {str(space): space for space in Space} | {
    short: s for s, (short, _) in _POINTER_SPACES.items()
}


def camel(keyword: str) -> str:
    """`row_major` as the library spells it: `RowMajor`."""
    return keyword.title().replace("_", "")


def shape_text(shape: Sequence[int | None]) -> str:
    return "x".join("?" if extent is None else str(extent) for extent in shape)


def parse_choice(parser: AttrParser, choices: Any, what: str) -> str:
    start, keyword = parser.pos, parser.parse_optional_identifier()
    if keyword is None or keyword not in choices:
        parser.raise_error(f"expected {what} to be {either(list(choices))}", start)
    return keyword


def parse_space(parser: AttrParser) -> Space:
    return _SPACE_NAMES[parse_choice(parser, _SPACE_NAMES, "the memory space")]


def parse_dtype(parser: AttrParser) -> str:
    start, type_ = parser.pos, parser.parse_type()
    dtype = dtype_of(type_)
    if dtype is None:
        parser.raise_error(f"{type_} cannot be an element type", start)
    return dtype.name


def parse_shaped(parser: AttrParser) -> tuple[tuple[int | None, ...], str]:
    """`16x?xf32`"""
    shape: list[int | None] = []
    while (extent := _parse_optional_extent(parser)) != "":
        shape.append(extent)  # type: ignore[arg-type]
        parser.parse_shape_delimiter()
    return tuple(shape), parse_dtype(parser)


def _parse_optional_extent(parser: AttrParser) -> int | str | None:
    first = parser.lexer.input.content[parser.pos : parser.pos + 1]
    if first == "-":
        parser.raise_error("an extent cannot be negative; write ? for a dynamic one")
    if first != "?" and not first.isdigit():
        return ""
    extent = parser.parse_shape_dimension()
    return None if extent == DYNAMIC_INDEX else extent


class BufferType(Interned, TypeAttribute):
    """A type whose values refer to memory. `dtype` is a key of `DTYPES`."""

    space: Space
    dtype: str

    @property
    def element(self) -> TypeAttribute:
        return scalar_type(self.dtype)  # type: ignore[no-any-return]

    @property
    def element_size(self) -> int:
        return DTYPES[self.dtype].size

    def cpp(self, cpp: Writer) -> str:
        raise NotImplementedError


class PtrType(BufferType):
    """`PtrType((dtype, space))`"""

    name = "pto.ptr"

    def derive(self) -> dict[str, Any]:
        return {"dtype": self.data[0], "space": Space(self.data[1])}

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[str, Space]:
        parser.parse_characters("<")
        dtype, space = parse_dtype(parser), Space.GM
        if parser.parse_optional_characters(","):
            space = parse_space(parser)
        parser.parse_characters(">")
        return dtype, space

    def parameter_text(self) -> str:
        return f"<{self.dtype}, {_POINTER_SPACES[self.space][0]}>"

    def cpp(self, cpp: Writer) -> str:
        return f"{_POINTER_SPACES[self.space][1]} {DTYPES[self.dtype].cpp}*"


class ViewType(BufferType):
    """A strided window on GM: `TensorViewType((shape, dtype))`. None is a dynamic extent.

    A layout other than ND may follow as a third item. Only views that are handed on need it.
    """

    space = Space.GM
    shape: tuple[int | None, ...]
    layout: str | None

    def derive(self) -> dict[str, Any]:
        shape, dtype, *layout = self.data
        if any(extent is not None and extent < 0 for extent in shape):
            raise ValueError(f"the extents of a view are None or at least 0, got {shape}")
        return {"shape": shape, "dtype": dtype, "layout": layout[0] if layout else None}

    def with_layout(self, layout: str | None) -> Self:
        return type(self)(self.data[:2] if layout in (None, "nd") else (*self.data[:2], layout))

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[Any, ...]:
        parser.parse_characters("<")
        start, parsed = parser.pos, parse_shaped(parser)
        if len(parsed[0]) > VIEW_RANK:
            parser.raise_error(f"a view has at most {VIEW_RANK} axes, got {len(parsed[0])}", start)
        layout: tuple[str, ...] = ()
        if parser.parse_optional_characters(","):
            start, given = parser.pos, parser.parse_attribute()
            if not LAYOUT.accepts(given):
                parser.raise_error(f"expected {LAYOUT.description}, got {given}", start)
            layout = () if LAYOUT.unwrap(given) == "nd" else (LAYOUT.unwrap(given),)
        parser.parse_characters(">")
        return *parsed, *layout

    def parameter_text(self) -> str:
        layout = f", #pto.layout<{self.layout}>" if self.layout else ""
        return f"<{shape_text(self.shape)}{'x' if self.shape else ''}{self.dtype}{layout}>"

    def spelled(self, shape: Sequence[int | None], strides: Sequence[int | None], layout: str) -> str:
        """The C++ type for five extents and five strides."""
        extents, steps = (
            ", ".join(["-1" if n is None else str(n) for n in part]) for part in (shape, strides)
        )
        dims = f"pto::Shape<{extents}>, pto::Stride<{steps}>"
        return f"GlobalTensor<{DTYPES[self.dtype].cpp}, {dims}, pto::Layout::{layout.upper()}>"

    def cpp(self, cpp: Writer) -> str:
        """As a parameter or a carried value, whose strides are known only at run time."""
        shape = (1,) * (VIEW_RANK - len(self.shape)) + self.shape
        return self.spelled(shape, (None,) * VIEW_RANK, self.layout or "nd")

    def view_of(self, cpp: Writer, value: SSAValue) -> View:
        """What is known of a view. One that no op here has made is asked at run time."""
        if value in cpp.views:
            return cpp.views[value]
        axes = range(VIEW_RANK - len(self.shape), VIEW_RANK)
        asked = [Expr(f"(int64_t){cpp.member(value, f'GetShape({axis})')}", 2) for axis in axes]
        shape = [ask if n is None else index_literal(n) for n, ask in zip(self.shape, asked, strict=True)]
        strides = [Expr(f"(int64_t){cpp.member(value, f'GetStride({axis})')}", 2) for axis in axes]
        return View(cpp.member(value, "data()"), index_literal(0), shape, strides, self.layout or "nd")

    def convert(self, cpp: Writer, value: SSAValue, as_type: str) -> Expr:
        if value not in cpp.views:
            return cpp[value]
        view = cpp.views[value]
        if view.layout != (self.layout or "nd"):
            maker: Any = defining_op(value)
            raise maker.error(
                f"makes a {view.layout} view that is handed on, but its type does not say {view.layout}",
                "run pto-infer-layout first",
            )
        shape, strides = (f"{{{', '.join(map(str, part))}}}" for part in padded(view))
        return call(as_type, view.base + view.offset, shape, strides)


def padded(view: View, leading: Expr | None = None) -> tuple[list[Expr], list[Expr]]:
    """The extents and strides on five axes. An added axis has one step, over the whole view.

    `leading` is the first extent as the op gives it, where the type fixes another.
    """
    one, missing = index_literal(1), VIEW_RANK - len(view.shape)
    outer = (leading or view.shape[0]) * view.strides[0] if view.shape else one
    return [one] * missing + list(view.shape), [outer] * missing + list(view.strides)


class TensorViewType(ViewType):
    name = "pto.tensor_view"


class PartitionViewType(ViewType):
    name = "pto.partition_tensor_view"


class PipeType(Interned, TypeAttribute):
    """The handle of a FIFO between cores."""

    name = "pto.pipe"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[()]:
        return ()
