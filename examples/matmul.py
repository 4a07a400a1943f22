"""c = a @ b. Each operand has two buffers at each level, so loads, moves and products overlap."""

import numpy as np

import ptopy.lang as pto


@pto.jit
def matmul(
    a: pto.In(pto.f16, "m", "k"),
    b: pto.In(pto.f16, "k", "n"),
    c: pto.Out(pto.f32, "m", "n"),
    *,
    size=128,
    depth=64,
    buffers=2,
):
    (m, k), n = a.shape, b.shape[1]
    x, y = pto.grid(pto.ceildiv(n, size), pto.ceildiv(m, size))
    rows, cols = slice(y * size, (y + 1) * size), slice(x * size, (x + 1) * size)

    a_mat, left = (pto.ring(buffers, (size, depth), pto.f16, space) for space in ("mat", "left"))
    b_mat, right = (pto.ring(buffers, (depth, size), pto.f16, space) for space in ("mat", "right"))
    total = pto.tile((size, size), pto.f32, "acc")
    for step in pto.range(pto.ceildiv(k, depth)):
        inner = slice(step * depth, (step + 1) * depth)
        a_mat[step] = a[rows, inner]  # in mat, what a tail leaves is filled with zeros
        b_mat[step] = b[inner, cols]
        left[step] = a_mat[step]
        right[step] = b_mat[step]
        pto.matmul(left[step], right[step], out=total, accumulate=step > 0)
    c[rows, cols] = total


def main(m=200, k=300, n=130):
    random = np.random.default_rng(0)
    a, b = (random.standard_normal(shape).astype(np.float16) for shape in ((m, k), (k, n)))
    np.testing.assert_allclose(matmul(a, b), a.astype(np.float64) @ b, atol=1e-3)


if __name__ == "__main__":
    main()
    print("matches NumPy")
