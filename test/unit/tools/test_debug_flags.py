"""The flags that watch a pipeline: dumps, verification, reproducers and `--compare-each`."""

import re
from pathlib import Path

import pytest
from paths import ROOT

from ptopy.tools import main, opt
from ptopy.tools.process import guarded

KERNEL = """func.func @k(%p: !pto.ptr<i32>, %k: index) {
  %dead = arith.constant 9 : i32
  %v = arith.constant 1 : i32
  pto.store_scalar %v, %p[%k] : !pto.ptr<i32>, i32
  return
}
"""
PLUGIN = """
from dataclasses import dataclass
from xdsl.dialects import arith
from xdsl.rewriter import Rewriter
from ptopy.plugin import Pass

@dataclass(frozen=True)
class Renumber(Pass):
    name = "renumber"
    new_width: int = 32

    def run(self, module, ctx):
        for op in list(module.walk()):
            if isinstance(op, arith.ConstantOp):
                Rewriter.replace_op(op, arith.ConstantOp.from_int_and_width(7, 64 // (64 // self.new_width)))
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("k.mlir").write_text(KERNEL)
    Path("fix.py").write_text(PLUGIN)

    def command(line, path="k.mlir"):
        status = guarded(opt.main, [path, "--load-plugin", "fix.py", *line.split()])
        return status, *capsys.readouterr()

    return command


def headers(text):
    return re.findall(r"IR Dump (.*) //-", text)


def test_only_passes_that_change_the_ir_are_dumped(run):
    _, _, dumps = run("-p pto-lint,canonicalize,canonicalize --mlir-print-ir-after-change")
    assert headers(dumps) == ["After Canonicalizer (canonicalize)"]


def test_invalid_ir_is_dumped_in_generic_form_after_the_pass_that_made_it(run):
    status, _, dumps = run("-p cse,renumber{new-width=16},cse --mlir-print-ir-after-failure")
    assert (status, headers(dumps)) == (1, ["After renumber Failed"])
    assert '"pto.store_scalar"(' in dumps


def test_without_verification_invalid_ir_is_printed_but_never_compiled(run):
    status, printed, _ = run("-p renumber{new-width=16} --verify-each=false")
    assert status == 0
    assert '"pto.store_scalar"(' in printed
    assert run("-p renumber{new-width=16} --verify-each=false -t cpp")[:2] == (1, "")
    assert "  pto.store_scalar %" in run("-p renumber --verify-each=false")[1]


def test_the_dumped_pipeline_can_be_given_back(run):
    _, printed, dump = run(
        "-p renumber{new-width=32},xdsl-cse,func.func(cse),pto-insert-sync{event-id-max=2},pto-lower "
        "--dump-pass-pipeline"
    )
    pipeline = dump.splitlines()[1]
    assert "xdsl-cse,func.func(cse),pto-insert-sync{event-id-max=2},pto-strip" in pipeline
    assert run(f"-p {pipeline}")[:2] == (0, printed)


@pytest.mark.parametrize(
    ("extra", "first"), [("", "cse,"), ("--mlir-pass-pipeline-local-reproducer", "renumber")]
)
def test_a_reproducer_repeats_the_failure(run, extra, first):
    line = (
        f"-p cse,renumber{{new-width=0}} --mlir-pass-pipeline-crash-reproducer=r.mlir --pto-level=3 {extra}"
    )
    assert run(line)[0] == 1
    text = Path("r.mlir").read_text()
    assert f'pipeline: "builtin.module({first}' in text
    assert 'level: "3"' in text
    status, _, messages = run("--run-reproducer", "r.mlir")
    assert status == 1
    assert "the plugin raised ZeroDivisionError" in messages
    assert run("", "r.mlir")[0] == 0


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ('pipeline: "cse", flags: "--load-plugin=evil.py"', "cannot give the flag --load-plugin"),
        ('pipeline: "cse", version: "2"', "has version 2"),
        ("verify_each: true", "cannot read the reproducer"),
    ],
)
def test_a_reproducer_is_only_data(run, entries, message):
    Path("r.mlir").write_text(f"{KERNEL}{{-# external_resources: {{ mlir_reproducer: {{ {entries} }} }} #-}}")
    status, _, messages = run("--run-reproducer", "r.mlir")
    assert status == 1
    assert message in messages


def test_no_reproducer_is_written_without_a_failure_or_over_the_input(run):
    assert run("-p cse --mlir-pass-pipeline-crash-reproducer=r.mlir")[0] == 0
    assert not Path("r.mlir").exists()
    assert "overwrite" in run("-p renumber{new-width=0} --mlir-pass-pipeline-crash-reproducer=k.mlir")[2]
    assert "overwrite" in run("-p pto-lower -t cpp -o k.mlir")[2]
    assert Path("k.mlir").read_text() == KERNEL


def test_an_exception_shows_the_pass_the_op_and_the_traceback(run):
    messages = run("-p renumber{new-width=0}")[2]
    assert messages.startswith("fix.py:15: error: the plugin raised ZeroDivisionError")
    assert "note: in the pass renumber" in messages
    assert "k.mlir:2:11: note: while it worked on this 'arith.constant' op" in messages
    assert 'Traceback (most recent call last):\n  File "fix.py", line 15, in run' in messages


def test_compare_each_names_the_first_pass_that_changes_a_result(run):
    status, printed, messages = run("-p canonicalize,renumber,cse --compare-each")
    assert (status, printed) == (1, "")
    assert messages.startswith("k.mlir: error: the pass renumber changes a result")
    assert re.search(r"%p\[\d\] is 1 before, but 7 after", messages)


def test_compare_each_names_a_pass_that_adds_a_race(run):
    Path("fix.py").write_text(
        "from ptopy.plugin import Pass\nclass A(Pass):\n  name = 'unsync'\n  after = 'pto-insert-sync'\n"
        "  def run(self, module, ctx):\n    for op in list(module.walk()):\n"
        "      if op.name.endswith('_flag'): op.parent.erase_op(op)"
    )
    status, _, messages = run("-p pto-lower --compare-each", str(ROOT / "examples/traced_exp.mlir"))
    assert status == 1
    assert "the pass unsync adds a race" in messages


def test_compare_each_tells_parameters_apart_that_differ_in_a_number(run):
    Path("k.mlir").write_text(KERNEL.replace("%p:", "%p_2: !pto.ptr<i32>, %p_1:").replace("%p[", "%p_2["))
    assert "%p_2[" in run("-p renumber --compare-each")[2]


def test_compare_each_refuses_what_it_cannot_run(run):
    Path("k.mlir").write_text("func.func private @g()\nfunc.func @k() {\n  call @g() : () -> ()\n  return\n}")
    status, _, messages = run("-p cse --compare-each")
    assert status == 1
    assert "k.mlir:3:3: error: cannot run the program" in messages


def test_a_part_that_only_expects_an_error_fails(run):
    Path("k.mlir").write_text(f"{KERNEL}CUT\n// expected-error {{{{never}}}}\n")
    status, _, messages = run("--split-input-file=CUT --verify-diagnostics")
    assert status == 1
    assert '"never" was not produced' in messages


def test_the_graph_solver_is_dumped_by_its_name(run, capsys):
    flags = ["--enable-graph-sync-solver", "--mlir-print-ir-after=pto-graph-sync-solver"]
    assert guarded(main.main, ["compile", "k.mlir", *flags]) == 0
    assert headers(capsys.readouterr().err) == ["After PTOGraphSyncSolver (pto-graph-sync-solver)"]


@pytest.mark.parametrize("command", main.COMMANDS)
def test_every_command_takes_plugins(command, capsys):
    assert guarded(main.main, [command, "--help"]) == 0
    assert "--load-plugin" in capsys.readouterr().out
