"""Gives each access a bit, ages it from trip to trip, and finds those that a new one may race with."""

from collections import defaultdict
from collections.abc import Iterator

from ptopy.prover.events import Loop
from ptopy.prover.overlaps import Instance
from ptopy.target import Pipe, Space


class Accesses:
    def __init__(self) -> None:
        self.on_pipe: dict[Pipe, int] = defaultdict(int)
        self._bits: dict[Instance, int] = {}
        self._instances: list[tuple[Instance, int, int]] = []  # with the span of each
        self._in_space: dict[tuple[Space, bool], int] = defaultdict(int)  # by whether they write
        self._young: dict[Loop, int] = defaultdict(int)  # those that another trip of the loop ages
        self._compared: dict[Instance, int] = defaultdict(int)

    def bit_of(self, instance: Instance) -> int:
        if instance not in self._bits:
            bit = self._bits[instance] = 1 << len(self._instances)
            self._instances.append((instance, *instance.span()))
            access = instance.access
            self.on_pipe[access.pipe] |= bit
            self._in_space[access.bytes_.space, access.writes] |= bit
            for loop in access.place.loops if instance.moves else ():
                if loop is instance.age:
                    break
                self._young[loop] |= bit
        return self._bits[instance]

    def aged(self, bits: int, loop: Loop) -> int:
        young = bits & self._young[loop]
        bits ^= young
        for instance, _, _ in self._among(young):
            bits |= self.bit_of(instance._replace(age=loop))
        return bits

    def rivals(self, later: Instance, pending: int) -> Iterator[Instance]:
        """The pending accesses whose spans meet its own, if one of the two writes. No pair comes twice."""
        access, (_, low, high) = later.access, self._instances[self.bit_of(later).bit_length() - 1]
        space = access.bytes_.space
        fresh = pending & (self._in_space[space, True] | self._in_space[space, False] * access.writes)
        fresh &= ~self._compared[later]
        self._compared[later] |= fresh
        return (earlier for earlier, start, end in self._among(fresh) if start < high and low < end)

    def _among(self, bits: int) -> Iterator[tuple[Instance, int, int]]:
        while bits:
            index = bits.bit_length() - 1
            bits ^= 1 << index
            yield self._instances[index]
