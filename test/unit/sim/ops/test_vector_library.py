"""Where the library's Vector calls go wrong, overrun their scratch or write more than they were asked to."""

import numpy as np
import pytest
from simulate import run_op, scalar, tile
from vector_calls import findings, kernel

import ptopy
from ptopy.dialects import pto
from ptopy.dialects.pto.vector.base import VectorOp
from ptopy.dialects.utils.traversal import walk
from ptopy.sim import check

COLUMN = "16x1xf32, blayout=col_major"
MASK = "4x32xui8, valid=4x8"
LESS = "{cmpMode = #pto<cmp lt>}"
WRAP = "{satmode = #pto<saturation_mode OFF>}"


def case(arch, step, warning, operands, **mended):
    """`mended` are the operands that differ in a form that works."""
    return pytest.param(arch, step, warning, operands, mended, id=f"{arch}-{step.split()[0]}-{warning}")


def sources(shape, *names):
    return dict.fromkeys(names, shape)


@pytest.mark.parametrize(
    ("arch", "step", "warning", "operands", "mended"),
    [
        case(
            "a3",
            "tmuls a f32 -> d",
            "does nothing",
            {"a": "4x8xf32, valid=?4x?8", "d": "4x8xf32, valid=?3x?8"},
            a="4x8xf32, valid=?3x?8",
        ),
        case(
            "a3",
            "tcolexpandadd a r -> d",
            "spreads src0",
            {"a": "4x8xf32, valid=?4x?8", "r": "1x8xf32", "d": "4x8xf32, valid=?3x?8"},
            a="4x8xf32, valid=?3x?8",
        ),
        case(
            "a3",
            "trowexpandadd a b -> d",
            "one block apart",
            {**sources("4x32xf32", "a", "d"), "b": "4x16xf32, valid=4x8"},
            b="4x8xf32",
        ),
        case(
            "a3",
            "tfillpad a -> d",
            "same pad",
            {"a": "4x32xf16, valid=4x9, pad=3", "d": "4x32xf16, pad=3"},
            a="4x32xf16, valid=4x9",
        ),
        case(
            "a5",
            f"tcmp a b {LESS} -> m",
            "pitches",
            {"a": "4x64xf32", "b": "4x128xf32, valid=4x64", "m": MASK},
            b="4x64xf32",
        ),
        case(
            "a5",
            "tsel m a a t -> a",
            "wrong bits",
            {"m": "1x64xui8", "a": "1x512xi8", "t": "1x32xui8"},
            a="1x512xf16",
        ),
        case("a5", "ttri i32 -> d", "last row", {"d": "16x16xf32"}, d="16x64xf32, valid=16x16"),
        case(
            "a5", "tconcat a a -> d", "in 8 bits", {"a": "8x32xi8", "d": "8x64xi8"}, a="4x32xi8", d="4x64xi8"
        ),
        case(
            "a3",
            "tpartadd a b -> d",
            "needs one source",
            {"a": "4x8xf32, valid=?2x?8", "b": "4x8xf32, valid=?3x?8", "d": "4x8xf32"},
            b="4x8xf32",
        ),
        case(
            "a3",
            "tsort32 a i -> d",
            "leaves out the last 8",
            {"a": "1x64xf32, valid=?1x?40", "i": "1x64xui32, valid=?1x?40", "d": "1x128xf32"},
            a="1x64xf32",
            i="1x64xui32",
        ),
        case(
            "a3",
            "tgatherb a i -> d",
            "writes 64 elements",
            {"a": "1x64xf32", "i": "1x8xui32, valid=1x4", "d": "1x32xf32"},
            d="1x64xf32, valid=1x32",
        ),
        case(
            "a5",
            "tdequant a s s -> d",
            "writes 128 elements",
            {"a": "16x96xi16", "s": COLUMN, "d": "16x96xf32"},
            d="16x128xf32, valid=16x96",
        ),
        case(
            "a3", "tcvt a -> d", "does nothing for f32 to i8", {"a": "1x32xf32", "d": "1x32xi8"}, a="1x32xf16"
        ),
        case(
            "a5",
            "tgather a i -> d",
            "as 16 bits",
            {"a": "1x32xi8", "i": "1x32xi32", "d": "1x32xi8"},
            i="1x32xi16",
        ),
        # Scratch
        case(
            "a3",
            "tgather a i t -> d",
            "uses 448 bytes",
            {"a": "4x32xf16", "i": "4x16xi32", "t": "4x16xi32", "d": "4x32xf16, valid=4x16"},
            d="4x16xf16",
        ),
        case("a3", "tci i32 t -> d", "uses 2560 bytes", {"t": "1x192xf32", "d": "1x128xi32"}, t="1x640xf32"),
        case(
            "a3",
            "trowsum a t -> c",
            "512 bytes in each row",
            {"a": "16x256xf32", "t": "64x64xf32", "c": COLUMN},
            t="16x128xf32",
        ),
        case(
            "a3",
            "trem a b t -> d",
            "uses 384 bytes",
            {**sources("1x32xf32", "a", "b", "d"), "t": "2x32xf32"},
            t="2x64xf32",
        ),
        # Overlaps
        case(
            "a5",
            f"tcmps a f32 {LESS} -> m",
            "still needs",
            {"a": "4x8xf32 @0", "m": "4x64xui8, valid=4x1 @0"},
            a="4x16xf32, valid=4x8 @0",
        ),
        case(
            "a3",
            "trowprod a t -> c",
            "still needs",
            {"a": "16x8xf32 @512", "t": "16x8xf32 @0", "c": f"{COLUMN} @0"},
            c=f"{COLUMN} @64",
        ),
        case("a3", "trecip a -> d", "still needs", sources("4x8xf32 @0", "a", "d"), d="4x8xf32 @128"),
        case(
            "a3",
            "tfmod a b -> d",
            "still needs",
            {**sources("4x8xf32 @0", "b", "d"), "a": "4x8xf32"},
            d="4x8xf32 @128",
        ),
        case(
            "a5",
            "tcvt a -> d",
            "laid out otherwise",
            {"a": "4x64xf16 @0", "d": "4x64xf32 @0"},
            a="4x64xf32 @0",
            d="4x64xf16 @0",
        ),
        case(
            "a3",
            "tabs a -> d",
            "starts elsewhere",
            {"a": "4x64xf32 @256", "d": "4x64xf32 @512"},
            d="4x64xf32 @0",
        ),
        case(
            "a5",
            "tinterleave a b -> d e",
            "still needs",
            {**sources("4x8xf32 @0", "a", "d"), **sources("4x8xf32", "b", "e")},
            d="4x8xf32 @128",
        ),
    ],
)
def test_a_warning_and_its_cure(arch, step, warning, operands, mended):
    (found,) = findings(step, arch, **operands)
    assert warning in found
    assert not findings(step, arch, **operands | mended)


