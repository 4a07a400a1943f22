"""y = factor * x in the NPU's own style: a block for each core, which loops over its share of the pieces."""

import numpy as np

import ptopy.lang as pto


@pto.subkernel("simt")
def scale_in_place(piece, factor):
    piece *= factor


@pto.jit(target="a5")
def core_grid(x: pto.In(pto.f32, "n"), factor: pto.f32, y: pto.Out(pto.f32, "n"), *, cores=4, size=128):
    core = pto.grid(cores)
    for start in pto.range(core * size, x.shape[0], cores * size):
        piece = pto.load(x[start : start + size])
        scale_in_place(piece, factor)
        y[start : start + size] = piece


def main(n=1300):
    x = np.random.default_rng(0).standard_normal(n, np.float32)
    np.testing.assert_array_equal(core_grid(x, 2.0), 2 * x)


if __name__ == "__main__":
    main()
    print("matches NumPy")
