"""What each thread computes by itself."""

import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from simt_kernels import each_thread, mapped, run_code, section
from simulate import _NAMES

from ptopy import CompileError

BF16 = ml_dtypes.bfloat16
INTEGER_OPS = (
    "addi subi muli divsi divui remsi remui ceildivsi ceildivui floordivsi andi ori xori shli shrsi shrui "
    "maxsi minsi maxui minui"
)
FLOAT_OPS = "addf subf mulf divf remf maximumf minimumf maxnumf minnumf"


def edge_cases(dtype):
    if np.dtype(dtype).kind == "i":
        least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
        numbers = np.array([1, -1, 3, -7, 100, least, most], dtype)
    else:
        numbers = np.array([0.0, -0.0, 1.5, -3.25, 1000.1, np.inf, np.nan], dtype)
    return numbers.repeat(len(numbers)), np.tile(numbers, len(numbers))


def lines_on(type_):
    """Each gives `%rN`, whose type comes with it."""
    if type_[0] != "i":
        yield from ((f"%r = arith.{name} %a, %b : {type_}", type_) for name in FLOAT_OPS.split())
        yield from ((f"%r = {name} %a : {type_}", type_) for name in ("arith.negf", "math.absf"))
        for predicate in "false oeq ogt ole one ord ueq ult une uno true".split():
            yield f"%r = arith.cmpf {predicate}, %a, %b : {type_}", "i1"
        yield f"%r = arith.fptosi %a : {type_} to i32", "i32"
        yield f"%r = arith.extf %a : {type_} to f64", "f64"
        return
    yield from ((f"%r = arith.{name} %a, %b : {type_}", type_) for name in INTEGER_OPS.split())
    yield from ((f"%r = arith.cmpi {p}, %a, %b : {type_}", "i1") for p in ("eq", "slt", "ule", "sge", "ugt"))
    yield from ((f"%r = {name} %a : {type_}", type_) for name in ("pto.negi", "math.absi"))
    for sign in "su":
        yield f"%x, %r = arith.mul{sign}i_extended %a, %b : {type_}", type_
        yield from ((f"%r = arith.{sign}itofp %a : {type_} to {to}", to) for to in ("f16", "bf16", "f32"))
    yield f"%x, %r = arith.addui_extended %a, %b : {type_}, i1", "i1"
    yield f"%r = arith.trunci %a : {type_} to i1", "i1"


@pytest.mark.parametrize("dtype", [np.int8, np.int32, np.int64, np.float16, BF16, np.float32])
def test_arith_on_threads_is_that_of_the_scalar_unit(dtype):
    (a, b), type_ = edge_cases(dtype), _NAMES[np.dtype(dtype)]
    lines = list(lines_on(type_))
    body = f"%a = pto.load %pa[%i] : $pa -> {type_}\n%b = pto.load %pb[%i] : $pb -> {type_}\n"
    for n, (line, result) in enumerate(lines):
        body += line.replace("%r", f"%r{n}").replace("%x", f"%x{n}") + "\n"
        body += f"pto.store %r{n}, %o{n}[%i] : $o{n}, {result}\n"
    dtypes = {name: each for each, name in _NAMES.items()}
    outputs = {f"o{n}": np.zeros(len(a), dtypes[result]) for n, (_, result) in enumerate(lines)}
    threads = run_code(section(body, f"{len(a)}, 1, 1"), pa=a, pb=b, **outputs)
    scalar = run_code(f"scf.for %i = %i0 to %i{len(a)} step %i1 {{\n{body}}}", pa=a, pb=b, **outputs)
    for name, (line, _) in zip(outputs, lines, strict=True):
        ours, theirs = (
            each[name].astype(object if type_[0] == "i" else np.float64) for each in (threads, scalar)
        )
        np.testing.assert_array_equal(ours, theirs, line)
        if "imumf" in line:
            assert (np.signbit(ours) == np.signbit(theirs))[ours == 0].all()


