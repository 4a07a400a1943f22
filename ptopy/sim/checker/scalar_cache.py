"""The cache between each scalar unit and GM, which tile copies and other cores bypass.

A scalar access fetches a whole line. A line that was stored to goes back whole, at a flush or at any time
before. So a core's copy lacks what others wrote after it was fetched: a load of those bytes is stale, and
writing the line back undoes them. Each argument is taken to start a line.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ptopy.dialects import pto
from ptopy.sim.checker.races import RaceFinder, Stamp
from ptopy.sim.events import CoreState, Flush, Observer, Work
from ptopy.sim.findings import Fault
from ptopy.sim.footprint import pattern_of, shared_span
from ptopy.sim.values import Footprint, Memory
from ptopy.target import Pipe, Space
from ptopy.target.units import CACHE_LINE_BYTES

LOST_STORE, STALE_LOAD = "lost-store", "stale-load"

_LINE = pattern_of(CACHE_LINE_BYTES, ())
_SCALAR_OPS = (pto.LoadScalarOp, pto.LoadOp, pto.StoreScalarOp, pto.StoreOp)
_UNCACHED_OPS = (pto.LdDevOp, pto.StDevOp)


class _Write(NamedTuple):
    mask: int  # a bit for each byte of the line
    work: Work
    stamp: Stamp


@dataclass(eq=False)
class _Copy:
    """A core's copy of a line. `own` is its latest store, with the bytes of them all."""

    core: CoreState
    own: _Write | None = None
    missed: list[_Write] = field(default_factory=list)
    flushed: Stamp | None = None


