"""For each query, the `top` keys with the best score: the sum over heads of weight * relu(q . k).

The Cube core writes a query's products to a workspace, and applies the ReLU on the way. The two Vector
cores take the queries in turn, and weigh, add and sort while the Cube core goes on to the next pair.
"""

import numpy as np
from online_softmax import random_halves

import ptopy.lang as pto


@pto.jit(target="a3")
def lightning_indexer(
    q: pto.In(pto.f16, "batch", "queries", "heads", "dim"),
    k: pto.In(pto.f16, "batch", "keys", "dim"),
    weights: pto.In(pto.f32, "batch", "queries", "heads"),
    best: pto.Out(pto.i32, "batch", "queries", "top"),
    *,
    pairs=4,
    width=128,
):
    (batch, queries, heads, _), keys = q.shape, k.shape[1]
    block, item = pto.grid(pto.ceildiv(queries, 2 * pairs), batch)
    products, ready = pto.workspace((2 * pairs, heads, keys), pto.f32), pto.flag("cube")
    first = block * 2 * pairs
    count = pto.minimum(queries - first, 2 * pairs)

    for pair in pto.range(0, count, 2):
        for index in pto.range(pair, pto.minimum(pair + 2, count)):
            query = pto.load(q[item, first + index], "mat")
            for start in pto.range(0, keys, width):
                product = query @ pto.load(k[item, start : start + width], "mat").T
                pto.copy(product, products[index, :, start : start + width], relu=True)
        ready.set()

        ready.wait()
        mine = pair + pto.lane()
        with pto.when(mine < count):
            column, scores = pto.load(weights[item, first + mine, :, None]), pto.tile(keys, pto.f32)
            for start in pto.range(0, keys, width):
                part = np.s_[:, start : start + width]
                scores[part] = (pto.load(products[mine][part]) * column).sum(axis=0)
            best[item, first + mine] = pto.topk(scores, best.shape[2])[1]


def main(batch=2, queries=11, heads=32, keys=300, dim=64, top=40):
    q, k, weights = random_halves((batch, queries, heads, dim), (batch, keys, dim), (batch, queries, heads))
    best = lightning_indexer(q, k, weights.astype(np.float32), top=top)
    products = np.einsum("bqhd,bkd->bqhk", q.astype(np.float64), k)
    scores = (weights[..., None] * np.maximum(products, 0)).sum(axis=2)
    # Scores are compared, since rounding may swap two keys that are almost tied.
    np.testing.assert_allclose(np.take_along_axis(scores, best, -1), -np.sort(-scores)[..., :top], atol=1e-3)


if __name__ == "__main__":
    main()
    print("matches NumPy")
