import runpy

import numpy as np
import pytest
from paths import EXAMPLES

import ptopy.lang as pto
from ptopy import CompileError

Matrix = (pto.f32, "rows", "cols")
X = np.arange(5 * 24, dtype=np.float32).reshape(5, 24)


@pytest.mark.parametrize(("rows", "cols"), [(6, 128), (1, 1), (3, 300)])
def test_the_examples_match_numpy_and_are_proved(rows, cols):
    example = runpy.run_path(str(EXAMPLES / "thread_grids.py"))
    example["main"](rows, cols)
    assert example["row_copy"].prove(rows=rows, cols=cols).verdict == "proved"
    assert example["core_scale"].prove(n=rows * cols).verdict == "proved"


def kernel_of(body):
    @pto.jit(target="a5")
    def kernel(x: pto.In(*Matrix), y: pto.Out(*Matrix)):
        body(x, y)

    return kernel


@pytest.mark.parametrize("threads", [1, 7, (8, 3), (4, 2, 3), 2048])
def test_a_parallel_loop_reaches_each_point_once(threads):
    def body(x, y):
        with pto.simt(threads):
            for row, col in pto.parallel(*x.shape):
                y[row, col] = x[row, col] + 1

    kernel = kernel_of(body)
    np.testing.assert_array_equal(kernel(X), X + 1)
    assert kernel.prove(X).verdict == "proved"


def test_each_axis_has_its_index_and_its_extent():
    def body(x, y):
        with pto.simt((8, 3, 5)) as (tx, ty, tz):
            y[tz, ty * tx.extent + tx] = tx + 10 * ty + 100 * tz + 1000 * tz.extent

    rows, cols = np.indices(X.shape)
    np.testing.assert_array_equal(kernel_of(body)(X), cols % 8 + 10 * (cols // 8) + 100 * rows + 5000)


def test_a_thread_has_functions_of_its_numbers():
    def body(x, y):
        with pto.simt():
            for row, col in pto.parallel(*x.shape):
                y[row, col] = pto.exp(pto.rsqrt(x[row, col] + 1)) + pto.log(pto.sqrt(x[row, col] + 1))

    np.testing.assert_allclose(kernel_of(body)(X), np.exp((X + 1) ** -0.5) + np.log(X + 1) / 2, rtol=1e-6)


def reversal(syncs):
    def body(x, y):
        staged = pto.tile(24, pto.f32)
        with pto.simt(24) as thread:
            staged[0, thread] = x[0, thread]
            if syncs:
                pto.sync_threads()
            y[0, thread] = staged[0, 23 - thread]

    return kernel_of(body)


def test_threads_meet_in_a_tile():
    np.testing.assert_array_equal(reversal(True)(X)[0], X[0, ::-1])
    assert reversal(True).prove(X).verdict == "proved"


def test_a_missing_barrier_is_found_at_its_line():
    [race] = reversal(False).check(X).errors
    assert race.kind == "race" and "test_threads.py" in str(race)
    assert reversal(False).prove(X).verdict == "refuted"


def test_stores_that_data_may_make_differ_are_never_proved():
    def body(x, y):
        with pto.simt(2) as thread:
            y[0, 0] = x[0, thread] * 0.0

    assert kernel_of(body).prove(X).verdict != "proved"


def test_an_address_from_data_is_never_proved():
    @pto.jit(target="a5")
    def scatter(places: pto.In(pto.i32, 8), y: pto.Out(pto.f32, 8)):
        with pto.simt(8) as thread:
            y[places[thread]] = 1.0

    assert scatter.prove().verdict != "proved"


@pytest.mark.parametrize("load", ["load_scalar", "ld_dev"])
def test_an_address_from_what_the_core_loads_is_never_proved(load):
    @pto.jit(target="a5")
    def kernel(key: pto.In(pto.i32, 8), y: pto.Out(pto.f32, 8)):
        is_rare = pto.op(load, key, 0, value=pto.i32) == 12345
        with pto.simt(8) as thread:
            y[pto.where(is_rare, 0, thread)] = thread

    assert kernel.prove().verdict != "proved"


@pto.jit(target="a5")
def picked(
    x: pto.In(pto.f32, 5, "cols"), places: pto.In(pto.i32, pto.Dynamic("n")), y: pto.Out(pto.f32, "n")
):
    row = pto.load(x[1])
    with pto.simt(4):
        for i in pto.parallel(places.shape[0]):
            y[i] = x[0, places[i]] + row[0, i]


def test_threads_take_subscripts_that_only_a_run_can_check():
    places = np.int32([3, 23, 0, 7, 7, 1])
    np.testing.assert_array_equal(picked(X, places), X[0, places] + X[1, :6])


@pytest.mark.parametrize(
    ("places", "message"),
    [([3, 24], "24 is outside axis 1 of 'x', which has 24"), ([0] * 25, "24 is outside axis 1 of a tile")],
)
def test_a_threads_index_outside_an_axis_stops_the_run(places, message):
    with pytest.raises(CompileError, match=f"test_threads.py.*the index {message}"):
        picked(X, np.int32(places))


def test_a_branch_on_data_is_never_proved():
    def body(x, y):
        with pto.simt(8) as thread, pto.when(x[0, thread] == 12345.0):
            y[0, 0] = thread

    assert kernel_of(body).prove(X).verdict != "proved"


def test_a_subkernel_with_threads_is_a_simt_block():
    @pto.subkernel("simt", threads=32)
    def double(tile):
        for row, col in pto.parallel(*tile.shape):
            tile[row, col] = 2 * tile[row, col]

    def body(x, y):
        double(tile := pto.load(x))
        y[...] = tile

    assert "pto.section.simt<<<32, 1, 1>>>" in kernel_of(body).mlir(X)
    np.testing.assert_array_equal(kernel_of(body)(X), 2 * X)


def test_a_simt_subkernel_with_no_threads_says_that_it_is_serial():
    @pto.subkernel("simt")
    def first(x, y):
        y[0, 0] = x[0, 1]

    with pytest.warns(UserWarning, match=r"test_threads.py:\d+.*the scalar unit alone"):
        assert kernel_of(first)(X)[0, 0] == 1


def nested(x, y):
    with pto.simt(2), pto.simt(2):
        pass


def tile_work(x, y):
    with pto.simt(2):
        y[...] = pto.load(x)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (nested, "do not nest"),
        (tile_work, "cannot run on threads"),
        (lambda x, y: pto.parallel(4), "needs threads"),
        (lambda x, y: pto.sync_threads(), "needs threads"),
        (lambda x, y: pto.simt((64, 64)), "1 to 2048 threads"),
        (lambda x, y: pto.simt((1, 1, 1, 1)), "1 to 3 axes"),
    ],
)
def test_a_mistake_names_the_users_file(body, message):
    with pytest.raises(CompileError, match=rf"test_threads.py:\d+.*{message}"):
        kernel_of(body).mlir(X)


def test_a3_has_no_threads():
    with pytest.raises(CompileError, match="only A5"):
        pto.jit(kernel_of(nested).__wrapped__).mlir(X)
