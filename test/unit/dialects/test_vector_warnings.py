"""Forms that the library gets wrong draw a warning from the compiler, and their nearest sound kin do not."""

import re
import warnings

import pytest
from vector_calls import kernel

import ptopy
from ptopy.dialects.pto.tiles import AllocTileOp
from ptopy.dialects.utils.traversal import walk
from ptopy.target import ARCHS, Space

COLUMN = "8x1xf32, blayout=col_major"
ROW_VALUES = {"b": COLUMN, "c": COLUMN}
SORT = "tsort32 a b t -> d"


def said(arch, steps, operands):
    return warnings_of(kernel(steps, arch, **operands))


def warnings_of(text):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        ptopy.compile(text)
    return "\n".join(str(each.message) for each in caught)


def sort_of(cols, dtype="f16"):
    """One row, packed so that a long one fits."""
    whole, size = -(-cols // 32) * 32, int(dtype[1:]) // 8
    return {
        "a": f"1x{whole}x{dtype}, valid=1x{cols} @0",
        "b": f"1x{whole}xui32, valid=1x{cols} @{whole * size}",
        "d": f"1x{whole * 8 // size}x{dtype} @{whole * (size + 4)}",
        "t": f"1x{min(whole, 8160)}x{dtype} @{whole * (size + 12)}",
    }


# The targets, the steps, the operands that go wrong, the changes that mend them, and the warning.
CASES = [
    ("a3", "tci i32 t -> d", {"t": "1x512xf32", "d": "1x64xi32"}, {"t": "1x640xf32"}, "2560 bytes of tmp"),
    ("a3", "tci i32 t -> d", {"t": "1x192xf32", "d": "1x64xi32"}, {"d": "1x56xi32"}, "2560 bytes of tmp"),
    (
        "a3 a5",
        "trowexpandmul a b -> d",
        {"a": "4x64xf32", "b": "4x16xf32, valid=4x8", "d": "4x64xf32"},
        {"b": "4x8xf32"},
        "rows of src1 to be 32 bytes apart",
    ),
    (
        "a5",
        "trowexpandadd a b -> d",
        {"a": "8x64xf32", "b": "8x2xf32, valid=8x1, blayout=col_major", "d": "8x64xf32"},
        {"b": COLUMN},
        "rows of src1 to be 8 bytes apart",
    ),
    (
        "a3 a5",
        SORT,
        {"a": "2x16xf32, valid=?2x?8", "b": "2x16xui32", "t": "1x32xf32", "d": "2x24xf32"},
        {"d": "2x64xf32"},
        "writes 64 elements of a row",
    ),
    (
        "a3 a5",
        SORT,
        {"a": "1x48xf32, valid=?1x?40", "b": "1x48xui32", "t": "1x48xf32", "d": "1x128xf32"},
        {"t": "1x64xf32"},
        "256 bytes of tmp",
    ),
    ("a5", SORT, sort_of(510 * 32), sort_of(509 * 32), "a row of exactly 510"),
    ("a5", SORT, sort_of(255 * 32 - 1), sort_of(255 * 32), "a row of exactly 255"),
    (
        "a3",
        "tgatherb a b -> d",
        {"a": "1x64xf32", "b": "2x8xui32", "d": "2x32xf32"},
        {"d": "2x64xf32, valid=2x32"},
        "writes 64 elements of a row",
    ),
    ("a5", "ttri i32 -> d", {"d": "16x8xf32"}, {"d": "16x24xf32, valid=16x8"}, "writes 21 elements of a row"),
    (
        "a5",
        "tdequant a b c -> d",
        {"a": "8x96xi8", **ROW_VALUES, "d": "8x96xf32"},
        {"d": "8x128xf32, valid=8x96"},
        "writes 128 elements of a row",
    ),
    *(
        (
            "a3",
            f"{step} t -> d",
            {"a": "8x32xi16", "t": "8x32xi16, valid=?4x?32", "d": "8x32xi16"},
            {"t": "8x32xi16, valid=?8x?32"},
            "a tmp with the valid shape of dst",
        )
        for step in ("txor a a", "txors a i16")
    ),
    (
        "a3",
        "trems a f32 t -> d",
        {"a": "8x64xf32", "t": "1x32xf32, valid=?1x?32", "d": "8x64xf32"},
        {"t": "1x64xf32, valid=?1x?64"},
        "256 bytes of tmp",
    ),
    (
        "a3 a5",
        "tcolsum a t {isBinary = true} -> d",
        {"a": "8x64xf32, valid=?8x?64", "t": "8x32xf32", "d": "1x64xf32"},
        {"t": "4x64xf32"},
        "at least 64 columns",
    ),
    (
        "a3",
        "tabs a -> d",
        {"a": "16x128xf32, valid=16x96 @512", "d": "16x128xf32, valid=16x96 @256"},
        {"d": "16x128xf32, valid=16x96 @0"},
        "column strips",
    ),
]
OVERLAPS = [
    *(
        (
            "a3 a5",
            "tdequant a b c -> d",
            {"a": "8x32xi8", **ROW_VALUES, "d": f"8x32xf32 @{address}"},
            {"d": "8x32xf32"},
            warning,
        )
        for address, warning in ((0, "more bytes"), (32768, "with scale"), (65536, "with offset"))
    ),
    (
        "a3",
        "tcolargmax a t -> d",
        {"a": "8x64xf32", "t": "8x64xf32", "d": "1x64xi32 @0"},
        {"a": "8x64xf16", "t": "8x64xf16"},
        "before it has finished with src",
    ),
    (
        "a3 a5",
        "tsels m a t f32 -> d",
        {"m": "1x8xui32", "a": "1x264xf32, valid=1x256", "t": "1x8xf32", "d": "1x256xf32 @0"},
        {"a": "1x64xf32", "d": "1x64xf32 @0"},
        "mask and dst to share no byte",
    ),
    *(
        (
            "a3",
            step,
            {"a": "16x128xf32, valid=16x96", "r": "1x96xf32", "d": "16x96xf32 @0"},
            {"d": "16x128xf32, valid=16x96 @0"},
            "column strips",
        )
        for step in ("tadd a a -> d", "texp a -> d", "tmuls a f32 -> d", "tcolexpandadd a r -> d")
    ),
    (
        "a3",
        "tcvt a -> d",
        {"a": "16x96xf32", "d": "16x96xf16 @0"},
        {"a": "16x128xf32", "d": "16x128xf16 @0"},
        "column strips",
    ),
]


def for_each_arch(cases):
    return [
        pytest.param(arch, *case, id=f"{arch}-{case[0].split()[0]}")
        for archs, *case in cases
        for arch in archs.split()
    ]


@pytest.mark.parametrize(("arch", "steps", "operands", "mend", "warning"), for_each_arch(CASES + OVERLAPS))
def test_a_faulty_form_is_warned_of(arch, steps, operands, mend, warning):
    assert warning in said(arch, steps, operands)
    assert said(arch, steps, operands | mend) == ""


def planned_in(room, arch, steps, operands):
    """A tile that lives throughout leaves the planner only `room` bytes of vec."""
    rest = f"1x{(ARCHS[arch].memories[Space.VEC].capacity - room) // 4}xf32"
    text = kernel(f"texpands f32 -> z; {steps}; tabs z -> z", arch, **operands, z=rest)
    return warnings_of(re.sub(r" addr = %\w+", "", text))


@pytest.mark.parametrize(("arch", "steps", "operands"), [case.values[:3] for case in for_each_arch(OVERLAPS)])
def test_the_planner_chooses_no_such_overlap(arch, steps, operands):
    tiles = [
        op.tile for op in walk(ptopy.parse(kernel(steps, arch, **operands))) if isinstance(op, AllocTileOp)
    ]
    room = sum(tile.size for tile in tiles)
    assert planned_in(room, arch, steps, operands) == ""
    with pytest.raises(ptopy.CompileError, match="vec"):
        planned_in(room - tiles[-1].size, arch, steps, operands)


@pytest.mark.parametrize(
    ("length", "cols", "warning"),
    [
        (0, 256, "length 0 in src0_idx"),
        (72, 256, "length 72 in src0_idx"),
        (64, 64, "length 0 in src1_idx"),
        (5, 256, None),
        (128, 256, None),
    ],
)
def test_constant_lengths_of_a_concatenation_are_checked(length, cols, warning):
    steps = f"%n = arith.constant {4 * length} : i32; texpands i32 -> i; tconcatidx a a i i -> d"
    text = kernel(steps, "a3", a="1x128xf32", i="1x8xi32", d=f"1x{cols}xf32").replace("ins(%i32", "ins(%n")
    found = warnings_of(text)
    assert warning in found if warning else found == ""
