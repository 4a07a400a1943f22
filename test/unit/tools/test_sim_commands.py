"""`ptopy run`, `ptopy check` and `ptopy compile --verify-sync`."""

import io
import json

import ml_dtypes
import numpy as np
import pytest
from sim_kernels import fifo_kernel, vector_kernel

from ptopy.tools.main import main
from ptopy.tools.process import guarded

COPY = "load a; flag MTE2 V; double a b; flag V MTE3; store b"
MOVE = """func.func @move(%p: !pto.ptr<bf16>, %to: index) {
  %c0 = arith.constant 0 : index
  %x = pto.load_scalar %p[%c0] : !pto.ptr<bf16> -> bf16
  pto.store_scalar %x, %p[%to] : !pto.ptr<bf16>, bf16
  return
}"""


@pytest.fixture
def ptopy(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(name, text, *flags):
        (tmp_path / "k.pto").write_text(text)
        return guarded(main, [name, "k.pto", *flags]), *capsys.readouterr()

    return command


def test_run_takes_arrays_from_files(ptopy):
    row = np.arange(8, dtype=np.float32)
    np.save("row.npy", row)
    status, out, _ = ptopy("run", vector_kernel(COPY), "in=row.npy", "-o", "after.npz")
    assert status == 0
    assert "%out: 8 of float32, written, from 0 to 14" in out
    with np.load("after.npz") as after:
        assert (after["out"] == 2 * row).all()


def test_the_order_of_bytes_and_axes_in_a_file_changes_nothing(ptopy):
    np.save("row.npy", np.asfortranarray(np.arange(8, dtype=">f4").reshape(2, 4)))
    assert ptopy("run", vector_kernel(COPY), "in=row.npy", "-o", "after.npz")[0] == 0
    with np.load("after.npz") as after:
        assert after["out"].tolist() == [0, 2, 4, 6, 8, 10, 12, 14]


def test_a_damaged_header_is_reported(ptopy, tmp_path):
    np.save("row.npy", np.zeros(8, np.float32))
    (tmp_path / "row.npy").write_bytes((tmp_path / "row.npy").read_bytes().replace(b"(8,)", b"(8, "))
    status, _, err = ptopy("run", vector_kernel(COPY), "in=row.npy")
    assert (status, err) == (1, "row.npy: error: expected a .npy file of numbers\n")


def test_random_inputs_follow_the_seed(ptopy):
    first, again, other = (ptopy("run", fifo_kernel("a5"), "--seed", seed) for seed in "112")
    assert first == again != other
    assert "%out: 2304 of float32, written" in first[1]


def test_a_random_array_grows_to_fit_and_bf16_survives_a_file(ptopy):
    assert ptopy("run", MOVE, "to=3000000", "-o", "first.npz")[0] == 0
    assert ptopy("run", MOVE, "--inputs", "first.npz", "to=1", "-o", "second.npz")[0] == 0
    with np.load("second.npz") as after:
        numbers = after["p"].view(ml_dtypes.bfloat16)
    assert len(numbers) == 3000001
    assert numbers[0] == numbers[1] == numbers[-1] != numbers[2]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["q=1"], "has no parameter %q; expected %p or %to"),
        (["to"], "expected NAME=VALUE"),
        (["to=1.5"], "expects an integer for %to"),
        (["to=1", "%to=2"], "to is given twice"),
        (["--trace", ""], "expected a file name"),
        (["p=records.npy"], "expects an array of bfloat16 for %p"),
        (["to=-1"], "writes out of bounds"),
        (["p=3"], "expects a NumPy array of bfloat16 for %p"),
        (["p=absent.npy"], "absent.npy: error: cannot read the array"),
        (["p=k.pto"], "expected a .npy file of numbers"),
        (["p=ints.npy"], "expects an array of bfloat16 for %p, got int16"),
        (["--inputs", "ints.npy"], "expected a .npz file"),
        (["--function", "f"], "there is no function @f; expected move"),
        (["--blocks", "0"], "expected at least one block"),
        (["-o", "k.pto"], "the output would overwrite an input"),
    ],
)
def test_run_refuses_bad_arguments_and_writes_nothing(ptopy, tmp_path, flags, message):
    np.save("ints.npy", np.zeros(4, np.int16))
    np.save("records.npy", np.zeros(4, [("count", np.int16)]))
    status, out, err = ptopy("run", MOVE, "-o", "after.npz", *flags)
    assert (status, out) == (1, "")
    assert message in err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ints.npy", "k.pto", "records.npy"]


@pytest.mark.parametrize(
    ("flags", "line"),
    [
        ([], "%to = 0, since it was not given"),
        (["to=010", "--function", "@move"], "%to = 10"),
        (["to=0x10"], "%to = 16"),
        (["to=true"], "%to = 1"),
    ],
)
def test_run_says_which_number_it_took(ptopy, flags, line):
    assert ptopy("run", MOVE, *flags)[1].splitlines()[-1] == line


def test_an_archive_on_standard_output_is_alone_there(tmp_path, capsysbinary):
    (tmp_path / "k.pto").write_text(MOVE)
    assert main(["run", str(tmp_path / "k.pto"), "to=3", "-o", "-"]) == 0
    out, err = capsysbinary.readouterr()
    assert (np.load(io.BytesIO(out))["to"], b"%to = 3" in out, b"%to = 3" in err) == (3, False, True)


@pytest.mark.parametrize("command", ["run", "check", "map"])
def test_a_python_file_is_told_from_ir(command, capsys):
    assert guarded(main, [command, "kernel.py"]) == 1
    assert ".mlir(...)" in capsys.readouterr().err


def test_check_refuses_a_fraction_for_an_integer(ptopy):
    assert "expects an integer for %to" in ptopy("check", MOVE, "to=1.5")[2]


def test_check_sets_the_status(ptopy):
    status, out, err = ptopy("check", vector_kernel(COPY), "n=1", "m=2")
    assert (status, out, err) == (0, "0 errors, 0 warnings (1 kernel, 1 trial)\n", "")
    status, out, _ = ptopy("check", vector_kernel("load a; store a"), "--json")
    assert (status, json.loads(out)["findings"][0]["places"][0]["file"]) == (1, "k.pto")


def test_verify_sync_stops_a_racy_kernel_from_being_written(ptopy, tmp_path):
    racy, flags = vector_kernel("load a; store a"), ["--pto-level=level3", "--verify-sync", "-o", "k.cpp"]
    status, _, err = ptopy("compile", racy, *flags)
    assert status == 1
    assert "k.pto:17:1: error: 'pto.tstore' op reads bytes 0 to 32 of vec on PIPE_MTE3, in a RAW race" in err
    assert not (tmp_path / "k.cpp").exists()
    assert ptopy("compile", racy, "--enable-insert-sync", *flags) == (0, "", "")
    assert "TSTORE" in (tmp_path / "k.cpp").read_text()


def test_a_check_that_gives_up_fails_and_a_compile_only_warns(ptopy, tmp_path):
    unseen = vector_kernel('emitc.verbatim "helper()"')
    status, out, _ = ptopy("check", unseen)
    assert (status, out.partition(")")[2]) == (1, "; the check is incomplete\n")
    status, out, _ = ptopy("check", unseen, "--json")
    assert (status, json.loads(out)["ok"], json.loads(out)["complete"]) == (1, False, False)
    status, _, err = ptopy("compile", unseen, "--pto-level=level3", "--verify-sync", "-o", "k.cpp")
    assert status == 0
    assert "k.pto:16:1: warning: --verify-sync could not check all of the code" in err
    assert "helper()" in (tmp_path / "k.cpp").read_text()
