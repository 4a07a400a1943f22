"""Two backends in one kernel: a C++ entry moves the tiles, and a vpto module scales them in registers."""

import numpy as np

import ptopy.lang as pto
from ptopy.lang import vpto

ROWS, LANES = 16, 64  # a register holds 64 f32


@pto.jit(entry=False, backend="vpto")
def scale_rows(tile, factors):
    rows, cols = tile.shape
    with vpto.scope():
        for row in pto.range(rows):
            factor = factors[row, 0]
            for start in range(0, cols, LANES):
                tile[row, start : start + LANES] *= factor


@pto.jit(target="a5")
def row_scale(
    x: pto.In(pto.f32, "rows", "cols"),
    factors: pto.In(pto.f32, "rows", 1),
    y: pto.Out(pto.f32, "rows", "cols"),
):
    block = pto.grid(pto.ceildiv(x.shape[0], ROWS))
    rows = slice(block * ROWS, (block + 1) * ROWS)
    tile = pto.load(x[rows])
    scale_rows(vpto.pointer(tile), vpto.pointer(pto.load(factors[rows])))
    y[rows] = tile


def main(rows=37, cols=150):
    random = np.random.default_rng(0)
    x, factors = (random.standard_normal(shape, np.float32) for shape in ((rows, cols), (rows, 1)))
    np.testing.assert_array_equal(row_scale(x, factors), x * factors)


if __name__ == "__main__":
    main()
    print("matches NumPy")
