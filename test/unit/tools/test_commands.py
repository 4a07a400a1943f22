"""Statuses, files and messages of the two commands."""

import warnings

import pytest

import ptopy
from ptopy.tools import main, opt
from ptopy.tools.process import guarded

GOOD = "func.func @{name}() {{\n  return\n}}\n"
BAD = "func.func @bad() {\n  pto.nonsense\n  return\n}\n"


def compile_(*arguments):
    return guarded(main.main, ["compile", *map(str, arguments)])


def test_a_diagnostic_shows_the_line_and_harms_no_output(tmp_path, capsys):
    source, output = tmp_path / "bad.pto", tmp_path / "out.cpp"
    source.write_text(BAD)
    output.write_text("earlier")
    assert compile_(source, "-o", output) == 1
    message = f"{source}:2:3: error: unregistered operation 'pto.nonsense'"
    assert capsys.readouterr().err == f"{message}\n  pto.nonsense\n  ^\n"
    assert output.read_text() == "earlier"
    assert sorted(tmp_path.iterdir()) == [source, output]


@pytest.mark.parametrize("jobs", [1, 2])
def test_one_bad_input_does_not_stop_a_batch(tmp_path, capsys, jobs):
    for number in range(20):
        (tmp_path / f"k{number}.pto").write_text(BAD if number == 3 else GOOD.format(name=f"k{number}"))
    assert compile_(*sorted(tmp_path.glob("*.pto")), "--out-dir", tmp_path / "out", "-j", jobs) == 1
    assert {path.stem for path in (tmp_path / "out").iterdir()} == {f"k{n}" for n in range(20) if n != 3}
    assert "void k19()" in (tmp_path / "out/k19.cpp").read_text()
    assert "1 of 20 inputs failed" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a/k.pto", "b/k.pto", "--out-dir", "out"], "would both be written to"),
        (["a.pto", "b.pto"], "several inputs need --out-dir"),
        (["missing.pto"], "missing.pto: error: cannot read the input"),
        (["k.pto", "-o", "k.pto"], "would overwrite the input"),
        (["k.pto", "--log", "k.pto"], "would overwrite an input"),
        (["k.pto", "--pto-arch", "a4"], "invalid choice"),
        (["k.pto", "--no-such-flag"], "--no-such-flag"),
        (["k.pto", "--enable-insert-sync", "--enable-bufid_sync"], "mutually exclusive"),
    ],
)
def test_bad_usage_is_an_error_with_status_1(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "k.pto").write_text(GOOD.format(name="k"))
    assert compile_(*arguments) == 1
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["k.pto"]


def test_ir_is_not_replaced_by_its_cpp(tmp_path, capsys):
    (path := tmp_path / "k.mlir").write_text(GOOD.format(name="k"))
    assert guarded(opt.main, [str(path), "-p", "pto-lower", "-t", "cpp", "-o", str(path)]) == 1
    assert "would overwrite an input" in capsys.readouterr().err
    assert path.read_text() == GOOD.format(name="k")


def test_an_unreadable_file_does_not_stop_the_review_of_a_folder(tmp_path, capsys):
    (tmp_path / "a.pto").write_text(GOOD.format(name="k"), "utf-16")
    (tmp_path / "B.MLIR").write_text(GOOD.format(name="k"))
    (tmp_path / "._B.mlir").write_bytes(b"\0\5\26\7")
    (tmp_path / "gone.pto").symlink_to("nowhere")
    assert guarded(main.main, ["review", str(tmp_path)]) == 1
    table, errors = capsys.readouterr()
    assert "1 inputs, of which 0 are refused" in table
    assert "a.pto: error: the input is UTF-16" in errors
    assert "gone.pto: error: cannot read the input" in errors
    assert "2 of 3 files are not in the table" in errors
    assert guarded(main.main, ["review", str(tmp_path), "-o", str(tmp_path / "table.md")]) == 1
    assert not (tmp_path / "table.md").exists()


def test_a_comparison_needs_a_block(tmp_path, capsys):
    (path := tmp_path / "k.mlir").write_text(GOOD.format(name="k"))
    assert guarded(main.main, ["compare", str(path), str(path), "--blocks", "0"]) == 1
    assert "expected at least one block" in capsys.readouterr().err


def test_flags_are_read_as_llvm_reads_them(tmp_path, capsys):
    (tmp_path / "k.pto").write_text(GOOD.format(name="k"))
    flags = ["--enable-bufid_sync=false", "--enable-insert-sync=true", "--emit-pto-ir"]
    assert compile_("-pto-arch", "A5", tmp_path / "k.pto", *flags, "-o", "-") == 0
    assert 'pto.target_arch = "a5"' in capsys.readouterr().out


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("nonsense", "does not refer to a registered pass"),
        ("builtin.module(cse", "lacks a closing"),
        ("scf.for(cse)", "cannot nest"),
        ("cse{depth=2}", "bad options for cse"),
        ("func.func(pto-normalize-uncovered-tile-sections)", "runs on a module"),
    ],
)
def test_a_bad_pipeline_is_refused(capsys, spec, message):
    assert guarded(opt.main, ["-p", spec, "unread.mlir"]) == 1
    assert message in capsys.readouterr().err


def test_verify_diagnostics_fails_on_what_is_missing_or_unexpected(tmp_path, capsys):
    (tmp_path / "k.mlir").write_text(BAD + "// expected-warning {{never}}\n")
    assert guarded(opt.main, [str(tmp_path / "k.mlir"), "--verify-diagnostics"]) == 1
    errors = capsys.readouterr().err
    assert "unexpected error: unregistered operation" in errors
    assert 'expected warning "never" was not produced' in errors


def test_the_library_takes_a_path_text_or_module_and_leaves_the_module_alone(tmp_path):
    path, text = tmp_path / "k.mlir", "func.func @k() {\n  %unused = arith.constant 1 : i32\n  return\n}\n"
    path.write_text(text)
    module = ptopy.parse(path)
    before = ptopy.to_mlir(module)
    with warnings.catch_warnings(action="error"):
        outputs = {ptopy.compile(source) for source in (text, path, str(path), module)}
    assert len(outputs) == 1
    assert ptopy.to_mlir(module) == before
    with pytest.raises(ptopy.CompileError, match="<string>:2:3: error"):
        ptopy.compile(BAD)
