"""`astype` gives NumPy's result, by steps that the library has."""

from itertools import permutations

import numpy as np
import pytest

import ptopy.lang as pto
from ptopy import CompileError

# A step that the library lacks draws a warning.
pytestmark = pytest.mark.filterwarnings("error")

TYPES = [pto.f32, pto.f16, pto.bf16, pto.i32, np.int16, pto.i8, np.uint8]
# Among them, values that an early rounding to f16 or bf16 would move to the next integer.
VALUES = np.array([0, 0.5, 1, 2.9999, 126.99, 127, 255, 257, 2049, 32767, 65504, 2**24 + 1])


def converter(source, target, arch):
    @pto.jit(target=arch)
    def kernel(x: pto.In(source, "n"), y: pto.Out(target, "n")):
        y[...] = pto.load(x).astype(target)

    return kernel


def limits(dtype):
    if np.dtype(dtype).kind in "iu":
        return np.iinfo(dtype).min, np.iinfo(dtype).max
    return -65504, 65504


@pytest.mark.parametrize("arch", ["a3", "a5"])
def test_each_pair_of_types_converts_as_in_numpy(arch):
    for source, target in permutations(TYPES, 2):
        values = np.concatenate([VALUES, -VALUES])
        x = values[(limits(source)[0] <= values) & (values <= limits(source)[1])].astype(source)
        x = x[(limits(target)[0] <= x.astype(float)) & (x.astype(float) <= limits(target)[1])]
        found, expected = converter(source, target, arch)(x), x.astype(float).astype(target)
        assert found.tolist() == expected.tolist(), (source, target)


def test_a_type_that_nothing_converts_to_is_refused():
    with pytest.raises(CompileError, match="A2/A3 cannot convert f32 to ui32"):
        converter(pto.f32, np.uint32, "a3").cpp(n=8)


def test_an_odd_number_of_bytes_moves_without_the_ops_that_copy_pairs():
    @pto.jit
    def kernel(x: pto.In(pto.i8, 4, 64), y: pto.Out(pto.i8, 4, 64)):
        tile = pto.load(x)
        tile[:3, 32:37] = pto.load(x[1:, :5])
        y[...] = tile

    x = np.arange(-128, 128, dtype=np.int8).reshape(4, 64)
    expected = x.copy()
    expected[:3, 32:37] = x[1:, :5]
    assert (kernel(x) == expected).all()
    assert not {"pto.tinsert", "pto.textract"} & set(kernel.mlir().split())
