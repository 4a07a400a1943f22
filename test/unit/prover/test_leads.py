"""Cores whose branches differ, because one pushes some trips ahead of the other."""

import pytest

import ptopy
import ptopy.lang as pto


def proof_of(lead, is_sent):
    @pto.jit
    def kernel(a: pto.In(pto.f16, 16, 16), n: pto.i32, y: pto.Out(pto.f32, 16, 16)):
        queue, tile = pto.fifo("cube", (16, 16), pto.f32, slots=4), pto.load(a, "mat")
        total = pto.full((8, 16), 0, pto.f32)
        for early in range(lead):
            with pto.when(early < n):
                queue.push(tile @ tile)
        for i in pto.range(n):
            with pto.when(is_sent(i + lead, n)):
                queue.push(tile @ tile)
            with queue.pop() as half:
                total += half
        y[pto.lane() * 8 :][:8] = total

    return kernel.prove()


@pytest.mark.parametrize("lead", [1, 2])
def test_a_lead_is_proved_for_every_trip_count(lead):
    proof = proof_of(lead, lambda entry, n: entry < n)
    assert (proof.verdict, proof.between_cores) == ("proved", "proved")


@pytest.mark.parametrize(
    "is_sent",
    [
        lambda entry, n: entry <= n,
        lambda entry, n: entry + 1 < n,
        lambda entry, n: (entry < n) & (entry != 70_000),
        lambda entry, n: (entry < n) | (n == 70_000),
    ],
    ids=["one-more", "one-fewer", "one-late-gap", "one-length"],
)
def test_a_wrong_guard_is_not_proved(is_sent):
    assert proof_of(2, is_sent).between_cores != "proved"


def test_an_assumption_may_take_the_smaller_of_two_numbers():
    text = "func.func @f(%n: index) {\n return\n}"
    assert ptopy.prove(text, assume="min(%n, 4) == 4 and max(%n, 9) == 9").ok
    with pytest.raises(ptopy.CompileError, match="no input meets"):
        ptopy.prove(text, assume="min(%n, 4) > 4")
