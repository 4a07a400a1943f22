"""What `update_checks` writes passes under lit with either FileCheck, and fails once the output changes."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from lit_suites import make_suite, run_lit
from paths import ROOT

from ptopy import CompileError
from ptopy.testing import update_checks

SUM = """func.func @sum(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %first = arith.addi %a, %zero : i32
  %all = arith.subi %first, %b : i32
  return %all : i32
}
"""
BRANCHES = """func.func @branches(%c: i1, %a: i32, %n: index) -> i32 {
  %r:2 = scf.if %c -> (i32, i32) {
    %x = arith.muli %a, %a : i32
    scf.yield %x, %a : i32, i32
  } else {
    %y = arith.subi %a, %a : i32
    scf.yield %a, %y : i32, i32
  }
  %s = scf.for %i = %n to %n step %n iter_args(%t = %r#0) -> i32 {
    scf.yield %r#1 : i32
  }
  return %s : i32
}
"""
WRONG = "func.func @wrong(%a: i32) {\n  %b = arith.addf %a, %a : i32\n  return\n}\n"
ODD = r"""func.func @odd() attributes {a = [[1], [[2]]], b = "{{x}} [[Y]] %d {{}} CHECK\3A RUN\3A END\2E"} {
  return
}
"""

# A test, and an edit of it that changes the output.
CASES = {
    "plain": (f"// RUN: ptopy-opt %s -p canonicalize | FileCheck %s\n\n{SUM}", ("%first, %b", "%b, %first")),
    "regions": (f"// RUN: ptopy-opt %s | FileCheck %s\n{BRANCHES}", ("%a, %y :", "%y, %a :")),
    "generic": (f"// RUN: ptopy-opt %s --mlir-print-op-generic | FileCheck %s\n{SUM}", ("%a, %z", "%b, %z")),
    "split": (
        "// RUN: ptopy-opt %s --split-input-file \\\n// RUN: "
        f"  | filecheck %s\n{SUM}// -----\n{SUM}{BRANCHES}",
        ("%t = %r#0", "%t = %r#1"),
    ),
    "cpp": (
        "// RUN: ptopy-opt %s -p pto-lower -t cpp -o %t\n// RUN: "
        "FileCheck %s -check-prefix CPP --input-file=%t\n" + (ROOT / "examples/matmul_relu.mlir").read_text(),
        ("%row = %c0 to %c128", "%row = %c0 to %c64"),
    ),
    "shared_prefix": (
        "// RUN: ptopy-opt %s -p canonicalize | FileCheck %s --check-prefixes=CHECK,FOLDED\n"
        f"// RUN: ptopy-opt %s > %t && FileCheck %s --check-prefix=CHECK --check-prefix=KEPT < %t\n{SUM}",
        ("%first, %b", "%b, %first"),
    ),
    "idle_prefixes": (
        "// RUN: ptopy-opt %s | FileCheck %s --check-prefixes=CHECK,A\n"
        f"// RUN: ptopy-opt %s -p cse | FileCheck %s --check-prefixes=CHECK,B\n{SUM}",
        ("arith.subi %first", "arith.addi %first"),
    ),
    "error": (
        "// RUN: not ptopy-opt %s --split-input-file 2>&1 | FileCheck "
        f"%s\n{WRONG}// -----\n{SUM}// -----\n{WRONG}",
        ("  %b = arith.addf", "\n  %b = arith.addf"),
    ),
    "locations": (
        f"// RUN: ptopy-opt %s --mlir-print-debuginfo | FileCheck %s --match-full-lines\n{SUM}",
        ("  return %all", "    return %all"),
    ),
    "exact": (
        f"// RUN: ptopy-opt %s | FileCheck %s --match-full-lines --strict-whitespace\n{SUM}",
        ("%first, %b :", "%first, %b {x} :"),
    ),
    "expectations": (
        "// RUN: ptopy-opt %s --split-input-file --verify-diagnostics | FileCheck %s\n"
        "// expected-error @+1 {{op}}\nfunc.func @f() -> i32 { return }\n// -----\n" + SUM,
        ("constant 0 : i32\n  %f", "constant 1 : i32\n  %f"),
    ),
    "escapes": (f"// RUN: ptopy-opt %s | FileCheck %s\n{ODD}", ('b = "{{x}} [[Y', 'b = "{{y}} [[Y')),
    "substitution": (f"// RUN: %fold %s | FileCheck %s\n{SUM}", ("%first, %b", "%b, %first")),
}


@pytest.fixture(autouse=True)
def this_checkout(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("PTOPY_SERVER", "1")


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    make_suite(folder, "config.substitutions.append(('%fold', 'ptopy-opt -p canonicalize'))")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(ROOT))
        patch.setenv("PTOPY_SERVER", "1")
        for name, (text, (old, new)) in CASES.items():
            test = folder / f"{name}.mlir"
            test.write_text(text)
            assert update_checks(test)
            assert old in text
            (folder / f"{name}_changed.mlir").write_text(test.read_text().replace(old, new))
    return folder


@pytest.mark.parametrize("checker", ["filecheck", "FileCheck"])
def test_checks_pass_until_the_output_changes(suite, checker):
    llvm = shutil.which("FileCheck")
    if checker == "FileCheck" and not llvm:
        pytest.skip("LLVM's FileCheck is not on the PATH")
    results = run_lit(suite, path=os.path.dirname(llvm) if checker == "FileCheck" else "")
    assert results == {
        f"{name}{end}.mlir": result for name in CASES for end, result in (("", "PASS"), ("_changed", "FAIL"))
    }


@pytest.mark.parametrize("name", ["split", "shared_prefix", "error", "escapes"])
def test_a_second_update_changes_nothing(suite, name):
    before = (suite / f"{name}.mlir").read_bytes()
    assert not update_checks(suite / f"{name}.mlir")
    assert (suite / f"{name}.mlir").read_bytes() == before


def test_checks_capture_values_and_stand_above_their_function(suite):
    assert (suite / "plain.mlir").read_text() == (
        "// RUN: ptopy-opt %s -p canonicalize | FileCheck %s\n\n"
        "// CHECK:       module {\n"
        "// CHECK-LABEL:   func.func @sum(\n"
        "// CHECK-SAME:        %[[ARG0:[^ ]+]]: i32, %[[ARG1:[^ ]+]]: i32) -> i32 {\n"
        "// CHECK-NEXT:      %[[V0:[^ ]+]] = arith.subi %[[ARG0]], %[[ARG1]] : i32\n"
        "// CHECK-NEXT:      return %[[V0]] : i32\n"
        "// CHECK-NEXT:    }\n"
        "// CHECK-NEXT:  }\n" + SUM
    )
    parts = (suite / "split.mlir").read_text().split("// -----\n")
    assert [(part.count("module {"), part.count("-LABEL")) for part in parts] == [(1, 1), (1, 2)]


def test_old_checks_go_and_all_else_stays(tmp_path):
    head = "\ufeff// RUN: ptopy-opt %s | FileCheck %s\n// é, and OTHER: stays\n"
    test = tmp_path / "it's a test.mlir"
    stale = f"{head}// CHECK-NOT: old\n{SUM}".replace("0 : i32", "0 : i32 // CHECK: old").rstrip()
    test.write_bytes(stale.replace("\n", "\r\n").encode())
    assert update_checks(test, write=False) and b"old" in test.read_bytes()
    assert update_checks(test)
    lines = test.read_bytes().decode().split("\r\n")
    assert not any("\n" in line or "old" in line for line in lines)
    assert [line for line in lines if not line.startswith("// CHECK")] == (head + SUM).splitlines()
    assert not update_checks(test)
    assert os.listdir(tmp_path) == [test.name]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (
            ["ptopy-opt %s | FileCheck %s", "ptopy-opt %s -p nonsense"],
            r":2:4: error: this RUN line fails(?s:.*)nonsense",
        ),
        (["not ptopy-opt %s | FileCheck %s"], "was meant to fail"),
        (["no-such-program %s | FileCheck %s"], "command not found"),
        (["ptopy-opt %s -o %t | FileCheck %s"], "prints nothing to check"),
        (["echo 'a' | | FileCheck %s"], ":1:4: error: cannot read this RUN line"),
        (["echo a | FileCheck %s\r// more"], "ends with CR alone"),
        (["echo a"], "no RUN line checks its output"),
        ([], "no 'RUN:' line"),
        (["echo a | FileCheck %s", "echo b | FileCheck %s"], "no check prefix of its own"),
        (["echo a | FileCheck %s --check-prefix"], "cannot read FileCheck's flags"),
        (["python -c 'import os; print(os.urandom(8).hex())' | FileCheck %s"], "differs from one run"),
        (["echo a | filecheck %s --no-such-flag"], "FileCheck refuses the new checks"),
    ],
)
def test_a_test_that_cannot_be_updated_is_left_alone(tmp_path, lines, message):
    test = tmp_path / "test.mlir"
    text = "".join(f"// RUN: {line}\n" for line in lines) + f"// CHECK: old\n{SUM}"
    test.write_text(text)
    with pytest.raises(CompileError, match=message):
        update_checks(test)
    assert test.read_bytes() == text.encode()


def test_the_command_goes_on_after_a_bad_file(tmp_path):
    (tmp_path / "good.mlir").write_text("// RUN: echo hello | FileCheck %s")

    def command(*arguments):
        program = os.path.join(sysconfig.get_path("scripts"), "ptopy")
        done = subprocess.run(
            [program, "update-checks", *arguments], cwd=tmp_path, capture_output=True, text=True
        )
        return done.returncode, done.stdout, done.stderr

    assert command("--check", "good.mlir") == (1, "good.mlir: out of date\n", "")
    missing = "gone.mlir: error: cannot read the test: No such file or directory\n"
    assert command("gone.mlir", "good.mlir") == (1, "good.mlir: updated\n", missing)
    assert command("--check", "good.mlir") == (0, "good.mlir: unchanged\n", "")


@pytest.mark.parametrize(
    ("command", "package", "extra"), [("update-checks x", "lit", "test"), ("lsp", "pygls", "lsp")]
)
def test_a_command_says_which_extra_it_lacks(command, package, extra):
    script = f"import sys; sys.modules[{package!r}] = None; from ptopy.tools.main import run; run()"
    done = subprocess.run([sys.executable, "-c", script, *command.split()], capture_output=True, text=True)
    assert done.returncode == 1
    assert f"pip install 'ptopy[{extra}]'" in done.stderr
