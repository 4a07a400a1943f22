"""The resident server. An input that is a FIFO holds a call still for as long as a test needs."""

import os
import pty
import resource
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from paths import EXAMPLES, ROOT
from sessions import OPT, PATIENCE, PTOPY, Session, loses_its_reader, seen, wait_until

import ptopy
from ptopy.tools.resident import server, worker

EXAMPLE = EXAMPLES / "matmul_relu.mlir"
SMALL = "func.func @k(%n: index) {\n  return\n}\n"
WARM = {"PTOPY_SERVER": "1"}


def served_only(command):
    """The same command in a process that cannot compile, so that a result must be the server's."""
    return [*command[:2], f"import sys; sys.modules['xdsl'] = None; {command[2]}", *command[3:]]


@contextmanager
def serving(session, *flags, **options):
    with session.started([*PTOPY, "serve", *flags], start_new_session=True, **options) as process:
        try:
            wait_until(session.is_serving)
            yield process
        finally:
            server.stop(str(session.sockets))


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    """It is too long for a socket's address."""
    (folder := tmp_path_factory.mktemp("runtime") / ("long" * 30)).mkdir()
    with serving(Session(folder, folder), umask=0o022):
        yield folder


@pytest.fixture
def session(tmp_path, runtime):
    (tmp_path / "k.pto").write_text(SMALL)
    (tmp_path / "bad é.pto").write_text("func.func @f() {\n  pto.nonsense\n}\n")
    os.mkfifo(tmp_path / "slow")
    return Session(tmp_path, runtime)


@pytest.fixture
def alone(session):
    """With no server yet."""
    made = Session(session.folder, session.folder / "runtime")
    yield made
    server.stop(str(made.sockets))


@pytest.mark.parametrize(
    "command",
    [
        [*OPT, "-", "-p", "pto-lower", "--mlir-print-ir-after=cse"],
        [*OPT, "bad é.pto"],
        [*PTOPY, "compile", EXAMPLE, "--enable-insert-sync", "--prove-sync"],
        [*PTOPY, "run", EXAMPLE],
        [*PTOPY, "check", EXAMPLE],
        [*PTOPY, "prove", EXAMPLE, "--json"],
        [*PTOPY, "compare", "k.pto", "k.pto"],
        [*PTOPY, "map", "k.pto"],
        [*PTOPY, "review", "k.pto"],
    ],
    ids=lambda command: str(command[3]),
)
def test_a_served_call_equals_a_cold_one_each_time(session, command):
    options = {"input": EXAMPLE.read_bytes(), "stderr": subprocess.STDOUT}
    cold = seen(session.run(command, **options))
    assert cold[1]
    for _ in range(2):
        assert seen(session.run(served_only(command), WARM, **options)) == cold


def test_a_call_has_its_own_environment_and_umask(session):
    command = served_only([*PTOPY, "map", "k.pto"])
    assert b"\x1b[" in session.run(command, WARM | {"FORCE_COLOR": "1", "TERM": "xterm"}).stdout
    assert b"\x1b[" not in session.run(command, WARM | {"FORCE_COLOR": "", "TERM": "dumb"}).stdout
    assert seen(session.run(served_only([*OPT, "k.pto", "-o", "o"]), WARM, umask=0o077)) == (0, b"", b"")
    assert (session.folder / "o").stat().st_mode & 0o777 == 0o600


def test_a_served_batch_writes_its_files_and_folders(session):
    for number in range(16):
        (session.folder / f"k{number}.pto").write_text(
            SMALL if number else f"module {{ module {{ {SMALL} }} }}"
        )
    command = [*PTOPY, "compile", *(f"k{n}.pto" for n in range(16)), "-j", "2", "--out-dir", "out"]
    for _ in range(2):  # the second replaces them
        assert seen(session.run(served_only(command), WARM)) == (0, b"", b"")
    assert len(os.listdir(session.folder / "out")) == 16
    assert (session.folder / "out/k15.cpp").read_text() == ptopy.compile(SMALL, sync="none")
    assert (session.folder / "out/k0/manifest.json").exists()


