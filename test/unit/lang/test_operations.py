"""Each operation gives what NumPy does, on both targets, with no warning from the simulator."""

import math

import ml_dtypes
import numpy as np
import pytest

import ptopy.lang as pto
from ptopy import CompileError

pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.parametrize("target", ["a3", "a5"])]

f16, f32, i8, i32 = pto.f16, pto.f32, pto.i8, pto.i32
RANDOM = np.random.default_rng(0)
X = RANDOM.permutation(11 * 40).reshape(11, 40).astype(f32) - 200
PLACES = np.argsort(RANDOM.random(X.shape), axis=1).astype(i32)


def kernel_of(body, like, *given, target):
    """`body` takes the tensors: the inputs, and then the output."""
    first, second, third = (pto.In(each.dtype, *each.shape) for each in (*given, X, X)[:3])

    @pto.jit(target=target)
    def kernel(a: first, b: second, c: third, y: pto.Out(like.dtype, *like.shape)):
        body(*(a, b, c)[: len(given)], y)

    return kernel, (*given, X, X)[:3]


def run(body, like, *given, target):
    kernel, arrays = kernel_of(body, like, *given, target=target)
    return kernel(*arrays, np.zeros_like(like, order="C"))


def on_tiles(function, like, *given, target):
    return run(
        lambda *all_: pto.copy(function(*map(pto.load, all_[:-1])), all_[-1]), like, *given, target=target
    )


def assert_like_numpy(function, *given, target, expected=None):
    expected = function(*given) if expected is None else expected
    np.testing.assert_array_equal(on_tiles(function, expected, *given, target=target), expected)


def test_casts_round_and_saturate(target):
    x = np.array([[-300.5, -2.5, -0.5, 0.5, 1.5, 2.5, 2.7, 126.5, 1e9]], f32)
    modes = {"nearest": np.rint, "floor": np.floor, "ceil": np.ceil, "trunc": np.trunc}
    for mode, rounded in (modes | {"away": lambda x: np.trunc(x + np.sign(x) / 2)}).items():
        for dtype in (i32, i8):
            expected = np.clip(rounded(x.astype(float)), np.iinfo(dtype).min, np.iinfo(dtype).max).astype(
                dtype
            )
            cast = lambda t: t.astype(dtype, rounding=mode, saturate=True)  # noqa: B023, E731
            assert_like_numpy(cast, x, target=target, expected=expected)
    x, expected = np.array([[2049, 1e9]], f32), np.array([[2050, 65504]], f16)
    assert_like_numpy(
        lambda t: t.astype(f16, rounding="ceil", saturate=True), x, target=target, expected=expected
    )


@pytest.mark.parametrize("dtype", [f32, f16, i8])
def test_gather_and_scatter_in_a_tile(target, dtype):
    x = (X % 100).astype(dtype)
    for axis, places in ((1, PLACES[:, :7].copy()), (0, np.argsort(X, axis=0)[:3].astype(i32))):
        expected = np.take_along_axis(x, places, axis)
        assert_like_numpy(lambda t, p: pto.gather(t, p, axis), x, places, target=target, expected=expected)  # noqa: B023
        values, expected = -expected, x.copy()
        np.put_along_axis(expected, places, values, axis)
        scattered = lambda t, p, v: pto.scatter(t, p, v, axis) or t  # noqa: B023, E731
        assert_like_numpy(scattered, x, places, values, target=target, expected=expected)


def test_a_tile_of_indices_picks_from_a_tensor(target):
    rows = np.array([7, 0, 7, 10, 2], i32)

    def gather_rows(x, rows, y):
        y[...] = pto.load(x[pto.load(rows), 3:23])

    def add_rows(x, rows, y):
        pto.copy(pto.load(x[:5]), y[pto.load(rows).T], atomic=True)

    def gather_elements(x, places, y):
        y[...] = pto.load(x[2][pto.load(places)])

    def scatter_elements(x, places, y):
        y[1][pto.load(places[0])] = pto.load(x[0])

    sums, spread = np.zeros_like(X), np.zeros_like(X)
    np.add.at(sums, rows, X[:5])
    spread[1, PLACES[0]] = X[0]
    for body, indices, expected in (
        (gather_rows, rows, X[rows, 3:23]),
        (add_rows, rows, sums),
        (gather_elements, PLACES, X[2][PLACES]),
        (scatter_elements, PLACES, spread),
    ):
        np.testing.assert_array_equal(run(body, expected, X, indices, target=target), expected, body.__name__)


@pytest.mark.parametrize("axis", [0, 1])
def test_places_of_extremes_and_running_sums(target, axis):
    for name in ("argmax", "argmin"):
        expected = getattr(X, name)(axis, keepdims=True).astype(i32)
        assert_like_numpy(lambda t: getattr(t, name)(axis), X, target=target, expected=expected)  # noqa: B023
    assert_like_numpy(lambda t: t.cumsum(axis), X, target=target)
    assert_like_numpy(lambda t: t.cumsum(axis), PLACES, target=target, expected=PLACES.cumsum(axis, i32))
    assert_like_numpy(lambda t: t.cumsum(axis), X[:, :1].copy(), target=target)


