"""What the rest of a module means for one function: whose memory it shares, and what passes through GM."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import BlockArgument, Operation

from ptopy.analysis.aliasing import Aliasing
from ptopy.analysis.calls import Calls
from ptopy.analysis.footprint import any_of
from ptopy.analysis.region_flow import LOOPS
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.cross_core import CrossCoreOp
from ptopy.dialects.pto.effects import is_opaque
from ptopy.dialects.pto.fifo import PipeInit
from ptopy.dialects.pto.functions import callee_of, definition_of, functions_in, reachable
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.types import BufferType
from ptopy.dialects.pto.verbatim import VerbatimOp
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.traversal import parent_of
from ptopy.target import Core, Space

_LOCAL = frozenset(Space) - {Space.GM}
_TABLES = frozenset({Space.BIAS, Space.SCALING})  # the hardware is told their addresses in other ways too


class Surroundings(NamedTuple):
    frozen: frozenset[Space]  # others may know the addresses of its tiles in these
    entangled: frozenset[Space]  # its parameters may share bytes in these
    hands_over_in_gm: bool  # a FIFO's steps may be what orders the cores' accesses to GM


def surroundings_in(module: ModuleOp) -> dict[FuncOp, Surroundings]:
    root = module.get_toplevel_object()
    calls = Calls(functions_in(root if isinstance(root, ModuleOp) else module))
    aliasings = {}
    neighbours = {function: list(callees) for function, callees in calls.callees.items()}
    for function in calls.functions:
        ops = calls.ops[function]
        aliasings[function] = Aliasing(function, ops, arch_of(function), calls.entangled[function])
        for call in (op for op in ops if isinstance(op, CallOp)):
            calls.note_operands(call, aliasings[function])
        for callee in calls.callees[function]:
            neighbours.setdefault(callee, []).append(function)
    used = {function: _spaces_used(calls.ops.get(function)) for function in neighbours}
    remote = {space for ops in calls.ops.values() for op in ops for space in _written_from_afar(op)}
    hands_over, found = _hands_over_in_gm(calls, aliasings), {}
    repeated = _called_again(calls)
    for function in functions_in(module):
        related = reachable(function, neighbours.__getitem__)
        others = (each for each in related if each is not function or each in repeated)
        frozen = _TABLES.union(
            remote, _known_outside(function, calls.ops[function]), *map(used.__getitem__, others)
        )
        found[function] = Surroundings(frozen, frozenset(calls.entangled[function]), hands_over)
    return found


def _called_again(calls: Calls) -> set[FuncOp]:
    """Those that may find in their tiles what an earlier call of theirs has left."""
    called, again = set[FuncOp](), set(calls.recursive)
    for function in calls.functions:
        for call in (op for op in calls.ops[function] if isinstance(op, CallOp)):
            callee = definition_of(callee_of(call))
            if (
                callee in called
                or function in again
                or len(function.body.blocks) > 1
                or parent_of(call, LOOPS)
            ):
                again.add(callee)
            called.add(callee)
    return again


def _spaces_used(ops: Sequence[Operation] | None) -> frozenset[Space]:
    if ops is None or any(is_opaque(op) or (isinstance(op, VerbatimOp) and not op.is_comment) for op in ops):
        return _LOCAL
    return _LOCAL & {
        each.type.space for op in ops for each in op.operands if isinstance(each.type, BufferType)
    }


def _written_from_afar(op: Operation) -> Iterator[Space]:
    if isinstance(op, TileOp):
        spaces = [each.type.space for each in op.buffers() if each.type.space is not Space.GM]
        yield from spaces if len({space.core for space in spaces}) > 1 else ()


def _known_outside(function: FuncOp, ops: Sequence[Operation]) -> Iterator[Space]:
    for op in ops:
        if is_opaque(op) or (isinstance(op, VerbatimOp) and not op.is_comment):
            yield from _LOCAL
        elif isinstance(op, CrossCoreOp) and arch_of(function).is_a5:  # the peer may be in another file
            yield from (Space.VEC, Space.MAT)
        elif any(isinstance(each.type, TileBufType) and each.type.holds_mx_scales for each in op.results):
            yield from (Space.LEFT, Space.RIGHT)  # the address of a factor gives that of its scales


def _hands_over_in_gm(calls: Calls, aliasings: dict[FuncOp, Aliasing]) -> bool:
    """Whether a kernel with a FIFO writes a parameter that it also reads, or writes it on both cores."""
    called = {callee for callees in calls.callees.values() for callee in callees}
    with_fifos = {f for f in calls.functions if any(isinstance(op, PipeInit) for op in calls.ops[f])}
    roots = [f for f in calls.functions if f not in called and with_fifos.intersection(calls.reached_from(f))]
    are_alike = len({each.function_type for each in roots}) == 1  # peers then get the same arguments
    read: set[int | None] = set()
    writers: dict[int | None, set[Core | None]] = {}
    cores: set[Core | None] = set()
    for function in roots:
        for op in calls.ops[function]:
            if (effects := calls.effects_of(op, aliasings[function])) is None:
                return True
            for footprint, _, writes, core in effects:
                cores.add(core)
                for extent in (each for each in any_of([footprint]) if each.space is Space.GM):
                    key = extent.root.index if isinstance(extent.root, BlockArgument) and are_alike else None
                    writers.setdefault(key, set()).add(core) if writes else read.add(key)
    if not cores.issuperset(Core):  # the other end is in another file
        return bool(roots)
    is_unknown = None in writers or (None in read and bool(writers))
    return is_unknown or any(key in read or len(each) > 1 for key, each in writers.items())
