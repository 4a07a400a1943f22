"""The Vector ops whose result has another shape than their sources, or that have no source."""

import math
import operator

import ml_dtypes
import numpy as np
import pytest
from simulate import run_op, scalar, tile, view

from ptopy import CompileError

DATA = (np.random.default_rng(7).permutation(128).reshape(8, 16).astype(np.float32) - 63.5) / 32
ONE_SOURCE = "pto.{} ins(%a : $a) outs(%d : $d)"
TWO_SOURCES = "pto.{} ins(%a, %b : $a, $b) outs(%d : $d)"


def blank(rows, cols, dtype=np.float32, **options):
    return tile(np.full((rows, cols), 99, dtype), **options)


REDUCTIONS = {
    "sum": sum,
    "prod": math.prod,
    "max": max,
    "min": min,
    "argmax": lambda line: line.index(max(line)),
    "argmin": lambda line: line.index(min(line)),
}


@pytest.mark.parametrize("name", REDUCTIONS)
def test_reductions_see_only_the_valid_part(name):
    source, dtype = tile(DATA, valid=(5, 11)), np.int32 if "arg" in name else np.float32
    column = blank(8, 1, dtype, valid=(5, 1), blayout="col_major")
    found = run_op(ONE_SOURCE.format(f"trow{name}"), a=source, d=column)["d"][:, 0]
    np.testing.assert_allclose(found, [*map(REDUCTIONS[name], DATA[:5, :11].tolist()), 99, 99, 99], rtol=1e-5)
    found = run_op(ONE_SOURCE.format(f"tcol{name}"), "a5", a=source, d=blank(1, 16, dtype, valid=(1, 11)))[
        "d"
    ][0]
    np.testing.assert_allclose(
        found, [*map(REDUCTIONS[name], DATA[:5, :11].T.tolist()), *[99] * 5], rtol=1e-5
    )


def test_an_idle_op_changes_nothing():
    column = blank(8, 1, valid=(0, 0), blayout="col_major")
    assert (run_op(ONE_SOURCE.format("trowmax"), a=tile(DATA, valid=(0, 0)), d=column)["d"] == 99).all()


def test_expansions():
    column = tile(DATA[:, :1].copy(), blayout="col_major")
    assert (run_op(ONE_SOURCE.format("trowexpand"), a=column, d=blank(8, 16))["d"] == DATA[:, :1]).all()
    assert (run_op(ONE_SOURCE.format("tcolexpand"), a=tile(DATA[:1]), d=blank(8, 16))["d"] == DATA[:1]).all()


COMBINATIONS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "max": np.maximum,
    "min": np.minimum,
    "expdif": lambda a, b: np.exp(a - b),
}


@pytest.mark.parametrize("name", COMBINATIONS)
def test_combining_with_a_spread_source(name):
    whole, column = tile(DATA), tile(DATA[:, 3:4].copy(), blayout="col_major")
    block, blocks = tile(DATA[::-1, :8].copy()), np.tile(DATA[::-1, :8], 2)
    for line, a, b, lhs, rhs in (
        ("row", whole, column, DATA, DATA[:, 3:4]),
        ("row", column, whole, DATA[:, 3:4], DATA),
        ("row", whole, block, DATA, blocks),
        ("row", block, whole, blocks, DATA),
        ("col", whole, tile(DATA[2:3]), DATA, DATA[2:3]),
    ):
        found = run_op(TWO_SOURCES.format(f"t{line}expand{name}"), a=a, b=b, d=blank(8, 16))["d"]
        np.testing.assert_allclose(found, COMBINATIONS[name](lhs, rhs), rtol=1e-6)


def test_a_constant_fills_the_valid_part_in_vec_and_all_of_mat():
    line, half = ONE_SOURCE.format("texpands"), scalar(0.5, "f32")
    assert (run_op(line, a=half, d=blank(2, 8, valid=(1, 3)))["d"] == 0.5).sum() == 3
    in_mat = blank(16, 16, space="mat", valid=(1, 3), blayout="col_major", slayout="row_major")
    assert (run_op(line, a=half, d=in_mat)["d"] == 0.5).all()


@pytest.mark.parametrize(
    ("dtype", "pads"),
    [
        (np.float32, [0, np.inf, -np.inf]),
        (ml_dtypes.bfloat16, [0, np.inf, -np.inf]),
        (ml_dtypes.float8_e4m3fn, [0, 448, -448]),
        (np.int16, [0, 32767, -32768]),
        (np.uint8, [0, 255, 0]),
    ],
)
def test_padding_a_larger_tile(dtype, pads):
    source = tile(np.ones((2, 32), dtype), valid=(1, 5))
    for pad, value in enumerate(pads, 1):
        wanted = np.full((3, 64), value, np.float32)
        wanted[0, :5] = 1
        found = run_op(ONE_SOURCE.format("tfillpad"), "a5", a=source, d=blank(3, 64, dtype, pad=pad))["d"]
        assert (found.astype(np.float32) == wanted).all()


