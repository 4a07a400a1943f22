"""`ptopy.compare` and its command."""

import re

import pytest
from paths import ROOT

import ptopy
from ptopy.tools import main
from ptopy.tools.process import guarded

KERNEL = """!t = !pto.tile_buf<vec, 8x8xf32>
!w = !pto.partition_tensor_view<8x8xf32>
func.func @k(%in: !w, %out: !w, %n: index, %by: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = pto.alloc_tile : !t
  pto.tload ins(%in : !w) outs(%x : !t)
  scf.for %i = %c0 to %n step %c1 {
    pto.tadds ins(%x, %by : !t, f32) outs(%x : !t)
  }
  pto.tstore ins(%x : !t) outs(%out : !w)
  return
}
"""
SCALARS = """func.func @f(%a: i32, %b: i32) -> i32 {
  %key = arith.constant 7001 : i32
  %rare = arith.cmpi eq, %a, %key : i32
  %r = scf.if %rare -> i32 {
    %s = arith.addi %a, %b : i32
    scf.yield %s : i32
  } else {
    %d = arith.subi %a, %b : i32
    scf.yield %d : i32
  }
  return %r : i32
}
"""


def lowered(text):
    ptopy.run_passes(module := ptopy.parse(text), "pto-lower")
    return ptopy.to_mlir(module)


def test_parameters_are_matched_by_position():
    comparison = ptopy.compare(KERNEL, KERNEL.replace("%in", "%source").replace("@k", "@other"))
    assert (comparison.same, comparison.trials, str(comparison)) == (True, 3, "")


def test_a_difference_names_the_element_and_both_stores():
    report = str(ptopy.compare(KERNEL, "\n" + KERNEL.replace("tadds", "tsubs")))
    assert re.search(r"error: %out\[0\] is \S+ in A, but \S+ in B \(64 of 64", report)
    assert ":11:3: note: 'pto.tstore' op wrote it in A" in report
    assert ":12:3: note: 'pto.tstore' op wrote it in B" in report


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("to %n", "to %c1"),  # the same on one trip
        ("  scf.for", "  %m = arith.maxsi %n, %c1 : index\n  scf.for"),  # the same on all but none
        ("outs(%out", "outs(%in"),
        ("%by: f32", "%by: f32, %more: !w"),
    ],
)
def test_a_change_shows_on_some_input(old, new):
    other = KERNEL.replace(old, new).replace("to %n", "to %m" if "%m =" in new else "to %n")
    if "%more" in new:
        other = other.replace("outs(%out", "outs(%more")
    assert ptopy.compare(KERNEL, other).verdict == "differs"
    assert ptopy.compare(other, KERNEL).verdict == "differs"


@pytest.mark.parametrize(("old", "new"), [("subi %a, %b", "subi %b, %a"), ("addi", "muli")])
def test_returned_values_are_compared_on_rare_branches_too(old, new):
    assert ptopy.compare(SCALARS, SCALARS).same
    assert "op returns" in str(ptopy.compare(SCALARS, SCALARS.replace(old, new)))


def test_floats_are_exact_unless_an_error_is_allowed():
    scale = "%f = arith.constant 1.000001 : f32\npto.tmuls ins(%x, %f : !t, f32) outs(%x : !t)\npto.tstore"
    other = KERNEL.replace("pto.tstore", scale)
    assert not ptopy.compare(KERNEL, other).same
    assert ptopy.compare(KERNEL, other, rtol=1e-5).same


def test_what_comes_of_unwritten_bytes_is_not_compared():
    undefined = KERNEL.replace("pto.tload ins(%in : !w) outs(%x : !t)", "")
    assert ptopy.compare(undefined, KERNEL).same
    assert not ptopy.compare(KERNEL, undefined).same


def test_a_race_or_a_hang_that_only_one_has_is_reported():
    good = lowered(KERNEL)
    racing = re.sub(r".*_flag.*<PIPE_V>, <PIPE_MTE3>.*\n", "", good)
    hanging = re.sub(r".*set_flag.*<PIPE_V>, <PIPE_MTE3>.*\n", "", good)
    assert "this happens only in A" in str(ptopy.compare(racing, good))
    assert [ptopy.compare(good, each).verdict for each in (good, racing, hanging)] == [
        "same",
        "races",
        "hangs",
    ]
    assert ptopy.compare(racing, racing).same
    assert ptopy.compare(KERNEL, good, races=False).same


def test_a_program_that_cannot_run_is_never_the_same():
    calls = "func.func private @g()\n" + KERNEL.replace("  return", "  call @g() : () -> ()\n  return")
    assert ptopy.compare(calls, calls).verdict == "unknown"
    assert not ptopy.compare(KERNEL, calls).same
    endless = KERNEL.replace("  return", "  cf.br ^again\n^again:\n  cf.br ^again")
    assert ptopy.compare(KERNEL, endless).verdict == "hangs"


def test_other_signatures_and_missing_kernels_differ():
    assert "takes (f32[], f32[], i64, f32) in A" in str(ptopy.compare(KERNEL, SCALARS))
    assert "is missing in A" in str(ptopy.compare(KERNEL, KERNEL + SCALARS))
    assert "is missing in B" in str(ptopy.compare(KERNEL + SCALARS, KERNEL))


def test_the_command_gives_the_verdict_as_its_status(tmp_path, capsys):
    a, b, mixed = tmp_path / "a.mlir", tmp_path / "b.mlir", str(ROOT / "examples/matmul_relu.mlir")
    a.write_text(KERNEL)
    b.write_text(KERNEL.replace("tadds", "tsubs"))
    lines = [(a, b), (a, b, "n=0"), (a, b, "m=0"), (a, b, "--rtol=-1"), (mixed, mixed)]
    assert [guarded(main.main, ["compare", *map(str, line)]) for line in lines] == [1, 0, 1, 1, 0]
    assert "no scalar parameter named m" in capsys.readouterr().err


def test_an_incomplete_check_draws_a_remark():
    unseen = KERNEL.replace("  return", '  emitc.verbatim "helper();"\n  return')
    remark = "remark: the check for races and hangs is incomplete in"
    assert f"{remark} B" in str(ptopy.compare(lowered(KERNEL), lowered(unseen)))
    assert f"{remark} A" in str(ptopy.compare(lowered(unseen), lowered(KERNEL)))
    assert remark not in str(ptopy.compare(lowered(KERNEL), lowered(KERNEL)))


def test_what_a_kernel_prints_stays_out_of_the_output(capsys):
    text = KERNEL.replace("  return", '  pto.print ins("%f", %by : f32)\n  return')
    assert ptopy.compare(text, text).same
    assert capsys.readouterr().out == ""
