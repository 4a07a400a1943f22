"""Sizes, strides, counts and loops that are known only at run time."""

import numpy as np
import pytest
from lang_mistakes import assert_refused

import ptopy.lang as pto
from ptopy import CompileError

pytestmark = pytest.mark.filterwarnings("error")

f32, i32 = pto.f32, pto.i32
X = np.random.default_rng(0).integers(-9, 10, (40, 48)).astype(f32)
Matrix = (f32, pto.Dynamic("rows"), pto.Dynamic("cols", most=64))


@pto.jit
def centred(x: pto.In(*Matrix), y: pto.Out(*Matrix), *, cores=None):
    first = pto.grid(pto.ceildiv(x.shape[0], 8), cores=cores) * 8
    tile = pto.load(x[first : first + 8])
    y[first : first + 8] = tile - tile.max(axis=1) + tile.min(axis=0)  # no block's slice is empty


@pytest.mark.parametrize("cores", [None, 2])
def test_one_kernel_serves_every_size(cores):
    for x in (X[:1, :1], X[:19, :33], X):
        parts = np.split(x, range(8, len(x), 8))
        expected = np.vstack([each - each.max(axis=1, keepdims=True) + each.min(axis=0) for each in parts])
        np.testing.assert_array_equal(centred(x, cores=cores), expected)
        assert centred.cpp(x, cores=cores) == centred.cpp(cores=cores)
    assert centred.check(X, cores=cores).ok
    proof = centred.prove(cores=cores)
    assert proof.ok and "1 <= %cols <= 64" in proof.assumptions


def test_the_launch_is_a_formula_until_the_sizes_are_known():
    launch = centred.launch()
    assert str(launch.blocks) == "(rows + 7) // 8"
    assert [(each.name, each.role) for each in launch.parameters[2:]] == [("rows", "size"), ("cols", "size")]
    assert launch.at(rows=19).at(cols=5) == centred.launch(X[:19, :5])
    known = launch.at(rows=19, cols=5)
    assert (known.blocks, known.parameters[0].shape, known.parameters[2].value) == (3, (19, 5), 19)
    assert "int64_t rows, int64_t cols)" in centred.cpp()
    assert "is declared to be at most 64" in centred.cpp()


def test_a_grid_and_a_workspace_may_follow_from_scalars_and_be_per_core():
    @pto.jit
    def kernel(n: i32, y: pto.Out(i32, 6, 5, 8), *, cores=None):
        col, row = pto.grid(n, pto.minimum(n + 1, 6), cores=cores)
        scratch = pto.workspace((n, 8), i32)
        scratch[col] = pto.full(8, 10 * row + col, i32)
        y[row, col] = pto.load(scratch[col])

    for cores, blocks in ((None, 12), (5, 5)):
        assert kernel.launch(3, cores=cores).parameters[-1].shape == (blocks, 3, 8)
        assert kernel(3, cores=cores)[:4, :3, 0].tolist() == [
            [10 * r + c for c in range(3)] for r in range(4)
        ]
    assert kernel.prove().ok


Strided = {"strides": (pto.Dynamic("down"), "across")}


@pto.jit
def doubled(x: pto.In(f32, "m", "n", **Strided), y: pto.Out(f32, "m", "n", strides=("pitch", "step"))):
    y[...] = pto.load(x) * 2


@pytest.mark.parametrize(
    "part", [np.s_[3:9, 5:25], np.s_[::5, ::3], np.s_[:3, ::7], np.s_[:1, ::2], np.s_[:, 4:5]]
)
def test_strided_arrays_are_used_where_they_lie(part):
    y, expected = np.zeros_like(X), np.zeros_like(X)
    expected[part] = 2 * X[part]
    doubled(X[part], y[part])
    np.testing.assert_array_equal(y, expected)
    np.testing.assert_array_equal(doubled(X[part].T), expected[part].T)
    assert doubled.check(X[part], y[part]).ok


