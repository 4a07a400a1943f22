"""Orders tasks on pipes that each work in order. Plain data in, an order out."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field

from ptopy.target import Pipe

_LEAST_GAIN = 0.02


@dataclass
class Task:
    """It follows the earlier tasks that it `needs`. One that uses the scalar unit holds up all later ones."""

    needs: set[int]
    cycles: dict[Pipe, float] = field(default_factory=dict)
    latency: float = 0


def better_order(tasks: Sequence[Task], unbroken: Container[Pipe] = ()) -> list[int] | None:
    """None if the given order is about as good. On an `unbroken` pipe, a task follows another at once."""
    ahead = [0.0] * len(tasks)  # the longest chain from each task on
    for number, task in reversed(list(enumerate(tasks))):
        ahead[number] += max(task.cycles.values(), default=0) + task.latency
        for need in task.needs:
            ahead[need] = max(ahead[need], ahead[number])
    given, chosen = _Pipes(tasks, unbroken), _Pipes(tasks, unbroken)
    left = list(range(len(tasks)))
    for number in left:
        given.run(number)
    while left:
        ready = (number for number in left if tasks[number].needs <= chosen.ends.keys())
        number = min(ready, key=lambda each: (chosen.start(each), -ahead[each]))
        chosen.run(number)
        left.remove(number)
    is_better = max(chosen.ends.values()) < (1 - _LEAST_GAIN) * max(given.ends.values())
    return list(chosen.ends) if is_better else None


class _Pipes:
    def __init__(self, tasks: Sequence[Task], unbroken: Container[Pipe]) -> None:
        self.tasks, self.unbroken = tasks, unbroken
        self.free = dict.fromkeys(Pipe, 0.0)
        self.ends: dict[int, float] = {}
        self._ready: dict[int, float] = {}

    def start(self, number: int) -> float:
        task = self.tasks[number]
        if number not in self._ready:
            self._ready[number] = max((self._seen(need, task) for need in task.needs), default=0)
        return max(self._ready[number], self.free[Pipe.S], *map(self.free.__getitem__, task.cycles))

    def _seen(self, need: int, by: Task) -> float:
        pipes = self.tasks[need].cycles.keys() | by.cycles.keys()
        is_unbroken = len(pipes) == 1 and pipes.pop() in self.unbroken
        return self.ends[need] - self.tasks[need].latency * is_unbroken

    def run(self, number: int) -> None:
        task, start = self.tasks[number], self.start(number)
        self.free |= {pipe: start + cycles for pipe, cycles in task.cycles.items()}
        self.ends[number] = start + max(task.cycles.values(), default=0) + task.latency
