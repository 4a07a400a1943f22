"""The `ptoas` shim, cold and resident. Each test has a server of its own, in a folder of its own."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from paths import ROOT

import ptopy

EXAMPLE = ROOT / "examples/matmul_relu.mlir"
PYPTO_FLAGS = ["--enable-insert-sync", "--pto-level=level2", "--pto-arch", "a5"]


class Shims:
    def __init__(self, folder, runtime, package=ROOT):
        self.folder = folder
        self.sockets = Path(runtime, f"ptopy-{os.getuid()}")
        self.environment = os.environ | {"XDG_RUNTIME_DIR": runtime, "PYTHONPATH": str(package)}
        for kind, flags in (("cold", []), ("resident", ["--resident"])):
            assert self.ptopy("shim", folder / f"{kind} shim", *flags).returncode == 0

    def run(self, command, **options):
        return subprocess.run(
            list(map(str, command)), capture_output=True, env=self.environment, cwd=self.folder, **options
        )

    def ptopy(self, *arguments):
        return self.run([sys.executable, "-m", "ptopy", *arguments])

    def call(self, kind, *arguments, **options):
        done = self.run([self.folder / f"{kind} shim/ptoas", *arguments], **options)
        return done.returncode, done.stdout, done.stderr

    def start_server(self, *flags):
        command = [sys.executable, "-m", "ptopy", "serve", *flags]
        server = subprocess.Popen(command, env=self.environment, cwd=self.folder, start_new_session=True)
        wait_until(self.is_serving)
        return server

    def is_serving(self):
        return any(self.sockets.glob("*.socket"))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def runtime():
    with tempfile.TemporaryDirectory() as short:  # the path of a socket has a low limit
        yield short


@pytest.fixture
def shims(tmp_path, runtime):
    made = Shims(tmp_path, runtime)
    yield made
    made.ptopy("serve", "--stop")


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
    wait_until(shims.is_serving)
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
    assert b"stopped" in shims.ptopy("serve", "--stop").stdout
    assert not shims.is_serving()


def test_calls_run_in_parallel_and_outlive_a_killed_server(shims):
    server, fifo = shims.start_server(), shims.folder / "slow.pto"
    os.mkfifo(fifo)
    command = [shims.folder / "resident shim/ptoas", fifo]
    waiting = subprocess.Popen(command, env=shims.environment, stdout=subprocess.PIPE)
    with open(fifo, "wb"):  # a worker is now blocked in the middle of that request
        expected = shims.call("cold", EXAMPLE)
        assert shims.call("resident", EXAMPLE, timeout=60) == expected
        fifo.unlink()
        fifo.write_bytes(EXAMPLE.read_bytes())
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
    assert (waiting.communicate(timeout=60)[0], waiting.returncode) == (expected[1], 0)


def test_the_kernel_that_workers_rehearse_compiles_cleanly():
    script = "from ptopy.tools.resident.worker import *; print({(r[1], r[3]) for r in rehearse()})"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT) == b"{(0, b'')}\n"


def test_an_idle_server_ends(shims):
    assert shims.start_server("--idle", "0.2").wait(timeout=60) == 0
    assert not shims.is_serving()


def test_a_stale_server_is_not_used(tmp_path, runtime):
    subprocess.run(["cp", "-rp", ROOT / "ptopy", tmp_path], check=True)
    shims = Shims(tmp_path, runtime, package=tmp_path)
    server = shims.start_server()
    assert ptopy.__version__.encode() in shims.call("resident", "--version")[1]
    upgraded = tmp_path / "ptopy/__init__.py"
    upgraded.write_text(upgraded.read_text().replace(ptopy.__version__, "99.0"))
    assert b"ptopy 99.0" in shims.call("resident", "--version")[1]
    assert server.wait(timeout=60) == 0


def test_a_folder_that_others_can_enter_is_not_used(shims):
    shims.sockets.mkdir()
    shims.sockets.chmod(0o755)
    assert b"must be yours alone" in shims.ptopy("serve").stderr
    assert shims.call("resident", EXAMPLE) == shims.call("cold", EXAMPLE)
    assert not shims.is_serving()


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
    shims.sockets.mkdir(mode=0o755)  # so that no server starts
    expected = shims.call("cold", EXAMPLE, *PYPTO_FLAGS)
    stored = shims.folder / f"{kind} shim/ptoas"
    stored.write_text(FORMAT_1[kind].format(python=sys.executable, root=str(ROOT)))
    done = shims.run([sys.executable, stored, EXAMPLE, *PYPTO_FLAGS])
    assert (done.returncode, done.stdout, done.stderr) == expected
    assert b"AICORE void" in done.stdout
    assert shims.ptopy("shim", stored.parent).returncode == 0
