"""What a kernel asks of its launch: blocks, and memory in GM beside its arguments."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.traits import is_removable
from ptopy.dialects.utils.traversal import ops_in
from ptopy.lang import scalars
from ptopy.lang.control import counted_loop
from ptopy.lang.dtypes import spelling
from ptopy.lang.formulas import Formula, evaluated, names_in
from ptopy.lang.lanes import query
from ptopy.lang.places import described, mistake
from ptopy.lang.scalars import Integer, Scalar
from ptopy.lang.tensors import Tensor
from ptopy.lang.tracer import Value, require_top_level, tracer
from ptopy.sim.dtypes import numpy_dtype
from ptopy.sim.launch import MOST_BLOCKS
from ptopy.target import Space

NO_THREADS = (
    "a launch takes no threads=: a block is one core, which works on whole tiles",
    "let a tile take the place of the threads, or on A5 start them with `with pto.simt(threads=...):`",
)

_MOST_AXES = 3

Extents = tuple[int | Formula, ...]


def _evaluated(extents: Extents, values: Mapping[str, int]) -> Extents:
    return tuple(evaluated(each, values) for each in extents)


@dataclass(frozen=True)
class Parameter:
    """One parameter of the C++ entry. `role` is "in", "out", "scalar", "size", "workspace" or "ffts".

    A tensor with no `strides` is dense. A size is from 1 to `most`, and has its `value` once that is known.
    """

    name: str
    role: str
    dtype: np.dtype
    shape: Extents
    strides: Extents | None = None
    most: int | None = None
    value: int | None = None

    def _at(self, values: Mapping[str, int]) -> Parameter:
        if self.role != "size":
            strides = self.strides and _evaluated(self.strides, values)
            return replace(self, shape=_evaluated(self.shape, values), strides=strides)
        value = values.get(self.name, self.value)
        if self.value not in (None, value):
            raise mistake(f"'{self.name}' is {self.value} in this launch, got {value}")
        if value is not None and scalars.static_size(value, f"'{self.name}'") > (self.most or value):
            raise mistake(f"'{self.name}' is declared to be at most {self.most}, got {value}")
        return replace(self, value=value)


@dataclass(frozen=True)
class Launch:
    """What a host needs to start the C++: the number of blocks, and the parameters in order.

    A number that depends on a size or a scalar which is not known yet is a `Formula`.
    """

    blocks: int | Formula
    parameters: tuple[Parameter, ...]
    _grid: Extents = field(default=(), repr=False, compare=False)

    def at(self, /, **values: int) -> Launch:
        """The launch of the same C++ for these dynamic sizes and integer scalars."""
        for name in values.keys() - {
            each.name for each in self.parameters if each.role in ("size", "scalar")
        }:
            raise mistake(f"this kernel has no dynamic size or scalar '{name}'")
        try:
            parameters = tuple(each._at(values) for each in self.parameters)
            blocks, grid = evaluated(self.blocks, values), _evaluated(self._grid, values)
        except ZeroDivisionError:
            raise mistake("the launch divides by zero for these arguments") from None
        for extent in (*grid, *(extent for each in parameters for extent in each.shape)):
            if isinstance(extent, int) and extent < 1:
                raise mistake(f"these arguments give the grid or a workspace the extent {extent}")
        _check_blocks(blocks)
        return Launch(blocks, parameters, grid)


def unknown_names(launch: Launch) -> list[str]:
    sizes = [each.name for each in launch.parameters if each.role == "size" and each.value is None]
    extents = (launch.blocks, *(extent for each in launch.parameters for extent in each.shape))
    return [*sizes, *(name for extent in extents for name in names_in(extent))]


def known(extents: Extents) -> tuple[int, ...]:
    """Of a launch that has no unknown names."""
    assert all(isinstance(each, int) for each in extents)
    return extents  # type: ignore[return-value]


def _check_blocks(blocks: int | Formula) -> None:
    if isinstance(blocks, int) and blocks > MOST_BLOCKS:
        raise mistake(
            f"a launch has at most {MOST_BLOCKS} blocks, got {blocks}",
            "give pto.grid cores=, or give each block more work with pto.range",
        )


class Requests:
    """What the trace has asked for so far."""

    def __init__(self) -> None:
        self.grid: Extents = ()  # empty until it is settled
        self.blocks: int | Formula = 1
        self.parameters: list[Parameter] = []
        self.ffts: Value | None = None
        self.open_loops = ExitStack()  # they end with the kernel

    def launch(self) -> Launch:
        return Launch(self.blocks, tuple(self.parameters), self.grid)

    def pointer(
        self, name: str, role: str, dtype: str, shape: Extents, strides: Extents | None = None
    ) -> Value:
        """A further parameter of the entry."""
        self.parameters.append(Parameter(name, role, numpy_dtype(dtype), shape, strides))
        return Value(tracer().entry.parameter(PtrType(dtype, Space.GM), name), tracer().root)


def block_index() -> Integer:
    blocks = tracer().part(Requests).blocks
    return (
        0 if blocks == 1 else query("pto.get_block_idx", blocks if isinstance(blocks, int) else MOST_BLOCKS)
    )


def _host_size(given: object, what: str) -> Integer:
    if not isinstance(given, Scalar):
        return scalars.static_size(given, what)
    if scalars.formula_of(size := scalars.integer(given, what)) is None:
        raise mistake(
            f"expected {what} to follow from the kernel's sizes and integer scalars, got {described(given)}",
            "the host works it out at launch, with +, -, *, //, %, pto.minimum and pto.maximum",
        )
    return size  # type: ignore[no-any-return]


def _formulas(sizes: Sequence[Integer]) -> Extents:
    return tuple(scalars.formula_of(each) or 0 for each in sizes)


class GridIndex(Scalar):
    """This block's place on one axis of the grid, which has `extent` places."""

    def __init__(self, index: Integer, extent: Integer) -> None:
        super().__init__(*((index.terms, index.offset) if isinstance(index, Scalar) else ({}, index)))
        self.extent = extent


