"""A suite outside the project needs two lines, and no activated environment."""

from lit_suites import make_suite, run_lit

TEST = """// RUN: ptopy-opt %s | FileCheck %s
// RUN: ptopy compile %s | filecheck %s --check-prefix=CPP
// RUN: not ptopy-opt %s -p no-such-pass
// CHECK: func.func @{name}
// CPP: void f
func.func @f() {{
  return
}}
"""


def test_the_commands_are_found_with_an_empty_path(tmp_path):
    make_suite(tmp_path)
    (tmp_path / "good.pto").write_text(TEST.format(name="f"))
    (tmp_path / "bad.mlir").write_text(TEST.format(name="g"))
    (tmp_path / "Inputs").mkdir()
    (tmp_path / "Inputs/no_test.mlir").write_text("")
    assert run_lit(tmp_path, path="") == {"good.pto": "PASS", "bad.mlir": "FAIL"}
