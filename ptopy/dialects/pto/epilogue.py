"""The conversion that the fixpipe applies to an acc tile as it is pushed."""

from xdsl.parser import AttrParser

from ptopy.dialects.pto.tile_type import COL_MAJOR, NONE_BOX, ROW_MAJOR
from ptopy.dialects.pto.types import parse_choice
from ptopy.dialects.utils.attributes import Interned

# The block layout and box layout of the popped tile.
LAYOUTS = {"nz2nd": (ROW_MAJOR, NONE_BOX), "nz2dn": (COL_MAJOR, NONE_BOX), "nz2nz": (COL_MAJOR, ROW_MAJOR)}
# The acc element types and the popped ones.
_MODES = {
    "no_convert": ("f32 i32 si32", "f32 i32 si32"),
    "f32_f16": ("f32", "f16"),
    "f32_bf16": ("f32", "bf16"),
    "req8_scalar": ("i32 si32", "si8 ui8"),
    "req8_vec": ("i32 si32", "si8"),
    "deqf16_scalar": ("i32 si32", "f16"),
    "deqf16_vec": ("i32 si32", "f16"),
    "qf322b8_pre_scalar": ("f32", "si8 ui8"),
    "qf322b8_pre_vec": ("f32", "si8"),
    "qf322f16_pre_scalar": ("f32", "f16"),
    "qf322bf16_pre_scalar": ("f32", "bf16"),
    "qs322bf16_pre_scalar": ("i32 si32", "bf16"),
    "qs322bf16_pre_vec": ("i32 si32", "bf16"),
    "qf322hif8_pre_scalar": ("f32", "!pto.hif8"),
    "qf322fp8_pre_scalar": ("f32", "f8E4M3FN"),
}
_CHOICES = {"layout": LAYOUTS, "quant": _MODES, "relu": ("no_relu", "normal_relu")}


class AccPushEpilogueAttr(Interned):
    """`AccPushEpilogueAttr((layout, quant, relu))`. Both ends of the FIFO state it."""

    name = "pto.acc_push_epilogue"

    layout: str
    quant: str
    relu: str
    sources: list[str]
    targets: list[str]

    def derive(self) -> dict[str, object]:
        sources, targets = _MODES[self.data[1]]
        derived = {"sources": sources.split(), "targets": targets.split()}
        return dict(zip(_CHOICES, self.data, strict=True)) | derived

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[str, ...]:
        start, given = parser.pos, dict[str, str]()

        def entry() -> None:
            key = parse_choice(parser, [key for key in _CHOICES if key not in given] or [">"], "the field")
            parser.parse_characters("=")
            given[key] = parse_choice(parser, _CHOICES[key], key)

        parser.parse_comma_separated_list(parser.Delimiter.ANGLE, entry)
        if len(given) < len(_CHOICES):
            parser.raise_error("acc_push_epilogue needs layout, quant and relu", start)
        return tuple(given[key] for key in _CHOICES)

    def parameter_text(self) -> str:
        return f"<layout = {self.layout}, quant = {self.quant}, relu = {self.relu}>"

    @property
    def is_scaled(self) -> bool:
        return self.quant.endswith(("_scalar", "_vec"))