@pytest.mark.parametrize(("before", "after"), [((8, 32), (4, -1)), ((11, 40), (20, 22)), ((3, 5), (15, 1))])
def test_reshape(target, before, after):
    assert_like_numpy(lambda t: t.reshape(after), X[: before[0], : before[1]].copy(), target=target)


@pytest.mark.parametrize("part", [np.s_[:, 1::2], np.s_[1:9:3, 5:-2:4], np.s_[::-1], np.s_[:, 30:3:-7]])
def test_slices_with_a_step(target, part):
    def negated(tile):
        tile[part] = -tile[part]
        return tile

    for x in (X, X[:, :32].copy()):
        assert_like_numpy(lambda t: t[part], x, target=target)
    assert_like_numpy(negated, X, target=target, expected=negated(X.copy()))


def test_a_new_tile_can_be_filled_by_steps(target):
    def interleaved(a, b):
        both = pto.tile((11, 80), f32)
        both[:, 0::2], both[:, 1::2] = a, b
        return both

    assert_like_numpy(interleaved, X, -X, target=target, expected=np.dstack([X, -X]).reshape(11, 80))


def test_slices_of_tensors_with_a_step(target):
    def body(x, y):
        y[::2, 1::5] = pto.load(x[:6, 3:19:2])
        y[1, :11] = pto.load(x[:, 7])

    expected = np.zeros_like(X)
    expected[::2, 1::5], expected[1, :11] = X[:6, 3:19:2], X[:, 7]
    np.testing.assert_array_equal(run(body, X, X, target=target), expected)


@pytest.mark.parametrize("dtype", [i32, np.int16])
def test_bit_operators(target, dtype):
    a, b = (X * 37).astype(dtype), (PLACES % 5).astype(dtype)
    assert_like_numpy(lambda a, b: (a & 0x3F0 | ~b) ^ (a >> 3) ^ (b << 2) ^ 5, a, b, target=target)
    assert_like_numpy(lambda a, b: (a >> b) & (1 << b[:1]) | a[:, :1], a, b, target=target)
    assert_like_numpy(lambda x: (x.view(i32) & 0x7FFFFFFF).view(f32), X, target=target)


