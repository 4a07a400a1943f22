"""What the checker finds within one core, and how it searches for inputs."""

import json
import random

import numpy as np
import pytest
from sim_kernels import ROW, WINDOW, expand, vector_kernel

import ptopy
from ptopy.sim import check

COPY = "load a; flag MTE2 V; double a b; flag V MTE3; store b"
RACE = "load a; double a b"
DOUBLE_BUFFERED = """
  set V MTE2 0; set V MTE2 1; set MTE3 V 0
  for %i %n
    wait V MTE2 0; load a; set MTE2 V 0
    wait V MTE2 1; load b; set MTE2 V 1
    wait MTE2 V 0; wait MTE3 V 0; double a c; set V MTE2 0
    barrier V
    wait MTE2 V 1; double b c; set V MTE2 1
    set V MTE3 0; wait V MTE3 0; store c; set MTE3 V 0
  }
  wait V MTE2 0; wait V MTE2 1; wait MTE3 V 0
"""


def kinds(steps, arch="a3", **options):
    """These kernels do not bother to fill their tiles."""
    findings = check(vector_kernel(steps, arch), **options).findings
    return sorted({f"{f.severity} {f.kind}" for f in findings if f.kind != "unwritten-read"})


@pytest.mark.parametrize(
    ("steps", "arch", "found"),
    [
        (COPY, "a3", []),
        (DOUBLE_BUFFERED, "a3", []),
        ("load a; double b c", "a3", []),
        ("load a; barrier MTE2; double a b", "a3", ["error race"]),
        ("load a; barrier ALL; double a b", "a3", []),
        ("set MTE2 V 0; load a; wait MTE2 V 0; double a b", "a3", ["error race"]),
        ("load a; flag MTE2 V; flag V MTE3; store a", "a3", []),
        ("load a; flag MTE2 S; store a", "a3", []),
        ("double a b; double b c", "a3", ["error race"]),
        ("double a b; double b c", "a5", []),
        ("double a b; flag V MTE3; flag MTE3 V; double b c", "a3", []),
        ("store a; store b", "a5", ["error race"]),
        ("load a; load a", "a3", ["warning race"]),
        ("wait MTE2 V 0", "a3", ["error hang"]),
        ("set MTE2 V 0", "a3", ["error leftover-flag"]),
        ("set MTE2 V 0; flag MTE2 V; wait MTE2 V 0", "a3", ["error double-set"]),
        ("set MTE2 V %n; wait MTE2 V %n", "a3", ["error id-range"]),
        ("get TLOAD 1; load a; rls TLOAD 1; get TVEC 1; double a b; rls TVEC 1", "a5", []),
        ("get TLOAD 1; load a; rls TLOAD 1; get TVEC 2; double a b; rls TVEC 2", "a5", ["error race"]),
        ("get TLOAD 1; get TVEC 1; rls TVEC 1", "a5", ["error hang"]),
        ("get TLOAD 1", "a5", ["error leftover-flag"]),
        ("rls TLOAD 1", "a5", ["error lock-misuse"]),
    ],
)
def test_the_rules_of_order(steps, arch, found):
    assert kinds(steps, arch) == found


@pytest.mark.parametrize(
    ("steps", "hazard"), [(RACE, "RAW"), ("double a b; load a", "WAR"), ("load b; double a b", "WAW")]
)
def test_a_race_is_named_by_its_accesses(steps, hazard):
    assert [each.details["hazard"] for each in check(vector_kernel(steps)).errors] == [hazard]


def test_a_while_loop_is_driven_to_a_second_trip():
    steps = f"""%last = scf.while (%i = %c0) : (index) -> index {{
      %more = arith.cmpi slt, %i, %n : index; scf.condition(%more) %i : index
    }} do {{
    ^bb0(%j: index):
      {COPY}; barrier V; %next = arith.addi %j, %c1000 : index; scf.yield %next : index
    }}"""
    assert kinds(steps, inputs={"n": 1000}) == []
    assert "error race" in kinds(steps)


def test_two_rare_branches_are_also_taken_together():
    steps = """%p = arith.cmpi eq, %n, %c1000 : index; %q = arith.cmpi eq, %m, %c77 : index
      scf.if %p {; load a; }; scf.if %q {; store a; }"""
    (race,) = check(vector_kernel(steps)).errors
    assert race.inputs == {"%n": 1000, "%m": 77}


def test_the_suggested_flag_mends_the_race():
    (race,) = check(vector_kernel(f"flag MTE2 V; {RACE}")).errors
    assert "pto.set_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID1>]" in race.fix
    assert kinds("flag MTE2 V; load a; set MTE2 V 1; wait MTE2 V 1; double a b") == []


