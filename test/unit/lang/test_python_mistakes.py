"""Python that would mean something else in a kernel, whose body is traced once, is refused."""

import contextlib
import itertools

import pytest
from lang_mistakes import Mistakes, assert_refused

import ptopy.lang as pto

MISTAKES = Mistakes()
refused = MISTAKES.refused

# Python's control flow on device values


@refused("cannot branch on a device condition")
def python_if(x, y, n):
    if n > 0:  # here
        y[0, 0] = 1.0


@refused("cannot branch on a device tile")
def truth_of_a_tile(x, y, n):
    bool(pto.load(x))  # here


@refused("pto.minimum")
def builtin_min(x, y, n):
    min(n, 3)  # here


@refused("cannot branch")
def chained_comparison(x, y, n):
    pto.when(0 < n < 3)  # here


@refused("loop with pto.range")
def builtin_range(x, y, n):
    range(n)  # here


@refused("pto.ring instead of a list")
def index_into_a_list(x, y, n):
    [1, 2][n]  # here


@refused("Python needs the number")
def member_of_a_set(x, y, n):
    _ = n in {1, 2}  # here


@refused("needs a with statement")
def when_in_an_if(x, y, n):
    if pto.when(n > 0):  # here
        pass


@refused("needs a with statement")
def when_alone(x, y, n):
    pto.when(n > 0)  # here


@refused("expected a condition")
def when_on_a_number(x, y, n):
    pto.when(n)  # here


@refused("must directly follow")
def late_otherwise(x, y, n):
    with pto.when(n > 0):
        pass
    y[0, 0] = 1.0
    with pto.otherwise():  # here
        pass


@refused("left early")
def break_from_a_loop(x, y, n):
    for _ in pto.range(n):  # here
        break


@refused("left early")
def return_from_a_loop(x, y, n):
    def helper():
        for _ in pto.range(n):  # here
            return

    helper()


@refused("continue cannot leave a device branch")
def continue_under_when(x, y, n):
    for i in pto.range(8):
        with pto.when(i > n):
            continue  # here


@refused("return cannot leave a device branch")
def return_under_when(x, y, n):
    with pto.when(n > 0):
        return  # here


@contextlib.contextmanager
def only_if(condition):
    with pto.when(condition):
        yield


@refused("continue cannot leave a device branch")
def continue_under_a_wrapped_when(x, y, n):
    for i in pto.range(8):
        with only_if(i > n):
            continue  # here


@refused("return cannot leave a device branch")
def return_under_a_stacked_when(x, y, n):
    with contextlib.ExitStack() as stack:
        stack.enter_context(pto.when(n > 0))
        return  # here


@refused("directly in a for statement")
def enumerated_loop(x, y, n):
    for _ in enumerate(pto.range(4)):  # here
        pass


@refused("directly in a for statement")
def loop_in_a_comprehension(x, y, n):
    y[0, 0] = len([1 for _ in pto.range(4)])  # here


@refused("outside generators")
def loop_in_a_generator(x, y, n):
    def steps():
        for i in pto.range(4):  # here
            yield 2 * i

    list(steps())


@refused("break cannot leave a trip")
def break_from_a_while(x, y, n):
    while n > 0:
        break  # here


@refused("cannot branch on a device condition")
def while_with_and(x, y, n):
    while n > 0 and n < 9:  # here
        pass


@refused("cannot branch on a device condition")
def min_in_a_while(x, y, n):
    while min(n, 3) > 0:  # here
        pass


@refused("'n' is rebound in this device loop")
def while_without_a_variable(x, y, n):
    while n > 0:  # here
        n = n - 1


@refused("holds an integer")
def float_into_a_count(x, y, n):
    count = pto.var(0)
    count += 0.5  # here


# Python state in a device loop or branch


@refused("'total' is rebound in this device loop")
def carried_tile(x, y, n):
    total = pto.load(x)
    for _ in pto.range(4):  # here
        total = total + 1


@refused("'row' is rebound")
def carried_python_integer(x, y, n):
    row = 0
    for _ in pto.range(4):  # here
        y[row] = pto.load(x[row])
        row = row + 1


@refused("is rebound")
def swapped_buffers(x, y, n):
    ping, pong = pto.load(x), pto.load(x)
    for _ in pto.range(4):  # here
        ping += pong
        ping, pong = pong, ping


@refused("'factor' is rebound in this device branch")
def rebound_in_a_branch(x, y, n):
    factor = 1
    with pto.when(n > 0):  # here
        factor = 2
    y[...] = pto.load(x) * factor


@refused("'value' is rebound in this device branch")
def made_on_one_side_and_chosen_on_the_other(x, y, n):
    with pto.when(n > 0):
        value = 2 * n
    with pto.otherwise():  # here
        value = 0
    y[0, 0] = value


@refused("'count' is rebound")
def rebound_by_a_closure(x, y, n):
    count = 0

    def advance():
        nonlocal count
        count += 1

    for _ in pto.range(4):  # here
        advance()


@refused("list in 'seen' is changed")
def appended_in_a_loop(x, y, n):
    seen = [[]]
    for i in pto.range(4):  # here
        seen[0].append(i)


@refused("in 'state' is changed")
def attribute_in_a_loop(x, y, n):
    state = type("State", (), {})()
    state.turn = 0
    for _ in pto.range(4):  # here
        state.turn ^= 1


@refused("in 'rows' is changed")
def iterator_in_a_loop(x, y, n):
    rows = iter(range(4))
    for _ in pto.range(4):  # here
        y[next(rows), 0] = 1.0


@refused("in 'turns' is changed")
def cycle_in_a_loop(x, y, n):
    turns = itertools.cycle([0, 1])
    for i in pto.range(4):  # here
        y[i, next(turns)] = 1.0


@refused("in 'counter' is changed")
def class_attribute_in_a_loop(x, y, n):
    counter = type("Counter", (), {"count": 0})()
    for _ in pto.range(4):  # here
        type(counter).count += 1


TURNS = {"next": 0}


def next_turn():
    TURNS["next"] += 1


@refused("dict in 'next_turn' is changed")
def global_in_a_loop(x, y, n):
    for _ in pto.range(4):  # here
        next_turn()


@pytest.mark.parametrize(("kernel", "phrase"), MISTAKES)
def test_mistake_in_a_kernel(kernel, phrase):
    assert_refused(kernel.cpp, phrase)
