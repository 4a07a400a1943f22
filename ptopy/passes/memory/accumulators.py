"""Sums that pass through loops and branches. The NPU adds to `dst`, so their tiles need one address."""

from collections.abc import Iterable, Iterator
from typing import Any

from xdsl.dialects.func import FuncOp
from xdsl.dialects.scf import ForOp, IfOp, YieldOp
from xdsl.ir import Block, Operation, SSAValue

from ptopy.analysis.flow_graph import FlowGraph
from ptopy.analysis.region_flow import yield_targets
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.sections import Section
from ptopy.dialects.pto.tiles import AllocTileOp, HandleOp
from ptopy.dialects.utils.traversal import defining_op, ops_in, users
from ptopy.target import Arch, Pipe

Values = frozenset[SSAValue]

_MOST_RUNS = 2_000  # of blocks, for one sum


class _NeedsSeveralTiles(Exception):
    pass


def joinable_tiles(function: FuncOp, sums: Iterable[Any], arch: Arch) -> Iterator[list[Operation]]:
    """The allocations behind each of `sums`, if one tile can stand for them all."""
    forwarded = FlowGraph(function).forwarded
    linked: dict[SSAValue, list[SSAValue]] = {}
    for one, other in (*forwarded, *((op.accumulated, op.dst) for op in sums)):
        linked.setdefault(one, []).append(other)
        linked.setdefault(other, []).append(one)
    handed = {target for _, target in forwarded}
    seen: set[SSAValue] = set()
    for op in sums:
        if op.dst in seen:
            continue
        family = [op.dst]
        seen.add(op.dst)
        for value in family:
            family += dict.fromkeys(other for other in linked[value] if other not in seen)
            seen.update(linked[value])
        tiles: list[Any] = [defining_op(value) for value in family if value not in handed]
        is_own = all(isinstance(tile, AllocTileOp) and not tile.is_placed for tile in tiles)
        if is_own and len(tiles) < len(family) and _OneTile(family, arch).serves(function):
            yield tiles


class _OneTile:
    """Follows which values of a family would be up to date if they all were the same bytes."""

    def __init__(self, family: Iterable[SSAValue], arch: Arch) -> None:
        self.family, self.arch = frozenset(family), arch
        self.runs = 0
        self.involved: set[Operation] = set()  # the ops that make or use them, and those around these
        for value in self.family:
            for op in (defining_op(value), *users(value)):
                while op is not None and op not in self.involved:
                    self.involved.add(op)
                    op = op.parent_op()

    def serves(self, function: FuncOp) -> bool:
        try:
            self._run(function.body.blocks[0], frozenset())
        except _NeedsSeveralTiles:
            return False
        return function.body.blocks[0].next_block is None

    def _run(self, block: Block, current: Values) -> Values:
        self.runs += 1
        if self.runs > _MOST_RUNS:
            raise _NeedsSeveralTiles
        for op in filter(self.involved.__contains__, ops_in(block)):
            current = self._after(op, current)
        return current

    def _after(self, op: Operation, current: Values) -> Values:
        if isinstance(op, AllocTileOp):  # it holds nothing yet, so anything will do
            return current | {op.result}
        if isinstance(op, YieldOp):
            return _handed(current, op.arguments, yield_targets(op))
        if isinstance(op, ForOp):
            head = _handed(current, op.iter_args, op.body.block.args[1:])
            while not head <= (end := self._run(op.body.block, head)):
                head &= end
            return _handed(head, op.body.block.args[1:], op.res)
        if isinstance(op, IfOp | Section):
            ends = [self._run(region.block, current) if region.blocks else current for region in op.regions]
            return frozenset.intersection(*ends)
        return current if isinstance(op, HandleOp) else self._after_instruction(op, current)

    def _after_instruction(self, op: Operation, current: Values) -> Values:
        effects = () if op.regions else pipe_effects(op, self.arch)
        needed = self.family.intersection(op.operands)
        written = self.family.intersection(value for effect in effects for value in effect.writes)
        if isinstance(op, TileOp) and op.RUNS_ON is Pipe.M:  # a product replaces its result
            needed -= written - {op.accumulated}
        if not effects or not needed <= current:
            raise _NeedsSeveralTiles
        return written or current


def _handed(current: Values, sources: Iterable[SSAValue], targets: Iterable[SSAValue]) -> Values:
    pairs = list(zip(sources, targets, strict=True))
    return (current - {target for _, target in pairs}) | {to for source, to in pairs if source in current}
