from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from ptopy.passes.optimize.fifo_order import Fifo, FifoStep, Side, is_sound
from ptopy.passes.optimize.list_scheduling import Task, better_order
from ptopy.passes.optimize.storage.placement import Block, spread
from ptopy.target import Pipe

seeded = settings(derandomize=True, deadline=None, max_examples=100)


@seeded
@given(st.lists(st.tuples(st.integers(1, 200), st.integers(0, 600), st.integers(0, 400)), max_size=12))
def test_blocks_that_are_live_together_lie_apart(shapes):
    blocks = [Block(size=size, first=first, last=first + length) for size, first, length in shapes]
    blocks.append(Block(size=64, first=0, last=1000, address=96))
    addresses = spread(blocks, 1024, 32, lambda earlier, later: 1.0)
    if addresses is None:
        assert sum(block.size + 31 for block in blocks) + 200 > 1024
        return
    assert addresses[-1] == 96
    assert all(at % 32 == 0 and at + block.size <= 1024 for at, block in zip(addresses, blocks, strict=True))
    for (one, a), (other, b) in combinations(zip(blocks, addresses, strict=True), 2):
        is_together = one.first <= other.last and other.first <= one.last
        assert not (is_together and a < b + other.size and b < a + one.size)


def test_the_pair_that_is_harmed_least_shares():
    blocks = [Block(size=64, first=time, last=time) for time in range(3)]
    first, second, third = spread(blocks, 128, 32, lambda earlier, later: 1 / (later - earlier))
    assert first == third != second


@seeded
@given(
    st.lists(st.tuples(st.sampled_from([Pipe.S, Pipe.V, Pipe.MTE2]), st.integers(1, 99), st.integers(0, 255)))
)
def test_a_task_follows_those_that_it_needs(shapes):
    tasks = [
        Task({need for need in range(number) if bits >> need & 1}, {pipe: cycles}, 20)
        for number, (pipe, cycles, bits) in enumerate([*shapes, (Pipe.V, 1, 0)])
    ]
    order = better_order(tasks) or list(range(len(tasks)))
    assert sorted(order) == list(range(len(tasks)))
    assert all(order.index(need) < order.index(number) for number in order for need in tasks[number].needs)


def is_safe(cube_lead, vector_lead, depth, may_not_wait=False):
    there, back = ([FifoStep(fifo, kind) for kind in ("push", "pop", "free")] for fifo in ("there", "back"))
    cube, vector = Side(there[:1], back[1:], cube_lead), Side(there[1:], back[:1], vector_lead)
    fifo = Fifo(depth, lambda entry: max(entry + 1 - depth, 0), may_not_wait)
    return is_sound([cube, vector], {"there": fifo, "back": fifo})


def test_a_consumer_cannot_lead_its_producer():
    assert is_safe(1, 1, 2)
    assert not is_safe(0, 1, 2)


def test_a_producer_that_may_not_wait_stays_within_its_slots():
    assert is_safe(2, 0, 2)
    assert is_safe(1, 0, 2, may_not_wait=True)
    assert not is_safe(2, 0, 2, may_not_wait=True)


def test_a_consumer_that_holds_up_its_producer_leads_only_in_loops_of_one_length():
    """Each core answers the other twice a trip, and leads with its first answer."""
    push, pop, free = ([FifoStep(fifo, kind) for fifo in range(4)] for kind in ("push", "pop", "free"))
    cube = Side([push[0]], [pop[1], free[1], push[2], pop[3], free[3]], 1)
    vector = Side([pop[0], free[0], push[1]], [pop[2], free[2], push[3]], 1)
    fifos = dict.fromkeys(range(4), Fifo(4, lambda entry: max(entry - 3, 0), False))
    assert is_sound([cube, vector], fifos)
    assert not is_sound([cube, vector], fifos, may_differ=True)
    assert is_sound([cube, vector._replace(lead=0)], fifos, may_differ=True)
