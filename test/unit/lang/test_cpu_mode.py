"""Calls that the library's CPU mode lacks get another form there, which computes the same."""

import numpy as np
from library_simulator import run_on_library
from real_headers import needs_headers

import ptopy.lang as pto


@pto.jit
def sums_and_bytes(
    x: pto.In(pto.f16, 8, 32), sums: pto.Out(pto.f16, 8, 32), small: pto.Out(pto.i8, 8, 32)
) -> None:
    tile = pto.load(x[0:8])
    sums[0:8] = tile + tile.sum(axis=1)
    small[0:8] = tile.astype(pto.i8)


def test_takes_the_other_forms():
    for call in ("TROWSUM", "TCVT"):
        assert sums_and_bytes.cpp().count(f"{call}(") >= 2


@needs_headers
def test_they_match_numpy(tmp_path):
    x = np.random.default_rng(0).integers(-9, 9, (8, 32)).astype(np.float16)
    sums, small = run_on_library(sums_and_bytes, (x,), {}, tmp_path)
    np.testing.assert_array_equal(sums, x + x.sum(axis=1, keepdims=True))
    np.testing.assert_array_equal(small, x.astype(np.int8))
