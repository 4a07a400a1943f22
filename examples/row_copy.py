"""One block copies one row. Where a GPU would use 64 x 2 threads, an NPU uses one 1 x 128 tile."""

import numpy as np

import ptopy.lang as pto


@pto.jit
def row_copy(x: pto.In(pto.f32, "rows", "cols"), y: pto.Out(pto.f32, "rows", "cols")):
    row = pto.grid(x.shape[0])
    y[row] = pto.load(x[row])


def main(rows=6, cols=128):
    x = np.random.default_rng(0).standard_normal((rows, cols), np.float32)
    np.testing.assert_array_equal(row_copy(x), x)


if __name__ == "__main__":
    main()
    print("matches NumPy")
