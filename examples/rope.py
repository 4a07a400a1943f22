"""Rotary embedding, interleaved: each pair of neighbours turns by its token's position times a frequency."""

import numpy as np

import ptopy.lang as pto

Tokens = pto.Dynamic("tokens")
Heads = (pto.f16, Tokens, "heads", "dim")


@pto.jit
def rope(x: pto.In(*Heads), positions: pto.In(pto.i32, Tokens), y: pto.Out(*Heads), *, base=10000, height=16):
    tokens, heads, dim = x.shape
    first = pto.grid(pto.ceildiv(tokens, height)) * height
    rows = slice(first, first + height)
    frequencies = pto.exp(pto.arange(0, dim // 2).astype(pto.f32) * (-2 * np.log(base) / dim))
    angles = pto.load(positions[rows, None]).astype(pto.f32) * frequencies
    cos, sin = pto.cos(angles), pto.sin(angles)
    for head in pto.range(heads):
        tile = pto.load(x[rows, head]).astype(pto.f32)
        even, odd = tile[:, 0::2], tile[:, 1::2]
        tile[:, 0::2], tile[:, 1::2] = even * cos - odd * sin, even * sin + odd * cos
        y[rows, head] = tile.astype(pto.f16)


def main(tokens=37, heads=2, dim=64):
    random = np.random.default_rng(0)
    x = random.standard_normal((tokens, heads, dim)).astype(np.float16)
    positions = random.integers(0, 2048, tokens, np.int32)
    turns = np.exp(1j * positions[:, None, None] * 10000.0 ** (-np.arange(0, dim, 2) / dim))
    expected = (x.astype(np.float64).view(np.complex128) * turns).view(np.float64)
    np.testing.assert_allclose(rope(x, positions), expected, atol=4e-3)


if __name__ == "__main__":
    main()
    print("matches NumPy")