def test_division_is_exact_and_rounds_as_pythons(target):
    edges = np.array([-(2**31) + 1, -(2**24) - 1, -7, -1, 1, 3, 2**24 + 1, 2**30, 2**31 - 1], i32)
    wide = RANDOM.integers(-(2**31), 2**31, (2, 8, 81)) >> RANDOM.integers(0, 31, (2, 8, 81))
    a, b = (
        np.vstack([each.ravel(), more]).astype(i32)
        for each, more in zip(np.meshgrid(edges, edges), wide | 1, strict=True)
    )
    for function in (lambda a, b: a // b, lambda a, b: a % b, lambda a, b: a // 8 + a % 16 + a % -7):
        assert_like_numpy(function, a, b, target=target)
    for dtype in (f32, f16):
        assert_like_numpy(
            lambda a, b: a // b + a % 2.5, X.astype(dtype), (PLACES - 7.5).astype(dtype), target=target
        )


def test_masks_combine(target):
    def mask(x, places):
        return ((x > 0) & ~(places < 9) | (x[:1] < -150)) ^ (places[:, :1] == 3)

    expected = mask(X, PLACES)
    assert_like_numpy(
        lambda x, p: mask(x, p).astype(i32), X, PLACES, target=target, expected=expected.astype(i32)
    )
    chosen = lambda x, p: pto.where((p[0, 0] >= 0) & mask(x, p) | (p[0, 0] < 0), x, 0)  # noqa: E731
    assert_like_numpy(chosen, X, PLACES, target=target, expected=np.where(expected, X, 0))


def spanning(limit):
    small = np.geomspace(1e-30, limit, 1024)
    return np.concatenate([np.linspace(-limit, limit, 6144), small, -small]).astype(f32).reshape(-1, 128)


@pytest.mark.parametrize(
    ("name", "exact", "x", "tolerance"),
    [
        ("tanh", np.tanh, spanning(12), {"rtol": 5e-7}),
        ("erf", np.vectorize(math.erf), spanning(6), {"rtol": 5e-7}),
        ("sigmoid", lambda x: 1 / (1 + np.exp(-x)), spanning(80), {"rtol": 3e-7}),
        *(
            (f.__name__, f, spanning(n), {"rtol": 0, "atol": 3e-7})
            for f in (np.sin, np.cos)
            for n in (7, 1e5)
        ),
    ],
)
def test_the_stated_error(target, name, exact, x, tolerance):
    def body(x, y):
        for row in pto.range(0, x.shape[0], 16):
            y[row : row + 16] = getattr(pto, name)(pto.load(x[row : row + 16]))

    np.testing.assert_allclose(run(body, x, x, target=target), exact(x.astype(float)), **tolerance)


def test_functions_keep_their_limits_and_their_type(target):
    x = np.array([[-np.inf, -1e4, 0, 1e4, np.inf, np.nan]], f16)
    for function, expected in ((pto.tanh, [-1, 0]), (pto.erf, [-1, 0]), (pto.sigmoid, [0, 0.5])):
        expected = np.array([[expected[0], *expected, 1, 1, np.nan]], f16)
        assert_like_numpy(function, x, target=target, expected=expected)


@pytest.mark.parametrize(("shape", "count"), [((5, 40), 3), ((2, 2100), 70), ((1, 16384), 1024)])
def test_topk_of_many_rows_and_of_long_ones(target, shape, count):
    x = RANDOM.permutation(math.prod(shape)).reshape(shape).astype(f32)
    expected = np.argsort(-x)[:, :count].astype(i32)
    assert_like_numpy(lambda t: pto.topk(t, count)[1], x, target=target, expected=expected)


A, B = (RANDOM.integers(-9, 9, shape).astype(i8) for shape in ((20, 64), (64, 40)))


@pytest.mark.parametrize(("dtype", "total"), [(f16, f32), (i8, i32)])
def test_a_bias_starts_a_sum(target, dtype, total):
    def body(a, b, bias, y):
        result = pto.tile(y.shape, total, "acc")
        for k in pto.range(0, 64, 32):
            pto.matmul(a[:, k : k + 32], b[k : k + 32], out=result, accumulate=k > 0, bias=bias)
        y[...] = result

    expected = (A.astype(int) @ B + X[0]).astype(total)
    found = run(body, expected, A.astype(dtype), B.astype(dtype), X[0].astype(total), target=target)
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("dtype", [f16, i8])
def test_a_store_from_acc_dequantises(target, dtype):
    def body(a, b, words, y):
        pto.copy(a @ b, y[0], scale=words)
        pto.copy(a @ b, y[1], scale=a[0, 0] / 16, relu=True)

    scales, product = (PLACES[0] + 1) / 64, A.astype(int) @ B
    expected = np.stack([product * scales, np.maximum(product * int(A[0, 0]) / 16, 0)])
    expected = (expected if dtype is f16 else np.clip(np.rint(expected), -128, 127)).astype(dtype)
    np.testing.assert_array_equal(
        run(body, expected, A, B, pto.pack_scales(scales, dtype), target=target), expected
    )


def test_mx_products(target):
    fp8 = ml_dtypes.float8_e4m3fn

    @pto.jit(target=target)
    def kernel(
        a: pto.In(fp8, 32, 128),
        b: pto.In(fp8, 128, 64),
        a_scales: pto.In(pto.e8m0, 2, 2, 16, 2),
        b_scales: pto.In(pto.e8m0, 4, 2, 16, 2),
        y: pto.Out(f32, 32, 64),
    ):
        total = pto.full(y.shape, 0, f32)
        for k in pto.range(2):
            scales = a_scales[:, k : k + 1], b_scales[:, k : k + 1]
            total += pto.matmul(a[:, 64 * k : 64 * k + 64], b[64 * k : 64 * k + 64], scales=scales)
        y[...] = total

    a, b = (RANDOM.integers(-4, 5, (n, 128)) for n in (32, 64))
    scales = [2.0 ** RANDOM.integers(-2, 3, (n, 4)) for n in (32, 64)]
    given = a.astype(fp8), b.T.astype(fp8), *map(pto.pack_mx_scales, scales)
    if target == "a3":
        with pytest.raises(CompileError, match="on A2/A3, got f8E4M3FN"):
            kernel(*given)
        return
    np.testing.assert_array_equal(
        kernel(*given), (a * scales[0].repeat(32, 1)) @ (b * scales[1].repeat(32, 1)).T
    )
    assert kernel.check().ok


def test_any_op_by_name(target):
    def body(x, y):
        tile, lower = pto.load(x), pto.tile(x.shape, f32)
        pto.op("tlrelu", tile, 0.5, tile)
        pto.op("pto.ttri", pto.op("get_block_num"), lower, upperOrLower=0)
        pto.op("taxpy", src=lower, scalar=pto.op("tgetval", tile, 3, dst=f32), dst=tile)
        first = pto.op("subview", tile, offsets=(0, 0), sizes=(1, 48), valid_row=1, valid_col=40, result=_ROW)
        pto.op("tneg", first, first)
        pto.op("tstore", tile, y)

    expected = np.where(X > 0, X, X / 2)
    expected += np.tri(11, 40, 1) * expected[0, 3]
    expected[0] *= -1
    np.testing.assert_array_equal(run(body, X, X, target=target), expected)


_ROW = "!pto.tile_buf<vec, 1x48xf32, valid=1x40>"