@pytest.mark.parametrize(("descending", "wanted"), [("false", [2, 3, 4, 5]), ("true", [2, 1, 0, -1])])
def test_sequences(descending, wanted):
    line = f"pto.tci ins(%a : $a) outs(%d : $d) {{descending = {descending}}}"
    found = run_op(line, a=scalar(2, "i32"), d=blank(1, 8, np.int32, valid=(1, 4)))["d"]
    assert found.tolist() == [wanted + [99] * 4]


@pytest.mark.parametrize(("upper", "triangle"), [(0, np.tril), (1, np.triu)])
@pytest.mark.parametrize("diagonal", [-2, 0, 3])
def test_triangles(upper, triangle, diagonal):
    line = f"pto.ttri ins(%a {{upperOrLower = {upper} : i32}} : $a) outs(%d : $d)"
    found = run_op(line, a=scalar(diagonal, "i32"), d=blank(8, 16))["d"]
    assert (found == triangle(np.ones((8, 16)), diagonal)).all()


def random_words(word, counter, shape):
    line = "pto.trandom ins(%w, %w, %c, %w, %w, %w : i32, i32, i32, i32, i32, i32) outs(%d : $d)"
    return run_op(line, "a5", w=scalar(word, "i32"), c=scalar(counter, "i32"), d=blank(*shape, np.uint32))[
        "d"
    ]


def test_random_bits_are_philox():
    """The known answers that come with the generator's paper."""
    assert random_words(0, 0, (1, 8))[0, :4].tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    assert random_words(-1, -1, (1, 8))[0, :4].tolist() == [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]


def test_random_rows_continue_the_counter():
    assert (random_words(0, 0, (2, 256))[1] == random_words(0, 64, (1, 256))[0]).all()


def test_concatenation():
    a, b = tile(DATA, valid=(8, 3)), tile(-DATA, valid=(8, 9))
    found = run_op(TWO_SOURCES.format("tconcat"), a=a, b=b, d=blank(8, 16, valid=(8, 12)))["d"]
    assert (found == np.hstack([DATA[:, :3], -DATA[:, :9], np.full((8, 4), 99)])).all()


def test_concatenation_by_lengths_in_bytes_of_an_index():
    ones, lengths = np.ones((2, 8), np.float32), np.array([[4] * 8, [24] * 8], np.int32)
    found = run_op(
        "pto.tconcatidx ins(%a, %b, %i, %i : $a, $b, $i, $i) outs(%d : $d)",
        a=tile(ones),
        b=tile(2 * ones),
        i=tile(lengths),
        d=blank(2, 8),
    )["d"]
    assert found.tolist() == [[1, 2] + [99] * 6, [1] * 6 + [2, 2]]


def test_transposition():
    found = run_op(ONE_SOURCE.format("ttrans"), a=tile(DATA, valid=(5, 16)), d=blank(16, 8, valid=(16, 5)))[
        "d"
    ]
    assert (found[:, :5] == DATA[:5].T).all()
    assert (found[:, 5:] == 99).all()


def test_single_elements_are_counted_over_whole_rows():
    found = run_op(
        """%v = pto.tgetval ins(%a, %i : $a, index) outs : f32
        pto.tsetval ins(%i, %v : index, f32) outs(%d : $d)""",
        a=tile(DATA, valid=(8, 4)),
        i=scalar(18, "index"),
        d=blank(4, 8),
    )["d"]
    assert found[2, 2] == DATA[1, 2]
    assert (found == 99).sum() == 31


def test_printing(capsys):
    run_op(
        """pto.tprint ins(%a : $a) {printFormat = #pto<print_format width8_precision2>}
        pto.tprint ins(%g : $g)
        pto.print ins("100%% is %#lx", %s : i32)""",
        a=tile(np.full((1, 8), 1.5, np.float32), valid=(1, 2)),
        g=view(np.array([[1], [2]], np.int32)),
        s=scalar(-1, "i32"),
    )
    assert capsys.readouterr().out == "    1.50     1.50\n       1\n       2\n100% is 0xffffffff"


def test_a_trap_is_an_error():
    with pytest.raises(CompileError, match="stopped the kernel"):
        run_op("pto.trap")


@pytest.mark.parametrize(("is_binary", "total"), [("false", 2**24 + 4), ("true", 2**24 + 6)])
def test_a5_sums_a_column_in_pairs_if_asked(is_binary, total):
    """A lone 1 is lost beside 2^24."""
    source = np.tile(np.array([[2**24], [0], [1], [1], [4]], "f4"), 8)
    tiles = {"a": tile(source), "t": tile(np.zeros((2, 8), "f4")), "d": tile(np.zeros((1, 8), "f4"))}
    line = f"pto.tcolsum ins(%a, %t {{isBinary = {is_binary}}} : $a, $t) outs(%d : $d)"
    assert run_op(line, "a5", **tiles)["d"].tolist() == [[total] * 8]
