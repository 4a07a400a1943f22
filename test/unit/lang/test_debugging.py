"""What a run tells of a kernel that goes wrong."""

import numpy as np
import pytest
from lang_mistakes import assert_refused

import ptopy.lang as pto

f32 = pto.f32
X = np.arange(64, dtype=f32).reshape(2, 4, 8)


def kernel_of(body):
    @pto.jit
    def kernel(x: pto.In(f32, 2, 4, 8), n: pto.i32, y: pto.Out(f32, 8)):
        body(x, n, y)

    return kernel


def test_print(capsys):
    def body(x, n, y):
        for i in pto.range(2):
            pto.print('100% "done"', i, n > i, x[0, 0, 3] / 2, None)
        pto.print("row:", pto.load(x[0, :2, :2]), "end")

    kernel_of(body)(X, 1)
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[:2] == ['100% "done" 0 1 1.500000 None', '100% "done" 1 0 1.500000 None']
    assert lines[2:] == ["row:", "0.0000 1.0000", "8.0000 9.0000", "end"]
    assert r'printf("100%% \042done\042 %ld"' in kernel_of(body).cpp()


def checks_a_number(x, n, y):
    pto.check_that(n < 4, "n is", n)  # here


def checks_a_mask(x, n, y):
    pto.check_that(pto.load(x[0, :n]) < 31)  # here


def indexes_an_inner_axis(x, n, y):
    row = x[0, n]  # here
    y[...] = pto.load(row)


def indexes_a_slice(x, n, y):
    y[0] = x[0, 0, : 8 - n][4]  # here


def starts_before_an_axis(x, n, y):
    pto.load(x[1, 3 - n : 5 - n])  # here


def indexes_a_tile(x, n, y):
    y[0] = pto.load(x[0])[0, n + 4]  # here


def gathers_beyond_a_row(x, n, y):
    pto.gather(pto.load(x[0]), pto.arange(n - 3, 8), axis=1)  # here


def multiplies_beyond_an_axis(x, n, y):
    a = x[n - 2]  # here
    pto.exp(a @ a.T)


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        (checks_a_number, "n is 4"),
        (checks_a_mask, "a check failed"),
        (indexes_an_inner_axis, "the index 4 is outside axis 1 of 'x', which has 4"),
        (indexes_a_slice, "the index 4 is outside axis 0 of 'x', which has 4"),
        (starts_before_an_axis, "a slice starts at -1, outside axis 1 of 'x'"),
        (indexes_a_tile, "the index 8 is outside axis 1 of a tile, which has 8"),
        (gathers_beyond_a_row, "the index 8 is outside axis 1 of a tile"),
    ],
)
def test_a_run_stops_at_the_line(body, phrase):
    kernel_of(body)(X, 3)
    assert_refused(lambda: kernel_of(body)(X, 4), phrase)
    assert ("trap" in kernel_of(body).cpp()) == body.__name__.startswith("checks")


def test_the_cube_core_checks_its_own_subscripts():
    assert_refused(lambda: kernel_of(multiplies_beyond_an_axis)(X, 4), "the index 2 is outside axis 0 of 'x'")


def test_a_subscript_that_is_never_used_may_be_outside():
    def body(x, n, y):
        row = x[0, n]
        with pto.when(n < 4):
            y[...] = pto.load(row)

    assert np.isnan(kernel_of(body)(X, 4)).all()


def never_zeroed(x, n, y):
    y[...] = pto.load(x[1, 0])  # it leaves numbers in the bytes of the next tile
    total = pto.tile(8, f32)
    total += 1
    y[...] = total


def half_written(x, n, y):
    total = pto.tile((2, 8), f32)
    total[0] = 1
    y[...] = total.sum(axis=0)


def half_written_over_another_tile(x, n, y):
    y[...] = pto.load(x[1]).sum(axis=0)
    half_written(x, n, y)


@pytest.mark.parametrize("body", [never_zeroed, half_written])
def test_what_was_never_written_is_nan(body):
    with pytest.warns(UserWarning, match="hold nothing yet"):
        assert np.isnan(kernel_of(body)(X, 0)).all()


@pytest.mark.parametrize("body", [never_zeroed, half_written, half_written_over_another_tile])
def test_check_finds_what_was_never_written(body):
    assert [finding.kind for finding in kernel_of(body).check().findings] == ["unwritten-read"]


@pytest.mark.parametrize("method", ["__call__", "cpp", "check", "prove", "profile"])
def test_an_error_of_a_pass_is_at_the_users_line(method):
    def body(x, n, y):
        y[...] = pto.full((512, 512), 1, f32)[0, :8]  # here

    assert_refused(lambda: getattr(kernel_of(body), method)(X, 0), "overflow")
