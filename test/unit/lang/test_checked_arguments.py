"""What `kernel.check` makes of the arrays and scalars that it is given."""

import numpy as np
import pytest

from ptopy import CompileError
from ptopy import lang as pto


@pto.jit
def scatter(x: pto.In(pto.f32, 4, 8), places: pto.In(pto.i32, 4), y: pto.Out(pto.f32, 4, 8)):
    i = pto.grid(4)
    y[places[i]] = pto.load(x[i])


@pto.jit
def strided(x: pto.In(pto.f32, 4, 8), step: pto.i32, y: pto.Out(pto.f32, 8, 8)):
    i = pto.grid(4)
    y[i * step] = pto.load(x[i])


def test_loaded_scalars_come_from_the_array():
    assert scatter.check(places=np.array([2, 0, 3, 1], np.int32)).findings == []
    (race,) = scatter.check(places=np.array([2, 0, 3, 2], np.int32)).errors
    assert race.inputs["%places[0]"] == race.inputs["%places[3]"] == 2


def test_an_array_need_not_be_contiguous():
    assert scatter.check(places=np.array([2, 2, 0, 0, 3, 3, 1, 1], np.int32)[::2]).findings == []


def test_what_is_not_given_is_searched_over():
    assert [finding.kind for finding in scatter.check().findings] == ["race"]
    assert strided.check().errors[0].inputs["%step"] == 0


def test_a_scalar_is_used_as_given():
    assert strided.check(step=np.int32(2)).ok
    assert not strided.check(step=0).ok
    with pytest.raises(CompileError, match="expected a number that int32 holds for 'step'"):
        strided.check(step=1.5)


def test_what_the_kernel_overwrites_is_no_longer_as_given():
    @pto.jit
    def kernel(places: pto.Out(pto.i32, 2, 16), y: pto.Out(pto.i32, 2, 8)):
        i = pto.grid(2)
        places[i] = pto.full(16, 0, pto.i32)
        y[places[i, 0]] = pto.full(8, 0, pto.i32)

    (race,) = [
        f
        for f in kernel.check(np.arange(2, dtype=np.int32).repeat(16).reshape(2, 16)).findings
        if f.kind == "race"
    ]
    assert "new %places[0]" in race.inputs
