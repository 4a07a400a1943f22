"""The code that threads run: what may stand in it, and what it touches as seen from outside."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ptopy.dialects.pto.arrays import ArrayAccess, ArrayType
from ptopy.dialects.pto.base import PipeEffects, PtoOp
from ptopy.dialects.pto.effects import is_opaque, pipe_effects, view_source
from ptopy.dialects.pto.flags import BarrierOp
from ptopy.dialects.pto.functions import callee_of, is_entry
from ptopy.dialects.pto.marks import SIMT_ENTRY, SIMT_MAX_THREADS, is_simt_entry
from ptopy.dialects.pto.pointers import ScalarLoad, ScalarStore
from ptopy.dialects.pto.sections import SectionVectorOp, own_kind, running_core
from ptopy.dialects.pto.structs import StructAccess, StructType
from ptopy.dialects.pto.tiles import Allocation, DeclareTileOp
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.pto.vector.debug import TrapOp
from ptopy.dialects.registry import LLVM_OPS
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.attributes import text_of
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.properties import INT32
from ptopy.dialects.utils.traits import is_removable
from ptopy.dialects.utils.traversal import defining_op, walk
from ptopy.dialects.vpto.base import MicroOp
from ptopy.dialects.vpto.types import RegisterType
from ptopy.target import Arch, Core, Pipe, Space
from ptopy.target.simt import DEFAULT_MAX_THREADS, MOST_THREADS

LLVM_SPACES = {1: Space.GM, 6: Space.VEC}  # any other pointer is into a thread's own stack

_ALWAYS_FIT = (ScalarLoad, ScalarStore, ArrayAccess, StructAccess, TrapOp, SectionVectorOp)


def max_threads(entry: FuncOp) -> int:
    """The most threads that a SIMT entry is compiled for."""
    stated = entry.attributes.get(SIMT_MAX_THREADS, INT32.wrap(DEFAULT_MAX_THREADS))
    count = stated.value.data if INT32.accepts(stated) else 0  # type: ignore[attr-defined]
    if not 1 <= count <= MOST_THREADS:
        raise op_error(
            entry, f"expects {SIMT_MAX_THREADS} to be an i32 from 1 to {MOST_THREADS}, got {stated}"
        )
    return count


def space_of(pointer: Attribute) -> Space | None:
    """The memory behind a `!pto.ptr` or an `!llvm.ptr`. None is the stack."""
    if isinstance(pointer, PtrType):
        return pointer.space
    return LLVM_SPACES.get(getattr(getattr(pointer, "addr_space", None), "data", 0))


def captured_by(section: Operation) -> list[SSAValue]:
    """The values from outside that it uses, in the order of their first uses."""
    used = (value for op in walk(section) for value in op.operands)
    return [value for value in dict.fromkeys(used) if not section.is_ancestor(value.owner)]


# Checks


def check_entry(function: FuncOp) -> None:
    """For a function with either of SIMT's attributes."""
    if not is_simt_entry(function):
        raise op_error(function, f"has {SIMT_MAX_THREADS}, which needs {SIMT_ENTRY}")
    max_threads(function)
    if not (arch := arch_of(function)).is_a5:
        raise op_error(function, f"has {SIMT_ENTRY}, which needs A5, but the target is {arch}")
    if function.is_declaration or function.function_type.outputs.data:
        raise op_error(function, f"has {SIMT_ENTRY}, so it must have a body and return nothing")
    if is_entry(function):
        raise op_error(function, f"has {SIMT_ENTRY}, so the host cannot call it", "launch it from a kernel")
    if Core.CUBE in (own_kind(function), running_core(function.parent_op())):
        raise op_error(function, f"has {SIMT_ENTRY}, which runs on the vector core, but stands in cube code")
    check_body(function, function.args)


def check_body(body: Operation, handed: Iterable[SSAValue]) -> None:
    """`handed` is what the threads get from the core."""
    for type_ in (value.type for value in handed):
        is_on_stack = type_.name == "llvm.ptr" and space_of(type_) is None
        if is_on_stack or isinstance(type_, ArrayType | StructType | RegisterType):
            raise op_error(
                body, f"cannot hand {text_of(type_)} to threads", "they share only ub and gm with their core"
            )
    _check_ops(body, (), set())


