"""What a kernel asks of its launch: blocks, and memory in GM beside its arguments."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
from xdsl.dialects import arith
from xdsl.ir import SSAValue

from ptopy.dialects.pto.types import PtrType
from ptopy.lang import scalars
from ptopy.lang.dtypes import spelling
from ptopy.lang.places import here, mistake
from ptopy.lang.scalars import Integer, Scalar, Term
from ptopy.lang.tensors import Tensor
from ptopy.lang.tracer import Value, emit, emit_scalar, require_top_level, tracer
from ptopy.sim.dtypes import numpy_dtype
from ptopy.sim.launch import LANES, MOST_BLOCKS
from ptopy.target import Space

NO_THREADS = (
    "a launch takes no threads=: a block is one core, which works on whole tiles",
    "let a tile take the place of the threads, or on A5 start them with `with pto.simt(threads=...):`",
)

_MOST_AXES = 3


@dataclass(frozen=True)
class Parameter:
    """One parameter of the C++ entry. `role` is "in", "out", "scalar", "workspace" or "ffts"."""

    name: str
    role: str
    dtype: np.dtype
    shape: tuple[int, ...]


@dataclass(frozen=True)
class Launch:
    """What a host needs to start the C++: the number of blocks, and the parameters in order."""

    blocks: int
    parameters: tuple[Parameter, ...]
    _grid: tuple[int, ...] = field(default=(), repr=False, compare=False)


def sampled_blocks(launch: Launch, most: int) -> list[int]:
    """All blocks, or if they are too many those at the start and the end of each axis of the grid."""
    grid, counts = launch._grid, [min(extent, most) for extent in launch._grid]
    while math.prod(counts) > most:
        counts[counts.index(max(counts))] -= 1
    axes = [
        [math.prod(grid[:axis]) * (place % extent) for place in range(-(count // 2), count - count // 2)]
        for axis, (extent, count) in enumerate(zip(grid, counts, strict=True))
    ]
    return sorted(map(sum, product(*axes)))


class Requests:
    """What the trace has asked for so far."""

    def __init__(self) -> None:
        self.grid: tuple[int, ...] = ()  # empty until it is settled
        self.parameters: list[Parameter] = []
        self.ffts: Value | None = None

    @property
    def blocks(self) -> int:
        return math.prod(self.grid)

    def launch(self) -> Launch:
        return Launch(self.blocks, tuple(self.parameters), self.grid)

    def pointer(self, name: str, role: str, dtype: str, shape: Sequence[int]) -> Value:
        """A further parameter of the entry."""
        self.parameters.append(Parameter(name, role, numpy_dtype(dtype), tuple(shape)))
        return Value(tracer().entry.parameter(PtrType(dtype, Space.GM), name), tracer().root)


def _query(name: str, count: int) -> Integer:
    """An index that the hardware gives, which each function asks for itself."""
    scope, place = tracer().scope, here()

    def build() -> SSAValue:
        return emit_scalar(arith.IndexCastOp, [emit(name, place).result], "index", place)

    if (term := scope.find(name)) is None:
        term = tracer().root.known[name] = Term(build, (0, count - 1))
    return Scalar({term: 1})


def block_index() -> Integer:
    blocks = tracer().part(Requests).blocks
    return _query("pto.get_block_idx", blocks) if blocks > 1 else 0


class GridIndex(Scalar):
    """This block's place on one axis of the grid, which has `extent` places."""

    def __init__(self, index: Any, extent: int) -> None:
        super().__init__(*((index.terms, index.offset) if isinstance(index, Scalar) else ({}, index)))
        self.extent = extent


def grid(*extents: int, threads: object = None) -> Any:
    """Run the kernel once for each point of a grid, and give this point: x, (x, y) or (x, y, z).

    Block number `x + gx * (y + gy * z)` takes it.
    """
    if threads is not None:
        raise mistake(*NO_THREADS)
    require_top_level("pto.grid")
    if not 1 <= len(extents) <= _MOST_AXES:
        raise mistake(f"a grid has 1 to {_MOST_AXES} axes, got {len(extents)}")
    sizes, requests = (
        [scalars.static_size(each, "an extent of the grid") for each in extents],
        tracer().part(Requests),
    )
    if requests.grid:
        raise mistake("a kernel has one grid, which comes before its workspaces and FIFOs")
    if math.prod(sizes) > MOST_BLOCKS:
        raise mistake(
            f"a launch has at most {MOST_BLOCKS} blocks, got {math.prod(sizes)}",
            "give each block more work, with pto.range",
        )
    requests.grid = tuple(sizes)
    indices = [GridIndex(block_index() // math.prod(sizes[:axis]) % n, n) for axis, n in enumerate(sizes)]
    for index in indices:
        scalars.mark_sweep(index, tracer().root)
    return indices[0] if len(indices) == 1 else tuple(indices)


def lane() -> Integer:
    """0 or 1: which of the block's two Vector cores this is, in a kernel that also uses the Cube core."""
    return _query("pto.get_subblock_idx", LANES)


def workspace(shape: object, dtype: object) -> Tensor:
    """Scratch memory in GM that each block has to itself. It becomes a further parameter of the C++."""
    require_top_level("pto.workspace")
    extents = [
        scalars.static_size(n, "an extent") for n in (shape if isinstance(shape, Sequence) else [shape])
    ]
    requests = tracer().part(Requests)
    requests.grid = requests.grid or (1,)
    name = f"workspace{sum(each.role == 'workspace' for each in requests.parameters)}"
    whole = (requests.blocks, *extents)
    pointer = requests.pointer(name, "workspace", spelling(dtype), whole)
    return Tensor(pointer, name, whole, writable=True).part(block_index())


def ffts() -> Value:
    """The block of GM, given by the runtime, in which A2/A3 keeps its cross-core counters."""
    requests = tracer().part(Requests)
    if requests.ffts is None:
        requests.ffts = requests.pointer("ffts", "ffts", "i64", (1,))
    return requests.ffts  # type: ignore[no-any-return]