def test_a_stream_fails_as_in_a_cold_call(session):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as unread, open(os.devnull, "rb") as unwritable:
        for stream, status in ((unread, 141), (unwritable, 1)):
            done = session.run(served_only([*OPT, "k.pto"]), WARM, stdout=stream)
            assert seen(done) == seen(session.run([*OPT, "k.pto"], stdout=stream))
            assert done.returncode == status


def test_input_that_a_call_does_not_need_is_left_unread(session):
    command = shlex.join(served_only([*OPT, "k.pto", "-o", os.devnull]))
    assert session.run(["sh", "-c", f"{command} && cat"], WARM, input=b"rest").stdout == b"rest"


def test_a_pipeline_longer_than_the_cores_are_many_ends(session):
    stage = shlex.join(served_only(OPT))
    script = f"{stage} k.pto" + f" | {stage}" * min(os.cpu_count() + 2, 8)
    assert session.run(["sh", "-c", script], WARM).stdout.decode() == ptopy.to_mlir(ptopy.parse(SMALL))


@pytest.mark.parametrize(
    "arguments",
    [
        ["compile", "k.pto", "--load-plugin", EXAMPLES / "plugin/fuse.py"],
        ["compile", "/dev/stdin"],
        ["compile", "k.pto", "-o/dev/stdout"],
        ["compile", "k.pto", "--log=link"],
        ["map", "k.pto"],
    ],
    ids=range(5),
)
def test_what_is_the_clients_own_runs_in_it(session, arguments):
    (session.folder / "link").symlink_to("/dev/stderr")
    terminal = pty.openpty()
    done = session.run(served_only([*PTOPY, *arguments]), WARM, input=b"", stdout=terminal[1])
    for each in terminal:
        os.close(each)
    assert b"xdsl" in done.stderr


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -15), (signal.SIGKILL, -9)]
)
def test_a_call_ends_with_its_client(session, number, status):
    command = served_only([*PTOPY, "compile", "slow", "-o", "k.cpp"])
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 - a background job ignores it
    with (
        session.started(command, WARM, preexec_fn=restore) as call,
        open(session.folder / "slow", "wb") as slow,
    ):
        assert session.run(served_only([*OPT, "k.pto"]), WARM).returncode == 0
        call.send_signal(number)
        assert (call.communicate(timeout=PATIENCE), call.returncode) == ((b"", b""), status)
        assert loses_its_reader(slow)
    assert not (session.folder / "k.cpp").exists()


def test_a_cancelled_call_cannot_write_even_if_nothing_stops_its_worker(alone):
    command = served_only([*PTOPY, "compile", "slow", "-o", "k.cpp"])
    with serving(alone) as supervisor, alone.started(command, WARM) as call:
        with open(alone.folder / "slow", "w") as slow:
            supervisor.kill()
            supervisor.wait()
            call.kill()
            call.wait()
            (alone.folder / "k.cpp").write_text("later")
            slow.write(SMALL)
        supervisor.communicate(timeout=PATIENCE)  # the worker has its streams
    assert (alone.folder / "k.cpp").read_text() == "later"
    assert not list(alone.folder.glob(".ptopy-*"))


def test_a_call_outlives_a_killed_server_with_its_input(alone):
    with serving(alone) as supervisor, alone.started(OPT, WARM, stdin=subprocess.PIPE) as call:
        call.stdin.write(SMALL.encode() + b" " * (4 << 20))  # more than a pipe holds, so some has been read
        os.killpg(supervisor.pid, signal.SIGKILL)
        assert call.communicate(timeout=PATIENCE) == (ptopy.to_mlir(ptopy.parse(SMALL)).encode(), b"")


