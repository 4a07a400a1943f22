"""Attention in which a group of query heads shares one head of keys, on sequences of different lengths.

Sequences are padded to one length, and the padding is neither read nor written. With `causal`, the last
query of a sequence sees all its keys, the one before all but the last, and so on.
"""

import numpy as np
from flash_attention import KEYS, ROWS, Attention, Queries
from online_softmax import assert_attention, random_halves

import ptopy.lang as pto

SharedKeys = (pto.f16, "batch", "groups", "keys", "dim")


@pto.jit(target="a3")
def grouped_query_attention(
    q: pto.In(*Queries),
    k: pto.In(*SharedKeys),
    v: pto.In(*SharedKeys),
    lengths: pto.In(pto.i32, "batch", 2),
    out: pto.Out(*Queries),
    *,
    causal=True,
):
    batch, heads, most_queries, _ = q.shape
    assert heads % k.shape[1] == 0, "each group must have the same number of heads"
    block, head, item = pto.grid(pto.ceildiv(most_queries, ROWS), heads, batch)
    queries, keys, group = lengths[item, 0], lengths[item, 1], head // (heads // k.shape[1])
    q, out = q[item, head, :queries], out[item, head, :queries]
    k, v = k[item, group, :keys], v[item, group, :keys]

    first = block * ROWS
    newest = first + keys - queries  # the last key that the block's first query sees
    attention = Attention(q[first : first + ROWS])
    softmax, positions = attention.softmax, attention.positions(newest)
    with pto.when(first < queries):
        for start in pto.range(0, pto.minimum(k.shape[0], newest + ROWS) if causal else k.shape[0], KEYS):

            def hide(scores, start=start):
                with pto.when(start + KEYS - 1 > newest):
                    softmax.keep(scores, softmax.columns <= positions - start)

            attention.step(k[start : start + KEYS], v[start : start + KEYS], hide if causal else None)
        attention.store(out[first : first + ROWS])


def main(lengths=((70, 150), (20, 45)), heads=4, groups=2, dim=64, causal=True):
    batch, (most_queries, most_keys) = len(lengths), np.max(lengths, axis=0)
    q, k, v = random_halves((batch, heads, most_queries, dim), *2 * [(batch, groups, most_keys, dim)])
    out = grouped_query_attention(q, k, v, np.int32(lengths), causal=causal)
    for item, (queries, keys) in enumerate(lengths):
        own_k, own_v = (np.repeat(each[item, :, :keys], heads // groups, axis=0) for each in (k, v))
        visible = np.tri(queries, keys, keys - queries, bool) if causal else True
        assert_attention(out[item, :, :queries], q[item, :, :queries], own_k, own_v, visible)


if __name__ == "__main__":
    main()
    print("matches NumPy")
