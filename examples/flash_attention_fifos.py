"""Flash attention on A5, as a Cube module and a Vector module that three FIFOs join. No flag is written.

The Cube core keeps `lead` blocks of scores ahead, so that it multiplies while the Vector cores exponentiate.
"""

from online_softmax import OnlineSoftmax, assert_attention, random_halves

import ptopy.lang as pto

ROWS, KEYS = 64, 64
HALF = ROWS // 2

Queries, Keys = (pto.f16, "queries", "dim"), (pto.f16, "keys", "dim")


@pto.jit(entry=False)
def multiply(q, k, v, scores, weights, products, *, lead):
    query, keys = pto.load(q, "mat"), k.shape[0]

    def send_scores(start):
        with pto.when(start < keys):
            scores.push(query @ pto.load(k[start : start + KEYS], "mat").T)

    for early in range(lead):
        send_scores(early * KEYS)
    for start in pto.range(0, keys, KEYS):
        send_scores(start + lead * KEYS)
        values = pto.load(v[start : start + KEYS], "mat")
        with weights.pop() as block:
            product = block @ values
        products.push(product)


@pto.jit(entry=False)
def normalise(out, scores, weights, products, *, keys, recipe, diagonal):
    softmax = recipe(HALF, KEYS, out.shape[1])
    for start in pto.range(0, keys, KEYS):
        with scores.pop() as block:
            if diagonal is not None:
                with pto.when(start == diagonal):
                    softmax.keep_earlier(block)
            halves, shrink = softmax.weights(block, keys - start)
        weights.push(halves)
        with products.pop() as product:
            softmax.add(product, shrink)
    out[pto.lane() * HALF : (pto.lane() + 1) * HALF] = softmax.result()


@pto.jit(target="a5")
def flash_attention_fifos(
    q: pto.In(*Queries),
    k: pto.In(*Keys),
    v: pto.In(*Keys),
    out: pto.Out(*Queries),
    *,
    lead=2,
    recipe=OnlineSoftmax,
    causal=False,
):
    block = pto.grid(pto.ceildiv(q.shape[0], ROWS))
    rows = slice(block * ROWS, (block + 1) * ROWS)
    scores = pto.fifo("cube", (ROWS, KEYS), pto.f32, slots=2 * lead)
    weights = pto.fifo("vector", (ROWS, KEYS), pto.f16)
    products = pto.fifo("cube", (ROWS, q.shape[1]), pto.f32)
    k, v, diagonal = (k[: rows.stop], v[: rows.stop], rows.start) if causal else (k, v, None)
    multiply(q[rows], k, v, scores, weights, products, lead=lead)
    normalise(out[rows], scores, weights, products, keys=k.shape[0], recipe=recipe, diagonal=diagonal)


def main(queries=80, keys=600, dim=64):  # ten blocks of keys, so each ring wraps
    q, k, v = random_halves((queries, dim), (keys, dim), (keys, dim))
    assert_attention(flash_attention_fifos(q, k, v), q, k, v)


if __name__ == "__main__":
    main()
    print("matches NumPy")
