"""What threads do together: control flow, warps, atomics, stacks and launches."""

import ml_dtypes
import numpy as np
import pytest
from paths import ROOT
from simt_kernels import GM, each_thread, kernel, run_code, section

from ptopy import CompileError
from ptopy.sim import run

ODD = "%low = arith.andi %t, %c1 : i32\n%odd = arith.cmpi eq, %low, %c1 : i32\n"


def in_odd_threads(lines):
    return (
        f"{ODD}%r = scf.if %odd -> (i32) {{\n{lines}\nscf.yield %v : i32\n}} else {{\nscf.yield %c0 : i32\n}}"
    )


def collatz(n):
    return 0 if n == 1 else 1 + collatz(3 * n + 1 if n % 2 else n // 2)


STEP = """%bit = arith.trunci %n : i32 to i1
%half = arith.shrui %n, %c1 : i32
%thrice = arith.muli %n, %c3 : i32
%up = arith.addi %thrice, %c1 : i32
%next = arith.select %bit, %up, %half : i32
%more = arith.addi %k, %c1 : i32"""
WHILE = f"""%end, %r = scf.while (%m = %start, %j = %c0) : (i32, i32) -> (i32, i32) {{
  %goes = arith.cmpi ne, %m, %c1 : i32
  scf.condition(%goes) %m, %j : i32, i32
}} do {{
^bb0(%n: i32, %k: i32):
  {STEP}
  scf.yield %next, %more : i32, i32
}}"""
BRANCHES = f"""%r = scf.execute_region -> i32 {{
  cf.br ^test(%start, %c0 : i32, i32)
^test(%n: i32, %k: i32):
  %goes = arith.cmpi ne, %n, %c1 : i32
  cf.cond_br %goes, ^body, ^done
^body:
  {STEP}
  cf.br ^test(%next, %more : i32, i32)
^done:
  pto.syncthreads
  scf.yield %k : i32
}}"""


@pytest.mark.parametrize("loop", [WHILE, BRANCHES])
def test_each_thread_makes_its_own_trips(loop):
    assert each_thread(f"%start = arith.addi %t, %c1 : i32\n{loop}", "20, 2, 1") == list(
        map(collatz, range(1, 41))
    )


def test_a_call_in_a_loop_in_a_branch():
    square = "func.func private @square(%x: i32) -> i32 {\n%y = arith.muli %x, %x : i32\nreturn %y : i32\n}"
    loop = """%v = scf.for %k = %c1 to %t step %c2 iter_args(%s = %c0) -> (i32) : i32 {
      %y = func.call @square(%k) : (i32) -> i32
      %sum = arith.addi %s, %y : i32
      scf.yield %sum : i32
    }"""
    wanted = [t % 2 * sum(k * k for k in range(1, t, 2)) for t in range(32)]
    assert each_thread(in_odd_threads(loop), functions=square) == wanted


def test_threads_may_point_into_different_arrays():
    body = f"{ODD}%p = arith.select %odd, %a, %b : $a\n%r = pto.load %p[%i] : $a -> i32"
    assert each_thread(body, "4, 1, 1", a=np.int32([1, 2, 3, 4]), b=np.int32([5, 6, 7, 8])) == [5, 2, 7, 4]


def test_coordinates_and_lanes():
    body = """%z = pto.get_tid_z : i32
    %lane = pto.get_laneid : i32
    %depth = pto.get_block_dim_z : i32
    %plane = arith.muli %z, %c15 : i32
    %n = arith.addi %plane, %t : i32
    %at = arith.index_cast %n : i32 to index
    %r = arith.muli %lane, %depth : i32
    pto.store %r, %out[%at] : $out, i32"""
    assert run_code(section(body, "5, 3, 4"), out=np.zeros(60, np.int32))["out"].tolist() == [
        n % 32 * 4 for n in range(60)
    ]
    for name, mask in {"eq": 4, "lt": 3, "le": 7, "gt": -8, "ge": -4}.items():
        assert each_thread(f"%r = pto.get_lanemask_{name} : i32", "64, 1, 1")[34] == mask


def test_blocks_and_cores():
    body = """%b = pto.get_block_idx_x : i32
    %y = pto.get_block_idx_y : i32
    %core = pto.get_veccoreid : i32
    %count = pto.get_block_num
    %n = arith.trunci %count : i64 to i32
    %some = arith.muli %core, %n : i32
    %r = arith.addi %some, %y : i32
    pto.stg %r, %out[%b] : $out, i32, i32"""
    out = np.zeros(3, np.int32)
    run(kernel(section(body, "1, 1, 1"), out=GM), out, blocks=3)
    assert out.tolist() == [0, 3, 6]


def test_the_clock_moves_on():
    body = """%a = pto.get_clock64 : i64
    %b = pto.get_clock32 : i32
    %before = arith.trunci %a : i64 to i32
    %later = arith.cmpi sgt, %b, %before : i32
    %r = arith.extui %later : i1 to i32"""
    assert each_thread(body, "1, 1, 1") == [1]


def test_the_grid_has_no_extent():
    after = run_code(
        section("%r = pto.get_grid_dim_x : i32\npto.store %r, %p[%i] : $p, i32"), p=np.ones(32, np.int32)
    )
    assert not after["p"].any()
    assert "pto.get_block_num gives" in after["warnings"][0]


@pytest.mark.parametrize(("name", "wanted"), [("all", [1, 0, 0]), ("any", [1, 1, 0]), ("uni", [1, 0, 1])])
def test_votes_count_the_active_lanes_of_each_warp(name, wanted):
    lines = f"""%holds = arith.cmpi slt, %t, %c40 : i32
    %both = arith.andi %holds, %odd : i1
    %vote = pto.vote_{name} %both : i1 -> i1
    %v = arith.extui %vote : i1 to i32"""
    assert each_thread(in_odd_threads(lines), "70, 1, 1")[1::32] == wanted


def test_a_ballot_leaves_out_idle_lanes():
    lines = "%yes = arith.constant true\n%v = pto.vote_ballot %yes : i1 -> i32"
    assert each_thread(in_odd_threads(lines), "36, 1, 1")[1::32] == [0xAAAAAAAA - 2**32, 0b1010]


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("idx %t, %c5 {width = 4 : i32}", [1, 1, 1, 1, 5, 5, 5, 5]),
        ("up %t, %c1 {width = 4 : i32}", [0, 0, 1, 2, 4, 4, 5, 6]),
        ("down %t, %c2 {width = 4 : i32}", [2, 3, 2, 3, 6, 7, 6, 7]),
        ("down %t, %c1 {bound = 2 : i32, width = 8 : i32}", [1, 2, 2, 3, 4, 5, 6, 7]),
        ("bfly %t, %c3", [3, 2, 1, 0, 7, 6, 5, 4]),
    ],
)
def test_shuffles(line, wanted):
    assert each_thread(f"%r = pto.shuffle_{line} : i32, i32 -> i32", "64, 1, 1")[32:40] == [
        32 + n for n in wanted
    ]


