"""Kernels written plainly come within a tenth of the modelled cycles of their hand-tuned forms."""

import runpy

import numpy as np
import pytest
from paths import ROOT

import ptopy.lang as pto


def exp(x: pto.In(pto.f32, "n"), y: pto.Out(pto.f32, "n")):
    for step in pto.range(x.shape[0] // 4096):
        part = slice(step * 4096, (step + 1) * 4096)
        y[part] = pto.exp(pto.load(x[part]))


def exp_with_rings(x: pto.In(pto.f32, "n"), y: pto.Out(pto.f32, "n"), *, slots=3):
    loaded, results = (pto.ring(slots, (1, 4096), pto.f32) for _ in range(2))
    for step in pto.range(x.shape[0] // 4096):
        part = slice(step * 4096, (step + 1) * 4096)
        loaded[step] = x[part]
        pto.exp(loaded[step], out=results[step])
        y[part] = results[step]


def matmul(a: pto.In(pto.f16, "m", "k"), b: pto.In(pto.f16, "k", "n"), c: pto.Out(pto.f32, "m", "n")):
    total = pto.tile((128, 128), pto.f32, "acc")
    for step in pto.range(a.shape[1] // 64):
        inner = slice(step * 64, (step + 1) * 64)
        pto.matmul(pto.load(a[:, inner], "mat"), pto.load(b[inner, :], "mat"), out=total, accumulate=step > 0)
    c[:, :] = total


def assert_near(plain, optimized, tuned, *arrays):
    before, after, best = (each.profile(*arrays).cycles for each in (plain, optimized, tuned))
    assert after <= 1.1 * best and after < 0.98 * before
    np.testing.assert_array_equal(optimized(*arrays), plain(*arrays))


def randoms(dtype, *shapes):
    return [np.random.default_rng(0).standard_normal(shape).astype(dtype) for shape in shapes]


@pytest.mark.parametrize("target", ["a3", "a5"])
def test_streaming_exp(target):
    forms = pto.jit(exp, target=target), pto.jit(exp, target=target, optimize=True)
    assert_near(*forms, pto.jit(exp_with_rings, target=target), *randoms("f4", 32 * 4096))


def test_tiled_matmul():
    tuned = runpy.run_path(ROOT / "examples/matmul.py")["matmul"]
    assert_near(
        pto.jit(matmul), pto.jit(matmul, optimize=True), tuned, *randoms("f2", (128, 2048), (2048, 128))
    )


def test_flash_attention_without_its_skew(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    text, forms = (ROOT / "examples/flash_attention_fifos.py").read_text(), []
    unskewed = text.replace("range(lead)", "range(0)").replace("start + lead * KEYS", "start")
    for number, each in enumerate((unskewed, unskewed.replace('"a5"', '"a5", optimize=True'), text)):
        (path := tmp_path / f"form{number}.py").write_text(each)
        forms.append(runpy.run_path(path)["flash_attention_fifos"])
    assert_near(*forms, *randoms("f2", (64, 64), (1000, 64), (1000, 64)))
