"""Tiles that look at another tile's bytes."""

from xdsl.dialects import arith
from xdsl.dialects.builtin import ArrayAttr, IntegerAttr
from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition, traits_def
from xdsl.printer import Printer

from ptopy.dialects.pto.base import TILE, PtoOp
from ptopy.dialects.pto.rules import same_dtype
from ptopy.dialects.pto.tile_type import COL_MAJOR
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.utils.attributes import dtype_of, int_attr, integers_in, is_array_of
from ptopy.dialects.utils.constraints import INDEX
from ptopy.dialects.utils.fields import (
    SEGMENTED,
    operand_def,
    opt_operand_def,
    prop_def,
    result_def,
    var_operand_def,
)
from ptopy.dialects.utils.format import Parsed
from ptopy.dialects.utils.properties import Kind
from ptopy.dialects.utils.traits import Removable
from ptopy.dialects.utils.traversal import constant_of
from ptopy.target import Arch


class _Sizes(Kind[ArrayAttr[IntegerAttr]]):
    PYTHON_TYPE = "Sequence[int]"

    def wrap(self, value: tuple[int, ...]) -> ArrayAttr[IntegerAttr]:
        return ArrayAttr([int_attr(size, "i64") for size in value])

    def print(self, printer: Printer, attribute: ArrayAttr[IntegerAttr]) -> None:
        printer.print_string(str(list(integers_in(attribute))))


@irdl_op_definition
class SubviewOp(PtoOp):
    """A window on a tile. It keeps the strides of its source."""

    name = "pto.subview"
    source = operand_def(TILE)
    offsets = var_operand_def(INDEX)
    valid_row = opt_operand_def(INDEX)
    valid_col = opt_operand_def(INDEX)
    result = result_def(TILE)
    irdl_options = SEGMENTED
    sizes = prop_def(_Sizes("a list of integers", lambda it: is_array_of(IntegerAttr, it)))

    SYNTAX = (
        " $source[$offsets] sizes $sizes[? valid [$valid_row, $valid_col]?] attr-dict"
        " : type(source) -> type(result)"
    )
    traits = traits_def(Removable())
    RULES = [same_dtype("source result")]

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        source, result, sizes = self.source.type, self.result.type, integers_in(self.sizes)
        if len(self.offsets) != 2 or len(sizes) != 2:
            raise self.error(f"expects two offsets and two sizes, got {len(self.offsets)} and {len(sizes)}")
        if (self.valid_row is None) != (self.valid_col is None):
            raise self.error("expects valid_row and valid_col together, or neither")
        if result.shape != sizes or result.space is not source.space:
            raise self.error(f"expects a {shape_text(sizes)} result in {source.space}, got {result}")
        if result.config != source.config:
            raise self.error(f"expects the result to have the layout and padding of {source}, got {result}")
        if sizes[0] > source.rows or sizes[1] > source.cols:
            raise self.error(f"expects sizes that fit in {shape_text(source.shape)}, got {shape_text(sizes)}")
        if source.blayout == source.slayout == COL_MAJOR:
            raise self.error("cannot take a window on a tile whose blayout and slayout are both col_major")
        if any(size % box for size, box in zip(sizes, source.box, strict=True)):
            raise self.error(
                f"expects sizes that are whole {shape_text(source.box)} boxes, got {shape_text(sizes)}"
            )

    def verify_context(self, arch: Arch) -> None:
        source = self.source.type
        starts = [constant_of(offset) or 0 for offset in self.offsets]
        for axis, (start, box) in enumerate(zip(starts, source.box, strict=True)):
            if start < 0 or start % box:
                wanted = f"a multiple of {box} and " if box > 1 else ""
                raise self.error(f"expects the offset on axis {axis} to be {wanted}not negative, got {start}")
        if source.offset_of(*starts) + source.span_of(*integers_in(self.sizes)) > source.size:
            window = f"{shape_text(integers_in(self.sizes))} from {starts}"
            raise self.error(f"expects a window within the {shape_text(source.shape)} source, got {window}")
        for axis, given in enumerate((self.valid_row, self.valid_col)):
            self._check_valid_extent(axis, given)

    def _check_valid_extent(self, axis: int, given: SSAValue | None) -> None:
        name, size = ("valid_row", "valid_col")[axis], integers_in(self.sizes)[axis]
        declared, known = self.result.type.valid_shape[axis], constant_of(given)
        if given is None and declared is None:
            raise self.error(f"expects the operand {name}, because that valid extent of the result is ?")
        for extent in (declared, known):
            if not 0 <= (extent or 0) <= size:
                raise self.error(f"expects {name} to be from 0 to {size}, got {extent}")
        if given is not None and declared not in (None, known):
            wanted = "?" if known is None else known
            raise self.error(f"expects the result's valid extent to be {wanted} as {name} is, got {declared}")

    def view_source(self) -> SSAValue:
        return self.source


class Reinterpretation(PtoOp):
    """Another type for a tile's bytes, from its first byte on."""

    src = operand_def(TILE)
    result = result_def(TILE)

    SYNTAX = " $src attr-dict : type(src) -> type(result)"
    traits = traits_def(Removable())

    def verify_op(self, arch: Arch) -> None:
        source, result = self.src.type, self.result.type
        if source.space is not result.space:
            raise self.error(f"expects the result to stay in {source.space}, got {result.space}")
        if result.size > source.size:
            raise self.error(
                f"expects a result of at most the source's {source.size} bytes, got {result.size}"
            )

    def view_source(self) -> SSAValue:
        return self.src


@irdl_op_definition
class TReshapeOp(Reinterpretation):
    """The same bytes under another shape or layout."""

    name = "pto.treshape"

    def verify_op(self, arch: Arch) -> None:
        source, result = self.src.type, self.result.type
        before, after = (tile.rows * tile.cols * tile.element_size for tile in (source, result))
        if before != after:
            raise self.error(f"expects the result to have the source's {before} bytes, got {after}")
        if source.is_boxed != result.is_boxed:
            raise self.error("cannot reshape between boxed and non-boxed layouts")
        super().verify_op(arch)


@irdl_op_definition
class BitcastOp(Reinterpretation):
    """The same bytes under another element type."""

    name = "pto.bitcast"

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(cls.SYNTAX)
        if dtype_of(parsed.types["src"][0]):  # newer PTOAS also has this name for arith.bitcast
            parsed.cls = arith.BitcastOp
            parsed.operands["input"], parsed.types["input"] = parsed.operands["src"], parsed.types["src"]

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        source, result = self.src.type, self.result.type
        note = "pto.treshape changes the shape or the layout"
        if result.dtype == source.dtype:
            raise self.error(f"expects another element type than the source's, {source.dtype}", note)
        if result is not (wanted := source.replace(dtype=result.dtype)):
            raise self.error(f"changes the element type alone, so it expects {wanted}, got {result}", note)
