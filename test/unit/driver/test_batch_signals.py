"""A batch whose processes are ended from outside. An input that is a FIFO holds its worker still."""

import os
import signal

import pytest
from sessions import PATIENCE, PTOPY, Session, loses_its_reader

KERNEL = "func.func @k() {\n  return\n}\n"


def inputs_in(folder):
    paths = [folder / f"k{number}.pto" for number in range(16)]
    for path in paths:
        path.write_text(KERNEL)
    return paths


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_workers_end_with_the_command(tmp_path, number):
    held = [tmp_path / "a", tmp_path / "b"]
    for path in held:
        os.mkfifo(path)
    command = [*PTOPY, "compile", *held, *inputs_in(tmp_path), "-j", "2", "--out-dir", "out"]
    with (
        Session(tmp_path, tmp_path).started(command) as process,
        open(held[0], "wb") as first,
        open(held[1], "wb") as second,
    ):
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
        assert loses_its_reader(first)
        assert loses_its_reader(second)
    assert not os.listdir(tmp_path / "out")


def test_a_killed_worker_fails_only_its_input(tmp_path):
    script = """
import multiprocessing, os, signal, sys
from ptopy.driver import batch
from ptopy.tools.main import run
multiprocessing.set_start_method("fork")
read = batch.read_source
batch.read_source = lambda path: os.kill(os.getpid(), signal.SIGKILL) if "k1" in path[-7:] else read(path)
run()
"""
    command = [*PTOPY[:2], script, "compile", *inputs_in(tmp_path), "-j", "2", "--out-dir", "out"]
    done = Session(tmp_path, tmp_path).run(command, text=True)
    lost = [1, *range(10, 16)]
    message = "error: the process that was compiling this input was ended by signal 9"
    assert (
        done.stderr == "".join(f"{tmp_path}/k{n}.pto: {message}\n" for n in lost) + "7 of 16 inputs failed\n"
    )
    assert done.returncode == 1
    assert set(os.listdir(tmp_path / "out")) == {f"k{n}.cpp" for n in range(16) if n not in lost}
