"""Tiles that look at another tile's bytes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import ArrayAttr, IntegerAttr
from xdsl.ir import Attribute, SSAValue

from ptopy.cpp import Writer
from ptopy.dialects.constraints import INDEX
from ptopy.dialects.pto.base import TILE, PtoOp
from ptopy.dialects.pto.rules import same_dtype
from ptopy.dialects.pto.tiles import declare_tile
from ptopy.dialects.pto.types import shape_text
from ptopy.ir import Kind, Operand, Operands, OptionalOperand, Prop, Result, constant_of, int_attr
from ptopy.target import Arch

if TYPE_CHECKING:
    from xdsl.printer import Printer


class _Sizes(Kind[tuple[int, ...]]):
    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, ArrayAttr) and all(
            isinstance(item, IntegerAttr) for item in attribute.data
        )

    def wrap(self, value: tuple[int, ...]) -> Attribute:
        return ArrayAttr([int_attr(size, "i64") for size in value])

    def unwrap(self, attribute: Any) -> tuple[int, ...]:
        return tuple(item.value.data for item in attribute.data)

    def print(self, printer: Printer, attribute: Any) -> None:
        printer.print_string(str(list(self.unwrap(attribute))))


class Subview(PtoOp):
    """A window on a tile. It keeps the strides of its source."""

    name = "pto.subview"
    source = Operand(TILE)
    offsets = Operands(INDEX)
    valid_row = OptionalOperand(INDEX)
    valid_col = OptionalOperand(INDEX)
    result = Result(TILE)
    sizes = Prop(_Sizes("a list of integers"))

    syntax = (
        " $source[$offsets] sizes $sizes[? valid [$valid_row, $valid_col]?] attr-dict"
        " : type(source) -> type(result)"
    )
    removable = True
    rules = [same_dtype("source result")]

    def check(self, arch: Arch) -> None:
        super().check(arch)
        source, result = self.source.type, self.result.type
        if len(self.offsets) != 2 or len(self.sizes) != 2:
            raise self.error(
                f"expects two offsets and two sizes, got {len(self.offsets)} and {len(self.sizes)}"
            )
        if result.shape != self.sizes or result.space is not source.space:
            raise self.error(f"expects a {shape_text(self.sizes)} result in {source.space}, got {result}")

    def check_context(self, arch: Arch) -> None:
        for axis, (offset, size, whole) in enumerate(
            zip(self.offsets, self.sizes, self.source.type.shape, strict=True)
        ):
            if not 0 <= (start := constant_of(offset) or 0) <= whole - size:
                raise self.error(
                    f"expects axis {axis} to stay within {whole}, got {size} from offset {start}"
                )

    def aliased(self) -> SSAValue:
        return self.source


class TReshape(PtoOp):
    """The same bytes under another shape or layout."""

    name = "pto.treshape"
    src = Operand(TILE)
    result = Result(TILE)

    syntax = " $src attr-dict : type(src) -> type(result)"
    removable = True

    def check(self, arch: Arch) -> None:
        source, result = self.src.type, self.result.type
        if source.space is not result.space or source.size != result.size:
            found = f"{result.size} in {result.space}"
            raise self.error(f"expects the result to span {source.size} bytes in {source.space}, got {found}")

    def aliased(self) -> SSAValue:
        return self.src

    def emit(self, cpp: Writer) -> None:
        cpp.call("TRESHAPE", declare_tile(cpp, self.result), self.src)
