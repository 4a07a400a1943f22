"""What quantization computes."""

import ml_dtypes
import numpy as np
import pytest
from simulate import run_op, tile

X = np.random.default_rng(0).normal(0, 40, (8, 32)).astype(np.float32)
SCALES = np.arange(1, 9, dtype=np.float32).reshape(8, 1) / 2
MX = "pto.tquant.mx ins(%s : $s) outs(%d, %e, %m, %k : $d, $e, $m, $k) "


def column(content):
    return tile(content, blayout="col_major")


@pytest.mark.parametrize("arch", ["a3", "a5"])
def test_symmetric(arch):
    body = "pto.tquant ins(%s, %k : $s, $k) outs(%d : $d) {quant_type = #pto<quant_type INT8_SYM>}"
    out = run_op(body, arch, s=tile(X), k=column(SCALES), d=tile(np.zeros(X.shape, np.int8)))
    assert (out["d"] == np.clip(np.rint(X * SCALES), -128, 127)).all()
    assert (out["s"] == X).all() == (arch == "a5")


def test_asymmetric():
    body = "pto.tquant ins(%s, %k, %z : $s, $k, $z) outs(%d : $d) {quant_type = #pto<quant_type INT8_ASYM>}"
    out = run_op(
        body, s=tile(X), k=column(SCALES), z=column(SCALES * 32), d=tile(np.zeros(X.shape, np.uint8))
    )
    assert (out["d"] == np.clip(np.rint(X * SCALES + SCALES * 32), 0, 255)).all()


def test_dequantize():
    body, codes = "pto.tdequant ins(%s, %k, %z : $s, $k, $z) outs(%d : $d)", X.astype(np.int16)
    out = run_op(body, s=tile(codes), k=column(SCALES), z=column(SCALES + 1), d=tile(0 * X))
    assert (out["d"] == (codes - (SCALES + 1)) * SCALES).all()


@pytest.mark.parametrize(("algorithm", "exponent", "first"), [("ocp", 127, 448), ("nv", 128, 256)])
def test_mxfp8_saturates_under_ocp_and_not_under_nv(algorithm, exponent, first):
    x = np.full((8, 32), -3, np.float32)
    x[:, 0] = 500
    x *= 2.0 ** np.arange(8)[:, None]
    out = run_op(
        MX + f"{{quant_type = #pto<quant_type MXFP8>, quantScaleAlg = #pto<quant_scale_alg {algorithm}>}}",
        "a5",
        s=tile(x),
        d=tile(np.zeros((8, 32), np.uint8)),
        e=tile(np.zeros((1, 32), np.uint8), valid=(1, 8)),
        m=tile(np.zeros((1, 8), np.float32)),
        k=tile(np.zeros((1, 64), np.float32), valid=(1, 8)),
    )
    assert (out["e"][0, :8] == exponent + np.arange(8)).all()
    assert (out["m"][0] == x[:, 0]).all()
    assert (out["k"][0, :8] == 2.0 ** (127 - exponent - np.arange(8))).all()
    values = out["d"].view(ml_dtypes.float8_e4m3fn).astype(float)
    assert (values[:, 0] == first).all()
    assert (values[:, 1:] == -3 * 2.0 ** (127 - exponent)).all()


def test_mxfp4_down_columns_packs_pairs_and_interleaves_exponents():
    x = np.tile([6.0, -4.0], (64, 32))
    x[32:] *= 8
    x = x.astype(ml_dtypes.bfloat16)
    out = run_op(
        MX + "{quant_type = #pto<quant_type MXFP4_E2M1>, interleave = true, "
        "grpAxis = #pto<mx_group_axis axis0>}",
        "a5",
        s=tile(x),
        d=tile(np.zeros((64, 32), np.uint8), dtype="!pto.f4E2M1x2"),
        e=tile(np.zeros((1, 128), np.uint8)),
        m=tile(0 * x[:2]),
        k=tile(0 * x[:2]),
    )
    assert (out["d"] == 0xE7).all()  # -4 is 0b1110 and 6 is 0b0111
    assert out["e"].ravel().tolist() == [127, 130] * 64
