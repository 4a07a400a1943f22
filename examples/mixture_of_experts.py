"""The gate picks the best experts for each token. The dispatch gives each expert its tokens, in order."""

import numpy as np

import ptopy.lang as pto

Tokens = pto.Dynamic("tokens")


@pto.jit
def gate(
    x: pto.In(pto.f16, Tokens, "dim"),
    router: pto.In(pto.f16, "experts", "dim"),
    weights: pto.Out(pto.f32, Tokens, "top"),
    chosen: pto.Out(pto.i32, Tokens, "top"),
    *,
    height=16,
):
    first = pto.grid(pto.ceildiv(x.shape[0], height)) * height
    rows = slice(first, first + height)
    logits = x[rows] @ router.T
    shares, chosen[rows] = pto.topk(pto.exp(logits - logits.max(axis=1)), chosen.shape[1])
    weights[rows] = shares / shares.sum(axis=1)


@pto.jit
def dispatch(
    x: pto.In(pto.f16, Tokens, "dim"),
    chosen: pto.In(pto.i32, Tokens, "top"),
    batches: pto.Out(pto.f16, "experts", "capacity", "dim"),
    counts: pto.Out(pto.i32, "experts"),
):
    """An expert that is full takes no more."""
    expert = pto.grid(batches.shape[0])
    token, count = pto.var(0), pto.var(0)
    while (token < x.shape[0]) & (count < batches.shape[1]):
        is_mine = sum(chosen[token, rank] == expert for rank in range(chosen.shape[1])) > 0
        with pto.when(is_mine):
            batches[expert, count] = pto.load(x[token])
            count += 1
        token += 1
    counts[expert : expert + 1] = pto.full(1, count, pto.i32)


def main(tokens=37, dim=48, experts=16, top=2, capacity=5):
    random = np.random.default_rng(0)
    x, router = (random.standard_normal((count, dim)).astype(np.float16) for count in (tokens, experts))
    weights, chosen = gate(x, router, top=top)
    logits = x.astype(np.float64) @ router.T
    np.testing.assert_array_equal(chosen, np.argsort(-logits)[:, :top])
    shares = np.exp(np.take_along_axis(logits, chosen, 1))
    np.testing.assert_allclose(weights, shares / shares.sum(axis=1, keepdims=True), atol=1e-5)
    batches, counts = dispatch(x, chosen, experts=experts, capacity=capacity)
    for expert, (batch, count) in enumerate(zip(batches, counts, strict=True)):
        np.testing.assert_array_equal(batch[:count], x[(chosen == expert).any(axis=1)][:capacity])


if __name__ == "__main__":
    main()
    print("matches NumPy")
