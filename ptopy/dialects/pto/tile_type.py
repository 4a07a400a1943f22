"""The type of a tile: its two spellings and its geometry."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Attribute
from xdsl.parser import AttrParser
from xdsl.utils.exceptions import VerifyException

from ptopy.diagnostics import either
from ptopy.dialects.pto.types import (
    BufferType,
    parse_choice,
    parse_dtype,
    parse_shaped,
    parse_space,
    shape_text,
)
from ptopy.dialects.utils.attributes import dtype_name
from ptopy.target import Arch, Space

ROW_MAJOR, COL_MAJOR, NONE_BOX = "row_major", "col_major", "none_box"
PADS = ("null", "zero", "max", "min")
COMPACT_MODES = ("null", "normal", "row_plus_one")

_TILE_OPTIONS = {"blayout": ROW_MAJOR, "slayout": NONE_BOX, "fractal": 512, "pad": 0, "compact": 0}
_TILE_FIELDS = ("space", "dtype", "rows", "cols", "valid_rows", "valid_cols", *_TILE_OPTIONS)
_TILE_CHOICES: dict[str, Sequence[object]] = {
    "blayout": (ROW_MAJOR, COL_MAJOR),
    "slayout": (NONE_BOX, ROW_MAJOR, COL_MAJOR),
    "fractal": (32, 512, 1024),
    "pad": range(len(PADS)),
    "compact": range(len(COMPACT_MODES)),
}
_NAMED_NUMBERS: dict[str, tuple[str, ...]] = {"pad": PADS, "compact": COMPACT_MODES}
_LONG_KEYS = {"loc": "space", "v_row": "valid_rows", "v_col": "valid_cols"}


class TileBufType(BufferType):
    """A 2-D buffer in a local memory. A valid extent of None is set at run time."""

    name = "pto.tile_buf"

    rows: int
    cols: int
    valid_rows: int | None
    valid_cols: int | None
    blayout: str  # the order of the boxes, or of the elements if there are none
    slayout: str  # the order inside a box
    fractal: int
    pad: int  # an index into PADS
    compact: int  # an index into COMPACT_MODES
    shape: tuple[int, int]
    valid_shape: tuple[int | None, int | None]
    size: int  # in bytes

    def __new__(
        cls, space: str, dtype: Attribute | str, rows: int, cols: int, **options: int | str | None
    ) -> Self:
        """`options` are the valid extents, the layouts, `fractal`, `pad` and `compact`."""
        fields = {"space": space, "dtype": dtype_name(dtype), "rows": rows, "cols": cols}
        return cls.new(
            tuple((fields | {"valid_rows": rows, "valid_cols": cols} | _TILE_OPTIONS | options).values())
        )

    def replace(self, **changes: int | str | None) -> Self:
        fields = list(self.data)
        for name, value in changes.items():
            fields[_TILE_FIELDS.index(name)] = value
        return self.new(tuple(fields))

    def on(self, arch: Arch) -> Self:
        """L0A has one layout on each architecture, whatever the text says."""
        return (
            self.replace(blayout=COL_MAJOR if arch.is_a5 else ROW_MAJOR) if self.space is Space.LEFT else self
        )

    def derive(self) -> dict[str, object]:
        vars(self).update(zip(_TILE_FIELDS, self.data, strict=True), space=Space(self.data[0]))
        for name, choices in _TILE_CHOICES.items():
            if vars(self)[name] not in choices:
                raise VerifyException(f"expected {name} to be {either(choices)}, got {vars(self)[name]!r}")
        major, minor = (self.rows, self.cols) if self.blayout == ROW_MAJOR else (self.cols, self.rows)
        spare = major - 1 if COMPACT_MODES[self.compact] == "row_plus_one" else 0
        return {
            "shape": (self.rows, self.cols),
            "valid_shape": (self.valid_rows, self.valid_cols),
            "size": (major * minor + spare) * self.element_size,
        }

    @cached_property
    def is_boxed(self) -> bool:
        return self.slayout != NONE_BOX

    @cached_property
    def holds_mx_scales(self) -> bool:
        """Such a tile lives beside L0A or L0B, although the IR puts it in `scaling`."""
        return self.space is Space.SCALING and self.dtype == "!pto.f8E8M0" and self.blayout == self.slayout

    @cached_property
    def library_units(self) -> tuple[int, int]:
        """The library's rows and columns for each of ours: it counts FP4 values, where vec counts pairs."""
        if self.space is not Space.VEC or not self.dtype.startswith("!pto.f4"):
            return 1, 1
        return (1, 2) if (self.slayout if self.is_boxed else self.blayout) == ROW_MAJOR else (2, 1)

    @cached_property
    def box(self) -> tuple[int, int]:
        """The rows and columns of one box."""
        if not self.is_boxed:
            return 1, 1
        across = {1024: 16, 32: 2}.get(self.fractal) or 32 // self.element_size
        return (16, across) if self.slayout == ROW_MAJOR else (across, 16)

    @cached_property
    def strides(self) -> tuple[int, int]:
        """Elements per row and per column, for offsets that are whole boxes."""
        spare = COMPACT_MODES[self.compact] == "row_plus_one"
        box_rows, box_cols = self.box
        return (self.cols + spare, box_rows) if self.blayout == ROW_MAJOR else (box_cols, self.rows + spare)

    @property
    def config(self) -> tuple[object, ...]:
        """The layouts, the fractal size, the padding and the compact mode."""
        return self.blayout, self.slayout, self.fractal, self.pad, self.compact

    def has_layout_of(self, other: "TileBufType") -> bool:
        """Whether each element lies at the same byte in both."""
        if self is other:
            return True
        axes = zip(self.strides, other.strides, self.shape, other.shape, strict=True)
        is_alike = self.element_size == other.element_size and self.slayout == other.slayout
        return is_alike and all(ours == theirs or extents == [1, 1] for ours, theirs, *extents in axes)

    def offset_of(self, row: int, col: int) -> int:
        """The byte at which the box with this corner starts."""
        per_row, per_col = self.strides
        return (row * per_row + col * per_col) * self.element_size

    def span_of(self, rows: int, cols: int) -> int:
        """The bytes from the first to the last of a window of whole boxes."""
        box_rows, box_cols = self.box
        last_box = self.offset_of(max(rows - box_rows, 0), max(cols - box_cols, 0))
        return last_box + min(rows, box_rows) * box_cols * self.element_size

    # Syntax

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> object:
        parser.parse_characters("<")
        data = cls.parse_fields(parser)
        parser.parse_characters(">")
        return data

    @classmethod
    def parse_fields(cls, parser: AttrParser, extra: dict[str, int] | None = None) -> object:
        """Either spelling, without the brackets. Integers named in `extra` are read into it."""
        start = parser.pos
        fields: dict[str, Any] = {}
        if parser.parse_optional_keyword("loc"):
            _parse_tile_entry(parser, "loc", fields)
        else:
            fields["space"] = parse_space(parser)
            parser.parse_characters(",")
            shape, fields["dtype"] = parse_shaped(parser)
            if len(shape) != 2:
                parser.raise_error(f"a tile has two axes, got {len(shape)}", start)
            fields["rows"], fields["cols"] = shape
        while parser.parse_optional_characters(","):
            key = parser.parse_identifier()
            if extra and key in extra:
                parser.parse_characters("=")
                extra[key] = parser.parse_integer(allow_boolean=False)
            else:
                _parse_tile_entry(parser, key, fields)
        _check_tile_fields(parser, fields, start)
        made, arch = cls(**fields), getattr(parser.ctx, "arch", None)
        return (made if arch is None else made.on(arch)).data

    def parameter_text(self) -> str:
        parts = [str(self.space), f"{self.rows}x{self.cols}x{self.dtype}"]
        if self.valid_shape != self.shape:
            parts.append(f"valid={shape_text(self.valid_shape)}")
        parts += [
            f"{key}={value}" for key, usual in _TILE_OPTIONS.items() if (value := vars(self)[key]) != usual
        ]
        return f"<{', '.join(parts)}>"


