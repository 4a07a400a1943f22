"""What the attention kernels share: softmax(scores) @ v a block of keys at a time, and its NumPy check."""

import numpy as np

import ptopy.lang as pto


class OnlineSoftmax:
    """The state of some rows. `peak` is the largest score so far, and the other two are relative to it."""

    def __init__(self, rows, keys, dim):
        self.scale = dim**-0.5
        self.columns = pto.arange(0, keys).astype(pto.f32)
        self.peak = pto.full((rows, 1), -1e30, pto.f32)  # finite, since a block may hide a whole row
        self.total = pto.full((rows, 1), 0, pto.f32)
        self.output = pto.full((rows, dim), 0, pto.f32)

    def keep(self, scores, visible):
        """Hide the scores that a comparison does not pick."""
        pto.where(visible, scores, -np.inf, out=scores)

    def keep_earlier(self, scores):
        """On the diagonal of a causal kernel that shares out its rows by hand."""
        rows = scores.shape[0]
        self.keep(scores, self.columns <= pto.arange(pto.lane() * rows, rows).astype(pto.f32).T)

    def weights(self, scores, count, out=None):
        """The f16 weights of a block that has `count` keys, and the factor by which earlier ones shrink."""
        with pto.when(count < scores.shape[1]):
            self.keep(scores, self.columns < count)
        scores *= self.scale
        peak = pto.maximum(self.peak, scores.max(axis=1))
        shrink = pto.exp(self.peak - peak)
        self.peak[...] = peak
        scores -= peak
        pto.exp(scores, out=scores)
        self.total *= shrink
        self.total += scores.sum(axis=1)
        return scores.astype(pto.f16, out=out), shrink

    def add(self, product, shrink):
        """Take in the block's weights @ v."""
        self.output *= shrink
        self.output += product

    def result(self):
        self.output /= self.total
        return self.output.astype(pto.f16)


def random_halves(*shapes):
    random = np.random.default_rng(0)
    return [random.standard_normal(shape).astype(np.float16) for shape in shapes]


def assert_attention(found, q, k, v, visible=True, sink=-np.inf):
    """`sink` is a further score, which joins the sum but has no value."""
    scores = np.where(visible, q.astype(np.float64) @ k.swapaxes(-1, -2) / np.sqrt(q.shape[-1]), -np.inf)
    peak = np.maximum(scores.max(-1, keepdims=True), sink)
    weights = np.exp(scores - peak)
    expected = weights @ v / (weights.sum(-1, keepdims=True) + np.exp(sink - peak))
    np.testing.assert_allclose(found, expected, atol=3e-3, equal_nan=False)
