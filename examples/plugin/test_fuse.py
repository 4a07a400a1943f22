from pathlib import Path

import numpy as np

import ptopy
import ptopy.sim

PLUGIN = Path(__file__).with_name("fuse.py")
KERNELS = Path(__file__).with_name("lit") / "fuse.mlir"


def test_the_fused_kernel_computes_what_numpy_does():
    module = ptopy.parse(KERNELS)
    ptopy.run_passes(module, "demo-fuse", plugins=[PLUGIN])
    assert ptopy.to_mlir(module).count("demo.tmuladd") == 1
    a, b, out = np.random.default_rng(0).random((3, 16, 16), np.float32)
    ptopy.sim.run(module, a, b, out, functions="fused")
    np.testing.assert_array_equal(out, a * a + b)
    assert ptopy.compare(KERNELS, module).same


def test_the_pass_joins_a_compile():
    assert "TADD(z, z, y);" in ptopy.compile(KERNELS, plugins=[PLUGIN])
