"""Lays the webs of some memories out anew, with several slots for those that a loop fills in each trip."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from xdsl.dialects.scf import ForOp
from xdsl.ir import Operation

from ptopy.dialects.pto.extents import as_passed
from ptopy.dialects.utils.traversal import constant_of
from ptopy.passes.memory.buffers import aligned
from ptopy.passes.optimize.storage.body import Use
from ptopy.passes.optimize.storage.outline import Outline
from ptopy.passes.optimize.storage.placement import NEGLIGIBLE, Block, peak, spread
from ptopy.passes.optimize.storage.rewriting import Home, move_webs
from ptopy.passes.optimize.storage.webs import Web, Webs
from ptopy.target import Pipe, Space

_LATENCY = 500  # cycles between two uses of a byte at which their harm has halved


class Ring(NamedTuple):
    loop: ForOp
    slots: int


@dataclass(eq=False, kw_only=True)
class Bundle(Block):
    """Webs that move as one. `offsets` says where each one's first byte lies in a slot."""

    space: Space
    offsets: dict[Web, int]
    loops: Sequence[ForOp]  # those around all its uses, the outermost first
    writers: set[Pipe] = field(default_factory=set)
    readers: set[Pipe] = field(default_factory=set)
    ring: Ring | None = None


class Layout:
    """`rings` are needed. `copies` pairs uses that are to be the same bytes.

    After `place`, `given` has the bundles that got slots, and `denied` those that found no room for them.
    """

    def __init__(
        self, webs: Webs, rings: Mapping[Web, Ring] | None = None, copies: Iterable[tuple[Use, Use]] = ()
    ) -> None:
        self._webs, self._rings, self._copies = webs, rings or {}, list(copies)
        self.outline = Outline(webs.body)
        self.given: list[Bundle] = []
        self.denied: list[Bundle] = []
        self._homes: dict[Web, Home] = {}

    def apply(self, slots: Mapping[Space, int]) -> bool:
        """Place each of these memories, and change the IR if all fit."""
        if fits := self.place(slots):
            move_webs(self._webs, self._homes)
        return fits

    def place(self, slots: Mapping[Space, int]) -> bool:
        return all([self._place(space, count) for space, count in slots.items()])  # noqa: C419 (each is reported)

    def _place(self, space: Space, slots: int) -> bool:
        """Results stay in place where that costs no overlap, and everywhere if memory is short."""
        for is_tight in (False, True):
            bundles = self.bundles(space, is_tight)
            wanting = [each for each in bundles if slots > 1 and self.loop_of(each)]
            if self._fit(space, bundles, wanting, slots):
                return True
        wanting.sort(key=lambda each: self.outline.runs(each.loops) / each.size)
        while wanting:
            count = 1 + len(wanting) // 4
            self.denied += wanting[:count]
            del wanting[:count]
            if self._fit(space, bundles, wanting, slots):
                return True
        return False

    def loop_of(self, bundle: Bundle) -> ForOp | None:
        """The innermost loop whose trips each fill it anew, if it passes between pipes."""
        if bundle.ring or bundle.is_quiet or bundle.address is not None:
            return None
        loop = next((loop for loop in reversed(bundle.loops) if self.outline.trips(loop) > 1), None)
        return loop if loop and all(self._webs.is_local(web, loop) for web in bundle.offsets) else None

    def harm(self, earlier: Bundle, later: Bundle) -> float:
        """About how often one would wait for the other to leave their bytes."""
        loops = [one for one, other in zip(earlier.loops, later.loops, strict=False) if one is other]
        outline, total = self.outline, NEGLIGIBLE
        runs = outline.runs(loops)
        if _must_wait(later, earlier):
            total += runs / (1 + outline.cycles(earlier.last, later.first) / runs / _LATENCY)
        loop = next((loop for loop in reversed(loops) if outline.trips(loop) > 1), None)
        if loop is not None and _must_wait(earlier, later):
            start, end = outline.spans[loop]
            gap = outline.cycles(later.last, end) + outline.cycles(start, earlier.first)
            total += runs / (1 + gap / runs / _LATENCY)
        return total

    # Bundles

    def bundles(self, space: Space, is_tight: bool = False) -> list[Bundle]:
        of = {web: self._bundle({web: 0}) for web in self._webs.all if web.space is space}
        copied: set[Web] = set()
        for pair in self._copies:
            if pair[0].value.type.space is space:
                copied.update(self._join(of, *pair).offsets)
        for source, result in self._webs.in_place:
            if source.value.type.space is not space:
                continue
            before, after = of[self._webs.of[source]], of[self._webs.of[result]]
            is_handed_on = (
                before.last == after.first == self.outline.spans[source.op][0] and before is not after
            )
            is_plain = all(each.address is None and each.ring is None for each in (before, after))
            is_wanted = is_tight or (before.is_quiet and after.is_quiet)
            if (
                is_handed_on
                and is_plain
                and is_wanted
                and copied.isdisjoint([*before.offsets, *after.offsets])
            ):
                self._join(of, source, result)
        return list(dict.fromkeys(of.values()))

    def _join(self, of: dict[Web, Bundle], one: Use, other: Use) -> Bundle:
        offsets: dict[Web, int] = {}
        for use in (one, other):
            web = self._webs.of[use]
            shift = of[web].offsets[web] + (use.start or 0) - web.low
            offsets |= {each: offset - shift for each, offset in of[web].offsets.items()}
        lowest = min(offsets.values())
        joined = self._bundle({web: offset - lowest for web, offset in offsets.items()})
        of.update(dict.fromkeys(offsets, joined))
        return joined

    def _bundle(self, offsets: dict[Web, int]) -> Bundle:
        uses, lead = [use for web in offsets for use in web.uses], next(iter(offsets))
        ops: list[Operation] = [use.op for use in uses]
        first, last = self.outline.lifetime(ops, {loop for web in offsets for loop in web.carried})
        size = max(offset + web.high - web.low for web, offset in offsets.items())
        bundle = Bundle(
            size=size,
            first=0 if lead.is_read_first else first,
            last=last,
            address=lead.low if lead.is_pinned else None,
            slack=max(map(_overhang, uses)),
            space=lead.space,
            offsets=offsets,
            loops=self.outline.loops_around(ops),
            ring=self._rings.get(lead),
        )
        for use in uses:
            (bundle.writers if use.may_write else bundle.readers).update(use.pipes)
        bundle.is_quiet = len(bundle.writers | bundle.readers) < 2
        return bundle

    # Addresses

    def _fit(self, space: Space, bundles: list[Bundle], wanting: Collection[Bundle], slots: int) -> bool:
        memory, end = self._webs.body.arch.memories[space], self.outline.end
        wanted = set(wanting)
        rings = [
            Ring(loop, slots) if each in wanted and (loop := self.loop_of(each)) else each.ring
            for each in bundles
        ]
        strides = [aligned(each.size, memory.safe_alignment) for each in bundles]
        blocks = [
            self._turning(each, ring, stride) if ring else each
            for each, ring, stride in zip(bundles, rings, strides, strict=True)
        ]
        claims = [each for each in sorted(self._webs.body.claims) if each.space is space]
        taken = [Block(size=each.length, first=0, last=end, address=each.start) for each in claims]
        if peak(blocks) > memory.real_capacity:
            return False
        addresses = spread(
            [*blocks, *taken],
            memory.real_capacity,
            memory.safe_alignment,
            lambda earlier, later: self.harm(blocks[earlier], blocks[later]),
        )
        if addresses is None:
            return False
        for block, ring, stride, address in zip(blocks, rings, strides, addresses, strict=False):
            self.given += [block] * bool(ring)
            for web, offset in block.offsets.items() if block.address is None else ():
                self._homes[web] = Home(address + offset - web.low, *((*ring, stride) if ring else ()))
        return True

    def _turning(self, bundle: Bundle, ring: Ring, stride: int) -> Bundle:
        """Its slots are taken for as long as the loop runs."""
        first, last = self.outline.spans[ring.loop]
        loops = bundle.loops[: bundle.loops.index(ring.loop)]
        return replace(bundle, size=stride * ring.slots, first=first, last=last, loops=loops, ring=ring)


def _must_wait(writer: Bundle, holder: Bundle) -> bool:
    return len(writer.writers | (holder.readers or holder.writers)) > 1


def _overhang(use: Use) -> int:
    """In C++ a narrow window has the shape of its source, which must not seem to leave the memory."""
    frame = as_passed(use.value)
    if frame is use.value.type or use.root is None:
        return 0
    return frame.size if use.start is None else use.start - (constant_of(use.root.addr) or 0)