def test_a_shuffle_from_an_idle_lane_warns():
    (warning,) = run_code(section("%r = pto.shuffle_down %t, %c1 : i32, i32 -> i32", "8, 1, 1"))["warnings"]
    assert "gives thread 7 the value of thread 8" in warning


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("add %x", [96, 48]),
        ("max %x signed", [21, 25]),
        ("min %x signed", [-9, 23]),
        ("maxi %x unsigned", [-1, 25]),
    ],
)
def test_reductions(line, wanted):
    lines = f"%x = arith.subi %t, %c10 : i32\n%v = pto.redux_{line} : i32 -> i32"
    assert each_thread(in_odd_threads(lines), "36, 1, 1")[1::32] == wanted


@pytest.mark.parametrize(
    ("name", "update", "dtype"),
    [
        ("exch %p, %v", lambda old, new: new, np.int32),
        ("add %p, %v", np.add, np.float16),
        ("add %p, %v", np.add, ml_dtypes.bfloat16),
        ("sub %p, %v", np.subtract, np.int64),
        ("min %p, %v", min, np.float32),
        ("min %p, %v signed", min, np.int32),
        ("max %p, %v unsigned", lambda *both: max(both, key=lambda n: int(n) % 2**32), np.int32),
        ("and %p, %v", np.bitwise_and, np.int32),
        ("or %p, %v", np.bitwise_or, np.int32),
        ("xor %p, %v", np.bitwise_xor, np.int64),
        ("cas %p, %expected, %v", lambda old, new: new if old == 1 else old, np.int32),
    ],
)
def test_atomics_go_one_after_another(name, update, dtype):
    generator, type_ = np.random.default_rng(0), {"int": "i", "float": "f", "bfloat": "bf"}
    type_ = type_[np.dtype(dtype).name[:-2]] + np.dtype(dtype).name[-2:]
    where, values = generator.integers(0, 5, 70), generator.integers(-300, 300, 70).astype(dtype)
    values[:9] = 1
    cells, olds = np.ones(5, dtype), np.zeros(70, dtype)
    body = f"""%k = pto.load %where[%i] : $where -> i64
    %at = arith.index_cast %k : i64 to index
    %p = pto.addptr %cells, %at : $cells -> $cells
    %v = pto.load %values[%i] : $values -> {type_}
    %expected = pto.load %values[%i0] : $values -> {type_}
    %old = pto.atomic_{name} : $cells, {type_} -> {type_}
    pto.store %old, %olds[%i] : $olds, {type_}"""
    after = run_code(section(body, "70, 1, 1"), where=where, values=values, cells=cells, olds=olds)
    for thread, at in enumerate(where):
        olds[thread], cells[at] = cells[at], update(cells[at], values[thread])
    assert (after["cells"] == cells).all()
    assert (after["olds"] == olds).all()
    assert not after["warnings"]


