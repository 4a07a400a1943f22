"""Causal flash attention for any length. The compiler shares it out between the cores, and pipelines it."""

import numpy as np
from online_softmax import assert_attention, random_halves

import ptopy.lang as pto

Heads = (pto.f16, "heads", pto.Dynamic("length"), "dim")


@pto.jit(optimize=True)
def flash_attention(
    q: pto.In(*Heads), k: pto.In(*Heads), v: pto.In(*Heads), out: pto.Out(*Heads), *, size=64
):
    heads, length, dim = q.shape
    block, head = pto.grid(pto.ceildiv(length, size), heads)
    first, places = block * size, pto.arange(0, size).astype(pto.f32)
    query, output = pto.load(q[head, first : first + size], pad=0), pto.full((size, dim), 0, pto.f32)
    peak, total = pto.full((size, 1), -np.inf, pto.f32), pto.full((size, 1), 0, pto.f32)
    for start in pto.range(0, first + size, size):
        scores = query @ k[head, start : start + size].T * dim**-0.5
        with pto.when(start == first):
            pto.where(places <= places.T, scores, -np.inf, out=scores)
        new_peak = pto.maximum(peak, scores.max(axis=1))
        weights, shrink = pto.exp(scores - new_peak), pto.exp(peak - new_peak)
        peak[...], total[...] = new_peak, total * shrink + weights.sum(axis=1)
        output *= shrink
        output += weights.astype(pto.f16) @ v[head, start : start + size]
    out[head, first : first + size] = (output / total).astype(pto.f16)


def main(heads=2, length=150, dim=64):
    q, k, v = random_halves(*3 * [(heads, length, dim)])
    assert_attention(flash_attention(q, k, v), q, k, v, np.tri(length, dtype=bool))


if __name__ == "__main__":
    main()
    print("matches NumPy")
