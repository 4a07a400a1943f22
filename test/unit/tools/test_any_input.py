"""Files as people and other tools save them, inputs past the limits, and outputs that cannot be written."""

import os
import signal
import subprocess
import sys

import pytest
from paths import EXAMPLES

import ptopy
from ptopy.syntax import sources
from ptopy.syntax.attribute_parser import DEEPEST_NESTING
from ptopy.tools import main
from ptopy.tools.process import guarded

EXAMPLE = EXAMPLES / "matmul_relu.mlir"
CLEAN = EXAMPLE.read_text()
COMMAND = [sys.executable, "-m", "ptopy", "compile", "--enable-insert-sync"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("  ", "\t"),
        CLEAN.rstrip(),
        "// 矩阵乘法 \u2028 é\n" + CLEAN + "// ✓",
    ],
    ids=["bom", "crlf", "cr", "tabs", "no final newline", "non-ascii comments"],
)
def test_harmless_differences_change_nothing(tmp_path, text):
    path = tmp_path / "my kernels/a b.pto"
    path.parent.mkdir()
    path.write_bytes(text.encode())
    assert ptopy.compile(path) == ptopy.compile(EXAMPLE)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CLEAN.encode("utf-16"), "UTF-16"),
        (CLEAN.encode("utf-16-le"), "UTF-16"),
        (b"PTOBC\0\1\2", "PTO bytecode"),
        (b"// caf\xe9\n", "1:7: error: the input is not UTF-8"),
        (CLEAN.rstrip()[:-1].encode(), "the input ends here"),
        (CLEAN[: CLEAN.index("tile_buf<") + 12].encode(), "the input ends here"),
        (b"", "the input is empty"),
        (b"// nothing\n", "holds no operation"),
    ],
    ids=range(8),
)
def test_an_unreadable_file_gets_its_cause(tmp_path, data, cause):
    (tmp_path / "k.pto").write_bytes(data)
    with pytest.raises(ptopy.CompileError, match=cause):
        ptopy.compile(tmp_path / "k.pto")


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "k.pto", "wb") as file:
        file.truncate(sources.LARGEST_INPUT + 1)
    with pytest.raises(ptopy.CompileError, match="limit of 256 MiB"):
        ptopy.parse(tmp_path / "k.pto")


def nested_loops(depth):
    tile, window = "!pto.tile_buf<vec, 8x8xf32>", "!pto.partition_tensor_view<8x8xf32>"
    opening = "".join(f"scf.for %i{n} = %n to %m step %n {{\n" for n in range(depth))
    body = (
        f"pto.tload ins(%w : {window}) outs(%t : {tile})\npto.tstore ins(%t : {tile}) outs(%w : {window})\n"
    )
    head = f"func.func @deep(%n: index, %m: index, %w: {window}) {{\n%t = pto.alloc_tile : {tile}\n"
    return f"{head}{opening}{body}{'}' * depth}\nreturn\n}}"


def chained_aliases(sigil, first, form, count):
    values = [first, *(form.format(f"{sigil}a{n}") for n in range(count))]
    return "".join(f"{sigil}a{n} = {value}\n" for n, value in enumerate(values))


def test_an_alias_nests_as_deeply_as_its_text():
    depth, use = DEEPEST_NESTING - 1, "module attributes {{a = {}}} {{}}"
    aliases = chained_aliases("#", "unit", "[{}]", depth)
    assert "[" * depth + "unit" in ptopy.to_mlir(ptopy.parse(aliases + use.format(f"#a{depth}")))
    with pytest.raises(ptopy.CompileError, match=f"{depth + 2}:25: error: the input nests deeper"):
        ptopy.parse(aliases + use.format(f"[#a{depth}]"))


def test_nesting_up_to_the_limit_compiles_and_prints():
    text = nested_loops(DEEPEST_NESTING - 3)
    assert ptopy.compile(text).count("for (") == DEEPEST_NESTING - 3
    assert ptopy.to_mlir(ptopy.parse(text)).count("scf.for") == DEEPEST_NESTING - 3


@pytest.mark.parametrize(
    "text",
    [
        nested_loops(5000),
        "module {\n" * 100_000,
        "module attributes {a = " + "[" * 100_000,
        "func.func private @f(" + "(" * 100_000,
        "module {} loc(" + '"a"(' * 100_000,
        chained_aliases("#", "1", "[{}]", 5000) + "module attributes {a = #a5000} {}",
        chained_aliases("!", "i32", "({}) -> ()", 5000) + "func.func private @f(!a5000)",
        chained_aliases("#", 'loc("a")', 'loc("a"({}))', 5000) + "module {} loc(#a5000)",
        "module {} loc(#a5000)\n" + chained_aliases("#", 'loc("a")', 'loc("a"({}))', 5000),
    ],
    ids=["loops", "modules", "attributes", "types", "locations", *(f"aliases {n}" for n in range(4))],
)
def test_nesting_past_the_limit_is_refused(text):
    with pytest.raises(ptopy.CompileError, match="nests deeper than the limit"):
        ptopy.compile(text)


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, EXAMPLE], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_an_error():
    with open("/dev/full", "wb") as full:
        done = subprocess.run([*COMMAND, EXAMPLE], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"error: No space left on device\n")


