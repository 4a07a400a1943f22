"""y = 2x on a grid of one axis. The last block's slice is clipped, so any length works."""

import numpy as np

import ptopy.lang as pto


@pto.jit
def elementwise_scale(x: pto.In(pto.f32, "n"), y: pto.Out(pto.f32, "n"), *, block=256):
    start = pto.grid(pto.ceildiv(x.shape[0], block)) * block
    y[start : start + block] = 2 * pto.load(x[start : start + block])


def main(n=1000):
    x = np.random.default_rng(0).standard_normal(n, np.float32)
    np.testing.assert_array_equal(elementwise_scale(x), 2 * x)


if __name__ == "__main__":
    main()
    print("matches NumPy")
