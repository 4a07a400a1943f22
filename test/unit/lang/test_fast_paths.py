"""The C++ keeps off the library's paths that are wrong on the NPU, which no CPU simulator takes."""

import re

import numpy as np
import pytest

import ptopy.lang as pto

pytestmark = pytest.mark.filterwarnings("error")


def compiled(body, shape, arch="a3", dtype=pto.f32):
    """The C++ of a change to one tile, whose result is NumPy's."""

    @pto.jit(target=arch)
    def kernel(x: pto.In(dtype, *shape), y: pto.Out(dtype, *shape)):
        tile = pto.load(x)
        body(tile, pto.load(x[:1]))
        y[...] = tile

    x = np.random.default_rng(0).integers(-9, 9, shape).astype(dtype)
    expected = x.copy()
    body(expected, x[:1])
    assert (kernel(x) == expected).all()
    assert kernel.check().ok
    return kernel.cpp()


def result_of(call, cpp):
    """The columns and the valid columns of the tile that the call writes."""
    name = re.search(rf"{call}\((\w+)", cpp)[1]
    alias = re.search(rf"(\w+) {name}[;(]", cpp)[1]
    fields = re.search(rf"using {alias} = Tile<(.*)>", cpp)[1].split(", ")
    return int(fields[3]), int(fields[6])


def fill(tile, row):
    tile[...] = 7


def scale_columns(tile, row):
    tile *= row


@pytest.mark.parametrize(("cols", "written"), [(50, (64, -1)), (64, (64, 64))])
def test_rows_with_gaps_are_filled_one_by_one(cols, written):
    assert result_of("TEXPANDS", compiled(fill, (8, cols))) == written


@pytest.mark.parametrize(("shape", "valid"), [((4, 2048), -1), ((256, 16), -1), ((4, 1024), 1024)])
def test_long_strides_and_many_rows_do_not_wrap(shape, valid):
    assert result_of("TCOLEXPANDMUL", compiled(scale_columns, shape))[1] == valid


def test_a_slice_keeps_its_stride_under_a_column_on_a5():
    def body(tile, row):
        tile[:, :32] = tile[:, 32:] * tile[:, :1]

    assert result_of("TROWEXPANDMUL", compiled(body, (8, 64), "a5")) == (32, -1)


def test_a_row_is_not_repeated_straight_into_part_of_a_block():
    def body(tile, row):
        tile[:, :5] = row[:, :5]

    assert result_of("TCOLEXPAND", compiled(body, (8, 64))) == (16, 5)


def test_an_odd_number_of_bytes_is_not_filled_in_place():
    def body(tile, row):
        tile[:, :5] = 3

    assert result_of("TEXPANDS", compiled(body, (8, 64), dtype=pto.i8))[0] == 32
