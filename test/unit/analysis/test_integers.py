"""The integer engine, against NumPy's arithmetic and against every trip of random loops."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xdsl.dialects.scf import ForOp

import ptopy
from ptopy.analysis.integers import Integers
from ptopy.analysis.integers.expressions import Cycle, flattened
from ptopy.analysis.integers.meanings import MEANINGS
from ptopy.dialects.arith_meaning import evaluate_integer
from ptopy.dialects.utils.traversal import constant_of, ops_in, walk

ptopy.parse("module {}")  # the parser raises the recursion limit, which Hypothesis minds during a test


def loop_with(body, type_="index", lower=0, upper=8, step=1):
    """`%i` is the induction variable, `%n` and `%p` are not known, and `%c0` to `%c9` are constants."""
    constants = {f"c{n}": n for n in range(10)} | {"low": lower, "high": upper, "step": step}
    lines = [
        f"func.func @f(%n: {type_}, %p: i1) {{",
        *(f"%{name} = arith.constant {n} : {type_}" for name, n in constants.items()),
        f"scf.for %i = %low to %high step %step {'' if type_ == 'index' else ': ' + type_} {{",
        *(line.replace("TYPE", type_) for line in body),
        "}\nreturn\n}",
    ]
    return next(op for op in walk(ptopy.parse("\n".join(lines))) if isinstance(op, ForOp))


def last_value(*body, **loop):
    return Integers().of(ops_in(loop_with(body, **loop).body.block)[-2].results[0])


def unsigned(function):
    return lambda a, b: function(a.astype(np.uint8), b.astype(np.uint8))


def ceiling(a, b):
    return np.ceil(a / b).astype(np.int16)


IN_NUMPY = {
    "addi": np.add,
    "subi": np.subtract,
    "muli": np.multiply,
    "divsi": lambda a, b: np.trunc(a / b).astype(np.int16),
    "divui": unsigned(np.floor_divide),
    "remsi": np.fmod,
    "remui": unsigned(np.fmod),
    "ceildivsi": ceiling,
    "ceildivui": unsigned(ceiling),
    "floordivsi": np.floor_divide,
    "andi": np.bitwise_and,
    "ori": np.bitwise_or,
    "xori": np.bitwise_xor,
    "shli": np.left_shift,
    "shrsi": np.right_shift,
    "shrui": unsigned(np.right_shift),
    "maxsi": np.maximum,
    "minsi": np.minimum,
    "maxui": unsigned(np.maximum),
    "minui": unsigned(np.minimum),
}
ORDERS = {"lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal}
PREDICATES = {"eq": np.equal, "ne": np.not_equal}
PREDICATES |= {f"s{name}": order for name, order in ORDERS.items()}
PREDICATES |= {f"u{name}": unsigned(order) for name, order in ORDERS.items()}
SPELLINGS = IN_NUMPY | {f"cmpi {name},": function for name, function in PREDICATES.items()}


@pytest.mark.parametrize("name", SPELLINGS)
def test_an_op_on_numbers_agrees_with_numpy(name):
    op = ops_in(loop_with([f"%v = arith.{name} %i, %n : i8"], "i8").body.block)[0]
    rights = (0, 1, 7) if name.startswith("sh") else (-128, -7, -2, 1, 3, 127)
    pairs = list(product((-128, -7, -1, 0, 3, 6, 127), rights))
    expected = SPELLINGS[name](*np.array(pairs, np.int8).T).astype(np.int8)
    assert [evaluate_integer(op, pair) for pair in pairs] == expected.tolist()


def test_every_binary_op_of_the_table_is_tested():
    others = {"cmpi", "select", "index_cast", "index_castui", "extsi", "extui", "trunci"}
    assert {cls.name.removeprefix("arith.") for cls in MEANINGS} == IN_NUMPY.keys() | others


@pytest.mark.parametrize("name", [name for name in IN_NUMPY if "div" in name or "rem" in name])
def test_a_division_by_zero_has_no_value(name):
    assert (
        evaluate_integer(ops_in(loop_with([f"%v = arith.{name} %i, %n : index"]).body.block)[0], (5, 0))
        is None
    )


@pytest.mark.parametrize(
    "body, type_, low, high",
    [
        (["%v = arith.muli %i, %i : TYPE"], "index", 0, 49),
        (["%a = arith.muli %i, %c9 : TYPE", "%v = arith.muli %a, %i : TYPE"], "i8", -128, 127),
        (["%v = arith.muli %n, %n : TYPE"], "i32", -(2**31), 2**31 - 1),
        (["%v = arith.remui %n, %i : TYPE"], "index", 0, 6),
        (["%v = arith.remsi %n, %c4 : TYPE"], "index", -3, 3),
        (["%v = arith.andi %n, %c6 : TYPE"], "index", 0, 6),
        (["%v = arith.select %p, %c9, %i : TYPE"], "index", 0, 9),
        (["%v = scf.if %p -> TYPE { scf.yield %c9 : TYPE } else { scf.yield %c2 : TYPE }"], "i64", 2, 9),
        (["%a = arith.subi %i, %c1 : i8", "%v = arith.extsi %a : i8 to i32"], "i8", -1, 6),
        (["%a = arith.subi %i, %c9 : i8", "%v = arith.extui %a : i8 to i16"], "i8", -(2**15), 2**15 - 1),
    ],
)
def test_bounds(body, type_, low, high):
    known = last_value(*body, type_=type_)
    assert (known.low, known.high) == (low, high)


def test_a_remainder_of_the_induction_variable_is_a_cycle():
    assert [entry.constant for entry in last_value("%v = arith.remui %i, %c4 : index", step=2).table] == [
        0,
        2,
    ]


def test_equal_ops_on_equal_operands_cancel():
    known = last_value(*(f"%{v} = arith.xori %i, %n : index" for v in "ab"), "%v = arith.subi %a, %b : index")
    assert (known.constant, known.terms) == (0, {})


def test_a_branch_on_an_unknown_varies_from_trip_to_trip():
    known = last_value("%v = scf.if %p -> TYPE { scf.yield %c9 : TYPE } else { scf.yield %c2 : TYPE }")
    assert known.scope.depth == 1


def operand(number):
    """A constant, or else an earlier value or `%n`."""
    return st.sampled_from([f"%c{n}" for n in range(10)]) | st.sampled_from(
        ["%i", "%n", *(f"%v{n}" for n in range(number))]
    )


@st.composite
def bodies(draw):
    lines = []
    for n in range(draw(st.integers(1, 5))):
        name, a, b = draw(st.sampled_from([*IN_NUMPY, "select"])), draw(operand(n)), draw(operand(n))
        if name == "select":
            lines.append(f"%p{n} = arith.cmpi {draw(st.sampled_from(list(PREDICATES)))}, {a}, %i : TYPE")
        lines.append(f"%v{n} = arith.{name} {f'%p{n}, ' * (name == 'select')}{a}, {b} : TYPE")
    return lines


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    bodies(), st.integers(-5, 5), st.integers(1, 3), st.sampled_from(["i8", "i32"]), st.integers(-128, 127)
)
def test_what_is_known_of_an_integer_holds_in_every_trip(body, lower, step, type_, n):
    loop, integers = loop_with(body, type_, lower, 30, step), Integers()
    for trip, induction in enumerate(range(lower, 30, step)):
        values = {loop.body.block.args[0]: induction, loop.parent.args[0]: n}
        for op in ops_in(loop.body.block)[:-1]:
            actual = values[op.result] = evaluate_integer(
                op, [values.get(v, constant_of(v)) for v in op.operands]
            )
            if actual is None:
                break
            known = integers.of(op.result)
            known = known.at(trip) if isinstance(known, Cycle) and known.phase is None else flattened(known)
            assert known.low <= actual <= known.high
            counter = integers.scope_in(loop).trip
            if set(known.terms) == {counter}:
                assert actual == known.constant + known.terms[counter] * trip
