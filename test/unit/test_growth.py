"""Long chains of values, blocks and calls. The work is counted in calls, which no machine changes."""

import cProfile
import pstats

import pytest

import ptopy
from ptopy.sim import check

TILE = "!pto.tile_buf<vec, 16x64xf32, valid=?x?>"
HEAD = f"""func.func @k(%n: index) attributes {{pto.entry}} {{
  %rows = arith.constant 16 : index
  %cols = arith.constant 64 : index
  %one = arith.constant 1.0 : f32
  %q = arith.cmpi sgt, %n, %rows : index
  %s0 = pto.alloc_tile valid_row = %rows valid_col = %cols : {TILE}
  %t = pto.alloc_tile valid_row = %rows valid_col = %cols : {TILE}
  pto.texpands ins(%one : f32) outs(%t : {TILE})
"""


def added(into):
    return f"  pto.tadd ins(%t, %t : {TILE}, {TILE}) outs({into} : {TILE})\n"


def line(count):
    return HEAD + added("%s0") * count + "  return\n}"


def selects(count):
    picks = "".join(f"  %s{i + 1} = arith.select %q, %s{i}, %t : {TILE}\n" for i in range(count))
    return HEAD + picks + "".join(added(f"%s{count - i}") for i in range(count)) + "  return\n}"


def blocks(count):
    """Each block leads on, or to an exit of its own that stands after the next."""
    chain = "".join(f"^b{i}:\n{added('%s0')}  cf.cond_br %q, ^b{i + 1}, ^out{i}\n" for i in range(count))
    exits = "".join(f"^out{i}:\n  return\n" for i in range(count))
    return f"{HEAD}  cf.br ^b0\n{chain}^b{count}:\n  return\n{exits}}}"


def calls(count):
    text = "func.func @k(%p: !pto.ptr<i32>, %i: index, %v: i32) attributes {pto.entry} {\n"
    for i in range(count):
        text += f"  func.call @f{i}(%p, %i, %v) : (!pto.ptr<i32>, index, i32) -> ()\n  return\n}}\n"
        text += f"func.func private @f{i}(%p: !pto.ptr<i32>, %i: index, %v: i32) {{\n"
    return text + "  pto.store_scalar %v, %p[%i] : !pto.ptr<i32>, i32\n  return\n}"


def compiled(text):
    return ptopy.compile(text, sync="insert")


def work_of(text):
    profile = cProfile.Profile()
    profile.runcall(compiled, text)
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("shape", [line, selects, blocks, calls])
def test_four_times_the_input_is_four_times_the_work(shape):
    small, large = shape(70), shape(280)
    compiled(large)  # which fills the caches for both
    assert work_of(large) < 4.4 * work_of(small)


def test_calls_may_nest_deeper_than_pythons_stack():
    assert check(calls(1600), inputs={"i": 0, "v": 0}).ok


def test_one_remark_covers_the_blocks_behind_one_that_is_not_reached():
    ptopy.run_passes(module := ptopy.parse(blocks(5)), "pto-lower")
    findings = check(module, inputs={"n": 0}).findings
    assert [finding.kind for finding in findings] == ["unreached"]
