"""Points the tiles of webs at their new bytes."""

from collections.abc import Mapping
from typing import NamedTuple

from xdsl.dialects import arith
from xdsl.dialects.builtin import i64
from xdsl.dialects.scf import ForOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.effects import view_source
from ptopy.dialects.pto.tiles import AllocTileOp
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.attributes import INDEX_TYPE
from ptopy.dialects.utils.editing import insert_after, insert_before
from ptopy.dialects.utils.traversal import constant_of, defining_op, ops_in
from ptopy.passes.optimize.storage.webs import Web, Webs


class Home(NamedTuple):
    """A web moves by `shift` bytes, and in trip t of `loop` by `t % slots * stride` more."""

    shift: int
    loop: ForOp | None = None
    slots: int = 1
    stride: int = 0


def move_webs(webs: Webs, homes: Mapping[Web, Home]) -> None:
    """A handle that serves several homes, or stands outside the loop of its slots, is copied."""
    served: dict[AllocTileOp | None, set[Home | None]] = {}
    for use, web in webs.of.items():
        served.setdefault(use.root, set()).add(homes.get(web))
    writer, done = _Writer(), set[AllocTileOp]()
    uses = [(use, home) for web, home in homes.items() for use in web.uses if home != Home(0)]
    starts = {use.root: constant_of(use.root.addr) or 0 for use, _ in uses if use.root}
    for use, home in uses:
        root = use.root
        assert root is not None
        if len(served[root]) > 1 or (home.loop and not home.loop.is_ancestor(root)):
            copy = writer.copy(use.value, home, starts[root])
            use.op.operands = [copy if each is use.value else each for each in use.op.operands]
        elif root not in done:
            writer.readdress(root, home, starts[root])
            done.add(root)


def counter_of(loop: ForOp, before: Operation) -> SSAValue:
    """The number of the trip, from 0."""

    def as_index(value: SSAValue) -> SSAValue:
        return (
            value
            if value.type == INDEX_TYPE
            else insert_before(before, arith.IndexCastOp(value, INDEX_TYPE)).result
        )

    number = as_index(loop.body.block.args[0])
    for kind, value, neutral in ((arith.SubiOp, loop.lb, 0), (arith.DivUIOp, loop.step, 1)):
        if constant_of(value) != neutral:
            number = insert_before(before, kind(number, as_index(value))).result
    return number


class _Writer:
    def __init__(self) -> None:
        self._copies: dict[tuple[SSAValue, Home], SSAValue] = {}
        self._starts: dict[ForOp, Operation] = {}  # the op that a loop's body began with
        self._turns: dict[tuple[ForOp, int], SSAValue] = {}

    def copy(self, tile: SSAValue, home: Home, start: int) -> SSAValue:
        """With the views that lead to it, and their allocation."""
        chain: list[Operation] = []
        source: SSAValue | None = tile
        while source is not None and (source, home) not in self._copies and (op := defining_op(source)):
            chain.append(op)
            source = view_source(op)
        for op in reversed(chain):
            source = view_source(op)
            made = op.clone({} if source is None else {source: self._copies[source, home]})
            if home.loop and not home.loop.is_ancestor(op):
                self._turn(home.loop, home.slots)
                insert_before(self._starts[home.loop], made)
            else:
                insert_after(op, made)
            if isinstance(made, AllocTileOp):
                self.readdress(made, home, start)
            self._copies[op.results[0], home] = made.results[0]
        return self._copies[tile, home]

    def readdress(self, tile: AllocTileOp, home: Home, start: int) -> None:
        def made(op: Operation) -> SSAValue:
            return insert_before(tile, op).results[0]

        turn = home.loop and self._turn(home.loop, home.slots)
        address = made(make_constant(start + home.shift, i64))
        if turn is not None:
            address = made(
                arith.AddiOp(made(arith.MuliOp(turn, made(make_constant(home.stride, i64)))), address)
            )
        tile.set_operands(addr=address)

    def _turn(self, loop: ForOp, slots: int) -> SSAValue:
        if (loop, slots) not in self._turns:
            self._starts.setdefault(loop, first := ops_in(loop.body.block)[0])
            count = insert_before(first, make_constant(slots)).result
            turn = insert_before(first, arith.RemUIOp(counter_of(loop, first), count)).result
            self._turns[loop, slots] = insert_before(first, arith.IndexCastOp(turn, i64)).result
        return self._turns[loop, slots]