def test_only_an_active_thread_divides_by_zero():
    guarded = """%some = arith.cmpi ne, %t, %c0 : i32
    %r = scf.if %some -> (i32) {
      %q = arith.divsi %c12, %t : i32
      scf.yield %q : i32
    } else {
      scf.yield %c7 : i32
    }"""
    assert each_thread(guarded, "5, 1, 1") == [7, 12, 6, 4, 3]
    with pytest.raises(CompileError, match="divides by zero"):
        each_thread("%r = arith.divsi %c12, %t : i32")


@pytest.mark.parametrize(
    ("ours", "stock", "function"),
    [
        ("sqrt", "sqrt", math.sqrt),
        ("exp", "exp", math.exp),
        ("log", "log", math.log),
        ("sin", "sin", math.sin),
        ("cos", "cos", math.cos),
        ("ceil", "ceil", math.ceil),
        ("floor", "floor", math.floor),
        ("rint", "roundeven", round),
        ("round", "round", lambda x: math.floor(x + 0.5)),
        (None, "rsqrt", lambda x: x**-0.5),
    ],
)
def test_functions(ours, stock, function):
    x = np.array([0.49999997, 0.5, 1.5, 2.5, 7.25], np.float32)
    wanted = np.array([function(float(each)) for each in x], np.float32)
    for line in (f"math.{stock} %a : f32", *[f"pto.{ours} %a : f32 -> f32"] * bool(ours)):
        assert (mapped(line, np.float32, x) == wanted).all()


def test_ties_of_round_go_away_from_zero():
    assert mapped("pto.round %a : bf16 -> bf16", BF16, np.array([-2.5, -0.5], BF16)).tolist() == [-3, -1]


def test_extremes_pass_over_a_nan():
    a, b = np.array([1, np.nan, 2], np.float16), np.array([3, 4, np.nan], np.float16)
    assert mapped("pto.fmin %a, %b : f16, f16 -> f16", np.float16, a, b).tolist() == [1, 4, 2]
    assert mapped("pto.fmax %a, %b : f16, f16 -> f16", np.float16, a, b).tolist() == [3, 4, 2]
    assert mapped("pto.pow %a, %b : f16, f16 -> f16", np.float16, b[:2], a[::2]).tolist() == [3, 16]


def test_fma_rounds_once():
    # The product is a tie in f32, which the addend breaks, though it is lost in a double.
    a = np.array([1 + 2**-12] * 2, np.float32)
    c = np.array([2**-80, -(2**-80)], np.float32)
    assert Fraction(float(a[0])) ** 2 == 1 + Fraction(1, 2**11) + Fraction(1, 2**24)
    wanted = [1 + 2**-11 + 2**-23, 1 + 2**-11]
    assert mapped("pto.fma %a, %b, %c : f32, f32, f32 -> f32", np.float32, a, a, c).tolist() == wanted
    assert mapped("math.fma %a, %b, %c : f32", np.float32, a, a, c).tolist() == wanted


@pytest.mark.parametrize("sign", ["signed", "unsigned"])
def test_wide_products(sign):
    for bits, dtype in ((32, np.int32), (64, np.int64)):
        a, b = edge_cases(dtype)
        read = int if sign == "signed" else lambda n, bits=bits: int(n) % 2**bits
        whole = [read(x) * read(y) for x, y in zip(a, b, strict=True)]
        high = mapped(f"pto.mulhi %a, %b {sign} : i{bits}, i{bits} -> i{bits}", dtype, a, b)
        assert list(map(read, high)) == [each >> bits for each in whole]
        if bits == 32:
            wide = mapped(f"pto.mul_i32toi64 %a, %b {sign} : i32, i32 -> i64", np.int64, a, b)
            assert [int(each) % 2**64 for each in wide] == [each % 2**64 for each in whole]


def test_prmt_counts_bytes_from_rhs():
    lhs, rhs = np.full(2, 0x77665544, np.int32), np.full(2, 0x33221100, np.int32)
    picked = mapped(
        "pto.prmt %a, %b, %c : i32, i32, i32 -> i32", np.int32, lhs, rhs, np.int32([0x5140, 0x9AF3])
    )
    assert picked.tolist() == [0x55114400, 0x11227733]


