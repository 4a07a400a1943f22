"""Causal attention with a sink: each head has one more score, which takes weight but gives no value.

A query sees the last `window` keys up to its own. Blocks that no query of a block sees are skipped.
"""

import numpy as np
from flash_attention import KEYS, ROWS, Attention, Queries
from online_softmax import assert_attention, random_halves

import ptopy.lang as pto


@pto.jit(target="a3")
def attention_sink(
    q: pto.In(*Queries),
    k: pto.In(*Queries),
    v: pto.In(*Queries),
    sinks: pto.In(pto.f32, "heads"),
    out: pto.Out(*Queries),
    *,
    window=None,
):
    batch, heads, length, _ = q.shape
    block, head, item = pto.grid(pto.ceildiv(length, ROWS), heads, batch)
    first = block * ROWS
    attention = Attention(q[item, head, first : first + ROWS])
    softmax, positions = attention.softmax, attention.positions(first)
    # Start as if the sink were a key already seen: it is the peak, so its weight is 1.
    softmax.peak[...] = sinks[head]
    softmax.total[...] = 1

    oldest = pto.maximum(first - window + 1, 0) // KEYS * KEYS if window else 0
    for start in pto.range(oldest, pto.minimum(first + ROWS, length), KEYS):

        def hide(scores, start=start):
            with pto.when(start + KEYS - 1 > first):
                softmax.keep(scores, softmax.columns <= positions - start)
            if window:
                softmax.keep(scores, softmax.columns > positions - (start + window))

        attention.step(k[item, head, start : start + KEYS], v[item, head, start : start + KEYS], hide)
    attention.store(out[item, head, first : first + ROWS])


def main(batch=1, heads=2, length=200, dim=64, window=70):
    q, k, v = random_halves(*3 * [(batch, heads, length, dim)])
    sinks = np.linspace(-1, 4, heads, dtype=np.float32)
    age = np.arange(length)[:, None] - np.arange(length)
    visible = (age >= 0) & (age < (window or length))
    assert_attention(attention_sink(q, k, v, sinks, window=window), q, k, v, visible, sinks[:, None, None])


if __name__ == "__main__":
    main()
    print("matches NumPy")
