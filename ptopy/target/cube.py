"""What A5's Cube instructions count in, and where their fields lie in the words that they take."""

from typing import NamedTuple

from ptopy.target.dtypes import DTYPES
from ptopy.target.units import BLOCK_BYTES, BOX_LINES

BOX_BYTES = BLOCK_BYTES * BOX_LINES
ACC_LINE = 16  # the elements in a line of a box of the accumulator, which is two blocks long
SCALE_GROUP = 32  # the elements along K that share an MX scale
SCALE_SHIFT = 4  # the scales of a factor lie at a sixteenth of its address, in a buffer of their own
TABLE_UNIT = 64  # the bytes that a copy into the fixpipe's buffer counts in
RELU_TABLE = 1 << 16  # where the slopes start in that buffer
REAL_VEC_BYTES = 256 * 1024  # a plan leaves the last 8 KiB to the vendor's compiler


class Word:
    """64 bits of control. Each field is given as its lowest bit and its width."""

    def __init__(self, **fields: tuple[int, int]) -> None:
        self.fields = fields

    def unpack(self, word: int) -> dict[str, int]:
        return {name: word >> low & (1 << width) - 1 for name, (low, width) in self.fields.items()}


NZ_PARA = Word(count=(0, 16), row_step=(16, 16), box_step=(32, 16), matrix_step=(48, 16))
PRODUCT = Word(
    m=(0, 12), k=(12, 12), n=(24, 12), unit_flag=(55, 2), no_gemv=(61, 1), biased=(62, 1), fresh=(63, 1)
)
STORE_SHAPE = Word(sid=(0, 4), n=(4, 12), m=(16, 16), dst_stride=(32, 32))
STORE_MODES = Word(
    src_stride=(0, 16),
    cache=(16, 4),  # only to GM
    halves=(16, 2),  # these two only to vec
    sub_block=(18, 1),
    quant_high=(29, 1),
    clip=(30, 2),
    unit_flag=(32, 2),
    quant_low=(34, 5),
    relu=(39, 3),
    split=(42, 1),
    nz2nd=(43, 1),
    nz2dn=(62, 1),
)
LOOP3_PARA = Word(count=(0, 16), src_stride=(16, 16), dst_stride=(32, 32))
CHANNEL_PARA = Word(row_step=(48, 16))
FPC = Word(slopes=(0, 8), scales=(8, 8))  # in units of 64 and of 128 bytes
PRODUCT_CTRL = Word(hif8=(45, 1), tf32=(46, 1), rounds_away=(47, 1))

RELU_MODES = ("no_relu", "normal_relu", "scalar_relu", "vector_relu")  # in the order of their codes
HALVES = (None, "split_m", "split_n")
CHECK, CHECK_AND_CHANGE = 2, 3  # the codes of a unit flag


class QuantMode(NamedTuple):
    """A conversion on the way out of the accumulator. `scales` is "scalar", "vec" or empty."""

    code: int
    source: str
    results: str
    family: str
    scales: str = ""


_BYTES = "i8 ui8"  # four-bit results lie in pairs
_SCALED = {
    "qf322hif8_pre": (2, "f32", "!pto.hif8"),
    "qf322hif8_pre_hybrid": (4, "f32", "!pto.hif8"),
    "deqs32_int": (6, "i32", "i32"),
    "req8": (8, "i32", _BYTES),
    "deqf16": (10, "i32", "f16"),
    "qf322fp8_pre": (12, "f32", "f8E4M3FN f8E4M3"),
    "qf322f32_pre": (14, "f32", "f32"),
    "qf162b8_pre": (17, "f32", _BYTES),
    "qf162s4_pre": (19, "f32", _BYTES),
    "req4": (21, "i32", _BYTES),
    "qf322b8_pre": (23, "f32", _BYTES),
    "qf322s4_pre": (25, "f32", _BYTES),
    "deqs16": (27, "i32", "i16"),
    "qf162s16_pre": (29, "i32", "i16"),
    "qf322f16_pre": (31, "f32", "f16"),
    "qf322bf16_pre": (33, "f32", "bf16"),
    "qs322bf16_pre": (35, "i32", "bf16"),
}
QUANT_MODES = {
    "f32_f16": QuantMode(1, "f32", "f16", "f32_f16"),
    "f32_bf16": QuantMode(16, "f32", "bf16", "f32_bf16"),
} | {
    f"{family}_{scales}": QuantMode(code + step, source, results, family, scales)
    for family, (code, source, results) in _SCALED.items()
    for step, scales in enumerate(("vec", "scalar"))
}


def is_fp4(dtype: str) -> bool:
    """Whether each byte holds two values."""
    return dtype.startswith("!pto.f4")


def line_length(dtype: str) -> int:
    """The values in a line of a box, outside the accumulator."""
    return BLOCK_BYTES // DTYPES[dtype].size * (2 if is_fp4(dtype) else 1)
