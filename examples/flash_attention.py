"""Flash attention on A3, whose Cube and Vector cores meet only in GM: three workspaces, three flags.

The code reads in the order of the data. The compiler gives each core its part, and orders each core's pipes.
"""

from online_softmax import OnlineSoftmax, assert_attention, random_halves

import ptopy.lang as pto

ROWS, KEYS = 64, 64  # the queries of a block of the grid, and the keys that it takes in a step
HALF = ROWS // 2  # each Vector core's share of the queries

Queries = (pto.f16, "batch", "heads", "queries", "dim")
Keys = (pto.f16, "batch", "heads", "keys", "dim")


class Attention:
    """Attention for up to ROWS queries. The other attention kernels feed it in their own ways."""

    def __init__(self, q):
        dim = q.shape[1]
        self.q = pto.load(q, "mat")
        self.softmax = OnlineSoftmax(HALF, KEYS, dim)
        self.mine = slice(pto.lane() * HALF, (pto.lane() + 1) * HALF)
        self.scores, self.scores_ready = pto.workspace((ROWS, KEYS), pto.f32), pto.flag("cube")
        self.weights, self.weights_ready = pto.workspace((ROWS, KEYS), pto.f16), pto.flag("vector")
        self.product, self.product_ready = pto.workspace((ROWS, dim), pto.f32), pto.flag("cube")

    def step(self, k, v, hide=None):
        """Take in up to KEYS keys. The cores go in turn, so no workspace is refilled before it is read."""
        self.scores[...] = self.q @ pto.load(k, "mat").T
        self.scores_ready.set()

        self.scores_ready.wait()
        scores = pto.load(self.scores[self.mine])
        if hide:
            hide(scores)
        self.weights[self.mine], shrink = self.softmax.weights(scores, k.shape[0])
        self.weights_ready.set()

        self.weights_ready.wait()
        self.product[...] = pto.load(self.weights, "mat") @ pto.load(v, "mat")
        self.product_ready.set()

        self.product_ready.wait()
        self.softmax.add(pto.load(self.product[self.mine]), shrink)

    def positions(self, first):
        """A column with the position of each of this core's queries, if the block's start at `first`."""
        return pto.arange(first + self.mine.start, HALF).astype(pto.f32).T

    def store(self, out):
        out[self.mine] = self.softmax.result()


@pto.jit(target="a3")
def flash_attention(q: pto.In(*Queries), k: pto.In(*Keys), v: pto.In(*Keys), out: pto.Out(*Queries)):
    batch, heads, queries, _ = q.shape
    block, head, item = pto.grid(pto.ceildiv(queries, ROWS), heads, batch)
    rows = slice(block * ROWS, (block + 1) * ROWS)
    attention = Attention(q[item, head, rows])
    for start in pto.range(0, k.shape[2], KEYS):
        attention.step(k[item, head, start : start + KEYS], v[item, head, start : start + KEYS])
    attention.store(out[item, head, rows])


def main(batch=1, heads=2, queries=80, keys=150, dim=64):
    q, k, v = random_halves(*((batch, heads, length, dim) for length in (queries, keys, keys)))
    assert_attention(flash_attention(q, k, v), q, k, v)


if __name__ == "__main__":
    main()
    print("matches NumPy")