def grid(*extents: Integer, cores: int | None = None, threads: object = None) -> Any:
    """Run the kernel once for each point of a grid, and give this point: x, (x, y) or (x, y, z).

    Block number `x + gx * (y + gy * z)` takes it. With `cores`, at most that many blocks take turns.
    """
    if threads is not None:
        raise mistake(*NO_THREADS)
    require_top_level("pto.grid")
    if not 1 <= len(extents) <= _MOST_AXES:
        raise mistake(f"a grid has 1 to {_MOST_AXES} axes, got {len(extents)}")
    sizes, requests = [_host_size(each, "an extent of the grid") for each in extents], tracer().part(Requests)
    if requests.grid:
        raise mistake("a kernel has one grid, which comes before its workspaces and FIFOs")
    count: Any = math.prod(sizes)
    blocks = count if cores is None else scalars.extreme("min", count, scalars.static_size(cores, "cores"))
    (requests.blocks,) = _formulas([blocks])
    requests.grid = _formulas(sizes if scalars.same(blocks, count) else [blocks])
    _check_blocks(requests.blocks)
    point = block_index()
    if cores is not None and not scalars.same(blocks, count):
        if not all(map(is_removable, ops_in(tracer().scope.block))):
            raise mistake("a grid with cores= comes before the kernel's other work, all of which repeats")
        point = requests.open_loops.enter_context(counted_loop(point, count, cores))
        tracer().top = tracer().scope
    indices = []
    for axis, size in enumerate(sizes):
        index = point // math.prod(scalars.extreme("max", each, 1) for each in sizes[:axis])
        if isinstance(size, int) or axis < len(sizes) - 1:
            index %= scalars.extreme("max", size, 1)
        if isinstance(size, int):
            scalars.mark_sweep(index, tracer().top)
        scalars.learn_order(index + 1, size)
        indices.append(GridIndex(index, size))
    return indices[0] if len(indices) == 1 else tuple(indices)


def workspace(shape: object, dtype: object) -> Tensor:
    """Scratch memory in GM that each block has to itself. It becomes a further parameter of the C++."""
    require_top_level("pto.workspace")
    extents = [_host_size(n, "an extent") for n in (shape if isinstance(shape, Sequence) else [shape])]
    return gm_for_each_block(extents, spelling(dtype))


def gm_for_each_block(extents: Sequence[Integer], dtype: str) -> Tensor:
    requests = tracer().part(Requests)
    requests.grid = requests.grid or (1,)
    name = f"workspace{sum(each.role == 'workspace' for each in requests.parameters)}"
    pointer = requests.pointer(name, "workspace", dtype, (requests.blocks, *_formulas(extents)))
    return Tensor(pointer, name, (MOST_BLOCKS, *extents), writable=True).part(block_index())


def ffts() -> Value:
    """The block of GM, given by the runtime, in which A2/A3 keeps its cross-core counters."""
    requests = tracer().part(Requests)
    if requests.ffts is None:
        requests.ffts = requests.pointer("ffts", "ffts", "i64", (1,))
    return requests.ffts  # type: ignore[no-any-return]
