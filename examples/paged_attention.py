"""Attention over a paged cache: a table says which page holds each run of a sequence's keys."""

import numpy as np
from flash_attention import KEYS, ROWS, Attention, Queries
from online_softmax import assert_attention, random_halves

import ptopy.lang as pto

Cache = (pto.f16, "pages", "page_size", "heads", "dim")


@pto.jit(target="a3")
def paged_attention(
    q: pto.In(*Queries),
    k_cache: pto.In(*Cache),
    v_cache: pto.In(*Cache),
    table: pto.In(pto.i32, "batch", "most_pages"),
    lengths: pto.In(pto.i32, "batch"),
    out: pto.Out(*Queries),
):
    (batch, heads, queries, _), page_size = q.shape, k_cache.shape[1]
    block, head, item = pto.grid(pto.ceildiv(queries, ROWS), heads, batch)
    rows = slice(block * ROWS, (block + 1) * ROWS)
    attention = Attention(q[item, head, rows])
    length = pto.minimum(lengths[item], table.shape[1] * page_size)
    for turn in pto.range(pto.ceildiv(length, page_size)):
        page, filled = table[item, turn], pto.minimum(length - turn * page_size, page_size)
        k, v = k_cache[page, :filled, head], v_cache[page, :filled, head]
        for start in pto.range(0, filled, KEYS):
            attention.step(k[start : start + KEYS], v[start : start + KEYS])
    attention.store(out[item, head, rows])


def main(lengths=(300, 130), heads=2, queries=40, page_size=128, dim=64):
    batch, most_pages = len(lengths), pto.ceildiv(max(lengths), page_size)
    cache = (batch * most_pages, page_size, heads, dim)
    q, k_cache, v_cache = random_halves((batch, heads, queries, dim), cache, cache)
    table = np.random.default_rng(1).permutation(cache[0]).astype(np.int32).reshape(batch, most_pages)
    out = paged_attention(q, k_cache, v_cache, table, np.int32(lengths))
    for item, length in enumerate(lengths):
        k, v = (np.concatenate(each[table[item]])[:length].swapaxes(0, 1) for each in (k_cache, v_cache))
        assert_attention(out[item], q[item], k, v)


if __name__ == "__main__":
    main()
    print("matches NumPy")
