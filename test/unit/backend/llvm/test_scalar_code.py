"""Scalar code, as LLVM's interpreter runs it. Those tests are skipped without `lli`."""

import itertools

from llvm_kernels import lowered, run_tool

from ptopy.backend.llvm.literals import quoted
from ptopy.backend.llvm.text import llvm_text
from ptopy.dialects.arith_meaning import INTEGER_BINARY, evaluate_binary

CONTROL_FLOW = """
func.func private @swapped(%a: i32, %b: i32) -> (i32, i32) {
  return %b, %a : i32, i32
}
func.func private @chosen(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^same(%a : i32), ^same(%b : i32)
^last:
  return %kept : i32
^never(%unused: i32):
  cf.br ^same(%unused : i32)
^same(%picked: i32):
  %kept = arith.addi %picked, %picked : i32
  cf.br ^last
}
func.func @main() -> i32 {
  %true = arith.constant true
  %false = arith.constant false
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %9 = arith.constant 9 : i32
  %k = arith.constant 2 : index
  %ids = pto.declare_eventid_array -> !pto.eventid_array<4>
  %s = pto.declare_struct -> !pto.struct<i8, !pto.struct<f16, i32>>
  %fib:2 = scf.for %i = %0 to %9 step %1 iter_args(%a = %0, %b = %1) -> (i32, i32) : i32 {
    %sum = arith.addi %a, %b : i32
    %next:2 = func.call @swapped(%sum, %b) : (i32, i32) -> (i32, i32)
    scf.yield %next#0, %next#1 : i32, i32
  }
  %left = scf.while (%n = %fib#0) : (i32) -> i32 {
    %more = arith.cmpi sge, %n, %9 : i32
    scf.condition(%more) %n : i32
  } do {
  ^bb0(%n: i32):
    %less = arith.subi %n, %9 : i32
    scf.yield %less : i32
  }
  scf.if %true {
    pto.struct_set %s[1, 1], %left : !pto.struct<i8, !pto.struct<f16, i32>>, i32
  }
  %got = scf.execute_region -> i32 {
    %field = pto.struct_get %s[1, 1] : !pto.struct<i8, !pto.struct<f16, i32>> -> i32
    cf.cond_br %false, ^wrong, ^right
  ^wrong:
    scf.yield %0 : i32
  ^right:
    scf.yield %field : i32
  }
  %id = pto.eventid_array_get %ids[%k] : !pto.eventid_array<4>
  %zero = arith.index_cast %id : index to i32
  %twice = func.call @chosen(%false, %9, %got) : (i1, i32, i32) -> i32
  %result = arith.addi %twice, %zero : i32
  return %result : i32
}
"""


def status_of(functions):
    done = run_tool("lli", llvm_text(lowered(functions)[0]))
    assert not done.stderr
    return done.returncode


def test_loops_branches_calls_and_the_stack():
    assert status_of(CONTROL_FLOW) == 34 % 9 * 2


def test_integer_ops_agree_with_the_folder():
    lines, wrong = ["%wrong = arith.constant false"], "%wrong"
    for n, (kind, lhs, rhs) in enumerate(
        itertools.product(INTEGER_BINARY, (-128, -7, 0, 6, 127), (-3, 2, 7))
    ):
        if rhs < 0 and "sh" in kind.name:
            continue
        numbers = zip("abe", (lhs, rhs, evaluate_binary(kind, lhs, rhs, 8)), strict=True)
        lines += [f"%{name}{n} = arith.constant {number} : i8" for name, number in numbers]
        lines += [f"%r{n} = {kind.name} %a{n}, %b{n} : i8", f"%d{n} = arith.cmpi ne, %r{n}, %e{n} : i8"]
        lines += [f"%w{n} = arith.ori {wrong}, %d{n} : i1"]
        wrong = f"%w{n}"
    body = "\n".join([*lines, f"%status = arith.extui {wrong} : i1 to i32", "return %status : i32"])
    assert status_of(f"func.func @main() -> i32 {{\n{body}\n}}") == 0


def test_constants_keep_their_bits():
    constants = {
        "0x7FA00001 : f32": "float 0x7FF4000020000000",
        "-0.0 : f32": "float 0x8000000000000000",
        "0xFE01 : f16": "half 0xHFE01",
        "1.5 : bf16": "bfloat 0xR3FC0",
        "0.1 : f64": "double 0x3FB999999999999A",
        "1.0 : f8E4M3FN": "bitcast i8 56 to float8e4m3",
        "dense<[1.0, -2.0]> : vector<2xf16>": "<half 0xH3C00, half 0xHC000>",
        "dense<-1> : vector<2xi16>": "<i16 -1, i16 -1>",
    }
    for constant, expected in constants.items():
        type_ = constant.rpartition(" : ")[2]
        function = f"func.func @f() -> {type_} {{\n%c = arith.constant {constant}\nreturn %c : {type_}\n}}"
        assert expected in llvm_text(lowered(function)[0])


def test_a_name_stays_one_string():
    assert quoted('a"\\\né') == r'"a\22\5C\0A\C3\A9"'