def test_a_dynamic_pitch_is_held_against_the_limit_of_a_load_into_mat():
    @pto.jit
    def kernel(a: pto.In(pto.f16, 16, pto.Dynamic("n")), y: pto.Out(f32, 16, 16)):
        y[...] = a[:, :16] @ a[:, :16]

    assert (kernel(np.ones((16, 65535), pto.f16)) == 16).all()
    with pytest.raises(CompileError, match="those of 'a' are 65536 apart"):
        kernel(np.ones((16, 65536), pto.f16))
    assert "trap" in kernel.cpp()


@pto.jit
def collatz(start: i32, y: pto.Out(i32, 2), mean: pto.Out(f32, 1)):
    number, steps, total, seen = pto.var(start), pto.var(0), pto.var(0.0), pto.var(False)
    while number != 1:
        with pto.when(number % 2 == 0):
            number //= 2
        with pto.otherwise():
            number[...] = 3 * number + 1
        for _ in pto.range(2):
            total += number / 2
        seen |= number == 16
        steps += 1
    y[0], y[1], mean[0] = steps, seen, total / pto.maximum(steps, 1)


def test_loops_carry_variables():
    assert [each.tolist() for each in collatz(6)] == [[8, 1], [49 / 8]]
    assert [each.tolist() for each in collatz(1)] == [[0, 0], [0]]
    text = collatz.mlir()
    assert "scf.while" in text and "iter_args" in text and "memref" not in text
    assert "while" in collatz.cpp()


@pytest.mark.parametrize("target", ["a3", "a5"])
def test_each_core_carries_the_variables_that_it_needs(target):
    @pto.jit(target=target)
    def kernel(x: pto.In(f32, 40, 48), y: pto.Out(f32, 32, 32)):
        start, factor, total = pto.var(0), pto.var(1.0), pto.full((32, 32), 1, f32)
        while start < 40:
            total += x[:32, start : start + 16] @ x[start : start + 16, :32] * factor
            factor += pto.load(x[0])[0, 1]
            start += 16
        y[...] = total

    padded = np.pad(X, ((0, 8), (0, 0)))
    parts = (X[:32, 16 * i :][:, :16] @ padded[16 * i :][:16, :32] * (1 + i * X[0, 1]) for i in range(3))
    np.testing.assert_array_equal(kernel(X), 1 + sum(parts))
    assert kernel.check().ok


def test_a_value_that_is_read_from_a_variable_does_not_change_with_it():
    @pto.jit
    def kernel(x: pto.In(f32, 40, 48), y: pto.Out(f32, 48)):
        row = pto.var(2)
        before, part = row * 2, x[row]
        row += 5
        y[...] = pto.load(part) + before + 100 * row

    np.testing.assert_array_equal(kernel(X), X[2] + 704)


def size_and_constant(x: pto.In(f32, pto.Dynamic("n")), *, n=3): ...  # here


@pytest.mark.parametrize(
    ("action", "phrase"),
    [
        (lambda: centred(np.ones((3, 65), f32)), "at most 64, got 65"),  # here
        (lambda: centred.check(), "needs a value for 'rows'"),  # here
        (lambda: centred.launch().at(rows=10**6), "at most 65535 blocks"),  # here
        (lambda: centred.launch().at(length=3), "no dynamic size or scalar 'length'"),  # here
        (lambda: doubled(X[::-1]), "run backwards"),  # here
        (lambda: doubled(np.broadcast_to(X[0], (4, 48))), "overlap"),  # here
        (lambda: doubled(X, across=2), "the stride 2"),  # here
        (lambda: pto.In(f32, 4, 4, strides=(4,)), "expected 2 strides"),  # here
        (lambda: pto.jit(size_and_constant), "both a size and a compile-time parameter"),
    ],
)
def test_mistake(action, phrase):
    assert_refused(action, phrase)


def test_an_output_is_not_made_with_strides_that_overlap():
    @pto.jit
    def widen(x: pto.In(pto.f32, 4, 8, strides=("s", 1)), y: pto.Out(pto.f32, 4, 16, strides=("s", 1))):
        y[:, :8] = y[:, 8:] = pto.load(x)

    wide = np.arange(64, dtype=np.float32).reshape(4, 16)
    np.testing.assert_array_equal(widen(wide[:, :8]), np.tile(wide[:, :8], 2))
    with pytest.raises(CompileError, match=r"test_dynamic.py.*the elements of 'y' would overlap"):
        widen(wide[:, :8].copy())