def test_a_servers_limits_do_not_bind_a_call(alone):
    def limited():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    command = [*PTOPY, "compile", "k.pto", "-o", "k.cpp"]
    with serving(alone, preexec_fn=limited):
        assert b"File too large" in alone.run(served_only(command), WARM, preexec_fn=limited).stderr
        assert seen(alone.run(command, WARM)) == (0, b"", b"")
        assert len(list(alone.sockets.glob("*.socket"))) == 2
        assert b"stopped" in alone.run([*PTOPY, "serve", "--stop"]).stdout
        assert not alone.is_serving()


def test_a_call_under_a_tight_memory_limit_starts_no_server(alone):
    done = alone.run(
        [*OPT, "k.pto"], WARM, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (1 << 30,) * 2)
    )
    assert (done.returncode, alone.is_serving()) == (0, False)


def test_an_idle_server_ends(alone):
    assert seen(alone.run([*PTOPY, "serve", "--idle", "0.1"])) == (0, b"", b"")
    assert not alone.is_serving()


def test_a_stale_server_is_not_used(tmp_path):
    shutil.copytree(ROOT / "ptopy", tmp_path / "ptopy")
    session, command = Session(tmp_path, tmp_path, package=tmp_path), [*OPT, "--version"]
    with serving(session) as supervisor:
        for _ in range(2):
            assert ptopy.__version__.encode() in session.run(served_only(command), WARM).stdout
        upgraded = tmp_path / "ptopy/__init__.py"
        upgraded.write_text(upgraded.read_text().replace(ptopy.__version__, "99.0"))
        assert b"ptopy 99.0" in session.run(command, WARM).stdout
        assert supervisor.wait(PATIENCE) == 0


@pytest.mark.parametrize(
    ("change", "is_noticed"),
    [
        ("echo 2 > package/deep/a.py", True),
        ("rm package/deep/a.py", True),
        ("cp -R package copy && mv package old && mv copy package", True),
        ("mkdir plugin-1.dist-info", True),
        ("touch package/deep/.a.py.swp output.cpp", False),
    ],
)
def test_a_change_of_code_is_noticed_at_once(tmp_path, change, is_noticed):
    (tmp_path / "package/deep").mkdir(parents=True)
    for name in ("__init__.py", "deep/a.py"):
        (tmp_path / "package" / name).touch()
    script = f"""
import os, sys
from ptopy.tools.resident.sources import Sources
sys.path[:] = [os.getcwd()]
sources = Sources(os.path.abspath("package"))
print(sources.are_current(), os.system({change!r}), sources.are_current())
"""
    done = Session(tmp_path, tmp_path).run([sys.executable, "-c", script], text=True)
    assert done.stdout == f"True 0 {not is_noticed}\n"


def test_a_folder_that_others_can_enter_is_not_used(alone):
    alone.sockets.mkdir(parents=True)
    alone.sockets.chmod(0o755)
    assert b"must be yours alone" in alone.run([*PTOPY, "serve"]).stderr
    assert alone.run([*OPT, "k.pto"], WARM).stdout.decode() == ptopy.to_mlir(ptopy.parse(SMALL))
    assert not alone.is_serving()


def test_a_private_server_goes_with_its_killed_owner(session):
    script = f"""
import os, subprocess, sys
from ptopy.testing.private_server import private_server
subprocess.run({[*OPT, "--version"]!r}, env=os.environ | private_server(), stdout=subprocess.DEVNULL)
print(private_server()["XDG_RUNTIME_DIR"], flush=True)
sys.stdin.read()
"""
    with session.started([sys.executable, "-c", script], stdin=subprocess.PIPE, text=True) as owner:
        folder = Path(owner.stdout.readline().strip())
        assert Session(folder, folder).is_serving()
    wait_until(lambda: not folder.exists())


def test_the_kernel_that_the_server_rehearses_compiles_cleanly(capsys):
    assert set(worker.rehearse()) == {0}
    assert capsys.readouterr() == ("", "")
