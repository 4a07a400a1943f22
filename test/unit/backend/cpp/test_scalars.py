"""The C++ of scalar code, compiled and run, computes what the folder and the IR's meaning say."""

import itertools
import math
import re
import shutil
import struct
import subprocess
from functools import partial

import pytest

import ptopy
from ptopy.backend.cpp.unit import emit_cpp
from ptopy.dialects.arith_meaning import (
    FLOAT_OPS,
    INTEGER_BINARY,
    UNSIGNED,
    compare_floats,
    evaluate_binary,
    predicate_of,
)
from ptopy.dialects.scalars import FLOAT_PREDICATES
from ptopy.dialects.utils.traversal import ops_in
from ptopy.target import DTYPES

pytestmark = pytest.mark.skipif(shutil.which("g++") is None, reason="needs g++")

HEADER = "#include <stdint.h>\n#include <stdio.h>\n#define AICORE\nnamespace pto {}\n"


def run_cpp(folder, cpp, calls):
    """The integers that `calls` print. Undefined behaviour fails the run."""
    (folder / "pto").mkdir()
    (folder / "pto/pto-inst.hpp").write_text(HEADER)
    (folder / "k.cpp").write_text(f"{cpp}\nint main() {{\n{''.join(calls)}}}")
    flags = ["-std=c++17", "-w", "-I.", "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]
    subprocess.run(["g++", *flags, "k.cpp", "-o", "k"], cwd=folder, check=True)
    return [int(word) for word in subprocess.check_output([folder / "k"], text=True).split()]


def show(expression):
    return f'printf("%lld\\n", (long long){expression});\n'


def for_each_pair(function, numbers, pairs):
    """One loop over a table, which compiles much faster than a call for each pair."""
    table = ", ".join(f"{{{numbers(a)}, {numbers(b)}}}" for a, b in pairs)
    return f"{{ static const long long t[][2] = {{{table}}}; for (auto &p : t) {show(function)} }}\n"


def edge_values(bits):
    top = 1 << bits - 1
    return [0, 1] if bits == 1 else [-top, -top + 1, -7, -1, 0, 1, 2, 7, top - 1]


def is_defined(cls, a, b, bits):
    if "sh" in cls.name:
        return 0 <= b < bits
    divides = "div" in cls.name or "rem" in cls.name
    lowest, minus_one = (1, 1) if bits == 1 else (-(1 << bits - 1), -1)
    return not divides or (b != 0 and (cls in UNSIGNED or (a, b) != (lowest, minus_one)))


def test_integer_ops_agree_with_their_folders(tmp_path):
    classes = list(INTEGER_BINARY)
    functions, calls, expected = [], [], []
    for number, (cls, type_) in enumerate(itertools.product(classes, ("i1", "i8", "i16", "i32", "i64"))):
        bits = DTYPES[type_].bits
        functions.append(
            f"func.func @f{number}(%a: {type_}, %b: {type_}) -> {type_} {{\n"
            f"%r = {cls.name} %a, %b : {type_}\nreturn %r : {type_}\n}}"
        )
        pairs = [
            pair for pair in itertools.product(edge_values(bits), repeat=2) if is_defined(cls, *pair, bits)
        ]
        calls.append(for_each_pair(f"f{number}(p[0], p[1])", lambda n: f"(long long){n % 2**64}ull", pairs))
        expected += [(cls.name, type_, pair, evaluate_binary(cls, *pair, bits)) for pair in pairs]
    found = run_cpp(tmp_path, emit_cpp(ptopy.parse("\n".join(functions))), calls)
    assert [(*case[:3], got) for case, got in zip(expected, found, strict=True)] == expected


def float_bits(number):
    return struct.unpack("i", struct.pack("f", number))[0]


def test_float_ops_and_comparisons_agree_with_their_folders(tmp_path):
    numbers = [-math.inf, -2.5, -0.0, 0.0, 0.75, 3.0, math.inf, math.nan]
    pairs = list(itertools.product(numbers, repeat=2))
    bodies = [
        f"%x = {cls.name} %a, %b : f32\n%nan = arith.cmpf uno, %x, %x : f32\n"
        "%bits = arith.bitcast %x : f32 to i32\n"
        "%one = arith.constant 1 : i32\n%r = arith.select %nan, %one, %bits : i32"
        for cls in FLOAT_OPS
        if hasattr(cls, "rhs")
    ]
    bodies += [
        f"%x = arith.cmpf {p}, %a, %b : f32\n%r = arith.extui %x : i1 to i32" for p in FLOAT_PREDICATES
    ]
    functions = [
        f"func.func @f{n}(%a: f32, %b: f32) -> i32 {{\n{body}\nreturn %r : i32\n}}"
        for n, body in enumerate(bodies)
    ]
    module = ptopy.parse("\n".join(functions))
    as_floats = "__builtin_bit_cast(float, (int)p[0]), __builtin_bit_cast(float, (int)p[1])"
    calls = [for_each_pair(f"f{n}({as_floats})", float_bits, pairs) for n in range(len(bodies))]
    expected = []
    for function in ops_in(module.body.block):
        op = function.body.block.first_op
        evaluate = FLOAT_OPS.get(type(op)) or partial(compare_floats, predicate_of(op))
        for result in (evaluate(*pair) for pair in pairs):
            expected.append(
                result if isinstance(result, int) else 1 if math.isnan(result) else float_bits(result)
            )
    assert run_cpp(tmp_path, emit_cpp(module), calls) == expected


PROGRAMS = """
func.func @fibonacci(%n: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %zero, %b = %one) -> (i64, i64) {
    %0 = arith.addi %a, %b : i64
    scf.yield %b, %0 : i64, i64
  }
  return %r#0 : i64
}
func.func @gcd_while(%x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %r:2 = scf.while (%a = %x, %b = %y) : (i32, i32) -> (i32, i32) {
    %0 = arith.cmpi ne, %b, %zero : i32
    scf.condition(%0) %a, %b : i32, i32
  } do {
  ^body(%c: i32, %d: i32):
    %0 = arith.remsi %c, %d : i32
    scf.yield %d, %0 : i32, i32
  }
  return %r#0 : i32
}
func.func @gcd_branches(%x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %r = scf.execute_region -> i32 {
    cf.br ^test(%x, %y : i32, i32)
  ^step:
    %rest = arith.remsi %a, %b : i32
    cf.br ^test(%b, %rest : i32, i32)
  ^test(%a: i32, %b: i32):
    %more = arith.cmpi ne, %b, %zero : i32
    cf.cond_br %more, ^step, ^done
  ^done:
    scf.yield %a : i32
  }
  return %r : i32
}
func.func @wide_from_literals(%c: i1) -> index {
  %big = arith.constant 100000 : index
  %bigger = arith.constant 200000 : index
  %0 = arith.select %c, %big, %bigger : index
  %1 = arith.muli %0, %big : index
  return %1 : index
}
func.func @halves(%a: i64, %b: i64) -> (i64, i64) {
  %signed:2 = arith.mulsi_extended %a, %b : i64
  %unsigned:2 = arith.mului_extended %a, %b : i64
  return %signed#1, %unsigned#1 : i64, i64
}
func.func @sum_of_halves(%a: i64, %b: i64) -> i64 {
  %h:2 = call @halves(%a, %b) : (i64, i64) -> (i64, i64)
  %0 = arith.addi %h#0, %h#1 : i64
  return %0 : i64
}
"""


def test_control_flow_and_wide_results(tmp_path):
    expected = {
        "fibonacci(50)": 12586269025,
        "fibonacci(0)": 0,
        "gcd_while(1071, 462)": 21,
        "gcd_branches(1071, 462)": 21,
        "wide_from_literals(false)": 20_000_000_000,
        "sum_of_halves(-1, 5)": -1 + 4,
    }
    found = run_cpp(tmp_path, emit_cpp(ptopy.parse(PROGRAMS)), map(show, expected))
    assert dict(zip(expected, found, strict=True)) == expected


def test_a_long_chain_of_blocks_stays_shallow(tmp_path):
    """Block i adds i to the sum, and leaves by an exit of its own if that passes the limit."""
    count = 60
    chain = "".join(
        f"""^b{i}(%s{i}: i64):
          %c{i} = arith.constant {i} : i64
          %t{i} = arith.addi %s{i}, %c{i} : i64
          %q{i} = arith.cmpi sle, %t{i}, %limit : i64
          cf.cond_br %q{i}, ^b{(i + 1) % count}(%t{i} : i64), ^out{i}
        """
        for i in range(count)
    )
    exits = "".join(
        f"^out{i}:\n%r{i} = arith.muli %t{i}, %c{i} : i64\nreturn %r{i} : i64\n" for i in range(count)
    )
    start = "%zero = arith.constant 0 : i64\ncf.br ^b0(%zero : i64)\n"
    cpp = ptopy.compile(f"func.func @f(%limit: i64) -> i64 {{\n{start}{chain}{exits}}}")
    assert max(len(line) - len(line.lstrip()) for line in cpp.splitlines()) < 32
    assert run_cpp(tmp_path, cpp, map(show, ["f(5)", "f(820)", "f(1770)"])) == [6 * 3, 861 * 41, 1771]


def test_unsigned_casts_go_through_signed_types_and_narrow_loops_end(tmp_path):
    cpp = ptopy.compile("""
    func.func @to_float(%x: i64) -> i32 {
      %f = arith.uitofp %x : i64 to f32
      %bits = arith.bitcast %f : f32 to i32
      return %bits : i32
    }
    func.func @round_trip(%x: i32) -> i32 {
      %f = arith.uitofp %x : i32 to f64
      %y = arith.fptoui %f : f64 to i32
      return %y : i32
    }
    func.func @to_unsigned(%f: f32) -> i64 {
      %x = arith.fptoui %f : f32 to i64
      return %x : i64
    }
    func.func @trips(%end: i8, %step: i8) -> i8 {
      %c0 = arith.constant 0 : i8
      %c1 = arith.constant 1 : i8
      %n = scf.for %i = %c0 to %end step %step iter_args(%k = %c0) -> i8 : i8 {
        %next = arith.addi %k, %c1 : i8
        scf.yield %next : i8
      }
      return %n : i8
    }""")
    assert not re.search(r"\((float|double)\)\(uint|\(uint\d+_t\)f\b", cpp)
    wanted = {
        "to_float(3)": 0x40400000,
        "to_float(-1)": 0x5F800000,
        "to_float(INT64_MIN + (1ll << 39) + 1)": 0x5F000001,  # just above a tie
        "round_trip(-2)": -2,
        "to_unsigned(5.5f)": 5,
        "to_unsigned(0x1.8p63f)": -(2**62),
        "trips(120, 16)": 8,
    }
    assert run_cpp(tmp_path, cpp, map(show, wanted)) == list(wanted.values())
