"""Aliasing, dependence and liveness, as the questions that a pass asks before it moves or merges ops."""

from collections.abc import Iterator
from functools import cached_property

from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.analysis.aliasing import Aliasing
from ptopy.analysis.flow_graph import FlowGraph
from ptopy.analysis.footprint import LIBRARY_BYTES, Footprint, any_of, ever_overlap
from ptopy.analysis.liveness import is_whole_tile, overwrites
from ptopy.dialects.pto.base import PtoOp, TileOp
from ptopy.dialects.pto.comm import StagedOp
from ptopy.dialects.pto.effects import is_opaque, pipe_effects
from ptopy.dialects.pto.fifo import Transfer
from ptopy.dialects.pto.functions import is_entry
from ptopy.dialects.pto.handles import may_be_resized, moved_handles
from ptopy.dialects.pto.pointers import ScalarAccess
from ptopy.dialects.pto.tiles import AllocTileOp
from ptopy.dialects.pto.types import BufferType
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.traits import is_pure, is_removable, is_terminator
from ptopy.dialects.utils.traversal import defining_op, ops_of, walk
from ptopy.target import Space

_Access = tuple[Footprint, bool]  # the bytes, and whether they are written


class Accesses:
    """Answers about one function as it is now; make another after changing it.

    In doubt, an answer is the safe one. A kernel's parameters share no byte, but a callee's may.
    """

    def __init__(self, function: FuncOp) -> None:
        self._function, self._arch, self._ops = function, arch_of(function), walk(function)
        root = function.get_toplevel_object()
        calls = ops_of(root, CallOp) if isinstance(root, Operation) and not is_entry(function) else []
        self._is_called = any(call.callee.root_reference == function.sym_name for call in calls)
        self._aliasing = Aliasing(function, self._ops, self._arch, set(Space) if self._is_called else ())

    def may_alias(self, first: SSAValue, second: SSAValue) -> bool:
        """Whether two tiles, views or pointers may share a byte, in any trips of the loops around them."""
        return ever_overlap(self._bytes(first), self._bytes(second))

    def depends(self, first: Operation, second: Operation) -> bool:
        """Whether swapping two ops, with all that they hold, may change what the function does."""
        ones, others = [first, *walk(first)], [second, *walk(second)]
        if _uses(ones, second) or _uses(others, first):
            return True
        ones, others = ([op for op in ops if not _is_inert(op)] for ops in (ones, others))
        if not (ones and others):
            return False
        if not all(map(self._only_touches_memory, (*ones, *others))):
            return True
        theirs = [access for op in others for access in self._accesses(op)]
        return any(
            (writes or they_write) and ever_overlap(mine, bytes_)
            for op in ones
            for mine, writes in self._accesses(op)
            for bytes_, they_write in theirs
        )

    def can_move_before(self, op: Operation, point: Operation) -> bool:
        """Whether `op` may stand just before `point`, another op of its block."""
        block = op.parent
        if block is None or block is not point.parent or is_terminator(op):
            return False
        ops, start, end = list(block.ops), block.get_operation_index(op), block.get_operation_index(point)
        return not any(self.depends(op, other) for other in ops[start + 1 : end] + ops[end:start])

    def is_live_after(self, tile: SSAValue, op: Operation) -> bool:
        """Whether anything may still read what the tile holds once `op` has run."""
        owner = defining_op(tile)
        if not isinstance(owner, AllocTileOp) or (owner.is_placed and self._is_called) or op.regions:
            return True  # others may know its bytes
        bytes_ = self._bytes(tile)
        if any(self._may_keep(each, bytes_, owner.is_placed) for each in self._ops):
            return True
        node = next(node for node in self._graph.nodes if op in node.ops)
        pending, seen = [(node, node.ops.index(op) + 1)], set()
        while pending:
            node, start = pending.pop()
            for later in node.ops[start:]:
                if any(not writes and ever_overlap(bytes_, read) for read, writes in self._accesses(later)):
                    return True
                if self._replaces(later, owner):
                    break
            else:
                pending += [(each, 0) for each in node.successors if each not in seen]
                seen.update(node.successors)
        return False

    @cached_property
    def _graph(self) -> FlowGraph:
        return FlowGraph(self._function)

    @cached_property
    def _moved(self) -> set[SSAValue]:
        return set(moved_handles(self._ops))

    def _bytes(self, value: SSAValue, op: Operation | None = None) -> Footprint:
        return any_of([self._aliasing.footprint(value, op)])

    def _accesses(self, op: Operation) -> Iterator[_Access]:
        for effect in pipe_effects(op, self._arch):
            yield from ((self._bytes(value, op), False) for value in effect.reads)
            yield from ((self._bytes(value, op), True) for value in effect.writes)
        if isinstance(op, TileOp) and op.uses_library_scratch(self._arch):
            yield LIBRARY_BYTES, True

    def _only_touches_memory(self, op: Operation) -> bool:
        """Flags, FIFOs, calls and changes of handles order ops in ways that bytes do not show."""
        if not isinstance(op, TileOp | ScalarAccess) or isinstance(op, StagedOp) or op.ONLY_OBSERVES:
            return False
        is_phased = isinstance(op, TileOp) and op.has_unit_flag()
        return bool(op.pipe_effects(self._arch)) and op.rebound() is None and not is_phased

    def _may_keep(self, op: Operation, bytes_: Footprint, is_placed: bool) -> bool:
        """Whether it may read the bytes, or hand them to someone who does, without saying so."""
        gives_handles = all(isinstance(result.type, BufferType) for result in op.results)
        if self._only_touches_memory(op) or (_is_inert(op) and (gives_handles or op.regions)):
            return False
        if is_placed and (isinstance(op, CallOp | Transfer) or is_opaque(op)):
            return True
        buffers = (value for value in op.operands if isinstance(value.type, BufferType))
        return any(ever_overlap(bytes_, self._bytes(value)) for value in buffers)

    def _replaces(self, op: Operation, owner: AllocTileOp) -> bool:
        tile = owner.results[0]
        if not isinstance(op, TileOp) or getattr(op, "dst", None) is not tile:
            return False
        return is_whole_tile(owner, self._moved) and not may_be_resized(tile) and overwrites(op, owner)


def _uses(ops: list[Operation], maker: Operation) -> bool:
    return any(value.owner is maker for op in ops for value in op.operands)


def _is_inert(op: Operation) -> bool:
    """Whether it does nothing by itself: arithmetic, an allocation, or the frame of a loop or a branch."""
    reads_handle = any(isinstance(value.type, BufferType) and may_be_resized(value) for value in op.operands)
    if is_pure(op) or is_removable(op):
        return not reads_handle and not (isinstance(op, PtoOp) and op.RUNS_ON)
    if is_terminator(op):
        return not op.successors and not isinstance(op.parent_op(), FuncOp)
    return bool(op.regions) and not is_opaque(op) and not (isinstance(op, PtoOp) and op.RUNS_ON)
