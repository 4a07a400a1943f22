"""Tiles go to the core that uses them, and the two Vector cores share their rows."""

import itertools
import re

import numpy as np
import pytest
from lang_mistakes import assert_refused

import ptopy.lang as pto
from ptopy.lang.fifo_plan import Crossing, plan_fifos
from ptopy.lang.row_plan import Step, plan_rows
from ptopy.target import ARCHS, Core

pytestmark = pytest.mark.filterwarnings("error")

f16, f32 = pto.f16, pto.f32
CASES = []


def kernel_of(body, target="a3"):
    @pto.jit(target=target)
    def kernel(
        a: pto.In(f16, "m", "k"),
        b: pto.In(f16, "k", "n"),
        x: pto.In(f32, "m", "n"),
        y: pto.Out(f32, "m", "n"),
    ):
        body(a, b, x, y)

    return kernel


def arrays(m=32, k=32, n=32):
    random = np.random.default_rng(0)
    a, b, x = (random.integers(-2, 3, shape) for shape in ((m, k), (k, n), (m, n)))
    return a.astype(f16), b.astype(f16), x.astype(f32)


def case(expected, *, shapes=((32, 32, 32),), splits=True):
    def register(body):
        CASES.extend(
            pytest.param(body, expected, each, splits, id=f"{body.__name__}-{each[0]}") for each in shapes
        )
        return body

    return register


ODD = ((32, 32, 32), (5, 20, 9), (41, 16, 1))


@case(lambda a, b, x: np.exp(a @ b / 8) + x, shapes=ODD)
def function_of_a_product(a, b, x, y):
    y[...] = pto.exp(a @ b / 8) + pto.load(x)


@case(lambda a, b, x: a @ b * x, shapes=[(1, 32, 32)], splits=False)
def one_row(a, b, x, y):
    y[...] = a @ b * pto.load(x)


@case(lambda a, b, x: x + 7 * a @ b)
def sum_in_vec(a, b, x, y):
    total = pto.load(x)
    for _ in pto.range(7):
        total += a @ b
    y[...] = total


@case(lambda a, b, x: 2 * (3 * a @ b) + x)
def sum_in_acc_and_then_in_vec(a, b, x, y):
    total = pto.full(y.shape, 0, f32)
    for _ in pto.range(3):
        total += a @ b
    for i in pto.range(2):
        with pto.when(i == 1):
            total *= 2
    y[...] = total + pto.load(x)


@case(lambda a, b, x: 14 * a @ b)
def sum_that_each_trip_scales(a, b, x, y):
    total = pto.full(y.shape, 0, f32)
    for _ in pto.range(3):
        total += a @ b
        total *= 2
    y[...] = total


@case(lambda a, b, x: 8 * a @ b + x)
def product_that_a_later_loop_changes(a, b, x, y):
    def double(tile):
        tile *= 2

    product = a @ b
    for _ in pto.range(3):
        double(product)
    y[...] = product + pto.load(x)


@case(lambda a, b, x: sum((a + i) @ b for i in range(7)), shapes=ODD[:2])
def factor_that_each_trip_changes(a, b, x, y):
    left, total = pto.load(a), pto.full(y.shape, 0, f32)
    for _ in pto.range(7):
        total += left @ b
        left += 1
    y[...] = total


@case(lambda a, b, x: 3 * (a * 2) @ (b - 1).T)
def factors_that_no_trip_changes(a, b, x, y):
    left, right, total = pto.load(a) * 2, (pto.load(b) - 1).T, pto.full(y.shape, 0, f32)
    for _ in pto.range(3):
        pto.matmul(left, right, out=total, accumulate=True)
    y[...] = total


@case(lambda a, b, x: np.maximum(a @ b, 0) @ b)
def product_of_a_product(a, b, x, y):
    y[...] = pto.maximum(a @ b, 0).astype(f16) @ b


@case(lambda a, b, x: a @ b - (a @ b).max(axis=0) + (a @ b).T, splits=False)
def all_rows_at_once(a, b, x, y):
    product = (a @ b).astype(f16) @ (pto.arange(0, 32) == pto.arange(0, 32).T).astype(f16)
    y[...] = product - product.max(axis=0) + product.T


@case(lambda a, b, x: a @ b + x - x.sum(axis=0) + np.arange(len(x))[:, None], shapes=ODD[:2])
def whole_tiles_meet_halves(a, b, x, y):
    whole = pto.load(x)
    y[...] = a @ b + whole - whole.sum(axis=0) + pto.arange(0, x.shape[0]).astype(f16).T.astype(f32)


