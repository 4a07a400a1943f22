"""Two kernels on A5's SIMT threads. They show indexing; where tiles fit the work, they are faster."""

import numpy as np

import ptopy.lang as pto


@pto.jit(target="a5")
def row_copy(x: pto.In(pto.f32, "rows", "cols"), y: pto.Out(pto.f32, "rows", "cols")):
    """A block for each row, whose 64 x 2 threads copy 128 columns at a time."""
    row = pto.grid(x.shape[0])
    with pto.simt(threads=(64, 2)) as (tx, ty):
        for col in pto.range(ty * tx.extent + tx, x.shape[1], tx.extent * ty.extent):
            y[row, col] = x[row, col]


@pto.jit(target="a5")
def core_scale(x: pto.In(pto.f32, "n"), factor: pto.f32, y: pto.Out(pto.f32, "n"), *, size=128):
    """Each core copies a piece into a tile, where a thread scales each element."""
    start = pto.grid(pto.ceildiv(x.shape[0], size)) * size
    piece = pto.load(x[start : start + size])
    with pto.simt(threads=size):
        for i in pto.parallel(piece.shape[1]):
            piece[0, i] = factor * piece[0, i]
    y[start : start + size] = piece


def main(rows=6, cols=128):
    x = np.random.default_rng(0).standard_normal((rows, cols), np.float32)
    np.testing.assert_array_equal(row_copy(x), x)
    np.testing.assert_array_equal(core_scale(x.ravel(), 2.0), 2 * x.ravel())


if __name__ == "__main__":
    main()
    print("matches NumPy")