def test_a_failed_write_keeps_the_old_output(tmp_path, monkeypatch, capsys):
    def no_space(*_):
        raise OSError(28, "No space left on device")

    (tmp_path / "k.cpp").write_text("earlier")
    monkeypatch.setattr(os, "replace", no_space)
    assert guarded(main.main, ["compile", str(EXAMPLE), "-o", str(tmp_path / "k.cpp")]) == 1
    assert "k.cpp: error: cannot write the output: No space left" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("k.cpp", "earlier")]


@pytest.mark.parametrize(("path", "redirection"), [("/dev/stdout", ""), ("link", ""), ("/dev/fd/3", "3>&1")])
def test_an_output_that_names_an_open_file_is_written_to_it(tmp_path, path, redirection):
    (tmp_path / "link").symlink_to("/dev/stdout")
    (tmp_path / "log").write_text("before\n")
    script = f'{{ "$@" -o {path} {redirection}; echo after; }} >> log'
    subprocess.run(["sh", "-c", script, "sh", *COMMAND, EXAMPLE], cwd=tmp_path, check=True)
    assert (tmp_path / "log").read_text() == f"before\n{ptopy.compile(EXAMPLE)}after\n"


def test_a_read_only_output_is_left_alone(tmp_path, monkeypatch, capsys):
    (tmp_path / "k.cpp").write_text("earlier")
    (tmp_path / "k.cpp").chmod(0o444)
    if os.getuid() == 0:  # who may write to anything
        monkeypatch.setattr(os, "access", lambda path, mode: bool(os.stat(path).st_mode & 0o200))
    assert guarded(main.main, ["compile", str(EXAMPLE), "-o", str(tmp_path / "k.cpp")]) == 1
    assert "k.cpp: error: cannot write the output: Permission denied" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("k.cpp", "earlier")]


@pytest.mark.parametrize(
    ("tail", "status", "message"),
    [
        ("k.pto >&-", 1, b"a standard stream is closed"),
        ("k.pto -o k.cpp <&- >&- 2>&-", 0, b""),
        ("missing.pto 2>&-", 1, b""),
    ],
)
def test_a_closed_stream_matters_only_if_it_is_needed(tmp_path, tail, status, message):
    (tmp_path / "k.pto").write_text(CLEAN)
    done = subprocess.run(["sh", "-c", f'"$@" {tail}', "sh", *COMMAND], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout) == (status, b"")
    assert message in done.stderr
    assert status or (tmp_path / "k.cpp").read_text() == ptopy.compile(EXAMPLE)


def test_sigterm_waits_until_the_output_is_in_place(tmp_path):
    script = """
import os, signal
from ptopy.driver.files import write_output
replace = os.replace
os.replace = lambda *paths: (os.kill(os.getpid(), signal.SIGTERM), replace(*paths))
write_output("k.cpp", "whole")
"""
    environment = os.environ | {"PYTHONPATH": str(EXAMPLES.parent)}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert done.returncode == -signal.SIGTERM
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("k.cpp", "whole")]


def test_ctrl_c_ends_quietly(tmp_path):
    os.mkfifo(tmp_path / "slow.pto")
    process = subprocess.Popen(
        [*COMMAND, tmp_path / "slow.pto"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    with open(tmp_path / "slow.pto", "wb"):
        process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=60)[1], process.returncode) == (b"", 130)


def test_the_output_does_not_depend_on_the_hash_seed():
    runs = [
        subprocess.check_output([*COMMAND, EXAMPLE], env=os.environ | {"PYTHONHASHSEED": s}) for s in "123"
    ]
    assert set(runs) == {ptopy.compile(EXAMPLE).encode()}


@pytest.mark.parametrize(
    ("flag", "status"),
    [
        ("--enable-op-fusion", 1),
        ("--vpto-scheduler-trace", 1),
        ("--enable-op-fusion=false", 0),
        ("--cann-output-version=9.0.0", 0),
    ],
)
def test_a_flag_for_a_job_that_is_not_done_is_refused_by_name(capsys, flag, status):
    assert guarded(main.main, ["compile", flag, str(EXAMPLE)]) == status
    assert (f"{flag} is not supported" in capsys.readouterr().err) == bool(status)
