"""`trandom`: Philox 4x32, from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3", 2011."""

from ptopy.dialects.pto.vector.patterns import TRandomOp
from ptopy.dialects.vpto.carries import VAddcOp, VAddcsOp, VMullOp
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.passes.vpto.expand.registers.lanes import WIDEST, scope
from ptopy.passes.vpto.expand.registers.matrices import matrix
from ptopy.passes.vpto.expand.registers.memory import store
from ptopy.passes.vpto.expand.registers.sweeps import unless_empty
from ptopy.passes.vpto.expand.registers.vectors import Carried, Vector, counting
from ptopy.passes.vpto.expand.registers.wide import full

_MULTIPLIERS = (0xD2511F53, 0xCD9E8D57)
_KEY_STEPS = (0x9E3779B9, 0xBB67AE85)
_WORDS = 4  # of a counter, and of what it gives


def _advanced(counter: list[Vector], steps: Vector) -> list[Vector]:
    word, carry = steps.masked(VAddcOp, lhs=counter[0].value, rhs=steps.value)
    words = [word]
    for each in counter[1:]:
        word, carry = steps.masked(VAddcsOp, lhs=each.value, rhs=each.like(0).value, carry_in=carry)
        words.append(word)
    return [Vector.of(steps.v, word) for word in words]


def _product(word: Vector, factor: int) -> list[Vector]:
    """The low half and the high one."""
    return [
        Vector.of(word.v, each) for each in word.masked(VMullOp, lhs=word.value, rhs=word.like(factor).value)
    ]


def _philox(counter: list[Vector], key: list[Vector], rounds: int) -> list[Vector]:
    """The four words of each lane, in the order of memory."""
    state = Carried([*counter, *key])
    for _ in key[0].v.x.range(rounds, carried=state):
        a, b, c, d, *key = state
        (low_a, high_a), (low_c, high_c) = map(_product, (a, c), _MULTIPLIERS)
        stepped = [word + step for word, step in zip(key, _KEY_STEPS, strict=True)]
        state[:] = high_c ^ b ^ key[0], low_c, high_a ^ d ^ key[1], low_a, *stepped
    halves = zip(state[0].interleaved(state[2]), state[1].interleaved(state[3]), strict=True)
    return [register for even, odd in halves for register in even.interleaved(odd)]


@template(TRandomOp)
def _trandom(x: Expansion, op: TRandomOp) -> None:
    """A row takes 64 counters at a time, and its last step moves on by the width of its last register."""
    target = matrix(x, op.dst)
    rows, cols = target.shape
    with scope(x, WIDEST) as v:
        words, last = [full(v, each, "ui32") for each in op.operands[:-1]], (cols - 1).at_least(0)
        per_row = last // (_WORDS * v.count) * v.count + last % v.count + 1
        for row in x.range(unless_empty(rows, cols)):
            for trip in x.range(cols.units(_WORDS * v.count)):
                counter = _advanced(words[2:], counting(v, row * per_row + trip * v.count).unsigned)
                for index, value in enumerate(_philox(counter, words[:2], op.rounds.value.data)):
                    col = (trip * _WORDS + index) * v.count
                    with v.first((cols - col).at_least(0)):
                        store(v, target, row, col, value)
