"""Scalar floats, bit for bit."""

import numpy as np
import pytest
from simulate import pointer, run_op, scalar

from ptopy.sim.dtypes import numpy_dtype


def stored_bits(body, dtype, **arguments):
    """Of the value %r."""
    cell = np.zeros(1, numpy_dtype(dtype))
    store = f"%c0 = arith.constant 0 : index\npto.store_scalar %r, %p[%c0] : $p, {dtype}"
    return int(run_op(f"{body}\n{store}", p=pointer(cell), **arguments)["p"].view(f"u{cell.itemsize}")[0])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("name", "bits"), [("maximumf", 0), ("minimumf", 1 << 31)])
def test_negative_zero_is_the_lesser(name, bits, order):
    x, y = (scalar(number, "f32") for number in (0.0, -0.0)[::order])
    assert stored_bits(f"%r = arith.{name} %x, %y : f32", "f32", x=x, y=y) == bits


@pytest.mark.parametrize(
    ("number", "dtype", "bits"),
    [
        (2**60 + 2**36 + 1, "f32", 0x5D800001),
        (2**60 + 2**36, "f32", 0x5D800000),
        (-(2**60) - 2**36 - 1, "f32", 0xDD800001),
        (2**30 + 2**22 + 1, "bf16", 0x4E81),
    ],
)
def test_an_integer_is_rounded_once(number, dtype, bits):
    assert stored_bits(f"%r = arith.sitofp %x : i64 to {dtype}", dtype, x=scalar(number, "i64")) == bits


@pytest.mark.parametrize(
    ("source", "dtype", "bits"), [("i32", "f32", 0x7F800001), ("i16", "f16", 0xFC21), ("i16", "bf16", 0x7F81)]
)
def test_a_nan_keeps_its_bits(source, dtype, bits):
    assert stored_bits(f"%r = arith.bitcast %x : {source} to {dtype}", dtype, x=scalar(bits, source)) == bits
    assert stored_bits(f"%r = arith.constant {bits:#x} : {dtype}", dtype) == bits
