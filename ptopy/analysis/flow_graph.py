"""A function's control flow as one graph, and the ways in which its values are handed on."""

from collections.abc import Sequence

from xdsl.dialects import scf
from xdsl.dialects.func import FuncOp
from xdsl.dialects.scf import ForOp, IfOp, WhileOp
from xdsl.ir import Block, Operation, Region, SSAValue

from ptopy.analysis.region_flow import successor_operands, trip_count
from ptopy.dialects.pto.effects import is_opaque
from ptopy.dialects.pto.sections import Section
from ptopy.dialects.utils.traits import is_terminator
from ptopy.dialects.utils.traversal import ops_in


class Node:
    """Ops that always run together, in order. None of them has a region."""

    __slots__ = ("ops", "successors")

    def __init__(self) -> None:
        self.ops: list[Operation] = []
        self.successors: list[Node] = []


class FlowGraph:
    """`nodes` are in text order; the first is the entry and the last, which is empty, is the exit.

    `forwarded` are the (source, target) pairs of yields, branches and loop arguments.
    """

    def __init__(self, function: FuncOp) -> None:
        self.nodes: list[Node] = []
        self.forwarded: list[tuple[SSAValue, SSAValue]] = []
        self._after(*self._region(function.regions[0])[1])

    def _after(self, *predecessors: Node) -> Node:
        node = Node()
        self.nodes.append(node)
        for predecessor in predecessors:
            predecessor.successors.append(node)
        return node

    def _region(self, region: Region) -> tuple[Node, list[Node]]:
        """Its first node, and those that leave it."""
        ends = {block: self._block(block) for block in region.blocks}
        exits = []
        for block, (_, last) in ends.items():
            targets = block.last_op.successors if block.last_op else ()
            last.successors += [ends[target][0] for target in targets]
            if not targets:
                exits.append(last)
        return next(iter(ends.values()))[0], exits

    def _block(self, block: Block) -> tuple[Node, Node]:
        first = node = self._after()
        for op in ops_in(block):
            if op.regions or is_terminator(op):
                self.forwarded += successor_operands(op)
            if not op.regions or is_opaque(op):
                node.ops.append(op)
            if op.regions:
                node = self._nested(op, node)
        return first, node

    def _nested(self, op: Operation, before: Node) -> Node:
        """Link the regions of `op`, and return the node that follows it."""
        regions = [self._region(region) for region in op.regions if region.first_block is not None]
        if isinstance(op, WhileOp):
            (test, tested), (body, repeats) = regions
            _link([before, *repeats], [test])
            _link(tested, [body])
            return self._after(*tested)
        starts = [start for start, _ in regions]
        exits = [node for _, leaving in regions for node in leaving]
        _link([before], starts)
        if isinstance(op, ForOp):
            trips = trip_count(op)
            repeats_itself, may_skip = trips != 1, not trips
        elif isinstance(
            op, IfOp | scf.IndexSwitchOp | scf.ExecuteRegionOp | Section
        ):  # a core that skips a section has none of its memory
            repeats_itself, may_skip = False, len(regions) < len(op.regions)
        else:
            repeats_itself = may_skip = True
        if repeats_itself:
            _link(exits, starts)
        return self._after(*exits, *[before] * may_skip)


def _link(sources: Sequence[Node], targets: Sequence[Node]) -> None:
    for source in sources:
        source.successors += targets