@pytest.mark.parametrize(
    ("arch", "step", "operands", "warning"),
    [
        ("a3", "texpands f32 -> d", {"d": "4x16xf32, valid=4x8"}, "no gap"),
        ("a3", "tcolexpandmul a r -> d", {**sources("256x8xf32", "a", "d"), "r": "1x8xf32"}, "in 8 bits"),
        (
            "a5",
            "trowexpandmul a c -> d",
            {"a": "16x32xf32, valid=16x8", "c": COLUMN, "d": "16x8xf32"},
            "pitch of dst",
        ),
        ("a3", "tadds a f32 -> d", {"a": "4x2048xf32, valid=4x128", "d": "4x128xf32"}, "one repeat"),
        ("a3", "texp a -> d", {"a": "4x2048xf32, valid=4x128", "d": "4x128xf32"}, "one repeat"),
        ("a3", "tci i32 t -> d {descending = true}", {"t": "1x192xf32", "d": "1x8xi32"}, "-(start + j)"),
    ],
)
def test_the_cpp_gets_around_a_fault_that_a_plain_call_has(arch, step, operands, warning, monkeypatch):
    assert not findings(step, arch, **operands)
    (op,) = (each for each in walk(ptopy.parse(kernel(step, arch, **operands))) if isinstance(each, VectorOp))
    monkeypatch.setattr(type(op), "passed_dst", lambda *_: None)
    monkeypatch.setattr(pto.TCiOp, "drops_scratch", lambda *_: False)
    (found,) = findings(step, arch, **operands)
    assert warning in found


@pytest.mark.parametrize(("rows", "warns"), [("%n", False), ("%a_valid_row", True)])
def test_a_guessed_valid_shape_need_not_agree_with_another(rows, warns):
    narrowed = f"pto.set_validshape %d, {rows}, %d_valid_col : !pto.tile_buf<vec, 4x8xf32, valid=?x?>"
    steps = f"%n = arith.index_cast %count : i32 to index; {narrowed}; tmuls b f32 -> d"
    text = kernel(steps, "a3", a="4x8xf32, valid=?3x?8", **sources("4x8xf32, valid=?4x?8", "b", "d"))
    found = check(text.replace("@kernel(", "@kernel(%count: i32")).findings
    assert any(each.kind != "unwritten-read" for each in found) == warns


def test_a_load_pads_the_block_that_an_equal_pad_leaves_alone():
    operands = {"source": "gm 4x9xf16", "a": "4x32xf16, valid=4x9, pad=3", "d": "4x32xf16, pad=3"}
    assert not findings("tload source -> a; flag MTE2 V; tfillpad a -> d", **operands)


NUMBERS = np.arange(64, dtype=np.float32).reshape(4, 16)
UNARY = "pto.{} ins(%a : $a) outs(%d : $d)"


def blank(rows=4, cols=16, dtype=np.float32, **options):
    return tile(np.full((rows, cols), 99, dtype), **options)