@case(lambda a, b, x: sum((a @ b) * i for i in range(7)))
def more_products_than_fifos(a, b, x, y):
    products = [a @ b for _ in range(7)]
    for i, product in enumerate(products):
        product *= i
    y[...] = sum(products)


@case(lambda a, b, x: a @ b + x, shapes=[(50, 32, 40)])
def tails_on_a_grid(a, b, x, y):
    col, row = pto.grid(2, 2, cores=3)
    rows, cols = slice(row * 32, row * 32 + 32), slice(col * 32, col * 32 + 32)
    y[rows, cols] = pto.load(a[rows]) @ pto.load(b[:, cols]) + pto.load(x[rows, cols], pad=0)


@case(lambda a, b, x: np.cumsum(np.where(x > 0, a @ b, 0), axis=1)[:, ::-1])
def ops_along_rows(a, b, x, y):
    y[...] = pto.where(pto.load(x) > 0, a @ b, 0).cumsum(axis=1)[:, ::-1]


@case(lambda a, b, x: x + (a @ b)[-1], splits=False)
def all_rows_go_into_one(a, b, x, y):
    row = pto.full(32, 0, f32)
    pto.scatter(row, pto.arange(0, 32), a @ b, axis=1)
    y[...] = pto.load(x) + row


@pytest.mark.parametrize("target", ["a3", "a5"])
@pytest.mark.parametrize(("body", "expected", "shape", "splits"), CASES)
def test_matches_numpy_and_is_proved(body, expected, shape, splits, target):
    kernel, given = kernel_of(body, target), arrays(*shape)
    np.testing.assert_allclose(kernel(*given), expected(*(each.astype(float) for each in given)), rtol=1e-6)
    proof = kernel.prove(*given)
    assert (proof.verdict, proof.between_cores) == ("proved", "proved"), proof.reasons_between_cores
    if target == "a3":
        assert ("split = 0" not in kernel.mlir(*given)) == splits


def test_loads_and_sums_that_only_products_use_stay_on_the_cube_core():
    def body(a, b, x, y):
        total = pto.full((32, 32), 0, f32)
        for start in pto.range(0, 40, 16):
            left, right = pto.load(a[:, start : start + 16]), pto.load(b.T[:, start : start + 16].T)
            assert not isinstance(left.shape[1], int)  # it is still the clipped shape
            total += left @ right
        pto.copy(total, y, relu=True)

    a, b, x = given = arrays(k=40)
    assert "vec" not in kernel_of(body).mlir(*given)
    assert kernel_of(body).mlir(*given).count("pto.tmatmul") == 2  # one makes the zeros
    np.testing.assert_array_equal(kernel_of(body)(a, b, x), np.maximum(a @ b, 0))


def test_a_module_may_multiply_what_it_loads():
    def body(a, b, x, y):
        pto.jit(entry=False)(lambda a, b, y: pto.copy(pto.load(a) @ pto.load(b), y))(a, b, y)

    a, b, x = arrays()
    np.testing.assert_array_equal(kernel_of(body)(a, b, x), a @ b)


def test_a_factor_that_no_trip_changes_is_handed_over_once():
    before, loop = kernel_of(factors_that_no_trip_changes).mlir(*arrays()).split("scf.for")
    assert (before.count("tpop_from_aiv"), loop.count("tpop_from_aiv")) == (2, 0)


@pytest.mark.parametrize("target", ["a3", "a5"])
def test_what_both_vector_cores_hold_is_stored_once(target, capsys):
    def body(a, b, x, y):
        pto.copy(a @ b * 1, y, atomic=True)
        pto.copy(pto.load(x[1]), y[1], atomic=True)
        pto.print("once")

    a, b, x = arrays()
    expected = a @ b + x * (np.arange(32) == 1)[:, None]
    np.testing.assert_array_equal(kernel_of(body, target)(a, b, x, np.zeros_like(x)), expected)
    assert capsys.readouterr().out == "once\n"


def test_each_core_updates_its_own_rows_of_an_output():
    def body(a, b, x, y):
        y[...] = pto.load(y) + a @ b

    a, b, x = arrays()
    np.testing.assert_array_equal(kernel_of(body)(a, b, x, x.copy()), a @ b + x)


@pytest.mark.parametrize("target", ["a3", "a5"])
@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize("wrapped", [lambda body: body, pto.jit(entry=False)], ids=["inline", "modules"])
def test_vector_work_beside_a_product_is_done_once(target, optimize, wrapped, capsys):
    def multiply(a, y):
        y[...] = a @ a

    def add_once(x, z):
        pto.copy(pto.load(x), z, atomic=True)
        pto.print("once")

    @pto.jit(target=target, optimize=optimize)
    def kernel(
        a: pto.In(f16, 32, 32), x: pto.In(f32, 32, 32), y: pto.Out(f32, 32, 32), z: pto.Out(f32, 32, 32)
    ):
        wrapped(multiply)(a, y)
        wrapped(add_once)(x, z)

    a, _, x = arrays()
    np.testing.assert_array_equal(kernel(a, x, z=np.ones_like(x)), [a @ a, x + 1])
    assert capsys.readouterr().out == "once\n"
    assert kernel.check(a, x).findings == []


