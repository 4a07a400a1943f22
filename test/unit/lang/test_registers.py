"""Kernel modules that work in vector registers, and the two examples of them."""

import importlib
import json
import re

import numpy as np
import pytest
from paths import EXAMPLES

import ptopy
import ptopy.lang as pto
from ptopy.lang import vpto
from ptopy.lang.kernel import Kernel
from ptopy.tools.main import main

pytestmark = pytest.mark.filterwarnings("error")

X = np.random.default_rng(0).uniform(-4, 4, (3, 43)).astype(np.float32)


def kernel_of(work, dtype=pto.f32, target="a5", backend="vpto"):
    """A kernel in which `work(x, y)` gets pointers to the input and to the output."""

    @pto.jit(entry=False, backend=backend)
    def module(x, y):
        with vpto.scope():
            work(x, y)

    @pto.jit(target=target)
    def kernel(x: pto.In(pto.f32, "rows", "cols"), y: pto.Out(dtype, "rows", "cols")):
        out = pto.tile(y.shape, dtype)
        module(vpto.pointer(pto.load(x)), vpto.pointer(out))
        y[...] = out

    return kernel


def by_rows(function):
    def work(x, y):
        for row in pto.range(x.shape[0]):
            y[row] = function(x[row])

    return work


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda x: (1 - x) * 2 + 3 / (abs(x) + 1), (1 - X) * 2 + 3 / (abs(X) + 1)),
        (lambda x: vpto.log(vpto.sqrt(vpto.exp(-x))), np.log(np.sqrt(np.exp(-X)))),
        (lambda x: vpto.minimum(vpto.maximum(0, x), x * x), np.minimum(X.clip(0), X * X)),
        (lambda x: (x + 5).min() + x * 0, (X + 5).min(1, keepdims=True) + X * 0),
        (lambda x: (x - 5).max() - x, (X - 5).max(1, keepdims=True) - X),
        (lambda x: x + x.sum(), X + X.sum(1, keepdims=True)),
        (lambda x: vpto.where(x > vpto.arange(-2, 43, pto.f32), x, 9), np.where(np.arange(-2, 41) < X, X, 9)),
        (lambda x: x.astype(pto.f16), X.astype(np.float16)),
        (lambda x: x.max().astype(pto.f16), X.max(1, keepdims=True).repeat(43, 1).astype(np.float16)),
        (lambda x: x.astype(pto.bf16).astype(pto.f32), X.astype(pto.bf16).astype(np.float32)),
        (lambda x: x.astype(pto.i32) * 3, X.astype(np.int32) * 3),
    ],
)
def test_registers_compute_as_numpy_does(function, expected):
    kernel = kernel_of(by_rows(function), expected.dtype)
    np.testing.assert_allclose(kernel(X), expected, rtol=1e-5, atol=1e-6)


def running_sum(x, y):
    y[0] = x[0]
    for row in pto.range(1, 3):
        y[row] = y[row - 1] + x[row]


def moved(x, y):
    for row in pto.range(3):
        old = x[row]
        x[row] = 0
        y[row] = old


def doubled_in_place(x, y):
    for row in pto.range(3):
        doubled = x[row] * 2
        x[row] = doubled
        y[row] = doubled


@pytest.mark.parametrize(
    ("work", "expected", "barriers"),
    [
        (running_sum, X.cumsum(0), ["VST_VLD", "VV_ALL"]),
        (moved, X, ["VLD_VST"]),
        (doubled_in_place, X * 2, []),
    ],
)
def test_barriers_stand_where_accesses_may_meet(work, expected, barriers):
    kernel = kernel_of(work)
    assert re.findall(r'mem_bar "(\w+)"', kernel.mlir(X)) == barriers
    np.testing.assert_array_equal(kernel(X), expected)
    assert str(kernel.check(X)) == ""


def nested(x, y):
    with vpto.scope():
        pass


@pytest.mark.parametrize(
    ("work", "options", "message"),
    [
        (by_rows(abs), {"backend": "emitc"}, "registers need the vpto backend and A5"),
        (by_rows(abs), {"target": "a3"}, "registers need the vpto backend and A5"),
        (by_rows(abs), {"dtype": pto.f16}, "expected a register of f16"),
        (nested, {}, "do not nest"),
        (lambda x, y: x[0], {}, "a register holds 64 of f32, got 70"),
        (lambda x, y: x[0:2], {}, "a register holds part of one row"),
        (lambda x, y: x[0, 3:9], {}, "must start at a multiple of 8"),
        (lambda x, y: x[0, :8] + x[0, :9], {}, "registers of one length, got 8 and 9"),
        (lambda x, y: x[0, :8] + x[0, :8].astype(pto.f16), {}, "one element type"),
        (lambda x, y: x[0, 0].sum(), {}, "no length to reduce"),
        (lambda x, y: x[0, :8].astype(pto.i8), {}, "converts between f32 and"),
        (lambda x, y: vpto.exp(x), {}, "expected a register, got a pointer"),
        (lambda x, y: pto.full((8, 8), 0, pto.f32), {}, "cannot stand in a pto.vecscope"),
    ],
)
def test_mistakes_name_their_line(work, options, message):
    with pytest.raises(ptopy.CompileError, match=f"test_registers.py:.*{message}"):
        kernel_of(work, **options).mlir(rows=2, cols=8 if options else 70)


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    return importlib.import_module


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("row_scale", {}),
        ("row_scale", {"rows": 1, "cols": 1}),
        ("row_scale", {"rows": 16, "cols": 65}),
        ("flash_attention_fused", {"keys": 330}),
        ("flash_attention_fused", {"queries": 3, "keys": 70, "dim": 80}),
    ],
)
def test_example_matches_numpy_and_has_no_race(name, shape, example, monkeypatch):
    call, reports = Kernel.__call__, []

    def checked(kernel, /, *arguments, **keywords):
        monkeypatch.setattr(Kernel, "__call__", call)
        reports.append(str(kernel.check(*arguments, **keywords)))
        return kernel(*arguments, **keywords)

    monkeypatch.setattr(Kernel, "__call__", checked)
    example(name).main(**shape)
    assert reports == [""]


def test_a_container_of_both_backends_becomes_units(example, tmp_path):
    source = tmp_path / "scale.mlir"
    source.write_text(example("row_scale").row_scale.mlir(rows=20, cols=100))
    assert main(["compile", str(source), "--enable-insert-sync", "--out-dir", str(tmp_path)]) == 0
    units = json.loads((tmp_path / "scale" / "manifest.json").read_text())["units"]
    text = {unit["backend"]: (tmp_path / "scale" / unit["file"]).read_text() for unit in units}
    assert "scale_rows(" in text["emitc"]
    names = [op.name for op in ptopy.parse(text["vpto"]).walk()]
    assert names.index("pto.get_block_idx") < names.index("pto.vecscope") < names.index("pto.vmul")
