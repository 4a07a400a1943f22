"""A switch takes the arm that its argument names, however many it has."""

import numpy as np
import pytest

import ptopy
from ptopy import sim


def kernel(cases: range) -> str:
    arms = "".join(
        f"case {case} {{ %v = arith.constant {10 * case} : i32\n scf.yield %v : i32 }}\n" for case in cases
    )
    return f"""func.func @pick(%out: !pto.ptr<i32>, %i: index) attributes {{pto.entry}} {{
      %zero = arith.constant 0 : index
      %other = arith.constant -1 : i32
      %r = scf.index_switch %i -> i32 {arms} default {{ scf.yield %other : i32 }}
      pto.store_scalar %r, %out[%zero] : !pto.ptr<i32>, i32
      return
    }}"""


@pytest.mark.parametrize("count", range(7))
def test_each_argument_takes_its_own_arm(count: int) -> None:
    cases = range(2 * count, 0, -2)
    module = ptopy.parse(kernel(cases))
    for argument in range(2 * count + 2):
        out = np.zeros(1, np.int32)
        sim.run(module, out, argument)
        assert out[0] == (10 * argument if argument in cases else -1)
    assert "scf.index_switch" in ptopy.to_mlir(module)


def test_a_long_switch_compiles() -> None:
    assert ptopy.compile(kernel(range(1000))).count("if (") == 1000


def branching_kernel(cases: range) -> str:
    constants = "".join(f"%v{case} = arith.constant {10 * case} : i32\n" for case in cases)
    arms = "".join(f", {case}: ^store(%v{case} : i32)" for case in cases)
    return f"""func.func @pick(%out: !pto.ptr<i32>, %i: i32) attributes {{pto.entry}} {{
      %zero = arith.constant 0 : index
      %other = arith.constant -1 : i32
      {constants}
      cf.switch %i : i32, [default: ^store(%other : i32){arms}]
    ^store(%r: i32):
      pto.store_scalar %r, %out[%zero] : !pto.ptr<i32>, i32
      return
    }}"""


@pytest.mark.parametrize("count", range(7))
def test_each_flag_branches_to_its_own_case(count: int) -> None:
    cases = range(count, -count, -2)
    module = ptopy.parse(branching_kernel(cases))
    for flag in range(-count - 1, count + 2):
        out = np.zeros(1, np.int32)
        sim.run(module, out, flag)
        assert out[0] == (10 * flag if flag in cases else -1)


def test_a_long_branching_switch_nests_little() -> None:
    lines = ptopy.compile(branching_kernel(range(1000))).splitlines()
    assert max(len(line) - len(line.lstrip()) for line in lines) < 30


def test_arms_are_indented_as_their_switch() -> None:
    assert "\n    case 0 {\n      %c0_i32" in ptopy.to_mlir(ptopy.parse(kernel(range(1))))
