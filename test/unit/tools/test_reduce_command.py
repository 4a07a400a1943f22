"""`ptopy reduce`."""

import os
import select
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from paths import EXAMPLES, ROOT
from sim_kernels import ROW, vector_kernel

import ptopy
from ptopy.tools.main import main
from ptopy.tools.process import guarded

KERNEL = vector_kernel("load a; double a b; store b")


@pytest.fixture
def reduce(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("k.pto").write_text(KERNEL)
    return lambda test, *flags: (
        guarded(main, ["reduce", "k.pto", "--test", test, *flags]),
        *capsys.readouterr(),
    )


@pytest.fixture
def lifeline(reduce):
    """The reading end of the pipe `alive`, which ends when all who opened it are gone."""
    os.mkfifo("alive")
    with open(os.open("alive", os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as stream:
        yield lambda: select.select([stream], [], [], 60)[0] and stream.read(100)


def test_the_result_goes_to_a_file_or_to_standard_output(reduce):
    status, out, err = reduce("grep -q pto.tadd {}")
    assert status == 0
    assert "pto.tadd" in out and "pto.tload" not in out
    assert err.startswith("ops: 19 -> 3; test runs: ")
    assert reduce("grep -q pto.tadd {}", "-o", "small.pto", "-j", "2")[:2] == (0, "")
    assert Path("small.pto").read_text() == out


@pytest.mark.parametrize(
    ("op", "flags"),
    [
        ("demo.tmuladd", ["--load-plugin", str(EXAMPLES / "plugin" / "fused_op.py")]),
        ("other.op", ["--allow-unregistered-dialect"]),
    ],
)
def test_ops_from_elsewhere_are_reduced(tmp_path, op, flags):
    kernel = tmp_path / "k.pto"
    kernel.write_text(
        vector_kernel(f'load a; "{op}"(%a, %a, %b, %c) : ({", ".join([ROW] * 4)}) -> (); store c')
    )
    command = [sys.executable, "-m", "ptopy", "reduce", kernel, "--test", f"grep -q {op} {{}}", *flags]
    done = subprocess.run(
        command, cwd=ROOT, capture_output=True, text=True
    )  # a plugin's ops would outlive a call
    assert "ops: 19 -> 3;" in done.stderr
    assert op in done.stdout


def test_the_path_is_quoted_and_its_folder_is_removed(reduce, tmp_path, monkeypatch):
    folder = tmp_path / "it's a $(touch hit) folder"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    assert reduce("grep -q pto.tadd {} && test -f {}")[0] == 0
    assert not Path("hit").exists()
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("test", "flags", "message"),
    [
        ("true", [], "the test command has no {}"),
        ("echo oops; exit 3; {}", [], "status was 3, and its output ends:\noops"),
        ("true {}", ["-o", "k.pto"], "the output would overwrite an input"),
        ("true {}", ["-o", "missing/small.pto"], "cannot write the output"),
        ("true {}", ["-j", "0"], "at least 1 job"),
        ("true {}", ["--timeout", "nan"], "a positive number of seconds"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(reduce, test, flags, message):
    status, _, err = reduce(test, "-o", "small.pto", *flags)
    assert status == 1
    assert message in err
    assert os.listdir() == ["k.pto"]
    assert Path("k.pto").read_text() == KERNEL


def test_a_command_that_always_succeeds_gets_a_warning(reduce):
    assert "succeeds on an empty module" in reduce("true {}")[2]


def test_a_timeout_kills_the_whole_process_group(reduce, lifeline):
    status, _, err = reduce("sleep 300 > alive & wait; cat {}", "--timeout", "1")
    assert status == 1
    assert "ran past the timeout of 1 s" in err
    assert lifeline() == b""


@pytest.mark.parametrize(("stop", "jobs"), [(signal.SIGINT, "1"), (signal.SIGTERM, "2")])
def test_an_interrupt_leaves_the_best_result_and_no_process(reduce, lifeline, stop, jobs):
    test = "grep -q pto.tadd {} && { grep -q alloc_tile {} || { echo; sleep 300; } > alive; }"
    process = subprocess.Popen(
        [sys.executable, "-m", "ptopy", "reduce", "k.pto", "--test", test, "-o", "small.pto", "-j", jobs],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert lifeline()
    process.send_signal(stop)
    assert process.wait(60) == 130
    while (said := lifeline()) != b"":
        assert said.isspace()
    best = ptopy.to_mlir(ptopy.parse("small.pto"))
    assert "pto.tadd" in best and "pto.tload" not in best