def test_an_equal_pad_keeps_the_rest_of_the_block_on_a3_only():
    operands = {"a": tile(NUMBERS, valid=(4, 5), pad=1), "d": blank(pad=1)}
    with pytest.warns(UserWarning, match="same pad"):
        found = run_op(UNARY.format("tfillpad"), **operands)["d"]
    assert (found == np.where(np.arange(16) < 8, NUMBERS, 0)).all()
    found = run_op(UNARY.format("tfillpad"), "a5", **operands)["d"]
    assert (found == np.where(np.arange(16) < 5, NUMBERS, 0)).all()


@pytest.mark.parametrize("arch", ["a3", "a5"])
def test_padding_stops_at_the_valid_rows_of_dst(arch):
    operands = {"a": tile(NUMBERS, valid=(1, 5)), "d": blank(valid=(3, 6), pad=1)}
    found = run_op(UNARY.format("tfillpad"), arch, **operands)["d"]
    assert found.tolist() == [[0, 1, 2, 3, 4] + [0] * 11, [0] * 16, [0] * 16, [99] * 16]


@pytest.mark.parametrize(("arch", "copied"), [("a3", 8), ("a5", 5)])
def test_a3_spreads_a_row_in_whole_blocks(arch, copied):
    found = run_op(
        UNARY.format("tcolexpand"), arch, a=tile(NUMBERS[:1], valid=(1, 5)), d=blank(valid=(4, 5))
    )["d"]
    assert (found == np.where(np.arange(16) < copied, NUMBERS[0], 99)).all()


@pytest.mark.parametrize(("arch", "filled"), [("a3", 4), ("a5", 3)])
def test_a3_fills_bytes_in_pairs(arch, filled):
    found = run_op(UNARY.format("texpands"), arch, a=scalar(7, "i8"), d=blank(1, 32, np.int8, valid=(1, 3)))[
        "d"
    ]
    assert found[0].tolist() == [7] * filled + [99] * (32 - filled)


def test_a5_draws_a_triangle_past_the_valid_width():
    found = run_op(UNARY.format("ttri"), "a5", a=scalar(0, "i32"), d=blank(valid=(4, 2)))["d"]
    assert found[:, :5].tolist() == [
        [1, 0, 99, 99, 99],
        [1, 1, 99, 99, 99],
        [1, 1, 1, 99, 99],
        [1, 1, 1, 1, 99],
    ]


@pytest.mark.parametrize(
    ("cols", "arch", "spoiled"), [(64, "a3", 0), (128, "a3", 7 * 128 + 64), (128, "a5", 0)]
)
def test_a_reduction_spoils_the_scratch_that_it_uses(cols, arch, spoiled):
    ones, column = tile(np.ones((8, cols), np.float32)), blank(8, 1, blayout="col_major")
    found = run_op("pto.trowsum ins(%a, %t : $a, $t) outs(%d : $d)", arch, a=ones, t=ones, d=column)
    assert (found["d"] == cols).all()
    assert np.isnan(found["t"]).sum() == spoiled


def test_a_division_in_place_on_a3_multiplies_by_the_inverse():
    line, operands = (
        "pto.tdivs ins(%a, %s : $a, $s) outs(%a : $a)",
        {"a": tile(NUMBERS), "s": scalar(3, "f32")},
    )
    by_inverse = NUMBERS * (1 / np.float32(3))
    assert (by_inverse != NUMBERS / 3).any()
    assert (run_op(line, **operands)["a"] == by_inverse).all()
    assert (run_op(line, "a5", **operands)["a"] == NUMBERS / 3).all()


def test_a3_saturates_to_i32_whatever_is_asked():
    line = f"pto.tcvt ins(%a {WRAP} : $a) outs(%d : $d)"
    found = run_op(line, a=tile(np.full((1, 8), 3e9, np.float32)), d=blank(1, 8, np.int32))["d"]
    assert (found == 2**31 - 1).all()


@pytest.mark.parametrize("cols", [16, 6])
def test_interleaving_and_back(cols):
    def part(content):
        return tile(content, valid=(4, cols))

    line = "pto.{} ins(%a, %b : $a, $b) outs(%d, %e : $d, $e)"
    outputs = {"d": blank(valid=(4, cols)), "e": blank(valid=(4, cols))}
    mixed = run_op(line.format("tinterleave"), "a5", a=part(NUMBERS), b=part(-NUMBERS), **outputs)
    row = np.hstack([mixed["d"][1, :cols], mixed["e"][1, :cols]])
    assert row.tolist() == [sign * (16 + n) for n in range(cols) for sign in (1, -1)]
    back = run_op(line.format("tdeinterleave"), "a5", a=part(mixed["d"]), b=part(mixed["e"]), **outputs)
    assert (back["d"] == np.where(np.arange(16) < cols, NUMBERS, 99)).all()
    assert (back["e"] == np.where(np.arange(16) < cols, -NUMBERS, 99)).all()


def test_one_source_is_dealt_into_two_halves():
    line = "pto.tdeinterleave ins(%a : $a) outs(%d, %e : $d, $e)"
    found = run_op(line, "a5", a=tile(NUMBERS), d=blank(4, 8), e=blank(4, 8))
    assert (found["d"] == NUMBERS[:, ::2]).all()
    assert (found["e"] == NUMBERS[:, 1::2]).all()