class ScalarCaches(Observer):
    """It must be told of each event after `races` is."""

    def __init__(self, races: RaceFinder) -> None:
        self._races = races
        # For each line: the copies that are cached, and each core's latest that went back.
        self._lines: dict[Memory, defaultdict[int, list[_Copy]]] = {}
        self._cached: defaultdict[str, dict[tuple[Memory, int], _Copy]] = defaultdict(dict)

    def work(self, event: Work) -> None:
        is_scalar = isinstance(event.op, _SCALAR_OPS)
        for footprints, tell in ((event.reads, self._read), (event.writes, self._write)):
            for footprint in footprints:
                if footprint.memory.space is Space.GM and is_scalar:
                    self._fetch(event, footprint)
                if footprint.memory in self._lines:
                    for number, mask in self._parts(footprint):
                        tell(event, footprint.memory, number, mask, is_scalar)

    def _parts(self, footprint: Footprint) -> Iterator[tuple[int, int]]:
        """The known lines that it touches, each with a mask."""
        lines = self._lines[footprint.memory]
        numbers = range(footprint.low // CACHE_LINE_BYTES, -(-footprint.high // CACHE_LINE_BYTES))
        is_short = numbers.stop - numbers.start < len(lines)
        for number in [
            each for each in (numbers if is_short else lines) if each in lines and each in numbers
        ]:
            if mask := _mask(footprint, number):
                yield number, mask

    def _fetch(self, event: Work, footprint: Footprint) -> None:
        core, memory, number = event.core, footprint.memory, footprint.low // CACHE_LINE_BYTES
        if (memory, number) in self._cached[core.name]:
            return
        copies = self._lines.setdefault(memory, defaultdict(list))[number]
        copy = self._cached[core.name][memory, number] = _Copy(core)
        copy.missed += [each.own for each in copies if each.own and not self._has_landed(each, event)]
        for theirs, work, stamp in self._races.unfinished_writes(core, memory):
            if not isinstance(work.op, _SCALAR_OPS) and (mask := _mask(theirs, number)):
                copy.missed.append(_Write(mask, work, stamp))
        copies.append(copy)

    def _has_landed(self, copy: _Copy, work: Work) -> bool:
        if copy.flushed is None:
            return False
        return copy.core.name == work.core.name or self._races.precedes(copy.flushed, work)

    def _precedes(self, write: _Write, work: Work) -> bool:
        """The clocks leave out the order of the scalar unit's own work."""
        pair = (write.work, work)
        is_own = write.work.core is work.core and all(each.pipe is Pipe.S for each in pair)
        bypasses = any(isinstance(each.op, _UNCACHED_OPS) for each in pair)
        return (is_own and bypasses) or self._races.precedes(write.stamp, work)

    def _read(self, work: Work, memory: Memory, number: int, mask: int, is_scalar: bool) -> None:
        if is_scalar:
            missed = self._cached[work.core.name][memory, number].missed
        else:
            sees_own = work.pipe is Pipe.S and not isinstance(work.op, _UNCACHED_OPS)
            copies = [c for c in self._lines[memory][number] if c.core is not work.core or not sees_own]
            missed = [each.own for each in copies if each.own and not self._has_landed(each, work)]
        # Without the order it is a race, and is reported as one.
        for write in (each for each in missed if each.mask & mask and self._precedes(each, work)):
            self._races.machine.report(_stale_load(work, write, memory, number, mask))

    def _write(self, work: Work, memory: Memory, number: int, mask: int, is_scalar: bool) -> None:
        stamp = self._races.latest(work)
        for copy in self._lines[memory][number]:
            if is_scalar and copy.core is work.core and copy.flushed is None:
                copy.own = _Write(mask | (copy.own.mask if copy.own else 0), work, stamp)
                copy.missed = [
                    each._replace(mask=each.mask & ~mask) for each in copy.missed if each.mask & ~mask
                ]
            elif not self._has_landed(copy, work):
                raced = copy.own.mask if copy.own and not self._precedes(copy.own, work) else 0
                write = _Write(mask & ~raced, work, stamp)
                others = [each for each in copy.missed if (each.mask, each.work.op) != (write.mask, work.op)]
                copy.missed = [*others, write]
                if copy.flushed is not None:
                    self._write_back(copy, memory, number)

    def flush(self, event: Flush) -> None:
        cached = self._cached[event.core.name]
        keys = list(cached) if event.at is None else [(event.at.memory, event.at.offset // CACHE_LINE_BYTES)]
        stamp = self._races.step(event.core)
        for memory, number in (key for key in keys if key in cached):
            copy, copies = cached.pop((memory, number)), self._lines[memory][number]
            self._write_back(copy, memory, number)
            if copy.own is None:
                copies.remove(copy)
            else:
                copies[:] = [each for each in copies if each.core is not copy.core or each.flushed is None]
                copy.flushed = stamp

    def _write_back(self, copy: _Copy, memory: Memory, number: int) -> None:
        for write in copy.missed:
            if copy.own is not None and write.mask:
                self._races.machine.report(_lost_store(copy.own.work, write, memory, number))
        copy.missed = []


def _mask(footprint: Footprint, number: int) -> int:
    span = shared_span(_LINE, footprint.pattern, footprint.origin - number * CACHE_LINE_BYTES)
    return 0 if span is None else (1 << span[1]) - (1 << span[0])


def _span(number: int, mask: int) -> list[int]:
    return [
        number * CACHE_LINE_BYTES + (mask & -mask).bit_length() - 1,
        number * CACHE_LINE_BYTES + mask.bit_length(),
    ]


def _fault(
    kind: str, work: Work, other: Work, message: str, fix: str, memory: Memory, span: list[int]
) -> Fault:
    cores = [other.core.name, work.core.name]
    where = f" on {other.core.name}" * (other.core is not work.core)
    details = {
        "memory": memory.name,
        "bytes": span,
        "cores": cores,
        "blocks": [other.core.block, work.core.block],
    }
    return Fault(kind, work.op, message, "warning", [(other.op, f"writes them{where}")], fix, details)


def _lost_store(store: Work, write: _Write, memory: Memory, number: int) -> Fault:
    span, other = _span(number, write.mask), write.work
    message = (
        f"may undo a store to bytes {span[0]} to {span[1]} of {memory.name}, "
        f"since the scalar cache of {store.core.name} writes back whole lines of {CACHE_LINE_BYTES} bytes"
    )
    fix = "put pto.cmo.cacheinvalid between the two, once the earlier has ended"
    if other.core is not store.core:
        fix = f"give each core whole lines of {CACHE_LINE_BYTES} bytes, or store tiles"
    return _fault(LOST_STORE, store, other, message, fix, memory, span)


def _stale_load(load: Work, write: _Write, memory: Memory, number: int, mask: int) -> Fault:
    span, other = _span(number, write.mask & mask), write.work
    is_unflushed = isinstance(other.op, _SCALAR_OPS)
    cause = (
        "a store to them may still be in a scalar cache" if is_unflushed else "its cache may hold an old line"
    )
    message = f"may read old contents in bytes {span[0]} to {span[1]} of {memory.name}, since {cause}"
    where = ["after the store"] * is_unflushed + ["before the load"] * isinstance(load.op, _SCALAR_OPS)
    return _fault(
        STALE_LOAD, load, other, message, f"put pto.cmo.cacheinvalid {' and '.join(where)}", memory, span
    )
