"""Grids of one, two and three axes. The last block's slice is clipped, so any size works."""

import numpy as np

import ptopy.lang as pto

Matrix, Batch = (pto.f16, "rows", "cols"), (pto.f32, "batch", "rows", "cols")


@pto.jit
def elementwise_scale(x: pto.In(pto.f32, "n"), y: pto.Out(pto.f32, "n"), *, block=256):
    start = pto.grid(pto.ceildiv(x.shape[0], block)) * block
    y[start : start + block] = 2 * pto.load(x[start : start + block])


@pto.jit
def tiled_add(a: pto.In(*Matrix), b: pto.In(*Matrix), c: pto.Out(*Matrix), *, size=128):
    rows, cols = a.shape
    x, y = pto.grid(pto.ceildiv(cols, size), pto.ceildiv(rows, size))  # x varies fastest
    part = np.s_[y * size : (y + 1) * size, x * size : (x + 1) * size]
    c[part] = pto.load(a[part]) + pto.load(b[part])


@pto.jit
def batched_scale(x: pto.In(*Batch), y: pto.Out(*Batch)):
    """One element a block shows indexing. A fast kernel works on tiles."""
    col, row, item = pto.grid(*reversed(x.shape))
    item = item.extent - 1 - item  # an index knows its extent: here, to go from the last item to the first
    # A scalar store writes back a whole cache line, which other blocks share. A tile's store does not.
    y[item, row, col : col + 1] = pto.full(1, 2 * x[item, row, col], pto.f32)


def main(rows=200, cols=300):
    x = np.random.default_rng(0).standard_normal((2, rows, cols), np.float32)
    a, b = x.astype(np.float16)
    np.testing.assert_array_equal(elementwise_scale(x[0, 0]), 2 * x[0, 0])
    np.testing.assert_array_equal(tiled_add(a, b), a + b)
    np.testing.assert_array_equal(batched_scale(x[:, :3, :4]), 2 * x[:, :3, :4])


if __name__ == "__main__":
    main()
    print("matches NumPy")
