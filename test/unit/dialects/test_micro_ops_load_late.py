"""A kernel of tile ops pays nothing for the micro-ops."""

import subprocess
import sys

from paths import EXAMPLES


def test_a_tile_kernel_imports_no_micro_op():
    path = EXAMPLES / "matmul_relu.mlir"
    script = "import sys, ptopy; ptopy.compile(sys.stdin.read(), sync='insert'); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], input=path.read_text(), capture_output=True, text=True
    )
    assert "ptopy.passes.sync.insert_sync" in done.stdout, done.stderr
    assert ".vpto" not in done.stdout
