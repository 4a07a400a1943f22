"""Pointers, views and pipes: their syntax and sizes."""

from collections.abc import Collection, Iterable, Sequence
from math import prod
from typing import Self

from xdsl.dialects.builtin import DYNAMIC_INDEX, VectorType
from xdsl.ir import Attribute, TypeAttribute
from xdsl.parser import AttrParser

from ptopy.diagnostics import either
from ptopy.dialects.pto.enums import LAYOUT
from ptopy.dialects.utils.attributes import Interned, dtype_name, dtype_of, scalar_type
from ptopy.target import DTYPES, Space

VIEW_RANK = 5  # the library's views always have five axes

_POINTER_SPACES = {
    Space.GM: "gm",
    Space.VEC: "ub",
    Space.MAT: "l1",
    Space.LEFT: "l0a",
    Space.RIGHT: "l0b",
    Space.ACC: "l0c",
    Space.BIAS: "bt",
    Space.SCALING: "fb",
}
_SPACE_NAMES = {str(space): space for space in Space} | {name: s for s, name in _POINTER_SPACES.items()}


def shape_text(shape: Sequence[int | None]) -> str:
    return "x".join("?" if extent is None else str(extent) for extent in shape)


def element_count(shape: Sequence[int | None]) -> int | None:
    """None if an extent is dynamic."""
    return None if None in shape else prod(extent or 0 for extent in shape)


def parse_choice(parser: AttrParser, choices: Collection[object], what: str) -> str:
    start, keyword = parser.pos, parser.parse_optional_identifier()
    if keyword is None or keyword not in choices:
        parser.raise_error(f"expected {what} to be {either(list(choices))}", start)
    return keyword


def parse_space(parser: AttrParser) -> Space:
    return _SPACE_NAMES[parse_choice(parser, _SPACE_NAMES, "the memory space")]


def parse_dtype(parser: AttrParser, may_be_packed: bool = False) -> str:
    start, type_ = parser.pos, parser.parse_type()
    dtype = dtype_of(type_) or (DTYPES.get(str(type_)) if may_be_packed else None)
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


class PtrType(BufferType):
    name = "pto.ptr"

    def __new__(cls, element: Attribute | str, space: str = Space.GM) -> Self:
        return cls.new((dtype_name(str(element) if isinstance(element, VectorType) else element), space))

    @property
    def is_packed(self) -> bool:
        """Whether its elements are builtin vectors."""
        return self.dtype.startswith("vector")

    @property
    def element(self) -> TypeAttribute:
        if not self.is_packed:
            return super().element
        lane = DTYPES[DTYPES[self.dtype].lane]
        return VectorType(scalar_type(lane.name), [self.element_size // lane.size])

    def derive(self) -> dict[str, object]:
        return {"dtype": self.data[0], "space": Space(self.data[1])}

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[str, Space]:
        parser.parse_characters("<")
        dtype, space = parse_dtype(parser, may_be_packed=True), Space.GM
        if parser.parse_optional_characters(","):
            space = parse_space(parser)
        parser.parse_characters(">")
        return dtype, space

    def parameter_text(self) -> str:
        return f"<{self.dtype}, {_POINTER_SPACES[self.space]}>"


class ViewType(BufferType):
    """A strided window on GM. None is a dynamic extent. Only views that are handed on need a layout."""

    space = Space.GM
    shape: tuple[int | None, ...]
    layout: str | None

    def __new__(
        cls, element: Attribute | str, shape: Iterable[int | None], layout: str | None = None
    ) -> Self:
        return cls.new((tuple(shape), dtype_name(element), *([] if layout in (None, "nd") else [layout])))

    def derive(self) -> dict[str, object]:
        shape, dtype, *layout = self.data
        if any(extent is not None and extent < 0 for extent in shape):
            raise ValueError(f"the extents of a view are None or at least 0, got {shape}")
        return {"shape": shape, "dtype": dtype, "layout": layout[0] if layout else None}

    def with_layout(self, layout: str | None) -> Self:
        return type(self)(self.dtype, self.shape, layout)

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[object, ...]:
        parser.parse_characters("<")
        start, parsed = parser.pos, parse_shaped(parser)
        if len(parsed[0]) > VIEW_RANK:
            parser.raise_error(f"a view has at most {VIEW_RANK} axes, got {len(parsed[0])}", start)
        layout: tuple[str, ...] = ()
        if parser.parse_optional_characters(","):
            start, given = parser.pos, parser.parse_attribute()
            if (named := LAYOUT.keyword_in(given)) is None:
                parser.raise_error(f"expected {LAYOUT.description}, got {given}", start)
            layout = () if named == "nd" else (named,)
        parser.parse_characters(">")
        return *parsed, *layout

    def parameter_text(self) -> str:
        layout = f", #pto.layout<{self.layout}>" if self.layout else ""
        return f"<{shape_text(self.shape)}{'x' if self.shape else ''}{self.dtype}{layout}>"


class TensorViewType(ViewType):
    name = "pto.tensor_view"


class PartitionTensorViewType(ViewType):
    name = "pto.partition_tensor_view"


class PipeType(Interned, TypeAttribute):
    """The handle of a FIFO between cores."""

    name = "pto.pipe"
