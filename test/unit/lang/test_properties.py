"""Random Python kernels mean what the same Python means on integers and on NumPy arrays."""

import operator
import os

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import ptopy.lang as pto

pytestmark = pytest.mark.filterwarnings("error")

fixed = settings(
    max_examples=int(os.environ.get("EXAMPLES", 40)), deadline=None, derandomize=True, database=None
)

# Integers: the front end folds them by their bounds, also under a branch that narrows those.

ARITHMETIC = [
    operator.add,
    operator.sub,
    operator.mul,
    operator.floordiv,
    operator.mod,
    operator.and_,
    min,
    max,
]
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]
ON_DEVICE = {min: pto.minimum, max: pto.maximum}

formulas = st.recursive(
    st.sampled_from(["i", "i", "j", "n"]) | st.integers(-9, 9),
    lambda inner: st.tuples(st.sampled_from(ARITHMETIC), inner, inner),
    max_leaves=5,
)


def evaluate(formula, names, functions):
    if isinstance(formula, tuple):
        function, lhs, rhs = formula
        return functions.get(function, function)(
            evaluate(lhs, names, functions), evaluate(rhs, names, functions)
        )
    return names.get(formula, formula)


@fixed
@given(
    st.lists(formulas, min_size=4, max_size=4),
    st.sampled_from(COMPARISONS),
    st.tuples(st.integers(-6, 6), st.integers(-6, 12), st.integers(1, 4)),
    st.integers(-7, 7),
)
def test_integers_follow_python(parts, compare, loop, n):
    lhs, rhs, then, otherwise = parts
    expected = np.zeros((20, 3), np.int64)
    try:
        for i in range(*loop):
            for j in range(3):
                found = [evaluate(part, {"i": i, "j": j, "n": n}, {}) for part in parts]
                expected[i + 6, j] = found[2] if compare(found[0], found[1]) else found[3]
    except ZeroDivisionError:
        assume(False)
    assume(range(*loop))

    @pto.jit
    def kernel(n: pto.i32, out: pto.Out(np.int64, 20, 3)):
        for i in pto.range(*loop):
            for j in pto.range(3):
                names = {"i": i, "j": j, "n": n}
                with pto.when(compare(evaluate(lhs, names, ON_DEVICE), evaluate(rhs, names, ON_DEVICE))):
                    out[i + 6, j] = evaluate(then, names, ON_DEVICE)
                with pto.otherwise():
                    out[i + 6, j] = evaluate(otherwise, names, ON_DEVICE)

    np.testing.assert_array_equal(kernel(n, np.zeros_like(expected)), expected)


# Tiles: each step is written once, for `np` and for `pto`.


def reduced(name, axis):
    return lambda m, a, b: getattr(a, name)(axis=axis, keepdims=True)


def assigned(rows, cols, value):
    def step(m, a, b):
        result = a + 0 * b
        result[rows, cols] = value(result[rows, cols], result)
        return result

    return step


def added_in_place(m, a, b):
    result = a - b
    result += b
    result *= result
    return m.minimum(result, 9)


STEPS = {
    "add": lambda m, a, b: a + b,
    "subtract": lambda m, a, b: a - b,
    "subtract from": lambda m, a, b: 3 - a,
    "multiply": lambda m, a, b: m.minimum(abs(a * b), 7),
    "divide": lambda m, a, b: a / m.maximum(m.minimum(b, 2), 2),
    "divide into": lambda m, a, b: 4 / (0 * a + 2),
    "negate": lambda m, a, b: -a,
    "maximum": lambda m, a, b: m.maximum(a, b),
    "where": lambda m, a, b: m.where(a < b, a, -b),
    "where with numbers": lambda m, a, b: m.where(a >= 1, 0.5, b),
    "convert": lambda m, a, b: a.astype(np.int32).astype(np.float32).astype(np.float16).astype(np.float32),
    "transpose twice": lambda m, a, b: (a.T + 1).T,
    "in place": added_in_place,
    "fill a corner": assigned(slice(0, 3), slice(0, 5), lambda part, whole: 7),
    "scale the rest": assigned(slice(8, None), slice(8, None), lambda part, whole: part * 2),
    **{f"{name} {axis}": reduced(name, axis) for name in ("sum", "max", "min") for axis in (0, 1)},
}
programs = st.lists(st.tuples(st.sampled_from(list(STEPS)), st.integers(0, 9), st.integers(0, 9)), max_size=5)


def run_steps(module, program, first, second):
    values = [first, second]
    for name, one, other in program:
        values.append(STEPS[name](module, values[-1 - one % len(values)], values[other % len(values)]))
    return values[-1]


@fixed
@given(programs, *4 * [st.sampled_from([1, 2, 8, 9, 16, 20, 33])])
def test_tiles_follow_numpy(program, rows, cols, height, width):
    x, y = np.random.default_rng(0).integers(-3, 4, (2, rows, cols)).astype(np.float32)
    expected = np.zeros_like(x)
    for row in range(0, rows, height):
        for col in range(0, cols, width):
            part = np.s_[row : row + height, col : col + width]
            expected[part] = run_steps(np, program, x[part], y[part])
    matrix = (pto.f32, rows, cols)

    @pto.jit
    def kernel(x: pto.In(*matrix), y: pto.In(*matrix), out: pto.Out(*matrix)):
        for row in pto.range(0, rows, height):
            for col in pto.range(0, cols, width):
                part = np.s_[row : row + height, col : col + width]
                first = pto.load(x[part])
                out[part] = 0 * first + run_steps(pto, program, first, pto.load(y[part]))

    np.testing.assert_array_equal(kernel(x, y), expected)
    assert str(kernel.check(x, y)) == ""


bounds = st.none() | st.integers(-45, 45)
slices = st.builds(slice, bounds, bounds)


@fixed
@given(slices, slices, slices, st.sampled_from([0, np.inf, -np.inf]))
def test_slices_of_slices_are_clipped_as_in_numpy(rows, outer, inner, pad):
    x = np.arange(20 * 40, dtype=np.float32).reshape(20, 40)
    expected = np.zeros_like(x)
    expected[rows, outer][:, inner] = x[rows, outer][:, inner]

    @pto.jit
    def kernel(x: pto.In(pto.f32, 20, 40), out: pto.Out(pto.f32, 20, 40)):
        out[rows, outer][:, inner] = pto.load(x[rows, outer][:, inner], pad=pad)

    np.testing.assert_array_equal(kernel(x, np.zeros_like(x)), expected)
