"""The registers of an A5 Vector core."""

from __future__ import annotations

from typing import Self

from xdsl.ir import Attribute, TypeAttribute
from xdsl.parser import AttrParser

from ptopy.dialects.pto.types import parse_choice, parse_shaped
from ptopy.dialects.utils.attributes import Interned, dtype_name
from ptopy.target import DTYPES

REGISTER_BYTES = 256
MASK_WIDTHS = {"b8": 1, "b16": 2, "b32": 4}


class RegisterType(Interned, TypeAttribute):
    """A value that lives inside one vector scope."""

    is_register = True


class VRegType(RegisterType):
    """A register full of elements."""

    name = "pto.vreg"
    dtype: str
    width: int  # of an element, in bytes
    lanes: int

    def __new__(cls, element: Attribute | str) -> Self:
        return cls.new(dtype_name(element))

    def derive(self) -> dict[str, object]:
        width = DTYPES[self.data].size
        return {"dtype": self.data, "width": width, "lanes": REGISTER_BYTES // width}

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        parser.parse_characters("<")
        start, (shape, dtype) = parser.pos, parse_shaped(parser)
        if dtype in ("i1", "index"):
            parser.raise_error(f"a vreg cannot hold {dtype}", start)
        if shape != (lanes := cls(dtype).lanes,):
            parser.raise_error(f"a vreg has {REGISTER_BYTES} bytes, so expected {lanes}x{dtype}", start)
        parser.parse_characters(">")
        return dtype

    def parameter_text(self) -> str:
        return f"<{self.lanes}x{self.dtype}>"

    @property
    def mask(self) -> MaskType:
        """The mask that governs its lanes. There is none wider than b32."""
        return MaskType(min(self.width, 4))


class MaskType(RegisterType):
    """`MaskType(width)`: a bit for each byte of a register, of which every `width`-th counts."""

    name = "pto.mask"

    @property
    def width(self) -> int:
        return self.data  # type: ignore[no-any-return]

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> int:
        parser.parse_characters("<")
        granularity = parse_choice(parser, MASK_WIDTHS, "the granularity of a mask")
        parser.parse_characters(">")
        return MASK_WIDTHS[granularity]

    def parameter_text(self) -> str:
        return f"<b{self.width * 8}>"


class AlignType(RegisterType):
    """The bytes that one unaligned access leaves for the next."""

    name = "pto.align"
