"""The scalar and element types, by their spelling in the IR."""

_PAIRS = {"!pto.hif8x2": "!pto.hif8", "!pto.bf16x2": "bf16"}


class DType:
    """`size` is in bytes; a packed value counts as one element, whose parts have the type `lane`."""

    __slots__ = ("bits", "cpp", "is_float", "lane", "name", "size", "unsigned")

    def __init__(self, name: str, bits: int, cpp: str, is_float: bool = False, lane: str = "") -> None:
        self.name = name
        self.bits = bits
        self.size = (bits + 7) // 8
        self.cpp = cpp
        self.is_float = is_float
        self.lane = lane or _PAIRS.get(name, "")
        self.unsigned = name.startswith("ui")


_INTEGERS = [
    ("i1", 1, "bool"),
    ("index", 64, "int64_t"),
    *((f"{sign}i{bits}", bits, f"int{bits}_t") for sign in ("", "s") for bits in (8, 16, 32, 64)),
    *((f"ui{bits}", bits, f"uint{bits}_t") for bits in (8, 16, 32, 64)),
]
_FLOATS = [
    ("f16", 16, "half"),
    ("bf16", 16, "bfloat16_t"),
    ("f32", 32, "float"),
    ("f64", 64, "double"),
    ("f8E4M3", 8, "float8_e4m3_t"),
    ("f8E4M3FN", 8, "float8_e4m3_t"),
    ("f8E5M2", 8, "float8_e5m2_t"),
    ("!pto.f8E8M0", 8, "float8_e8m0_t"),
    ("!pto.hif8", 8, "hifloat8_t"),
    ("!pto.f4E1M2x2", 8, "float4_e1m2x2_t"),
    ("!pto.f4E2M1x2", 8, "float4_e2m1x2_t"),
    ("!pto.hif8x2", 16, "hifloat8x2_t"),
    ("!pto.bf16x2", 32, "bfloat16x2_t"),
]

DTYPES = {row[0]: DType(*row) for row in _INTEGERS} | {row[0]: DType(*row, True) for row in _FLOATS}

# The builtin vectors that a thread moves in one access. Only a pointer has such elements, and C++ has none.
DTYPES |= {
    name: DType(name, count * lane.bits, "", lane.is_float, lane.name)
    for lane in map(DTYPES.__getitem__, "i8 i16 i32 f16 bf16 f32 f8E4M3FN f8E5M2".split())
    for count in (2, 4, 8)
    if count * lane.bits <= 64
    for name in [f"vector<{count}x{lane.name}>"]
}
