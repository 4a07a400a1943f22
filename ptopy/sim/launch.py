"""Which functions run together, and on which cores."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import product
from math import prod
from numbers import Integral
from typing import NamedTuple

from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.diagnostics import either, error
from ptopy.dialects import pto
from ptopy.dialects.pto.cross_core import ALL_BLOCKS, CrossCoreOp
from ptopy.dialects.pto.effects import core_of
from ptopy.dialects.pto.fifo import PipeInit, Transfer
from ptopy.dialects.pto.functions import callee_of, is_entry, is_private
from ptopy.dialects.pto.marks import grid_of, is_simt_entry
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.pto.threads import in_threads
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.dialects.utils.traversal import ops_of, walk
from ptopy.dialects.vpto.simt.base import ThreadOp
from ptopy.sim.program import Program, are_halves, home_of
from ptopy.target import Core

LANES = 2  # Vector cores in a block
MOST_BLOCKS = 65535
_MOST_JOINED_BLOCKS = 4096  # those that wait for each other are all resident at once
_JOINING_OPS = (pto.SyncAllOp, pto.CommTWaitOp, pto.CommTTestOp)
_SUBBLOCK_QUERIES = (pto.GetSubblockIdxOp, pto.GetSubblockNumOp)
LANE_QUERY = "subblock_idx"
_BLOCK_QUERIES = ("block_idx", "block_num")
_QUERY_PARAMETERS = {f"__pypto_spmd_{query}": query for query in (*_BLOCK_QUERIES, LANE_QUERY)}
_UNNAMED_QUERIES = {1: (LANE_QUERY,), 3: (*_BLOCK_QUERIES, LANE_QUERY)}


class Start(NamedTuple):
    function: FuncOp
    kind: Core
    block: int
    lane: int
    name: str


class Launch:
    """A function for each kind of core. `lanes` is the number of Vector cores that a block uses.

    `blocks` None means the IR's grid, or one. `sample` names the blocks to execute, if not all.
    """

    def __init__(
        self,
        program: Program,
        functions: Sequence[FuncOp],
        blocks: int | None = 1,
        sample: Sequence[int] = (),
    ) -> None:
        blocks = prod(declared_grid(functions)) if blocks is None else blocks
        self.is_joined = any(joins_blocks(op) for each in functions for op in program.ops_under(each))
        check_block_count(blocks, _MOST_JOINED_BLOCKS if self.is_joined else MOST_BLOCKS)
        self.functions = list(functions)
        self.blocks = blocks
        self.executed = sample or range(blocks)
        self.by_kind: dict[Core, FuncOp] = {}
        for function in functions:
            if is_simt_entry(function):
                raise op_error(
                    function, "runs on threads, so it is no kernel", "name the function that launches it"
                )
            for kind in kinds_of(program, function):
                if self.by_kind.setdefault(kind, function) is not function:
                    other = self.by_kind[kind].sym_name.data
                    raise op_error(
                        function,
                        f"cannot run together with @{other}: both need the {kind} core",
                        "name one function, or a Cube and a Vector function",
                    )
        self.lanes = LANES if len(self.by_kind) > 1 else 1
        vector = self.by_kind.get(Core.VECTOR)
        self.first_lane_only = vector is not None and _serves_first_lane(program, vector)

    def queries(self, function: FuncOp) -> dict[int, str]:
        """The parameters that say where in the grid a core is, by position, with the query each stands for.

        PyPTO appends the block's index and count, and then the sub-block index, each only to a function
        that uses it (pto_codegen.cpp). Where their names are lost, the Cube function's length tells.
        """
        parameters = function.body.blocks[0].args
        named = {each.index: _QUERY_PARAMETERS.get(each.name_hint or "") for each in parameters}
        cube = self.by_kind.get(Core.CUBE, function)
        if any(named.values()) or function is cube:
            return {position: query for position, query in named.items() if query}
        extra = parameters[len(cube.body.blocks[0].args) :]
        queries = _UNNAMED_QUERIES.get(len(extra), ()) if all(map(_is_integer, extra)) else ()
        return {each.index: query for each, query in zip(extra, queries, strict=False)}

    def filled(self, function: FuncOp, given: int) -> dict[int, str]:
        """The parameters that a run fills in itself, when it has `given` arguments."""
        parameters, queries = function.body.blocks[0].args, self.queries(function)
        is_one_short = not queries and len(parameters) == given + 1 and _is_integer(parameters[-1])
        if is_one_short and function is self.by_kind.get(Core.VECTOR):
            return {given: LANE_QUERY}
        is_mixed = len(self.by_kind) > 1
        return {
            at: query for at, query in queries.items() if at >= given or (is_mixed and query == LANE_QUERY)
        }

    def waves(self) -> list[Sequence[int]]:
        """The blocks that must be resident together."""
        return [self.executed] if self.is_joined else [[block] for block in self.executed]

    def starts(self, blocks: Sequence[int] = ()) -> list[Start]:
        found = []
        for block in blocks or self.executed:
            for kind in sorted(self.by_kind):
                lanes = 1 if kind is Core.CUBE or self.first_lane_only else self.lanes
                for lane in range(lanes):
                    name = f"{kind}{lane}" if kind is Core.VECTOR and self.lanes > 1 else str(kind)
                    name = f"block{block}.{name}" if self.blocks > 1 else name
                    found.append(Start(self.by_kind[kind], kind, block, lane, name))
        return found


def declared_grid(functions: Sequence[FuncOp]) -> tuple[int, ...]:
    return next(filter(None, map(grid_of, functions)), ())


def sampled_blocks(grid: Sequence[int], most: int) -> list[int]:
    """All blocks, or if they are too many those at the start and the end of each axis of the grid."""
    counts = [min(extent, most) for extent in grid]
    while prod(counts) > most:
        counts[counts.index(max(counts))] -= 1
    axes = [
        [prod(grid[:axis]) * (place % extent) for place in range(-(count // 2), count - count // 2)]
        for axis, (extent, count) in enumerate(zip(grid, counts, strict=True))
    ]
    return sorted(map(sum, product(*axes)))


def _is_integer(value: SSAValue) -> bool:
    dtype = dtype_of(value.type)
    return dtype is not None and not dtype.is_float


def check_block_count(blocks: int, most: int) -> None:
    if not isinstance(blocks, Integral) or not 1 <= blocks <= most:
        raise error(f"expected at least one block and at most {most}, got {blocks!r}")


def joins_blocks(op: Operation) -> bool:
    return type(op) in _JOINING_OPS or (isinstance(op, CrossCoreOp) and op.mode == ALL_BLOCKS)


def _serves_first_lane(program: Program, function: FuncOp) -> bool:
    """On A5 an unsplit FIFO joins the Cube core to the first Vector core, and the second stays idle."""
    ops = [op for op in program.ops_under(function) if running_core(op) is not Core.CUBE]
    is_unsplit = any(isinstance(op, Transfer) and op.split.value.data == 0 for op in ops)
    return program.arch.is_a5 and is_unsplit and not any(type(op) in _SUBBLOCK_QUERIES for op in ops)


def kinds_of(program: Program, function: FuncOp) -> list[Core]:
    """The kinds of core that have work in a function. One with scalar work alone runs on a Vector core."""
    if declared := home_of(function):
        return [declared]
    ops = program.ops_under(function)
    calls = [op for op in ops if isinstance(op, CallOp)]
    kinds = {running_core(op) or core_of(op, program.arch) for op in ops}
    kinds |= {home_of(callee) for op in calls for callee in program.definitions(op) or [callee_of(op)]}
    return sorted(kind for kind in kinds if kind) or [Core.VECTOR]


def named_functions(program: Program, names: str | Sequence[str]) -> list[FuncOp]:
    functions = []
    for name in [names] if isinstance(names, str) else names:
        found = program.functions_named(name) or program.functions_named(name := name.removeprefix("@"))
        if not found:
            choices = [function.sym_name.data for function in program.functions]
            allowed = f"; expected {either(choices)}" if choices else ""
            raise error(f"there is no function @{name}{allowed}", place_of(program.module))
        functions += [each for each in found if each is found[0] or are_halves(found[0], each)][:2]
    if not functions:
        raise error("expected the name of at least one function")
    return list(dict.fromkeys(functions))


def kernels(program: Program) -> list[list[FuncOp]]:
    """The functions that nothing calls. Two halves form one, as do a Cube and a Vector function that talk."""
    calls = [op for function in program.functions for op in ops_of(function, CallOp)]
    called = {callee for op in calls for callee in program.definitions(op)}
    # A split copies a function into both children, though only one of them may call it.
    called |= {twin for each in called for twin in _copies(program, each)}
    uncalled = [function for function in program.functions if is_entry(function) or function not in called]
    roots = {function: place for place, function in enumerate(uncalled) if not _needs_threads(function)}
    halves = [
        (f, twin) for f in roots for twin in _copies(program, f) if are_halves(f, twin) and twin in roots
    ]
    partners = dict(halves)
    talking: dict[Core, list[FuncOp]] = {kind: [] for kind in Core}
    for function in roots:
        kinds = kinds_of(program, function)
        if len(kinds) == 1 and program.crosses_cores(function):
            talking[kinds[0]].append(function)
    pairs = [(cube, vector) for cube in talking[Core.CUBE] for vector in talking[Core.VECTOR]]
    for cube, vector in sorted(pairs, key=lambda pair: _affinity(program, *pair), reverse=True):
        if cube not in partners and vector not in partners and _may_pair(program, cube, vector):
            partners[cube], partners[vector] = vector, cube
    groups = ([f, partners[f]] if f in partners else [f] for f in roots)
    return [group for group in groups if roots[group[0]] <= roots[group[-1]]]


def _needs_threads(function: FuncOp) -> bool:
    return is_simt_entry(function) or not all(map(in_threads, ops_of(function, ThreadOp)))


def unlaunched_entries(program: Program) -> list[FuncOp]:
    """The SIMT entries whose number of threads and arguments nothing in the input gives."""
    ops = walk(program.module)
    launched = {op.entry for op in ops if isinstance(op, pto.SimtLaunchOp)}
    launched |= {callee for op in ops if isinstance(op, CallOp) for callee in program.definitions(op)}
    return [
        function for function in program.functions if is_simt_entry(function) and function not in launched
    ]


def _copies(program: Program, function: FuncOp) -> list[FuncOp]:
    """Its namesakes for the other kind of core."""
    namesakes = [
        f for f in program.functions_named(function.sym_name.data) if f.sym_name == function.sym_name
    ]
    same_linkage = [each for each in namesakes if is_private(each) == is_private(function)]
    return [each for each in same_linkage if {home_of(each), home_of(function)} == set(Core)]


def _peers(program: Program, function: FuncOp) -> set[FuncOp]:
    """The functions whose buffers it imports."""
    imports = [op for op in program.ops_under(function) if isinstance(op, pto.ImportReservedBufferOp)]
    return {peer for op in imports for peer in program.functions_named(op.peer_func.root_reference.data, op)}


def _imports_from(program: Program, function: FuncOp, other: FuncOp) -> bool:
    helpers = {
        f for op in program.ops_under(other) if isinstance(op, CallOp) for f in program.definitions(op)
    }
    return bool(_peers(program, function) & {other, *helpers})


def _rings(program: Program, function: FuncOp) -> set[tuple[object, ...]]:
    """What both ends of each of its FIFOs agree on."""
    return {(op.dir_mask, op.slot_size) for op in program.ops_under(function) if isinstance(op, PipeInit)}


def _affinity(program: Program, cube: FuncOp, vector: FuncOp) -> tuple[float, ...]:
    return (
        _imports_from(program, cube, vector) + _imports_from(program, vector, cube),
        len(_rings(program, cube) & _rings(program, vector)),
        SequenceMatcher(None, cube.sym_name.data, vector.sym_name.data).ratio(),
    )


def _may_pair(program: Program, cube: FuncOp, vector: FuncOp) -> bool:
    linked, shared_rings, *_ = _affinity(program, cube, vector)
    if linked:
        return True
    has_other_peer = _peers(program, cube) or _peers(program, vector)
    return not has_other_peer and bool(shared_rings or not (_rings(program, cube) or _rings(program, vector)))