def _parse_tile_entry(parser: AttrParser, key: str, fields: dict[str, object]) -> None:
    start, field = parser.pos, _LONG_KEYS.get(key, key)
    if field in fields or (field not in _TILE_FIELDS and key != "valid"):
        parser.raise_error(f"tile_buf has {'a second' if field in fields else 'no'} field '{key}'", start)
    parser.parse_characters("=")
    start = parser.pos
    if field == "space":
        fields[field] = parse_space(parser)
    elif field == "dtype":
        fields[field] = parse_dtype(parser)
    elif field == "valid":
        rows = parser.parse_shape_dimension()
        parser.parse_shape_delimiter()
        for name, extent in (("valid_rows", rows), ("valid_cols", parser.parse_shape_dimension())):
            fields[name] = None if extent == DYNAMIC_INDEX else extent
    elif field.endswith("layout"):
        fields[field] = parse_choice(parser, _TILE_CHOICES[field], field)
    elif field in _NAMED_NUMBERS and (word := parser.parse_optional_keyword_in(_NAMED_NUMBERS[field])):
        fields[field] = _NAMED_NUMBERS[field].index(word)
    elif field.startswith("valid"):
        extent = -1 if parser.parse_optional_characters("?") else parser.parse_integer(allow_boolean=False)
        fields[field] = None if extent == -1 else extent
    else:
        fields[field] = parser.parse_integer(allow_boolean=False)
        if field in _TILE_CHOICES and fields[field] not in _TILE_CHOICES[field]:
            parser.raise_error(f"expected {field} to be {either(_TILE_CHOICES[field])}", start)


def _check_tile_fields(parser: AttrParser, fields: dict[str, Any], start: int) -> None:
    for name in ("dtype", "rows", "cols"):
        if name not in fields:
            parser.raise_error(f"tile_buf needs the field '{name}'", start)
    if not all(extent is not None and 0 < extent < 2**31 for extent in (fields["rows"], fields["cols"])):
        parser.raise_error("tile_buf rows/cols must be positive constants below 2^31", start)
    if any((fields.get(name) or 0) < 0 for name in ("valid_rows", "valid_cols")):
        parser.raise_error("a valid extent cannot be negative; write ? for a dynamic one", start)


def largest_valid_shape(tile: TileBufType) -> tuple[int, int]:
    """The valid shape, with the whole extent where it is not known."""
    rows, cols = tile.valid_shape
    return tile.rows if rows is None else rows, tile.cols if cols is None else cols
