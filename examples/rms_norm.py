"""RMSNorm of x + residual. One C++ kernel serves any number of tokens, and rows that lie apart."""

import numpy as np

import ptopy.lang as pto

Tokens = (pto.f16, pto.Dynamic("tokens"), "width")


@pto.jit
def rms_norm(
    x: pto.In(*Tokens, strides=(pto.Dynamic("pitch"), 1)),
    residual: pto.In(*Tokens),
    gain: pto.In(pto.f32, "width"),
    normed: pto.Out(*Tokens),
    summed: pto.Out(*Tokens),
    *,
    height=8,
    epsilon=1e-6,
):
    first = pto.grid(pto.ceildiv(x.shape[0], height)) * height
    rows = slice(first, first + height)
    total = pto.load(x[rows]).astype(pto.f32) + pto.load(residual[rows]).astype(pto.f32)
    summed[rows] = total.astype(pto.f16)
    total *= pto.rsqrt((total * total).sum(axis=1) / x.shape[1] + epsilon)
    normed[rows] = (total * pto.load(gain)).astype(pto.f16)


def main(tokens=21, width=200):
    random = np.random.default_rng(0)
    fused = random.standard_normal((tokens, 2 * width)).astype(np.float16)
    x, residual, gain = fused[:, :width], fused[:, width:], random.standard_normal(width, np.float32)
    normed, summed = rms_norm(x, residual, gain)
    total = x.astype(np.float64) + residual
    np.testing.assert_array_equal(summed, total.astype(np.float16))
    expected = total / np.sqrt((total**2).mean(axis=1, keepdims=True) + 1e-6) * gain
    np.testing.assert_allclose(normed, expected, rtol=1e-3, atol=1e-6)


if __name__ == "__main__":
    main()
    print("matches NumPy")
