"""The `ptoas` shim, cold and resident."""

import re
import sys
from pathlib import Path

import pytest
from paths import ROOT
from sessions import PTOPY, Session, seen

import ptopy
from ptopy.testing.private_server import private_server
from ptopy.tools import main
from ptopy.tools.process import guarded

EXAMPLE = ROOT / "examples/matmul_relu.mlir"
PYPTO_FLAGS = ["--enable-insert-sync", "--pto-level=level2", "--pto-arch", "a5"]


class Shims(Session):
    def __init__(self, folder, runtime):
        super().__init__(folder, runtime)
        for kind, flags in (("cold", []), ("resident", ["--resident"])):
            assert guarded(main.main, ["shim", str(folder / f"{kind} shim"), *flags]) == 0

    def ptopy(self, *arguments):
        return self.run([*PTOPY, *arguments])

    def call(self, kind, *arguments, **options):
        return seen(self.run([self.folder / f"{kind} shim/ptoas", *arguments], **options))


@pytest.fixture
def shims(tmp_path):
    return Shims(tmp_path, private_server()["XDG_RUNTIME_DIR"])


def test_the_version_line_is_one_that_pypto_parses(shims):
    assert shims.ptopy("shim", "cold shim", "--ptoas-version", "0.63").returncode == 0
    line = shims.call("cold", "--version")[1].decode()
    assert re.search(r"\bptoas\s+(\d+(?:\.\d+)+)", line)[1] == "0.63"
    assert f"ptopy {ptopy.__version__}" in line


@pytest.mark.parametrize("kind", ["cold", "resident"])
def test_a_shim_adds_flags_and_keeps_a_log(shims, kind):
    flags = ["--add-flags=--verify-sync", "--log", "it's a.log", *["--resident"] * (kind == "resident")]
    assert shims.ptopy("shim", f"{kind} shim", *flags).returncode == 0
    calls = [shims.call(kind, EXAMPLE, "-o", "k.cpp") for _ in range(2)]
    assert all(status == 1 and b"race" in errors for status, _, errors in calls)
    assert (shims.folder / "it's a.log").read_bytes() == b"".join(errors for _, _, errors in calls)
    assert b"--nonsense" in shims.ptopy("shim", "other", "--add-flags=--nonsense").stderr


@pytest.mark.parametrize(("name", "status"), [("ptoas", 1), ("pto-test-opt", 0)])
def test_a_real_program_is_never_overwritten(shims, name, status):
    real = shims.folder / name
    real.write_bytes(b"\x7fELF")
    done = shims.ptopy("shim", ".")
    assert (done.returncode, real.read_bytes()) == (status, b"\x7fELF")
    assert b"not a ptopy shim" in done.stderr
    assert (shims.folder / "ptoas").exists()


def test_pto_test_opt_is_ptopy_opt(shims):
    arguments = ["--pto-normalize-uncovered-tile-sections", "--cse", EXAMPLE, "-o", "-"]
    expected = shims.run([Path(sys.executable).with_name("ptopy-opt"), *arguments]).stdout
    assert b"func.func" in expected
    assert shims.run([shims.folder / "resident shim/pto-test-opt", *arguments]).stdout == expected


def test_both_shims_load_the_plugins_that_they_were_written_with(shims):
    example = ROOT / "examples/plugin"
    assert shims.ptopy("shim", "cold shim", "--load-plugin", example / "fuse.py").returncode == 0
    fused = shims.run([shims.folder / "cold shim/pto-test-opt", example / "lit/fuse.mlir", "-p", "demo-fuse"])
    assert b"demo.tmuladd" in fused.stdout
    assert b"TMUL(" in shims.call("cold", input=fused.stdout)[1]


def test_pass_dumps_go_to_the_tree_folder(shims):
    dumps = ["--mlir-print-ir-after-all", "--mlir-print-ir-module-scope", "--mlir-print-ir-tree-dir=dumps"]
    assert shims.call("cold", EXAMPLE, "-o", "k.cpp", *PYPTO_FLAGS, *dumps) == (0, b"", b"")
    (dump,) = (shims.folder / "dumps").glob("*pto-insert-sync.mlir")
    assert "pto.set_flag" in ptopy.to_mlir(ptopy.parse(dump))


def test_a_resident_call_equals_a_cold_one(shims):
    (shims.folder / "bad é.pto").write_text("func.func @f() {\n  pto.nonsense\n}\n")
    assert shims.call("resident", "--version") == shims.call("cold", "--version")
    assert shims.is_serving()
    assert shims.sockets.stat().st_mode & 0o777 == 0o700
    for arguments, data in [
        (["bad é.pto"], None),
        ([EXAMPLE, *PYPTO_FLAGS], None),
        (["--emit-pto-ir"], EXAMPLE.read_bytes()),
        (["/dev/stdin"], EXAMPLE.read_bytes()),
        (["--enable-op-fusion"], None),
    ]:
        assert shims.call("resident", *arguments, input=data) == shims.call("cold", *arguments, input=data)
    assert shims.call("resident", EXAMPLE, "-o", "k.cpp", umask=0o077) == (0, b"", b"")
    assert (shims.folder / "k.cpp").stat().st_mode & 0o777 == 0o600


FORMAT_1 = {
    "cold": """#!{python} -P
# Written by ptopy shim, format 1.
import sys
sys.path.append({root!a})
from ptopy.tools.ptoas import run
run('0.72')
""",
    "resident": """#!{python} -IS
# Written by ptopy shim, format 1.
import sys
sys.path.append({root!a} + '/ptopy/tools/resident')
from client import run
run({root!a}, 'no-server', '0.72')
""",
}


@pytest.mark.parametrize("kind", FORMAT_1)
def test_a_shim_of_format_1_still_compiles_and_can_be_replaced(shims, kind):
    """Users keep their shims across upgrades, so the private names in these texts must stay."""
    expected = shims.call("cold", EXAMPLE, *PYPTO_FLAGS)
    stored = shims.folder / f"{kind} shim/ptoas"
    stored.write_text(FORMAT_1[kind].format(python=sys.executable, root=str(ROOT)))
    for _ in range(2):  # the first may start the server
        assert seen(shims.run([stored, EXAMPLE, *PYPTO_FLAGS])) == expected
    assert b"AICORE void" in expected[1]
    assert shims.ptopy("shim", stored.parent).returncode == 0
