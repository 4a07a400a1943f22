"""y = 2x on a grid of three axes, one element a block. It shows indexing; a fast kernel works on tiles."""

import numpy as np

import ptopy.lang as pto

Batch = (pto.f32, "batch", "rows", "cols")


@pto.jit
def batched_scale(x: pto.In(*Batch), y: pto.Out(*Batch)):
    col, row, item = pto.grid(*reversed(x.shape))
    item = item.extent - 1 - item  # an index knows its extent: here, to go from the last item to the first
    # A scalar store writes back a whole cache line, which other blocks share. A tile's store does not.
    y[item, row, col : col + 1] = pto.full(1, 2 * x[item, row, col], pto.f32)


def main(batch=2, rows=3, cols=4):
    x = np.random.default_rng(0).standard_normal((batch, rows, cols), np.float32)
    np.testing.assert_array_equal(batched_scale(x), 2 * x)


if __name__ == "__main__":
    main()
    print("matches NumPy")
