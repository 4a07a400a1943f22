"""Flash attention by hand, with workspaces, flags, rings and the knobs that docs/tuning.md turns.

- `buffers`: copies of each tile that a copy fills, so that the next one loads while this one is used.
- `stages`: blocks of keys in flight. The Cube core makes the scores of them all before their products,
  so it works while the Vector cores do.
- `interval`: blocks that are handed over with one flag.
"""

import numpy as np
from online_softmax import OnlineSoftmax, assert_attention, random_halves

import ptopy.lang as pto

ROWS, KEYS = 64, 64  # the queries of a block of the grid, and the keys that it takes in a step
HALF = ROWS // 2  # each Vector core's share of the queries

Queries = (pto.f16, "batch", "heads", "queries", "dim")
Keys = (pto.f16, "batch", "heads", "keys", "dim")


class Handover:
    """A workspace for each stage, and a flag that is set once in `interval` turns."""

    def __init__(self, sender, shape, dtype, stages, interval):
        self.slots, self.ready = pto.workspace((stages, *shape), dtype), pto.flag(sender)
        self.stages, self.interval = stages, interval

    def send(self, turn, rows, tile):
        self.slots[turn % self.stages, rows] = tile
        with pto.when((turn + 1) % self.interval == 0):
            self.ready.set()

    def receive(self, turn, rows, ring):
        with pto.when(turn % self.interval == 0):
            self.ready.wait()
        ring[turn] = self.slots[turn % self.stages, rows]
        return ring[turn]


@pto.jit(target="a3")
def flash_attention_tuned(
    q: pto.In(*Queries),
    k: pto.In(*Keys),
    v: pto.In(*Keys),
    out: pto.Out(*Queries),
    *,
    buffers=2,
    stages=8,
    interval=1,
    causal=False,
):
    assert stages % interval == 0, "the last stage must set the flag"
    assert interval == 1 or not causal, "a causal block may end after any stage"
    batch, heads, queries, dim = q.shape
    block, head, item = pto.grid(pto.ceildiv(queries, ROWS), heads, batch)
    rows = slice(block * ROWS, (block + 1) * ROWS)
    k, v, out = k[item, head], v[item, head], out[item, head, rows]
    everyone, mine = slice(ROWS), slice(pto.lane() * HALF, (pto.lane() + 1) * HALF)
    scores = Handover("cube", (ROWS, KEYS), pto.f32, stages, interval)
    weights = Handover("vector", (ROWS, KEYS), pto.f16, stages, interval)
    products = Handover("cube", (ROWS, dim), pto.f32, stages, interval)

    def ring(rows, cols, space, dtype=pto.f16):
        return pto.ring(buffers, (rows, cols), dtype, space)

    query = pto.tile((ROWS, dim), pto.f16, "left")
    query[...] = pto.load(q[item, head, rows], "mat")
    k_mat, k_right, s_acc = ring(KEYS, dim, "mat"), ring(dim, KEYS, "right"), ring(ROWS, KEYS, "acc", pto.f32)
    v_mat, v_right, o_acc = ring(KEYS, dim, "mat"), ring(KEYS, dim, "right"), ring(ROWS, dim, "acc", pto.f32)
    p_mat, p_left = ring(ROWS, KEYS, "mat"), ring(ROWS, KEYS, "left")
    s_vec, p_vec = ring(HALF, KEYS, "vec", pto.f32), ring(HALF, KEYS, "vec")
    o_vec, shrinks = ring(HALF, dim, "vec", pto.f32), pto.ring(stages, (HALF, 1), pto.f32)
    softmax = OnlineSoftmax(HALF, KEYS, dim)

    def keys(turn):
        return slice(turn * KEYS, (turn + 1) * KEYS)

    count = block + 1 if causal else pto.ceildiv(k.shape[0], KEYS)
    for first in pto.range(0, count, stages):
        # Turns past the last key load nothing and weigh nothing.
        turns = pto.range(first, pto.minimum(first + stages, count) if causal else first + stages)
        for turn in turns:
            k_mat[turn] = k[keys(turn)]
            k_right[turn] = k_mat[turn].T
            scores.send(turn, everyone, pto.matmul(query, k_right[turn], out=s_acc[turn]))
        for turn in turns:
            received = scores.receive(turn, mine, s_vec)
            if causal:
                with pto.when(turn == block):
                    softmax.keep_earlier(received)
            halves, shrinks[turn] = softmax.weights(received, k[keys(turn)].shape[0], out=p_vec[turn])
            weights.send(turn, mine, halves)
        for turn in turns:
            v_mat[turn] = v[keys(turn)]
            v_right[turn] = v_mat[turn]
            p_left[turn] = weights.receive(turn, everyone, p_mat)
            products.send(turn, everyone, pto.matmul(p_left[turn], v_right[turn], out=o_acc[turn]))
        for turn in turns:
            softmax.add(products.receive(turn, mine, o_vec), shrinks[turn])
    out[mine] = softmax.result()


def main(batch=1, heads=1, queries=80, keys=600, dim=64, **knobs):
    q, k, v = random_halves(*((batch, heads, length, dim) for length in (queries, keys, keys)))
    visible = np.tri(queries, keys, dtype=bool) if knobs.get("causal") else True
    assert_attention(flash_attention_tuned(q, k, v, **knobs), q, k, v, visible)


if __name__ == "__main__":
    main()
    print("matches NumPy")
