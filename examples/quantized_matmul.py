"""A W8A8 linear layer: i8 activations with a scale for each token, and i8 weights with one for each output.

The sum stays in the Cube core's accumulator. It goes to the Vector cores where they first need it.
"""

import numpy as np

import ptopy.lang as pto

Tokens = pto.Dynamic("tokens")


@pto.jit(optimize=True)
def quantized_matmul(
    x: pto.In(pto.i8, Tokens, "k"),
    x_scales: pto.In(pto.f32, Tokens),
    w: pto.In(pto.i8, "n", "k"),
    w_scales: pto.In(pto.f32, "n"),
    bias: pto.In(pto.f32, "n"),
    y: pto.Out(pto.f16, Tokens, "n"),
    *,
    size=128,
):
    (tokens, k), n = x.shape, w.shape[0]
    col, row = pto.grid(pto.ceildiv(n, size), pto.ceildiv(tokens, size))
    rows, cols = slice(row * size, (row + 1) * size), slice(col * size, (col + 1) * size)
    total = pto.full((size, size), 0, pto.i32)
    for start in pto.range(0, k, size):
        total += x[rows, start : start + size] @ w[cols, start : start + size].T
    scaled = total.astype(pto.f32) * pto.load(x_scales[rows, None], pad=0) * pto.load(w_scales[cols], pad=0)
    y[rows, cols] = (scaled + pto.load(bias[cols], pad=0)).astype(pto.f16)


def main(tokens=150, k=300, n=130):
    random = np.random.default_rng(0)
    x, w = (random.integers(-128, 128, shape, np.int8) for shape in ((tokens, k), (n, k)))
    x_scales, w_scales, bias = (random.random(count, np.float32) / 64 for count in (tokens, n, n))
    expected = (x * x_scales[:, None].astype(np.float64)) @ (
        w * w_scales[:, None].astype(np.float64)
    ).T + bias
    np.testing.assert_allclose(
        quantized_matmul(x, x_scales, w, w_scales, bias), expected, rtol=1e-3, atol=1e-5
    )


if __name__ == "__main__":
    main()
    print("matches NumPy")
