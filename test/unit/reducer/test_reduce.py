"""`ptopy.reduce`."""

import re

import pytest
from paths import EXAMPLES
from sim_kernels import fifo_kernel, vector_kernel

import ptopy
from ptopy.sim import check

NOISE = "load c; flag MTE2 V; double c c; flag V MTE2"


def names(text):
    return [op.name for op in ptopy.parse(text).walk()][1:]


def containing(*words):
    return lambda text: all(word in text for word in words)


def test_one_op_is_left_and_its_operands_keep_their_names():
    small = ptopy.reduce(vector_kernel("load a; for %i %n; double a b; }; store b"), containing("pto.tadd"))
    assert names(small) == ["func.func", "pto.tadd", "func.return"]
    assert re.search(r"tadd ins\(%a, %a .* outs\(%b ", small)


@pytest.mark.parametrize(
    "op", ["pto.tmatmul", "arith.muli", "pto.partition_view", "scf.for", "pto.alloc_tile"]
)
def test_any_kind_of_op_is_isolated_and_every_candidate_is_valid_and_new(op):
    seen = []

    def test(text):
        seen.append(text)
        return op in names(text)

    assert len(names(ptopy.reduce(fifo_kernel("a3", children=True), test))) <= 7
    assert len(seen) == len(set(seen)) < 60


def test_the_runs_grow_with_the_logarithm_of_the_input():
    seen = []
    kernel = vector_kernel("; ".join(["double a b"] * 170 + ["store b"] + ["double a b"] * 85))
    ptopy.reduce(kernel, lambda text: seen.append(text) or "pto.tstore" in text)
    assert len(seen) < 30


def test_a_race_comes_down_to_its_two_accesses_and_flags_go_in_pairs():
    def only_races(text):
        errors = check(text).errors
        return errors and all(each.kind == "race" for each in errors) and containing("tadd", "tstore")(text)

    small = ptopy.reduce(vector_kernel(f"{NOISE}; load a; flag MTE2 V; double a b; store b"), only_races)
    assert [name for name in names(small) if re.match(r"pto\.(t|.*flag)", name)] == ["pto.tadd", "pto.tstore"]


def test_a_needed_loop_keeps_the_fewest_trips_that_show_the_fault():
    kernel = vector_kernel("for %i %c1000; load a; flag MTE2 V; double a b; barrier V; }")

    def races(text):
        return "set_flag" in text and "wait_flag" in text and "scf.for" in text and not check(text).ok

    small = ptopy.reduce(kernel, lambda text: races(text) and containing("tadd", "tload")(text))
    assert "scf.for %i = %c0 to %c2 step %c1" in small


def test_a_loop_loses_the_values_that_it_need_not_carry():
    kernel = """func.func @f(%x: f32, %n: index) -> (f32, index) {
      %r:2 = scf.for %i = %n to %n step %n iter_args(%sum = %x, %count = %n) -> (f32, index) {
        %more = arith.addf %sum, %sum : f32
        %next = arith.addi %count, %i : index
        scf.yield %more, %next : f32, index
      }
      return %r#0, %r#1 : f32, index
    }"""
    small = ptopy.reduce(kernel, containing("iter_args", "arith.addf"))
    assert ") -> (f32) {" in small
    assert "arith.addi" not in small
    assert names(ptopy.reduce(kernel, containing("arith.addf"))) == ["func.func", "arith.addf", "func.return"]


def test_either_arm_may_take_the_place_of_a_branch():
    kernel = vector_kernel("%p = arith.cmpi eq, %n, %m : index; scf.if %p {; load a; } else {; store b; }")
    for op in ("pto.tload", "pto.tstore"):
        assert names(ptopy.reduce(kernel, containing(op))) == ["func.func", op, "func.return"]


def test_blocks_are_cut_off_and_merged():
    kernel = vector_kernel(
        """%p = arith.cmpi eq, %n, %m : index; cf.cond_br %p, ^left, ^right
        ^left:; load a; cf.br ^end(%n : index)
        ^right:; store b; cf.cond_br %p, ^right, ^end(%m : index)
        ^end(%last: index):"""
    )
    assert names(ptopy.reduce(kernel, containing("pto.tstore"))) == [
        "func.func",
        "pto.tstore",
        "func.return",
    ]


def test_a_helper_loses_parameters_with_its_calls_and_spare_attributes_go():
    kernel = """func.func private @helper(%unused: index, %x: f32) attributes {spare, needed} {
      %y = arith.negf %x : f32
      return
    }
    func.func @f(%n: index, %x: f32) {
      func.call @helper(%n, %x) : (index, f32) -> ()
      return
    }"""
    small = ptopy.reduce(kernel, containing("call @helper", "arith.negf", "needed"))
    assert "@helper(%x: f32) attributes {needed}" in small
    assert "@f(%x: f32)" in small


def test_a_tile_is_allocated_afresh_where_a_parameter_will_not_do():
    def test(text):
        return "pto.tadd" in text and not re.search(r"func.func .*tile_buf", text)

    kernel = vector_kernel(
        "%p = arith.cmpi eq, %n, %m : index; %t = arith.select %p, "
        "%a, %b : !pto.tile_buf<vec, 1x8xf32>; double t t"
    )
    assert names(ptopy.reduce(kernel, test)) == ["func.func", "pto.alloc_tile", "pto.tadd", "func.return"]


def test_the_steps_are_the_same_for_any_number_of_jobs():
    steps = {1: [], 3: []}
    for jobs, seen in steps.items():
        test = containing("pto.tmatmul", "pto.tstore", "partition_view")
        assert (
            ptopy.reduce(EXAMPLES / "matmul_relu.mlir", test, jobs=jobs, on_progress=seen.append) == seen[-1]
        )
    assert steps[1] == steps[3]


def test_a_name_keeps_its_numeric_suffix():
    kernel = vector_kernel("%row_1 = pto.alloc_tile : !pto.tile_buf<vec, 1x8xf32>; load row_1; store a")
    assert "outs(%row_1 :" in ptopy.reduce(kernel, containing("pto.tload"))


def test_a_shell_command_is_no_test():
    with pytest.raises(ptopy.CompileError, match="a function of the text"):
        ptopy.reduce(vector_kernel("load a"), "grep tload {}")


@pytest.mark.parametrize(
    ("word", "message"),
    [("absent", "does not succeed on the input"), ("// mark", "not once it is printed again")],
)
def test_the_test_must_succeed_to_begin_with(word, message):
    with pytest.raises(ptopy.CompileError, match=message):
        ptopy.reduce(vector_kernel("load a; // mark"), containing(word))
