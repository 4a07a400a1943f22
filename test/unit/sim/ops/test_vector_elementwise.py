"""Elementwise ops, against Python's own arithmetic on each element."""

import math
import operator

import ml_dtypes
import numpy as np
import pytest
from simulate import run_op, scalar, tile

SHAPE, VALID = (4, 16), (3, 11)
UNTOUCHED = 77
_RANDOM = np.random.default_rng(5)
SIGNED = (_RANDOM.integers(1, 40, SHAPE) * _RANDOM.choice([-1, 1], SHAPE)).astype(np.int32)
SMALL = _RANDOM.integers(1, 5, SHAPE).astype(np.int32)
MIXED = (SMALL * _RANDOM.choice([-1, 1], SHAPE)).astype(np.int32)
FLOATS, POSITIVE, FACTORS = (each.astype(np.float32) / 4 for each in (SIGNED, abs(SIGNED), MIXED))


def check(name, expected, *sources, arch="a5", dtype="f32"):
    """Run the op on arrays and numbers. Only the valid part of dst may change."""
    arguments = {
        f"s{index}": tile(source, valid=VALID) if isinstance(source, np.ndarray) else scalar(source, dtype)
        for index, source in enumerate(sources)
    }
    wanted = np.full(SHAPE, UNTOUCHED, np.float32 if dtype == "f32" else np.int32)
    values, types = (", ".join(sign + key for key in arguments) for sign in "%$")
    line = f"pto.{name} ins({values} : {types}) outs(%d : $d)"
    found = run_op(line, arch, **arguments, d=tile(wanted, valid=VALID))["d"]
    for at in np.ndindex(VALID):
        wanted[at] = expected(
            *(each[at].item() if isinstance(each, np.ndarray) else each for each in sources)
        )
    np.testing.assert_allclose(found, wanted, rtol=1e-6 if dtype == "f32" else 0)


ON_FLOATS = {
    "tadd": operator.add,
    "tsub": operator.sub,
    "tmul": operator.mul,
    "tdiv": operator.truediv,
    "tmax": max,
    "tmin": min,
    "trem": operator.mod,
    "tfmod": math.fmod,
}
ON_INTEGERS = {
    **ON_FLOATS,
    "tdiv": lambda a, b: int(a / b),
    "tand": operator.and_,
    "tor": operator.or_,
    "txor": operator.xor,
}


@pytest.mark.parametrize("name", ON_FLOATS)
def test_floats_with_a_tile_and_with_a_scalar(name):
    check(name, ON_FLOATS[name], FLOATS, FACTORS)
    check(f"{name}s", ON_FLOATS[name], FLOATS, -0.75)


@pytest.mark.parametrize("name", ON_INTEGERS)
def test_integers_with_a_tile_and_with_a_scalar(name):
    check(name, ON_INTEGERS[name], SIGNED, MIXED, dtype="i32")
    check(f"{name}s", ON_INTEGERS[name], SIGNED, -3, dtype="i32")


@pytest.mark.parametrize(
    ("name", "expected"), [("tshl", operator.lshift), ("tshr", operator.rshift), ("tpow", pow)]
)
def test_shifts_and_integer_powers(name, expected):
    check(name, expected, SIGNED, SMALL, dtype="i32")
    check(f"{name}s", expected, SIGNED, 3, dtype="i32")


def test_powers():
    check("tpow", pow, POSITIVE, FACTORS)
    check("tpows", pow, FLOATS, 3.0)
    check("tpows", lambda a, b: int(a**b), MIXED, -3, dtype="i32")


@pytest.mark.parametrize(
    ("name", "expected", "source"),
    [
        ("tabs", abs, FLOATS),
        ("tneg", operator.neg, FLOATS),
        ("texp", math.exp, FLOATS),
        ("tlog", math.log, POSITIVE),
        ("tsqrt", math.sqrt, POSITIVE),
        ("trsqrt", lambda x: x**-0.5, POSITIVE),
        ("trecip", lambda x: 1 / x, FLOATS),
        ("trelu", lambda x: max(x, 0), FLOATS),
        ("tnot", operator.invert, SIGNED),
    ],
)
def test_unary(name, expected, source):
    check(name, expected, source, dtype="i32" if source is SIGNED else "f32")


@pytest.mark.parametrize(
    ("name", "expected", "others"),
    [
        ("tlrelu", lambda x, slope: x if x > 0 else x * slope, [0.25]),
        ("tprelu", lambda x, slope: x if x > 0 else x * slope, [FACTORS]),
        ("taddrelu", lambda a, b: max(a + b, 0), [FACTORS]),
        ("taxpy", lambda x, factor: UNTOUCHED + x * factor, [1.5]),
        ("taddc", lambda a, b, c: a + b + c, [FACTORS, POSITIVE]),
        ("tsubc", lambda a, b, c: a - b + c, [FACTORS, POSITIVE]),
        ("taddsc", lambda a, b, c: a + b + c, [2.5, POSITIVE]),
        ("tsubsc", lambda a, b, c: a - b + c, [2.5, POSITIVE]),
    ],
)
def test_compound(name, expected, others):
    check(name, expected, FLOATS, *others, arch="a3")