@pytest.mark.parametrize(
    ("mode", "wanted"),
    [
        ("r", [2, -2, 4]),
        ("a", [3, -3, 4]),
        ("f", [2, -3, 3]),
        ("c", [3, -2, 4]),
        ("z", [2, -2, 3]),
        ("o", [3, -3, 3]),
    ],
)
def test_rounding_modes(mode, wanted):
    x = np.float32([2.5, -2.5, 3.75])
    assert mapped(f"pto.convert %a round({mode}) sat signed : f32 -> i32", np.int32, x).tolist() == wanted
    assert mapped(f"pto.ftoi %a signed round({mode}) sat : f32 -> i32", np.int32, x).tolist() == wanted


def test_saturation_and_signedness():
    x = np.float32([1e10, -1e10, np.nan])
    assert mapped("pto.convert %a round(z) sat unsigned : f32 -> i32", np.int32, x).tolist() == [-1, 0, 0]
    assert mapped("pto.convert %a round(r) sat : f32 -> f16", np.float16, x[:2]).tolist() == [65504, -65504]
    assert mapped("pto.convert %a round(r) nosat : f32 -> f16", np.float16, x[:1]).tolist() == [np.inf]
    assert (
        mapped("pto.convert %a round(r) nosat unsigned : i32 -> f32", np.float32, np.int32([-1]))[0] == 2**32
    )
    assert mapped("pto.convert %a round(r) nosat : f32 -> f32", np.float32, np.float32([0.75]))[0] == 0.75


def through(narrow, mode, x):
    body = f"""%x = pto.ldg %p[%i] : $p -> vector<2xf32>
    %y = pto.convert %x round({mode}) sat : vector<2xf32> -> {narrow}
    %z = pto.convert %y round(r) nosat : {narrow} -> vector<2xf32>
    pto.stg %z, %p[%i] : $p, vector<2xf32>"""
    return run_code(section(body, "2, 1, 1"), types={"p": "vector<2xf32>"}, p=np.float32(x))["p"].tolist()


@pytest.mark.parametrize(
    ("narrow", "wanted"),
    [
        ("vector<2xf8E4M3FN>", [1.125, -2, 448, 0.5]),
        ("vector<2xf8E5M2>", [1, -2, 1024, 0.5]),
        ("!pto.hif8x2", [1.125, -2, 1024, 0.5]),
        ("!pto.f4E2M1x2", [1, -2, 6, 0.5]),
        ("!pto.bf16x2", [1.1015625, -2, 1000, 0.5]),
    ],
)
def test_pairs_convert_lane_by_lane(narrow, wanted):
    assert through(narrow, "r", [1.1, -2, 1000, 0.5]) == wanted


def test_the_hybrid_mode_is_refused_only_where_it_matters():
    assert through("!pto.hif8x2", "h", [1, -2, 4, 0.5]) == [1, -2, 4, 0.5]
    with pytest.raises(CompileError, match=r"where round\(h\) changes the number"):
        through("!pto.hif8x2", "h", [1.1, -2, 4, 0.5])


PACKED = """%x = pto.load %p[%i] : $p -> vector<2xf16>
%k = arith.constant dense<[2.0, -1.0]> : vector<2xf16>
%y = arith.mulf %x, %k : vector<2xf16>
%wide = arith.extf %y : vector<2xf16> to vector<2xf32>
%whole = arith.fptosi %wide : vector<2xf32> to vector<2xi32>
%two = llvm.mlir.constant(1 : i32) : i32
%second = llvm.extractelement %whole[%two : i32] : vector<2xi32>
%both = llvm.insertelement %second, %whole[%c0 : i32] : vector<2xi32>
%sum = arith.addi %both, %whole : vector<2xi32>
%word = llvm.bitcast %sum : vector<2xi32> to i64
pto.store %word, %out[%i] : $out, i64"""


@pytest.mark.parametrize(
    "code", [section(PACKED, "2, 1, 1"), f"scf.for %i = %i0 to %i2 step %i1 {{\n{PACKED}\n}}"]
)
def test_packed_values_on_threads_and_on_the_scalar_unit(code):
    after = run_code(
        code, types={"p": "vector<2xf16>"}, p=np.float16([1, 2, 3, 4]), out=np.zeros(2, np.int64)
    )
    assert after["out"].view(np.int32).tolist() == [0, -4, 2, -8]
