"""`tcvt` under each rounding mode, against a search among the values of the target type."""

import ml_dtypes
import numpy as np
import pytest
from simulate import run_op, tile

from ptopy.sim.dtypes import numpy_dtype

MODES = ["NONE", "RINT", "CAST_RINT", "ROUND", "FLOOR", "CEIL", "TRUNC", "ODD"]


def convert(numbers, source, target, mode="RINT", saturation="OFF", arch="a5"):
    count = len(numbers) * (2 if source.endswith("x2") else 1) // (2 if target.endswith("x2") else 1)
    src, dst = (
        np.zeros((1, 256 if name.endswith("x2") else 512), numpy_dtype(name)) for name in (source, target)
    )
    src[0, : len(numbers)] = numbers
    modes = f"rmode = #pto<round_mode {mode}>, satmode = #pto<saturation_mode {saturation}>"
    line = f"pto.tcvt ins(%a {{{modes}}} : $a) outs(%d : $d)"
    return run_op(line, arch, a=tile(src, dtype=source), d=tile(dst, dtype=target))["d"][0, :count]


def chosen(number, values, mode):
    """`values` are the type's magnitudes in order, so an even place means an even last bit."""
    size = abs(number)
    place = int(np.searchsorted(values, size, side="right")) - 1
    below, above = values[place], values[place + 1]
    tie = size - below == above - size
    nearer_above = size - below > above - size
    goes_up = {
        "ROUND": nearer_above or tie,
        "FLOOR": number < 0,
        "CEIL": number > 0,
        "TRUNC": False,
        "ODD": place % 2 == 0,
    }.get(mode, nearer_above or (tie and place % 2 == 1))
    return np.copysign(above if goes_up and size != below else below, number)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("target", ["f16", "bf16", "f8E4M3FN", "f8E5M2", "i32", "f32"])
def test_rounding(target, mode):
    dtype = numpy_dtype(target)
    values = np.arange(1000.0)
    if dtype.itemsize < 4:
        largest = np.array(ml_dtypes.finfo(dtype).max).view(f"u{dtype.itemsize}")
        values = np.arange(largest + 1, dtype=largest.dtype).view(dtype).astype(np.float64)
    places = np.r_[0:4, np.random.default_rng(1).integers(0, len(values) - 1, 40)]
    between = [values[places] + share * np.diff(values)[places] for share in (0, 0.25, 0.5, 0.75)]
    numbers = np.concatenate([*between, *(-each for each in between)])
    found = convert(numbers, "f32", target, mode).astype(np.float64)
    if mode == "NONE" or (mode == "ODD" and target != "f16"):  # the instruction lacks it
        mode = "TRUNC" if target == "i32" else "RINT"
    assert found.tolist() == [chosen(number, values, mode) for number in numbers]


@pytest.mark.parametrize(
    ("numbers", "source", "target", "mode", "plain", "saturated"),
    [
        ([300, -200, 5], "f16", "i8", "RINT", [44, 56, 5], [127, -128, 5]),
        ([300, -1], "i32", "ui8", "RINT", [44, 255], [255, 0]),
        ([2.0**31, np.nan, -np.inf], "f32", "i32", "RINT", [-(2**31), 0, 0], [2**31 - 1, 0, -(2**31)]),
        ([1e6, -np.inf], "f32", "f16", "RINT", [np.inf, -np.inf], [65504, -65504]),
        ([np.nan], "f32", "bf16", "RINT", [np.nan], [0]),
        ([np.nan, np.inf], "f16", "f32", "RINT", [np.nan, np.inf], [np.nan, np.inf]),
        ([1e6, -1e6], "f32", "f16", "FLOOR", [65504, -np.inf], [65504, -65504]),
        ([500], "f32", "f8E4M3FN", "RINT", [np.nan], [448]),
        ([2**24 + 1, -(2**24) - 1], "i32", "f32", "CEIL", [2**24 + 2, -(2**24)], [2**24 + 2, -(2**24)]),
    ],
)
def test_the_ends_of_the_range(numbers, source, target, mode, plain, saturated):
    for saturation, wanted in (("OFF", plain), ("ON", saturated)):
        found = convert(numbers, source, target, mode, saturation)
        np.testing.assert_array_equal(found.astype(np.float64), wanted)


def test_four_bit_floats_pack_the_first_value_low():
    assert convert([0.5, -6, 2.5, 100], "bf16", "!pto.f4E2M1x2").tolist() == [0xF1, 0x74]
    assert convert([0xF1], "!pto.f4E2M1x2", "bf16").tolist() == [0.5, -6]
    assert convert([0xF1], "!pto.f4E1M2x2", "bf16").tolist() == [0.25, -1.75]


def test_hif8():
    codes = np.arange(256)
    numbers = convert(codes, "!pto.hif8", "f32")
    np.testing.assert_array_equal(
        numbers[[0x01, 0x08, 0x6E, 0x6F, 0x80, 0x88]], [2**-22, 1, 2**15, np.inf, np.nan, -1]
    )
    assert (convert(numbers, "f32", "!pto.hif8", "ROUND") == codes).all()
    rounded = convert(convert([1.0625, 18, 300], "f32", "!pto.hif8", "ROUND"), "!pto.hif8", "f32")
    assert rounded.tolist() == [1.125, 20, 256]
