"""The shapes of the cost model: what pays by rows, by repeats and by bursts."""

import numpy as np
import pytest
from paths import EXAMPLES

import ptopy
from ptopy.target import A3, A5, Space
from ptopy.target.costs import copy_cost
from ptopy.target.vector_costs import Extent, Family, Step, trip_cost, vector_cost


def cycles(arch, step, *extent, is_precise=False):
    return sum(vector_cost(arch, (step,), Extent(*extent), is_precise))


@pytest.mark.parametrize("arch", [A3, A5])
@pytest.mark.parametrize("step", Step)
def test_every_step_grows_with_its_rows_and_is_free_on_none(arch, step):
    steps = (step, Step.SIMPLE)
    for has_gaps in (False, True):
        none, few, many = (vector_cost(arch, steps, Extent(rows, 256, 4, has_gaps)) for rows in (0, 8, 64))
        assert sum(none) == 0 < few.body < many.body


def test_narrow_rows_pay_as_whole_repeats():
    assert cycles(A3, Step.BINARY, 64, 128, 4) == 2 * 64 + 24 + 17
    assert cycles(A3, Step.SIMPLE, 64, 128, 4) == 32 + 25
    assert cycles(A3, Step.SIMPLE, 64, 128, 4, True) == 64 + 25 + 17


def test_high_precision_costs_more_on_a5_alone():
    plain, precise = (
        [cycles(arch, Step.DIVIDE, 8, 256, 4, is_precise=p) for arch in (A3, A5)] for p in (0, 1)
    )
    assert (precise[0], precise[1]) == (plain[0], 8 * 346 + 45)


def test_short_bursts_cost_more_than_their_bytes():
    short, long = (copy_cost(A3, Space.GM, Space.VEC, rows, 8192 // rows).body for rows in (256, 8))
    assert (short, long) == pytest.approx((256 * 4.45, 8192 / 143))


def test_a_trip_of_micro_ops_takes_what_its_busiest_ports_do():
    assert trip_cost([Family.LOAD, Family.LOAD, Family.BINARY, Family.STORE]).body == 1
    assert trip_cost([Family.LOAD, Family.SPECIAL, Family.SIMPLE, Family.STORE]).body == 2.5


def test_arithmetic_in_registers_is_paid_for():
    text = (EXAMPLES / "exp_in_registers.mlir").read_text()
    with_exp, with_abs = (
        ptopy.profile(each, *np.zeros((2, 1 << 14), np.float32)).busy["vector"]["V"]
        for each in (text, text.replace("pto.vexp", "pto.vabs"))
    )
    assert with_exp - 23 >= 2 * (with_abs - 23) > 0
