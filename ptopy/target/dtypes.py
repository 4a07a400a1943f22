"""The scalar and element types, by their spelling in the IR."""


class DType:
    """`size` is in bytes; a packed pair counts as one element."""

    __slots__ = ("bits", "cpp", "is_float", "name", "size", "unsigned")

    def __init__(self, name: str, bits: int, cpp: str, is_float: bool = False) -> None:
        self.name = name
        self.bits = bits
        self.size = (bits + 7) // 8
        self.cpp = cpp
        self.is_float = is_float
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
