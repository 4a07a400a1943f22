"""c = a + b on a grid of two axes, with tails on both. x counts the columns of tiles and varies fastest."""

import numpy as np

import ptopy.lang as pto

Matrix = (pto.f16, "rows", "cols")


@pto.jit
def tiled_add(a: pto.In(*Matrix), b: pto.In(*Matrix), c: pto.Out(*Matrix), *, size=128):
    rows, cols = a.shape
    x, y = pto.grid(pto.ceildiv(cols, size), pto.ceildiv(rows, size))
    part = np.s_[y * size : (y + 1) * size, x * size : (x + 1) * size]
    c[part] = pto.load(a[part]) + pto.load(b[part])


def main(rows=200, cols=300):
    a, b = np.random.default_rng(0).standard_normal((2, rows, cols)).astype(np.float16)
    np.testing.assert_array_equal(tiled_add(a, b), a + b)


if __name__ == "__main__":
    main()
    print("matches NumPy")