@pytest.mark.parametrize(
    ("cols", "in_place", "is_safe"), [(1024, 0, True), (960, 0, False), (1024, 1, False)]
)
def test_only_a_long_vector_chain_needs_no_barrier(cols, in_place, is_safe):
    long = f"!pto.tile_buf<vec, 1x{cols}xf32>"
    add = f"pto.tadd ins(%{{0}}, %{{0}} : {long}, {long}) outs(%y : {long})"
    tiles = f"%x = pto.alloc_tile : {long}; %y = pto.alloc_tile : {long}"
    assert (not kinds(f"{tiles}; {add.format('xy'[in_place])}; {add.format('y')}")) == is_safe


def test_a_reshaped_result_is_no_chain():
    long, square = "!pto.tile_buf<vec, 1x1024xf32>", "!pto.tile_buf<vec, 32x32xf32>"
    steps = f"""%x = pto.alloc_tile : {long}; %y = pto.alloc_tile : {long}; %z = pto.alloc_tile : {square}
      %r = pto.treshape %y : {long} -> {square}
      pto.tneg ins(%x : {long}) outs(%y : {long}); pto.tneg ins(%r : {square}) outs(%z : {square})"""
    assert kinds(steps) == ["error race"]


@pytest.mark.parametrize(("second", "span"), [("%c8", None), ("%c3", [12, 96])])
def test_interleaved_windows_race_only_on_shared_bytes(second, span):
    block, part = "!pto.tile_buf<vec, 2x8xi32>", "!pto.partition_tensor_view<2x8xi32>"
    whole = "!pto.tensor_view<?x?xi32>"
    stores = "\n".join(
        f"%w{n} = pto.partition_view %v, offsets = [%c0, {col}], sizes = [%c2, %c8] : {whole}"
        f"\npto.tstore ins(%t : {block}) outs(%w{n} : {part})"
        for n, col in enumerate(("%c0", second))
    )
    steps = f"""%t = pto.alloc_tile : {block}; %c16 = arith.constant 16 : index
      %v = pto.make_tensor_view %table, shape = [%c2, %c16], strides = [%c16, %c1] : {whole}
      {stores}"""
    assert [each.details["bytes"] for each in check(vector_kernel(steps)).errors] == ([span] if span else [])


@pytest.mark.parametrize(("address", "found"), [(0, []), (32, ["warning operand-overlap"]), (64, [])])
def test_an_output_may_only_start_where_its_input_does(address, found):
    pair = "!pto.tile_buf<vec, 2x8xf32>"
    steps = f"""%at = arith.constant {address} : i64
      %x = pto.alloc_tile addr = %ata : {pair}; %y = pto.alloc_tile addr = %at : {pair}
      pto.tneg ins(%x : {pair}) outs(%y : {pair})"""
    assert kinds(steps) == found


@pytest.mark.parametrize(("number", "found"), [(0, ["warning library-flag"]), (5, [])])
def test_a_flag_that_the_library_takes(number, found):
    put = f"pto.comm.tput(%out, %in, buf(%a) : {WINDOW}, {WINDOW}, {ROW})"
    assert kinds(f"set MTE2 MTE3 {number}; {put}; wait MTE2 MTE3 {number}") == found


def test_a_store_that_outlives_the_kernel_warns():
    report = check(vector_kernel(COPY).replace("pto.barrier <PIPE_ALL>", ""))
    assert report.ok
    assert [each.kind for each in report.findings] == ["store-in-flight"]


def test_a_loop_that_never_runs_is_tried():
    (race,) = check(vector_kernel("load a; for %i %n; flag MTE2 V; }; double a b")).errors
    assert race.inputs["%n"] == 0


def test_a_branch_on_one_value_is_taken():
    steps = f"%k = arith.cmpi eq, %n, %c77 : index; scf.if %k {{; {RACE}; }}"
    assert check(vector_kernel(steps)).errors[0].inputs["%n"] == 77
    assert kinds(steps, inputs={"n": 5}) == ["remark unreached"]


def test_nested_branches_on_loaded_data_are_taken():
    steps = f"""%x = pto.load_scalar %table[%c3] : !pto.ptr<i32> -> i32
      %y = arith.index_cast %x : i32 to index
      %least = arith.minsi %y, %n : index
      %k = arith.cmpi sgt, %least, %c1000 : index
      %j = arith.cmpi eq, %m, %c77 : index
      %both = arith.andi %k, %j : i1
      scf.if %both {{; {RACE}; }}"""
    inputs = check(vector_kernel(steps)).errors[0].inputs
    assert min(inputs["%table[3]"], inputs["%n"]) > 1000
    assert inputs["%m"] == 77


