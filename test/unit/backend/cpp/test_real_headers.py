"""The emitted C++ compiles against the real library. PTO_KERNELS adds inputs: a glob of further files."""

import glob
import os
from pathlib import Path

import pytest
from paths import EXAMPLES
from real_headers import build, needs_headers

import ptopy

KERNELS = sorted(EXAMPLES.glob("*.mlir"))
KERNELS = [path for path in KERNELS if 'pto.backend = "vpto"' not in path.read_text()]
KERNELS += sorted(map(Path, glob.glob(os.environ.get("PTO_KERNELS", ""))))


@needs_headers
@pytest.mark.parametrize("kernel", KERNELS, ids=lambda path: path.stem)
def test_compiles_against_the_real_headers(kernel, tmp_path):
    source = tmp_path / "kernel.cpp"
    source.write_text(ptopy.compile(kernel))
    assert build(source, "-fsyntax-only") == ""