@pytest.mark.parametrize("read", [pto.load, lambda y: y[0, 0]])
def test_cores_that_meet_in_a_tensor_with_no_hand_over_are_warned_of(read):
    def body(a, b, x, y):
        y[...] = a @ b
        pto.print(pto.load(x) * read(y))

    with pytest.warns(UserWarning, match=r"test_handover.py:\d+:\d+: warning: different cores may touch"):
        assert "race" in [each.kind for each in kernel_of(body).check(*arrays()).errors]


@pytest.mark.parametrize("make", [lambda: pto.tile((32, 32), f32), lambda: pto.full((32, 32), 0, f32)])
def test_a_sum_that_is_cleared_for_each_turn_stays_in_acc(make):
    @pto.jit
    def kernel(a: pto.In(f16, 32, 32), y: pto.Out(f16, 2, 32, 32)):
        total = make()
        for turn in pto.range(2):
            total[...] = 0
            for _ in pto.range(turn + 2):
                total += a @ a
            y[turn] = total

    a = arrays()[0]
    np.testing.assert_array_equal(kernel(a), [2 * a @ a, 3 * a @ a])
    assert "tpush" not in kernel.mlir()


def test_a_fifo_on_a3_reserves_one_half():
    def body(a, b, x, y):
        queue = pto.fifo("cube", (32, 32), f32, slots=4)
        queue.push(a @ b)
        with queue.pop() as half:
            y[pto.lane() * 16 :][:16] = half

    assert re.findall(r"reserve_buffer.*size = (\d+)", kernel_of(body).mlir(*arrays())) == [str(16 * 32 * 4)]
    assert kernel_of(body).check(*arrays()).findings == []


def meets_in_a_tensor(a, b, x, y):
    y[...] = a @ b
    pto.load(y) + a @ b  # here


def meets_its_transpose(a, b, x, y):
    y[...] = (product := a @ b * 2)
    product + pto.load(y.T)  # here


def asks_for_the_lane_itself(a, b, x, y):
    tile = pto.load(x[pto.op("get_subblock_idx", result="i64")])
    a @ b + tile  # here


def mixes_lanes_in(a, b, x, y):
    tile = pto.load(x[pto.lane()])
    a @ b + tile  # here


def changes_cores_in_a_module(a, b, x, y):
    pto.jit(entry=False)(lambda a, b: pto.copy(a @ b * 2, y))(a, b)  # here


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        (meets_in_a_tensor, "nothing orders them"),
        (meets_its_transpose, "nothing orders them"),
        (asks_for_the_lane_itself, "both by hand and through the compiler"),
        (mixes_lanes_in, "both by hand and through the compiler"),
        (changes_cores_in_a_module, "cannot change cores in a kernel module"),
    ],
)
def test_mistake(body, phrase):
    assert_refused(lambda: kernel_of(body).cpp(*arrays()), phrase)


def test_python_that_differs_between_traces_is_refused():
    turns = itertools.count()

    @pto.jit
    def kernel(a: pto.In(f16, 32, 32), y: pto.Out(f32, 32, 32)):
        product = a @ a * 2
        y[...] = product * 3 if next(turns) else product  # here

    assert_refused(kernel.cpp, "does not do the same each time")


def test_a_whole_tile_keeps_what_it_comes_from_whole():
    steps = [Step([], "p", 16), Step([], "x"), Step("x", "y"), Step([], "z"), Step("pyz", "r")]
    assert plan_rows(steps, []) == [16] * 5
    assert plan_rows(steps, "y") == [16, 0, 0, 16, 16]
    assert plan_rows(steps, "r") is None
    assert plan_rows([*steps, Step("r", [], 32)], []) is None


def test_slots_on_a5_fit_and_a_sender_that_nothing_holds_back_gets_credits():
    def plans(size, *senders):
        crossings = [Crossing(sender, size, "loop", "loop") for sender in senders]
        return [each[2:4] for each in plan_fifos(crossings, ARCHS["a5"], is_split=True, may_lead=True)]

    assert plans(1 << 14, Core.CUBE) == [(2, True)]
    assert plans(1 << 14, Core.CUBE, Core.VECTOR) == [(4, False), (4, False)]
    assert plans(1 << 17, Core.CUBE, Core.VECTOR) == [(1, True), (2, False)]