def test_a_scalar_can_be_the_dividend():
    check("tdivs", operator.truediv, 3.0, FLOATS)


def test_integers_wrap_and_unsigned_shifts_bring_in_zeros():
    top = tile(np.full((1, 16), 0xFFF0, np.uint16))
    line = "pto.{} ins(%a, %s : $a, $s) outs(%a : $a)"
    assert (run_op(line.format("tadds"), "a5", a=top, s=scalar(17, "i16"))["a"] == 1).all()
    assert (run_op(line.format("tshrs"), "a5", a=top, s=scalar(4, "i16"))["a"] == 0x0FFF).all()


def test_each_step_of_a_compound_op_is_rounded():
    big, one = (tile(np.full((1, 16), number, np.float16)) for number in (2048, 1))
    line = "pto.taddc ins(%a, %b, %b : $a, $b, $b) outs(%a : $a)"
    assert (run_op(line, a=big, b=one)["a"] == 2048).all()


def test_a_scalar_is_rounded_to_the_element_type_first():
    zeros = tile(np.full((1, 16), -1, ml_dtypes.bfloat16))
    found = run_op("pto.tadds ins(%a, %s : $a, $s) outs(%a : $a)", "a5", a=zeros, s=scalar(1.001, "f32"))
    assert (found["a"] == 0).all()


@pytest.mark.parametrize(
    ("name", "combine"),
    [("tpartadd", operator.add), ("tpartmul", operator.mul), ("tpartmax", max), ("tpartmin", min)],
)
def test_partial_ops_copy_where_one_source_is_valid(name, combine):
    found = run_op(
        f"pto.{name} ins(%a, %b : $a, $b) outs(%d : $d)",
        "a5",
        a=tile(FLOATS),
        b=tile(FACTORS, valid=(2, 5)),
        d=tile(np.zeros_like(FLOATS)),
    )["d"]
    assert (found[:2, :5] == np.vectorize(combine)(FLOATS, FACTORS)[:2, :5]).all()
    assert (found[:2, 5:] == FLOATS[:2, 5:]).all()
    assert (found[2:] == FLOATS[2:]).all()


@pytest.mark.parametrize(
    ("name", "values", "indices"), [("max", [2, 2, 3, 4], [1, 0, 0, 0]), ("min", [1, 2, 2, 4], [0, 0, 1, 0])]
)
def test_partial_ops_carry_the_index_and_give_a_tie_to_src0(name, values, indices):
    first, zeros = np.array([[1, 2, 3, 4] * 2], np.float32), np.zeros((1, 8), np.int32)
    found = run_op(
        f"pto.tpartarg{name} ins(%a, %b, %i, %j : $a, $b, $i, $j) outs(%d, %k : $d, $k)",
        a=tile(first),
        b=tile(np.full_like(first, 2), valid=(1, 3)),
        i=tile(zeros),
        j=tile(zeros + 1, valid=(1, 3)),
        d=tile(first * 0),
        k=tile(zeros + 9),
    )
    assert (found["d"][0, :4].tolist(), found["k"][0, :4].tolist()) == (values, indices)


@pytest.mark.parametrize("mode", ["eq", "ne", "lt", "le", "gt", "ge"])
def test_a_comparison_packs_bits_that_a_selection_reads(mode):
    others = np.where(SMALL == 1, FLOATS, FACTORS)
    attribute = f"{{cmpMode = #pto<cmp {mode}>}}"
    found = run_op(
        f"""pto.tcmp ins(%a, %b {attribute} : $a, $b) outs(%m : $m)
        pto.tsel ins(%m, %a, %b : $m, $a, $b) outs(%d : $d)
        pto.tcmps ins(%b, %s {attribute} : $b, $s) outs(%n : $n)
        pto.tsels ins(%n, %a, %s : $n, $a, $s) outs(%e : $e)""",
        a=tile(FLOATS),
        b=tile(others),
        s=scalar(0.5, "f32"),
        **dict.fromkeys("mn", tile(np.zeros((4, 32), np.uint8))),
        **dict.fromkeys("de", tile(FLOATS * 0)),
    )
    holds = getattr(operator, mode)
    assert found["m"][2, 1] == sum(
        int(holds(FLOATS[2, 8 + bit], others[2, 8 + bit])) << bit for bit in range(8)
    )
    assert (found["d"] == np.where(holds(FLOATS, others), FLOATS, others)).all()
    assert (found["e"] == np.where(holds(others, 0.5), FLOATS, 0.5)).all()