def _check_ops(body: Operation, callers: tuple[Operation, ...], checked: set[FuncOp]) -> None:
    for op in walk(body):
        if not _fits(op):
            raise op_error(
                op,
                "cannot run on threads",
                "they have scalar arithmetic, loads, stores, loops, branches and the SIMT ops; move it out",
            )
        if isinstance(op, ScalarLoad | ScalarStore) and op.ptr.type.space not in LLVM_SPACES.values():
            raise op.error(f"runs on threads, which reach only ub and gm, got {op.ptr.type}")
        if isinstance(op, CallOp) and (callee := callee_of(op)) not in checked:
            if fault := _unfit_callee(callee, (body, *callers)):
                raise op_error(op, f"runs on threads, so it cannot call @{callee.sym_name.data}, {fault}")
            _check_ops(callee, (body, *callers), checked)
            checked.add(callee)


def _unfit_callee(callee: FuncOp, callers: Sequence[Operation]) -> str:
    faults = {
        "which would launch more": is_simt_entry(callee),
        "which has no body here": callee.is_declaration,
        "which has not returned": callee in callers,
        "which is for the cube core": own_kind(callee) is Core.CUBE,
    }
    return next((fault for fault, holds in faults.items() if holds), "")


def _fits(op: Operation) -> bool:
    if not isinstance(op, PtoOp):
        return op.name in LLVM_OPS or not is_opaque(op)
    if isinstance(op, MicroOp):
        return op.IS_SIMT and not op.STARTS_THREADS
    if isinstance(op, BarrierOp):  # a full one stands for `pto.syncthreads`
        return op.drained.data is Pipe.ALL
    is_query = is_removable(op) and op.RUNS_ON is None and not isinstance(op, Allocation | DeclareTileOp)
    return is_query or isinstance(op, _ALWAYS_FIT)


# Effects

_Access = tuple[SSAValue, bool]  # a buffer, and whether it is written


def effects_of_threads(body: Operation, arguments: Sequence[SSAValue], arch: Arch) -> PipeEffects:
    """From outside, a section or a launch of an entry is one Vector instruction."""
    accesses = dict.fromkeys(_accesses(body, arguments, arch))
    reads, writes = ([value for value, writes in accesses if writes is wanted] for wanted in (False, True))
    return PipeEffects(Pipe.V, reads, writes)


@cache
def _anywhere_in(space: Space) -> SSAValue:
    """A pointer of unknown origin, which may alias all of the space."""
    return Block(arg_types=[PtrType("i8", space)]).args[0]


def _accesses(body: Operation, arguments: Sequence[SSAValue], arch: Arch) -> Iterator[_Access]:
    """In terms of the values around `body`, which is a section or a function that is given `arguments`."""
    given: dict[SSAValue, SSAValue] = dict(zip(body.regions[0].blocks[0].args, arguments, strict=True))
    for value, writes in dict.fromkeys(each for op in walk(body) for each in _own_accesses(op, arch)):
        while (op := defining_op(value)) and body.is_ancestor(op) and (source := view_source(op)):
            value = source
        is_hidden = isinstance(body, FuncOp) and value not in given
        yield _anywhere_in(value.type.space) if is_hidden else given.get(value, value), writes  # type: ignore[attr-defined]


def _own_accesses(op: Operation, arch: Arch) -> Iterator[_Access]:
    if isinstance(op, CallOp):
        yield from _accesses(callee_of(op), op.arguments, arch)
    elif is_opaque(op):  # a load or a store of LLVM's
        spaces = filter(None, map(space_of, op.operand_types))
        yield from ((_anywhere_in(space), not op.results) for space in spaces)
    for effect in pipe_effects(op, arch):
        yield from ((value, False) for value in effect.reads)
        yield from ((value, True) for value in effect.writes)