def test_packed_atomics():
    body = """%v = arith.constant dense<[1.0, 2.0]> : vector<2xf16>
    %a = pto.atomic_add %p, %v : $p, vector<2xf16> -> vector<2xf16>
    %next = pto.addptr %p, %i1 : $p -> $p
    %w = arith.negf %v : vector<2xf16>
    %b = pto.atomic_cas %next, %v, %w : $p, vector<2xf16> -> vector<2xf16>"""
    for second, wanted in (([1, 2], [-1, -2]), ([1, 3], [1, 3])):
        after = run_code(section(body), types={"p": "vector<2xf16>"}, p=np.float16([0, 1, *second]))
        assert after["p"].tolist() == [32, 65, *wanted]


def test_the_scalar_unit_has_atomics_too():
    code = "%old = pto.atomic_add %p, %c5 : $p, i32 -> i32\npto.store %old, %p[%i1] : $p, i32"
    assert run_code(code, p=np.int32([3, 0]))["p"].tolist() == [8, 3]


ALLOCA = """%own = llvm.alloca %c2 x !llvm.array<2 x i32> : (i32) -> !llvm.ptr
%low = arith.andi %t, %c1 : i32
%at = llvm.getelementptr %own[1, %low] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<2 x i32>
llvm.store %t, %at : i32, !llvm.ptr
%flat = arith.addi %low, %c2 : i32
%again = llvm.getelementptr %own[%flat] : (!llvm.ptr, i32) -> !llvm.ptr, i32
%r = llvm.load %again : !llvm.ptr -> i32"""
ARRAY = """%own = pto.declare_local_array -> !pto.local_array<2x2xi32>
%low = arith.andi %i, %i1 : index
pto.local_array_set %own[%i1, %low], %t : !pto.local_array<2x2xi32>, i32
pto.local_array_set %own[%i0, %low], %c9 : !pto.local_array<2x2xi32>, i32
%r = pto.local_array_get %own[%i1, %low] : !pto.local_array<2x2xi32> -> i32"""
STRUCT = """%own = pto.declare_struct -> !pto.struct<!pto.struct<i8, i32>, i32>
pto.struct_set %own [0, 1], %t : !pto.struct<!pto.struct<i8, i32>, i32>, i32
pto.struct_set %own [1], %c9 : !pto.struct<!pto.struct<i8, i32>, i32>, i32
%r = pto.struct_get %own [0, 1] : !pto.struct<!pto.struct<i8, i32>, i32> -> i32"""
RAW = """%base = pto.castptr %ub : $ub -> i64
%start = llvm.inttoptr %base : i64 to !llvm.ptr<6>
%at = llvm.getelementptr %start[%t] : (!llvm.ptr<6>, i32) -> !llvm.ptr<6>, i32
llvm.store %t, %at : i32, !llvm.ptr<6>
%r = pto.load %ub[%i] : $ub -> i32"""


