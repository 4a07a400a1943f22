"""The routines give what the ops that they replace do."""

import re

import numpy as np
import pytest
from micro_ops import NAMES, vreg

import ptopy
from ptopy.sim import run


def run_expanded(body, gone, *arrays):
    """`%p0`, `%p1` and so on are the arrays in ub, and `$p0` is the type of one."""
    types = [f"!pto.ptr<{NAMES[array.dtype.name]}, ub>" for array in arrays]
    for number, type_ in enumerate(types):
        body = body.replace(f"$p{number}", type_)
    parameters = ", ".join(f"%p{number}: {type_}" for number, type_ in enumerate(types))
    module = ptopy.parse(f"func.func @f({parameters}) {{\n{body}\nreturn\n}}", arch="a5")
    ptopy.run_passes(module, "vpto-expand-routines")
    text = ptopy.to_mlir(module)
    assert not re.search(gone, text)
    run(text, *arrays, arch="a5")


def hard_pairs(dtype, count):
    """The extremes against each other, and dividends within 1 of a multiple, for divisors of every size."""
    info, rng = np.iinfo(dtype), np.random.default_rng(0)
    edges = np.array([info.min, info.min + 1, -3, -1, 0, 1, 2, 3, 255, info.max - 1, info.max])
    lhs, rhs = rng.integers(info.min, info.max, (2, count), endpoint=True)
    rhs >>= rng.integers(0, info.bits, count)
    lhs[::2] = (lhs - np.fmod(lhs, np.where(rhs, rhs, 1)) + rng.integers(-1, 2, count))[::2]
    lhs[: len(edges) ** 2], rhs[: len(edges) ** 2] = (each.ravel() for each in np.meshgrid(edges, edges))
    return lhs.astype(dtype), rhs.astype(dtype)


@pytest.mark.parametrize("dtype", [np.int16, np.int32])
def test_division_is_exact_in_the_active_lanes(dtype, count=4096):
    lhs, rhs = hard_pairs(dtype, count)
    out, lanes, bits = np.ones_like(lhs), 256 // lhs.itemsize, lhs.itemsize * 8
    v, m = vreg(lhs), f"!pto.mask<b{bits}>"
    body = f"""
      %zero = arith.constant 0 : index
      %end = arith.constant {count} : index
      %step = arith.constant {lanes} : index
      %active = arith.constant {lanes - 3} : i32
      pto.vecscope {{
        %all = pto.pset_b{bits} "PAT_ALL" : {m}
        %most, %rest = pto.plt_b{bits} %active : i32 -> {m}, i32
        scf.for %i = %zero to %end step %step {{
          %a = pto.vlds %p0[%i] : $p0 -> {v}
          %b = pto.vlds %p1[%i] : $p1 -> {v}
          %q = pto.vdiv %a, %b, %most : {v}, {v}, {m} -> {v}
          pto.vsts %q, %p2[%i], %all : {v}, $p2, {m}
        }}
      }}"""
    run_expanded(body, rf"pto.vdiv .*xi{bits}", lhs, rhs, out)
    a, b = lhs.astype(np.int64), rhs.astype(np.int64)
    expected = np.sign(a) * np.sign(b) * (abs(a) // np.maximum(abs(b), 1))
    expected[np.arange(count) % lanes >= lanes - 3] = 0
    np.testing.assert_array_equal(out, expected.astype(dtype))


def test_a_transposition_may_be_in_place():
    block = np.arange(256, dtype=np.int16)
    run_expanded("pto.vtranspose %p0, %p0 : $p0, $p0", "pto.vtranspose", block)
    np.testing.assert_array_equal(block, np.arange(256).reshape(16, 16).T.ravel())


@pytest.mark.parametrize(("op", "function"), [("sin", np.sin), ("cos", np.cos)])
def test_angles_of_every_size_are_within_the_documented_error(op, function):
    rng = np.random.default_rng(0)
    special = [0.0, -0.0, np.inf, -np.inf, np.nan, 2.0**15, np.pi, np.finfo(np.float32).max]
    sizes = rng.uniform(-2, 2, 1528) * 2.0 ** rng.integers(-20, 127, 1528)
    angles = np.concatenate([special, sizes, rng.uniform(-40000, 40000, 512)]).astype(np.float32)
    out = np.zeros_like(angles)
    body = f"""
      pto.section.simt<<<2048, 1, 1>>> {{
        %t = pto.get_tid_x : i32
        %i = arith.index_cast %t : i32 to index
        %x = pto.load %p0[%i] : $p0 -> f32
        %y = pto.{op} %x : f32 -> f32
        pto.store %y, %p1[%i] : $p1, f32
      }}"""
    run_expanded(body, f"pto.{op} ", angles, out)
    with np.errstate(invalid="ignore"):
        expected = function(angles.astype(np.float64))
    np.testing.assert_allclose(out, expected, rtol=2**-22, atol=2**-36)
    assert np.signbit(out[1]) == np.signbit(expected[1])
