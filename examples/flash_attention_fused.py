"""Flash attention on A5 with its softmax and its output update fused in vector registers.

The Cube side and the FIFOs are those of flash_attention_fifos.py. Each row is loaded and stored once in a
step, where each tile op makes a pass of its own. The result is a container of C++ and vpto modules.
"""

import numpy as np
from flash_attention_fifos import flash_attention_fifos
from online_softmax import OnlineSoftmax, assert_attention, random_halves

import ptopy.lang as pto
from ptopy.lang import vpto

LANES = 64  # a register holds 64 f32, which is a whole row of scores


@pto.jit(entry=False, backend="vpto")
def softmax_rows(scores, peaks, totals, weights, shrinks, count, *, scale):
    rows, keys = scores.shape
    with vpto.scope():
        visible = vpto.arange(0, keys, pto.f32) < count
        for row in pto.range(rows):
            scaled = vpto.where(visible, scores[row] * scale, -np.inf)
            old = peaks[row, 0]
            peak = vpto.maximum(old, scaled.max())
            shrink, exponentials = vpto.exp_diff(old, peak), vpto.exp_diff(scaled, peak)
            totals[row, 0] = totals[row, 0] * shrink + exponentials.sum()
            peaks[row, 0], shrinks[row, 0] = peak, shrink
            weights[row] = exponentials.astype(pto.f16)


@pto.jit(entry=False, backend="vpto")
def update_rows(output, product, shrinks):
    rows, dim = output.shape
    with vpto.scope():
        for row in pto.range(rows):
            shrink = shrinks[row, 0]
            for start in range(0, dim, LANES):
                part = row, slice(start, start + LANES)
                output[part] = output[part] * shrink + product[part]


class FusedSoftmax(OnlineSoftmax):
    def weights(self, scores, count):
        weights, shrink = pto.tile(scores.shape, pto.f16), pto.tile(self.peak.shape, pto.f32)
        pointers = map(vpto.pointer, (scores, self.peak, self.total, weights, shrink))
        softmax_rows(*pointers, count, scale=self.scale)
        return weights, shrink

    def add(self, product, shrink):
        update_rows(*map(vpto.pointer, (self.output, product, shrink)))


def main(queries=80, keys=600, dim=64):
    q, k, v = random_halves((queries, dim), (keys, dim), (keys, dim))
    assert_attention(flash_attention_fifos(q, k, v, recipe=FusedSoftmax), q, k, v)


if __name__ == "__main__":
    main()
    print("matches NumPy")
