"""Scalar code on A5's SIMT threads."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

from xdsl.ir import Block, Operation, Region, SSAValue

from ptopy.diagnostics import issue_warnings
from ptopy.dialects import pto
from ptopy.dialects.pto.launch import GetBlockIdxOp, GetSubblockIdxOp
from ptopy.dialects.pto.marks import SUBKERNEL_CORES, VPTO
from ptopy.dialects.pto.threads import in_threads
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.editing import erase, move_before
from ptopy.dialects.utils.locations import located_at, op_diagnostic
from ptopy.dialects.utils.traversal import walk
from ptopy.dialects.vpto.simt.launch import unfit_extents
from ptopy.lang import control, scalars
from ptopy.lang.guards import STOP
from ptopy.lang.launch import GridIndex
from ptopy.lang.places import mistake
from ptopy.lang.python_state import check_no_jump
from ptopy.lang.thread_guards import LateStops
from ptopy.lang.tracer import add, class_named, emit, scope, tracer
from ptopy.target import Space

_AXES = "xyz"
_THREADS = "threads"
_ELEMENT_OPS = (pto.TGetValOp, pto.TSetValOp, pto.LoadScalarOp, pto.StoreScalarOp)


def extents_of(threads: object) -> tuple[int, ...]:
    given = threads if isinstance(threads, Sequence) else [threads]
    if not 1 <= len(given) <= len(_AXES):
        raise mistake(f"threads have 1 to {len(_AXES)} axes, got {len(given)}")
    extents = tuple(scalars.static_size(each, "a number of threads") for each in given)
    if fault := unfit_extents(_padded(extents)):
        raise mistake(f"a SIMT block {fault}")
    return extents


def _padded(extents: Sequence[int]) -> tuple[int, int, int]:
    x, y, z, *_ = (*extents, 1, 1)
    return x, y, z


def is_on_threads() -> bool:
    return tracer().scope.find(_THREADS) is not None


def simt(threads: object = 128) -> AbstractContextManager[Any]:
    """`with pto.simt(threads=(64, 2)) as (x, y):` runs its body on each thread, and gives its place."""
    extents = extents_of(threads)

    def body() -> Iterator[Any]:
        check_no_jump()
        with _block(extents):
            yield thread_index()

    return control.with_statement("pto.simt", body())


def simt_helper(threads: object) -> Callable[[], AbstractContextManager[None]]:
    """What the body of a "simt" subkernel runs in."""
    return _serial_helper if threads is None else partial(_block, extents_of(threads))


@contextmanager
def _serial_helper() -> Iterator[None]:
    yield
    ops = () if is_on_threads() else walk(tracer().scope.body.function)
    for op in [op for op in ops if isinstance(op, _ELEMENT_OPS) and not in_threads(op)][:1]:
        problem = 'runs on the scalar unit alone: this "simt" subkernel has no threads= and no pto.simt'
        issue_warnings([op_diagnostic(op, "warning", problem)])


@contextmanager
def _block(extents: Sequence[int]) -> Iterator[None]:
    if not tracer().arch.is_a5:
        raise mistake("only A5 has SIMT threads", 'give the kernel target="a5"')
    if is_on_threads():
        raise mistake("SIMT blocks do not nest")
    _take_vpto_backend()
    counts = dict(zip(_AXES, _padded(extents), strict=True))
    section = add(pto.SectionSimtOp(body=Region(Block()), **counts))
    stops = LateStops()
    with scope("SIMT block", section.body.block) as inside:
        inside.known[STOP] = stops.stop_unless
        inside.known[_THREADS] = [_index(*each) for each in zip(_AXES, extents, strict=False)]
        yield
    _suit_threads(section)
    stops.read()


def _take_vpto_backend() -> None:
    """PTO-ISA's C++ has no threads. A subkernel is compiled with its caller."""
    body = tracer().scope.body
    while body.role in SUBKERNEL_CORES and body.caller is not None:
        body = body.caller
    body.backend = VPTO


def _index(axis: str, extent: int) -> GridIndex:
    if extent == 1:
        return GridIndex(0, 1)
    index = GridIndex(scalars.wrap(emit(f"pto.get_tid_{axis}").result, (0, extent - 1)), extent)
    scalars.mark_sweep(index, tracer().scope)
    return index


def _suit_threads(section: Operation) -> None:
    """Threads know no tiles, so they reach the elements of one through its address, which the core takes."""
    addresses: dict[SSAValue, SSAValue] = {}
    for op in walk(section):
        if isinstance(op, GetBlockIdxOp | GetSubblockIdxOp):
            move_before(section, op)
        if not isinstance(op, pto.TGetValOp | pto.TSetValOp):
            continue
        tile = op.src if isinstance(op, pto.TGetValOp) else op.dst
        if section.is_ancestor(tile.owner):
            continue  # the verifier refuses the op that made it
        if tile not in addresses:
            taken = pto.TileBufAddrOp(src=tile, result=PtrType(tile.type.dtype, Space.VEC))
            section.parent.insert_op_before(located_at(taken, op), section)  # type: ignore[union-attr]
            addresses[tile] = taken.result
        access: Operation
        if isinstance(op, pto.TGetValOp):
            access = pto.LoadScalarOp(ptr=addresses[tile], offset=op.offset, value=op.dst.type)
            op.dst.replace_all_uses_with(access.results[0])
        else:
            access = pto.StoreScalarOp(ptr=addresses[tile], offset=op.offset, value=op.val)
        op.parent.insert_op_before(located_at(access, op), op)  # type: ignore[union-attr]
        erase(op)


def _own_indices(what: str) -> list[GridIndex]:
    indices: list[GridIndex] | None = tracer().scope.find(_THREADS)
    if indices is None:
        raise mistake(f"{what} needs threads", "put it under `with pto.simt(threads=128):`")
    return indices


def thread_index() -> Any:
    """This thread's place in its block: x, (x, y) or (x, y, z). Each has its `extent`."""
    indices = _own_indices("pto.thread_index")
    return indices[0] if len(indices) == 1 else tuple(indices)


class parallel:
    """`for i, j in pto.parallel(rows, cols):` deals the points out to the threads, last axis fastest."""

    def __init__(self, *extents: object) -> None:
        if not extents:
            raise mistake("pto.parallel needs an extent")
        self._extents = [scalars.integer(each, "an integer extent") for each in extents]
        number, count = 0, 1
        for index in _own_indices("pto.parallel"):
            number, count = number + index * count, count * index.extent
        total = math.prod(scalars.extreme("max", each, 0) for each in self._extents)
        self._loop = control.range(number, total, count)

    def __iter__(self) -> Iterator[Any]:
        return map(self._point, iter(self._loop))

    def _point(self, number: Any) -> Any:
        point: list[Any] = []
        for extent in reversed(self._extents[1:]):
            number, index = divmod(number, extent)
            point.insert(0, index)
        return (number, *point) if point else number


def of_number(name: str, x: object) -> Any:
    """`exp`, `log`, `sqrt` or `rsqrt` of one thread's number."""
    if name == "rsqrt":
        return 1.0 / of_number("sqrt", x)
    return scalars.derived(class_named(f"pto.{name}"), scalars.FLOAT, [(x, scalars.FLOAT)])


def sync_threads() -> None:
    """Waits for all threads of the block, which then see each other's stores."""
    _own_indices("pto.sync_threads")
    emit("pto.syncthreads")
