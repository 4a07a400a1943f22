import array
import gc
import sys
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

import ptopy.lang as pto
from ptopy import CompileError
from ptopy.lang.foreign import _Lent, as_array


class Tensor:
    """Of a library that NumPy knows only through DLPack."""

    __module__ = "tensors.core"

    def __init__(self, source, device=1):
        self.source, self.device = source, device

    def __dlpack__(self, **_):
        return self.source.__dlpack__()

    def __dlpack_device__(self):
        return self.device, 0


@pytest.fixture(autouse=True)
def library(monkeypatch):
    monkeypatch.setitem(sys.modules, "tensors", SimpleNamespace(from_dlpack=Tensor))


def tensor_of(values):
    return Tensor(_Lent(values, 4) if values.dtype == pto.bf16 else values)


def doubling(dtype):
    @pto.jit
    def double(x: pto.In(dtype, "rows", 16), y: pto.Out(dtype, "rows", 16)):
        y[...] = (2 * pto.load(x).astype(pto.f32)).astype(dtype)

    return double


@pytest.mark.parametrize("dtype", [pto.f16, pto.bf16, pto.f32, pto.i32])
def test_a_result_comes_back_in_the_library_of_the_input(dtype):
    x = np.arange(64).reshape(16, 4).astype(dtype).T  # not contiguous
    result = doubling(dtype)(tensor_of(x))
    assert isinstance(result, Tensor)
    found = as_array("result", result)
    assert found.dtype == dtype and (found == x + x).all()


def test_a_given_output_is_written_in_place():
    x, y = np.ones((2, 16), pto.bf16), np.zeros((2, 16), pto.bf16)
    given = tensor_of(y)
    assert doubling(pto.bf16)(x, y=given) is given
    assert (y == 2).all()


def test_a_buffer_is_an_array():
    x = memoryview(array.array("f", range(32))).cast("B").cast("f", (2, 16))
    np.testing.assert_array_equal(doubling(pto.f32)(x), 2 * np.arange(32).reshape(2, 16))


def test_an_array_keeps_its_tensor_alive_and_no_longer():
    source = np.ones(4)
    alive, borrowed = weakref.ref(source), as_array("x", Tensor(source))
    del source
    gc.collect()
    assert alive() is not None and borrowed.sum() == 4
    del borrowed
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize(
    ("tensor", "message"),
    [
        (Tensor(np.ones((2, 16), "f4"), device=2), "not on the CPU"),
        (Tensor(np.ones((2, 16), "c8")), "which a kernel cannot take"),
        (Tensor(np.broadcast_to(np.float32(1), (2, 16))), "cannot read 'x'"),
        (Tensor(np.ones((2, 16), "f2")), "to hold float32"),
    ],
)
def test_an_unfit_tensor_is_refused(tensor, message):
    with pytest.raises(CompileError, match=rf"test_foreign.py.*{message}"):
        doubling(pto.f32)(tensor)


def test_pytorch():
    torch = pytest.importorskip("torch")
    x = torch.arange(32).reshape(2, 16).bfloat16()
    assert torch.equal(doubling(pto.bf16)(x), x + x)
