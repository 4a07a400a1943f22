"""`--review`, plugins, and the findings that no text can reach."""

import re
from pathlib import Path

import pytest
from paths import ROOT

from ptopy.dialects.pto.types import PtrType, TensorViewType
from ptopy.review.findings import built_in_findings
from ptopy.tools import main, opt
from ptopy.tools.process import guarded

PAGE = (ROOT / "docs/review.md").read_text()
KERNEL = """func.func @k(%p: !pto.ptr<i32>, %k: index) {
  %v = arith.constant 1 : i32
  pto.store_scalar %v, %p[%k] : !pto.ptr<i32>, i32
  return
}
"""
STOCK_PASS = '''
from dataclasses import dataclass

from xdsl.dialects import arith
from xdsl.passes import ModulePass
from xdsl.rewriter import Rewriter

@dataclass(frozen=True)
class Renumber(ModulePass):
    """Give every constant one value."""

    name = "renumber"
    after = "pto-inline-backend-helpers"
    to: int = 42

    def apply(self, ctx, op):
        for each in list(op.walk()):
            if each.name == "arith.constant":
                Rewriter.replace_op(each, arith.ConstantOp.from_int_and_width(self.to, 32))
'''


def variant(base, method):
    return f"from ptopy.review import {base}\nclass A({base}):\n  review = 'mine=a'\n  def {method}"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.pto").write_text(KERNEL)


def test_every_variant_has_a_lit_test_and_every_finding_a_row():
    tests = "".join(path.read_text() for path in (ROOT / "test/lit/review").glob("*.mlir"))
    for finding, variants in built_in_findings().items():
        assert f"| `{finding}` |" in PAGE
        assert all(f"--review {finding}={variant} " in tests for variant in variants)


def test_a_plain_xdsl_pass_joins_the_pipeline_and_takes_options(capsys):
    Path("fix.py").write_text(STOCK_PASS)
    assert guarded(main.main, ["compile", "k.pto", "--load-plugin", "fix.py"]) == 0
    assert "] = 42;" in capsys.readouterr().out
    assert guarded(opt.main, ["k.pto", "--load-plugin", "fix.py", "-p", "renumber{to=7}"]) == 0
    assert "arith.constant 7 : i32" in capsys.readouterr().out
    assert guarded(opt.main, ["k.pto", "-p", "renumber"]) == 1  # nothing of the plugin stays behind
    assert sorted(path.name for path in Path().iterdir()) == ["fix.py", "k.pto"]


@pytest.mark.parametrize(
    ("plugin", "message"),
    [
        ("x = (", "fix.py:1: error: the plugin raised SyntaxError"),
        ("raise SystemExit('bye')", "fix.py:1: error: the plugin raised SystemExit: bye"),
        (STOCK_PASS.replace("def apply", "def run"), "expected Renumber to define apply"),
        (variant("SegmentPolicy", "join(self, gap): return True"), "expected A to define joins or rearrange"),
        ("x = 1", "fix.py: error: the plugin defines no pass and no variant"),
        (STOCK_PASS.replace("self.to,", "1 // 0,"), "fix.py:19: error: the plugin raised ZeroDivisionError"),
        (STOCK_PASS.replace(", 32)", ", 16)"), "the IR became invalid in the pass renumber"),
        (STOCK_PASS.replace('"renumber"', '"cse"'), "the pass 'cse' exists already"),
        (STOCK_PASS.replace("-backend-helpers", ""), "which is no registered pass"),
        (
            "from ptopy.review import Policy\nclass A(Policy): review = 'no-entry-silent=fixed'",
            "exists already",
        ),
    ],
)
def test_a_faulty_plugin_gets_a_diagnostic(capsys, plugin, message):
    Path("fix.py").write_text(plugin)
    assert guarded(main.main, ["compile", "k.pto", "--load-plugin", "fix.py", "-o", "k.cpp"]) == 1
    assert message in capsys.readouterr().err
    assert not Path("k.cpp").exists()


@pytest.mark.parametrize(
    ("base", "method", "message"),
    [
        ("Policy", "rearrange(self, passes): passes.reverse()", "a list of pass names, got None"),
        ("Policy", "rearrange(self): return []", "takes 1 positional argument"),
        ("CorePolicy", "core_of(self, op, arch): return 'aiv'", "'cube', 'vector' or None, got 'aiv'"),
    ],
)
def test_a_wrong_answer_is_reported_at_the_method(capsys, base, method, message):
    Path("fix.py").write_text(variant(base, method))
    source = str(ROOT / "examples/traced_exp.mlir")
    assert guarded(main.main, ["compile", source, "--load-plugin", "fix.py", "--review", "mine=a"]) == 1
    assert re.match(f"fix.py:4: error: .*{message}", capsys.readouterr().err)


def test_a_core_may_be_given_by_its_name(capsys):
    Path("fix.py").write_text(variant("CorePolicy", "core_of(self, op, arch): return 'cube'"))
    assert guarded(main.main, ["review", "k.pto", "--load-plugin", "fix.py", "--emit-pto-ir"]) == 0
    assert re.search(r"mine: differs\n.*\+module .*kernel_kind<cube>", capsys.readouterr().out, re.S)


def test_an_entry_policy_brings_its_pass(capsys):
    Path("fix.py").write_text(variant("EntryPolicy", "unreachable(self, root): return [root]"))
    assert guarded(main.main, ["compile", "k.pto", "--load-plugin", "fix.py", "--review", "mine=a"]) == 0
    assert "module with no entry" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("segments=fixed", "'segments' is no finding"),
        ("cohesive-segments", "expects reviewed, suggested or fixed"),
        ("no-entry-silent=fixed,no-entry-silent=reviewed", "given as both"),
    ],
)
def test_a_wrong_choice_says_what_is_allowed(capsys, choice, message):
    assert guarded(main.main, ["compile", "k.pto", "--review", choice]) == 1
    assert message in capsys.readouterr().err


def test_an_input_that_no_variant_can_read_is_an_error(capsys):
    Path("k.pto").write_text("func.func @k() {\n  pto.nonsense\n}")
    assert guarded(main.main, ["review", "k.pto"]) == 1
    assert capsys.readouterr().err.startswith("k.pto:2:3: error:")


def test_a_pointer_cannot_be_built_without_a_space():
    with pytest.raises(ValueError, match="Space"):
        PtrType("f32", None)


def test_a_view_cannot_be_built_with_a_negative_extent():
    with pytest.raises(ValueError, match="at least 0"):
        TensorViewType("f32", (-1, -1))