def test_an_unknown_input_is_refused():
    with pytest.raises(ptopy.CompileError, match=r"(?s)no input named q.*%n or %m"):
        check(vector_kernel(COPY), inputs={"q": 1})


def test_a_fault_in_a_middle_trip_is_found():
    steps = f"for %i %c1000; %k = arith.cmpi eq, %i, %c77 : index; scf.if %k {{; {RACE}; }}; }}"
    assert kinds(steps) == ["error race"]


def test_leaving_out_trips_makes_no_false_alarm():
    steps = (
        "for %i %c1000; %k = arith.cmpi eq, %i, %c77 : index; scf.if %k {; set V MTE2 0; }; }; wait V MTE2 0"
    )
    assert kinds(steps) == []


def test_what_follows_a_very_long_loop_is_reached():
    steps = f"%many = arith.constant 1000000000000 : index; for %i %many; barrier V; }}; {RACE}"
    assert kinds(steps) == ["error race"]


def test_a_kernel_that_never_ends_is_not_called_clean():
    steps = "%t = arith.constant true; scf.while : () -> () {; scf.condition(%t); } do {; scf.yield; }"
    report = check(vector_kernel(steps))
    assert [each.kind for each in report.findings] == ["incomplete"]
    assert (report.ok, report.complete, report.errors) == (False, False, [])


def test_an_op_that_fails_on_any_input_is_an_error():
    far = f"%far = arith.constant 196608 : i64; %t = pto.alloc_tile addr = %far : {ROW}; load t"
    assert kinds(far) == ["error cannot-execute"]
    assert kinds("%q = arith.divsi %n, %m : index") == ["remark trial-abandoned"]


def test_the_json_report():
    report = json.loads(check(vector_kernel(RACE)).to_json())
    (race,) = report["findings"]
    assert (report["version"], report["ok"], report["kernels"]) == (1, False, [["kernel"]])
    assert report["complete"]
    assert [(place["op"], place["line"]) for place in race["places"]] == [("pto.tadd", 17), ("pto.tload", 16)]
    assert (race["details"]["pipes"], race["details"]["bytes"]) == (["PIPE_MTE2", "PIPE_V"], [0, 32])


def test_each_mutant_of_a_minimal_protocol_is_caught():
    """Every flag and barrier of the kernel is needed, so losing a line or a whole flag is a fault."""
    lines = expand(DOUBLE_BUFFERED).splitlines()
    sync = [n for n, line in enumerate(lines) if "_flag" in line or "barrier" in line]
    flags = {lines[n].partition("[")[2] for n in sync} - {""}
    mutants = [{n} for n in sync] + [{n for n in sync if flag in lines[n]} for flag in sorted(flags)]
    mutants += [set(random.Random(seed).sample(sync, 3)) for seed in range(20)]
    assert len(mutants) == 45
    for dropped in mutants:
        mutant = "\n".join(line for n, line in enumerate(lines) if n not in dropped)
        assert not check(vector_kernel(mutant)).ok, [lines[n] for n in dropped]


def test_a_run_warns_of_a_flag_that_would_hang():
    arguments = [np.zeros(8, np.float32), np.zeros(8, np.float32), np.zeros(1, np.int32), 0, 0]
    with pytest.warns(UserWarning, match="hangs"):
        ptopy.sim.run(vector_kernel("wait MTE2 V 0"), *arguments)


def test_a_function_with_no_body_is_not_vouched_for():
    kernel = vector_kernel(f"func.call @other(%in) : ({WINDOW}) -> ()")
    text = kernel.replace("func.func", f"func.func private @other({WINDOW})\nfunc.func")
    assert [each.kind for each in check(text).findings] == ["unknown-callee"]
    assert not check(text).ok


def test_a_branch_in_a_callee_is_taken_from_each_call():
    callee = f"""func.func private @maybe(%key: index, %in: {WINDOW}, %a: {ROW}) {{
      %rare = arith.constant 12345 : index
      %is_rare = arith.cmpi eq, %key, %rare : index
      {expand("scf.if %is_rare {; load a; }")}
      return
    }}"""
    call = f"func.call @maybe(%KEY, %in, %a) : (index, {WINDOW}, {ROW}) -> ()"
    kernel = vector_kernel(f"{call.replace('KEY', 'n')}; barrier ALL; {call.replace('KEY', 'm')}; double a b")
    (race,) = check(kernel.replace("func.func", f"{callee}\nfunc.func")).errors
    assert race.inputs["%m"] == 12345