@pytest.mark.parametrize("body", [ALLOCA, ARRAY, STRUCT, RAW])
def test_each_thread_reads_back_what_it_stored(body):
    assert each_thread(body) == list(range(32))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (ALLOCA.replace("%low, %c2", "%low, %c3"), "bytes 16 to 20 of an allocation of 16"),
        (ARRAY.replace("%i, %i1", "%i, %i3"), "from 0 to 1, got 2"),
        ("%r = pto.load %out[%i32] : $out -> i32", "reads out of bounds: bytes 128 to 132 of %out"),
        ("pto.trap\n%r = pto.get_laneid : i32", "stopped the kernel"),
    ],
)
def test_faults_are_located(body, message):
    with pytest.raises(CompileError, match=message):
        each_thread(body)


def test_unwritten_bytes_and_misaligned_addresses_warn():
    assert (
        "the stack that hold nothing"
        in run_code(section(ALLOCA.replace("%low, %c2", "%low, %c0")))["warnings"][0]
    )
    assert "vec that hold nothing" in run_code(section("%r = pto.load %ub[%i] : $ub -> i32"))["warnings"][0]
    askew = "%p = pto.castptr %l2 : i64 -> $ub\npto.store %t, %p[%i] : $ub, i32"
    assert "no multiple of 4" in run_code(section(askew))["warnings"][0]


STAGES = """
func.func private @first() attributes {pto.simt_entry} {
  %t = pto.get_tid_x : i32
  %wide = arith.extsi %t : i32 to i64
  %half = arith.sitofp %t : i32 to f16
  pto.keep %wide {slot = 2 : i64} : i64
  pto.keep %half {slot = 4 : i64} : f16
  return
}
func.func private @second(%out: $out) attributes {pto.simt_entry} {
  %wide = pto.resume {slot = 2 : i64} : i64
  %half = pto.resume {slot = 4 : i64} : f16
  pto.stg %half, %out[%wide] : $out, i64, f16
  return
}"""
FIRST, SECOND = "func.call @first() : () -> ()\n", "func.call @second(%out) : ($out) -> ()\n"
COUNT = "pto.store_vfsimt_info %c1, %c1, %c5 : i32, i32, i32\n"


def test_slots_reach_the_next_launch_only():
    after = run_code(COUNT + FIRST + SECOND, STAGES, out=np.zeros(6, np.float16))
    assert (after["out"].tolist(), after["warnings"]) == ([0, 1, 2, 3, 4, 0], [])
    late = run_code(COUNT + FIRST + SECOND + SECOND, STAGES, out=np.zeros(6, np.float16))
    assert "the launch before did not keep" in late["warnings"][0]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (FIRST, "nothing says how many"),
        (COUNT.replace("c5", "c0"), "expects 1 to 2048 threads, got 0 x 1 x 1"),
    ],
)
def test_a_launch_needs_threads(code, message):
    with pytest.raises(CompileError, match=message):
        run_code(code, STAGES, out=np.zeros(6, np.float16))


def test_more_threads_than_the_entry_allows_warn():
    code = "pto.simt_launch @first<<<%c64, %c32, %c1>>>() : () -> ()"
    assert "has registers for 1024" in run_code(code, STAGES, out=np.zeros(1, np.float16))["warnings"][0]


def test_a_wait_that_nothing_ends_is_an_error():
    spin = """scf.while : () -> () {
      %flag = pto.load %p[%i0] : $p -> i32
      %waits = arith.cmpi eq, %flag, %c0 : i32
      scf.condition(%waits)
    } do {
      scf.yield
    }"""
    with pytest.raises(CompileError, match="never ends"):
        run_code(section(spin), p=np.zeros(1, np.int32))


def test_the_histogram_example():
    values, counts = np.random.default_rng(0).integers(0, 64, 1000, np.int32), np.zeros(64, np.int32)
    run(ROOT / "examples/histogram_in_threads.mlir", values, len(values), counts)
    assert (counts == np.bincount(values, minlength=64)).all()
