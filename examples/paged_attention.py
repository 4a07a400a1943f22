"""Attention as a server runs it: on a paged cache, with lengths that are read at run time.

A group of query heads shares one head of keys. The queries are the last of their sequence, and each sees
the `window` keys up to its own. Each head also has a sink: a score that takes weight but gives no value.
"""

import numpy as np
from online_softmax import OnlineSoftmax, assert_attention, random_halves

import ptopy.lang as pto

ROWS = 64
Queries = (pto.f16, "batch", "heads", "queries", "dim")
Cache = (pto.f16, "pages", "page_size", "groups", "dim")


@pto.jit
def paged_attention(
    q: pto.In(*Queries),
    k_cache: pto.In(*Cache),
    v_cache: pto.In(*Cache),
    table: pto.In(pto.i32, "batch", "most_pages"),
    lengths: pto.In(pto.i32, "batch"),
    sinks: pto.In(pto.f32, "heads"),
    out: pto.Out(*Queries),
    *,
    window=None,
):
    (batch, heads, queries, dim), (_, page_size, groups, _) = q.shape, k_cache.shape
    block, head, item = pto.grid(pto.ceildiv(queries, ROWS), heads, batch)
    rows, group, length = slice(block * ROWS, (block + 1) * ROWS), head // (heads // groups), lengths[item]
    first = length - queries + rows.start  # where the block's first query stands in the sequence
    query, positions = pto.load(q[item, head, rows], pad=0), pto.arange(first, ROWS).astype(pto.f32).T
    softmax = OnlineSoftmax(ROWS, page_size, dim)
    softmax.peak[...], softmax.total[...] = sinks[head], 1  # as if the sink were a key already seen

    oldest = pto.maximum(first - window + 1, 0) // page_size if window else 0
    for turn in pto.range(oldest, pto.ceildiv(pto.minimum(first + ROWS, length), page_size)):
        start = turn * page_size
        keys = table[item, turn], slice(pto.minimum(length - start, page_size)), group
        scores = query @ k_cache[keys].T
        ages = positions - (softmax.columns + start)
        softmax.keep(scores, (ages >= 0) & (ages < window) if window else ages >= 0)
        weights, shrink = softmax.weights(scores, page_size)
        softmax.add(weights @ v_cache[keys], shrink)
    out[item, head, rows] = softmax.result()


def main(lengths=(200, 70), heads=2, groups=1, queries=40, page_size=64, dim=64, window=90):
    batch, most_pages = len(lengths), pto.ceildiv(max(lengths), page_size)
    cache = (batch * most_pages, page_size, groups, dim)
    q, k_cache, v_cache = random_halves((batch, heads, queries, dim), cache, cache)
    table = np.random.default_rng(1).permutation(cache[0]).astype(np.int32).reshape(batch, most_pages)
    sinks = np.linspace(-1, 4, heads, dtype=np.float32)
    out = paged_attention(q, k_cache, v_cache, table, np.int32(lengths), sinks, window=window)
    for item, length in enumerate(lengths):
        k, v = (np.concatenate(each[table[item]])[:length].swapaxes(0, 1) for each in (k_cache, v_cache))
        k, v = (np.repeat(each, heads // groups, axis=0) for each in (k, v))
        ages = np.arange(length - queries, length)[:, None] - np.arange(length)
        assert_attention(
            out[item], q[item], k, v, (ages >= 0) & (ages < (window or length)), sinks[:, None, None]
        )


if __name__ == "__main__":
    main()
    print("matches NumPy")
