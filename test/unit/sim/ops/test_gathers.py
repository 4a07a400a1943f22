"""Gathers, scatters, sorts and the histogram against plain NumPy."""

import numpy as np
import pytest
from simulate import run_op, scalar, tile, view

from ptopy.diagnostics import CompileError

ARCHS = pytest.mark.parametrize("arch", ["a3", "a5"])
PATTERNS = {"P0101": [0, 2, 4, 6], "P1010": [1, 3, 5, 7], "P0001": [0, 4], "P0100": [2, 6], "P1000": [3, 7]}


def counting(rows, cols, dtype=np.float32):
    return np.arange(1, rows * cols + 1).reshape(rows, cols).astype(dtype)


def shuffled(rows, cols, dtype):
    return np.random.default_rng(0).permutation(rows * cols).reshape(rows, cols).astype(dtype)


def mask(op, pattern, axis):
    return f'pto.{op} ins(%s, {{maskPattern = #pto.mask_pattern<{pattern}>}} : $s, "{axis}") outs(%d : $d)'


INDEXED = "pto.tgather ins(%s, %i, %t : $s, $i, $t) outs(%d : $d)"


@ARCHS
def test_gather_counts_through_whole_rows(arch):
    src, idx = counting(4, 16), shuffled(4, 16, np.int32)
    out = run_op(INDEXED, arch, s=tile(src, valid=(1, 8)), i=tile(idx), t=tile(idx), d=tile(src * 0))
    assert (out["d"] == idx + 1).all()


def test_gather_outside_the_source_warns():
    idx = np.array([[0, 8, -1, 7, 1, 1, 1, 1]], np.int32)
    with pytest.warns(UserWarning, match="index 8, outside 0 to 7"):
        out = run_op(INDEXED, s=tile(counting(1, 8)), i=tile(idx), t=tile(idx), d=tile(counting(1, 8)))
    assert out["d"].tolist() == [[1, 0, 0, 8, 2, 2, 2, 2]]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_masks_pick_and_spread_along_either_axis(pattern):
    rows = PATTERNS[pattern]
    cols = [start + place for start in range(0, 32, 8) for place in rows]
    src = counting(8, 32)
    for axis, part in (("row", np.s_[:, cols]), ("col", np.s_[rows, :])):
        shape = src[part].shape  # the library writes as many rows as src has
        dst = tile(np.zeros((8, shape[1]), src.dtype), valid=shape)
        picked = run_op(mask("tgather", pattern, axis), s=tile(src), d=dst)["d"][: shape[0]]
        assert (picked == src[part]).all()
        spread = np.zeros_like(src)
        spread[part] = picked
        assert (run_op(mask("tscatter", pattern, axis), s=tile(picked), d=tile(src))["d"] == spread).all()


def test_a_mask_gather_moves_bits():
    src = counting(1, 16)
    out = run_op(mask("tgather", "P1010", "row"), s=tile(src), d=tile(np.zeros((1, 8), np.int32)))
    assert (out["d"] == src.view(np.int32)[:, 1::2]).all()


@ARCHS
def test_a_compare_gather_lists_places_and_counts_them(arch):
    src = np.array([[5, 0, 0, 7, 0, 0, 0, 1], [0, 9, 0, 0, 0, 0, 0, 0]], np.float32)
    zeros = np.zeros((2, 8), np.int32)
    out = run_op(
        "pto.tgather ins(%s, %k, %t : $s, $k, $t) outs(%d, %c : $d, $c)"
        " {cmpMode = #pto<cmp gt>, offset = 100 : i32}",
        arch,
        s=tile(src),
        k=scalar(1, "f32"),
        t=tile(np.zeros((2, 32), np.uint8)),
        d=tile(zeros),
        c=tile(zeros[:1]),
    )
    assert out["d"][:, :2].tolist() == [[100, 103], [109, 0]]
    assert out["c"][0, :2].tolist() == [2, 1]


def test_gatherb_moves_blocks():
    src, offsets = counting(2, 16), np.array([[96, 32, 0, 0, 0, 0, 0, 0]], np.uint32)
    out = run_op(
        "pto.tgatherb ins(%s, %o : $s, $o) outs(%d : $d)",
        "a5",
        s=tile(src),
        o=tile(offsets),
        d=tile(src[:1] * 0),
    )
    assert out["d"].tolist() == [[*range(25, 33), *range(9, 17)]]


@ARCHS
def test_scatter_zeroes_what_no_index_names(arch):
    idx = np.array([[15, 0, 2, 4, 6, 8, 10, 12]], np.int32)
    text = "pto.tscatter ins(%s, %i : $s, $i) outs(%d : $d)"
    out = run_op(text, arch, s=tile(counting(1, 8)), i=tile(idx), d=tile(counting(2, 8)))
    assert out["d"].tolist() == [[2, 0, 3, 0, 4, 0, 5, 0], [6, 0, 7, 0, 8, 0, 0, 1]]


ROWS = np.array([[3, 0, 5, -1, 1, 1, 2, 4]], np.int32)


@ARCHS
@pytest.mark.parametrize(
    ("policy", "firsts"),
    [
        ("zero", [25, 1, 0, 0, 9, 9, 17, 0]),
        ("clamp", [25, 1, 25, 25, 9, 9, 17, 25]),
        ("wrap", [25, 1, 9, 25, 9, 9, 17, 1]),
    ],
)
def test_mgather_by_rows(arch, policy, firsts):
    text = "pto.mgather ins(%m, %i : $m, $i) outs(%d : $d) {coalesce = #pto<coalesce row>, "
    text += f"gatherOob = #pto<gather_oob {policy}>}}"
    out = run_op(text, arch, m=view(counting(4, 8)), i=tile(ROWS), d=tile(counting(8, 8)))
    assert out["d"].tolist() == [[first and first + col for col in range(8)] for first in firsts]


