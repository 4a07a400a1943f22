"""A program written against release 0.1.0."""

import numpy as np

import ptopy
import ptopy.lang as pto
import ptopy.sim


@pto.jit(target="a3")
def softmax(x: pto.In(pto.f32, "rows", 64), y: pto.Out(pto.f32, "rows", 64), *, height=8):
    slots = pto.ring(2, (height, 64), pto.f32)
    for step in pto.range(pto.ceildiv(x.shape[0], height)):
        rows = slice(step * height, (step + 1) * height)
        slots[step] = x[rows]
        weights = pto.exp(slots[step] - slots[step].max(axis=1))
        y[rows] = weights / weights.sum(axis=1)


x = np.random.default_rng(0).standard_normal((24, 64), np.float32)
expected = np.exp(x) / np.exp(x).sum(1, keepdims=True)
np.testing.assert_allclose(softmax(x), expected, rtol=1e-5)
assert softmax.check(rows=24).ok and softmax.profile(x).cycles > 0 and softmax.launch(rows=24).blocks == 1
module = ptopy.parse(softmax.mlir(rows=24))
assert "TEXP" in ptopy.compile(ptopy.to_mlir(module, generic=True), arch="a3")
ptopy.sim.run(module, x, y := np.zeros_like(x))
np.testing.assert_allclose(y, expected, rtol=1e-5)