def test_mgather_by_elements_into_mat():
    table, idx = counting(16, 16, np.float16), shuffled(16, 16, np.int32)
    out = run_op(
        "pto.mgather ins(%m, %i, %w : $m, $i, $w) outs(%d : $d) {coalesce = #pto<coalesce elem>}",
        m=view(table),
        i=view(idx),
        w=view(table),
        d=tile(table * 0, "mat", blayout="col_major", slayout="row_major"),
    )
    assert (out["d"] == idx + 1).all()


@ARCHS
@pytest.mark.parametrize(
    ("atomic", "firsts"),
    [("none", [9, 41, 49, 1]), ("add", [10, 83, 66, 26]), ("max", [9, 41, 49, 25]), ("min", [1, 9, 17, 1])],
)
def test_mscatter_by_rows(arch, atomic, firsts):
    text = "pto.mscatter ins(%s, %i : $s, $i) outs(%m : $m) {coalesce = #pto<coalesce row>, "
    text += f"scatterAtomicOp = #pto<scatter_atomic_op {atomic}>, scatterOob = #pto<scatter_oob skip>}}"
    out = run_op(text, arch, s=tile(counting(8, 8)), i=tile(ROWS), m=view(counting(4, 8)))
    assert out["m"][:, 0].tolist() == firsts


def test_mscatter_takes_elements_when_idx_has_their_shape():
    src, idx = counting(2, 8), shuffled(2, 8, np.int32)
    out = run_op("pto.mscatter ins(%s, %i : $s, $i) outs(%m : $m)", s=tile(src), i=tile(idx), m=view(src * 0))
    assert (out["m"].ravel()[idx] == src).all()


def records(values, indices):
    pairs = np.stack([values.view(f"u{values.itemsize}").astype(np.uint32), indices.astype(np.uint32)], -1)
    return pairs.reshape(len(values), -1).view(values.dtype)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_sort32_sorts_each_run_and_a_short_last_one(dtype):
    values, idx = shuffled(2, 48, dtype) // 3, np.arange(48, dtype=np.uint32)[None]
    order = [sorted(range(48), key=lambda i, row=row: (i // 32, -row[i], i)) for row in values]
    wanted = records(np.take_along_axis(values, np.array(order), 1), np.array(order))
    text = "pto.tsort32 ins(%s, %i, %t : $s, $i, $t) outs(%d : $d)"
    whole_runs = np.zeros((2, wanted.shape[1] * 64 // 48), dtype)
    out = run_op(text, s=tile(values), i=tile(idx), t=tile(whole_runs), d=tile(whole_runs))
    assert out["d"][:, : wanted.shape[1]].tobytes() == wanted.tobytes()


def test_sort32_needs_room_for_its_records():
    values = counting(1, 32)
    with pytest.raises(CompileError, match="rows of 64 elements, but dst has 32"):
        run_op(
            "pto.tsort32 ins(%s, %i : $s, $i) outs(%d : $d)",
            s=tile(values),
            i=tile(values.astype(np.uint32)),
            d=tile(values),
        )


def descending(values):
    ordered = -np.sort(-values)
    return records(ordered, ordered + 1000)


def test_mrgsort_merges_every_four_blocks():
    values = shuffled(8, 32, np.float32)
    src = descending(values).reshape(1, -1)
    text = "pto.tmrgsort ins(%s, %n : $s, $n) outs(%d : $d)"
    out = run_op(text, s=tile(src), n=scalar(64, "i32"), d=tile(src * 0))
    assert out["d"].tobytes() == descending(values.reshape(2, -1)).tobytes()


@pytest.mark.parametrize(
    ("exhausted", "taken"), [("false", [9, 8, 7, 6, 5, 3, 2, 1]), ("true", [9, 8, 7, 6, 5])]
)
def test_mrgsort_merges_tiles(exhausted, taken):
    a, b = (descending(np.array([row], np.float32)) for row in ([9, 7, 6, 5], [8, 3, 2, 1]))
    out = run_op(
        f"""%counts = arith.constant dense<0> : vector<4xi16>
        pto.tmrgsort ins(%a, %b no_tmp {{exhausted = {exhausted}}} : $a, $b)
            outs(%d, %counts : $d, vector<4xi16>)""",
        a=tile(a),
        b=tile(b),
        d=tile(np.zeros((1, 16), np.float32)),
    )
    assert out["d"][0, : 2 * len(taken) : 2].tolist() == taken
    assert np.isnan(out["d"][0, 2 * len(taken) :]).all()  # what tmp held


@pytest.mark.parametrize(("dtype", "byte"), [(np.uint16, 0), (np.uint16, 1), (np.uint32, 1), (np.uint32, 3)])
def test_histogram_counts_one_byte_under_the_higher_ones(dtype, byte):
    size = np.dtype(dtype).itemsize
    digits = np.random.default_rng(0).integers(0, 3, (32, 32, size), np.uint8)
    ones = np.ones((32, 1) if size == 2 else (max(3 - byte, 1), 32), np.uint8)
    out = run_op(
        f"pto.thistogram ins(%s, %i : $s, $i) outs(%d : $d) {{byte = {byte} : i32}}",
        "a5",
        s=tile(digits.view(dtype)[..., 0]),
        i=tile(ones, blayout="col_major" if size == 2 else "row_major"),
        d=tile(np.zeros((32, 256), np.uint32)),
    )
    counted = (digits[..., byte + 1 :] == 1).all(axis=-1)
    assert (out["d"] == (counted[..., None] & (digits[..., byte, None] <= np.arange(256))).sum(axis=1)).all()
