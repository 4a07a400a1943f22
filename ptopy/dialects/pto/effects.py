"""What any op does on the hardware. A standard op runs on no pipe, and on either core."""

from collections.abc import Sequence
from functools import cache

from xdsl.dialects.builtin import UnrealizedConversionCastOp, UnregisteredOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.base import PipeEffects, PtoOp
from ptopy.dialects.pto.types import BufferType
from ptopy.dialects.registry import ADDED_OPS
from ptopy.dialects.utils.by_class import ByClass, overriding
from ptopy.dialects.utils.op import DialectOp
from ptopy.dialects.utils.traits import is_removable, is_terminator
from ptopy.dialects.utils.traversal import walk
from ptopy.target import Arch, Core, Pipe

_MAY_DIRTY = overriding(PtoOp, "dirties_cache")
MICRO_OPS = ByClass(lambda cls: issubclass(cls, PtoOp) and cls.IS_MICRO)
_MEMREF_VIEWS = {
    "memref.cast",
    "memref.subview",
    "memref.reinterpret_cast",
}  # by name, as they load on demand


@cache
def _is_foreign(cls: type[Operation]) -> bool:
    is_standard = cls.dialect_name() in ("builtin", "func", "arith", "math", "scf", "cf", "memref")
    is_added = cls.name in ADDED_OPS or issubclass(cls, UnregisteredOp)
    return not issubclass(cls, DialectOp) and (is_added or not is_standard)


def is_opaque(op: Operation) -> bool:
    """Whether it may touch anything on any pipe: an unregistered op, or another dialect's with effects."""
    return _is_foreign(type(op)) and not is_removable(op) and not is_terminator(op)


def runs_on(op: Operation) -> Pipe | None:
    """The pipe of the op's class, where that has one."""
    return op.RUNS_ON if isinstance(op, PtoOp) else None


def reserved_events(op: Operation, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
    return op.reserved_events(arch) if isinstance(op, PtoOp) else ()


def pipe_of(op: Operation, arch: Arch) -> Pipe | None:
    return op.pipe(arch) if isinstance(op, PtoOp) else None


def pipe_effects(op: Operation, arch: Arch) -> Sequence[PipeEffects]:
    return op.pipe_effects(arch) if isinstance(op, PtoOp) else ()


def core_of(op: Operation, arch: Arch) -> Core | None:
    if isinstance(op, PtoOp):
        return op.core(arch)
    if not is_opaque(op):
        return None
    cores = (value.type.space.core for value in op.operands if isinstance(value.type, BufferType))
    return min(filter(None, cores), default=None)


def may_need_core(cls: type[Operation]) -> bool:
    """False only if `core_of` is None for every op of the class."""
    if not issubclass(cls, PtoOp):
        return _is_foreign(cls)
    return cls.RUNS_ON is not None or cls.core is not PtoOp.core or cls.pipe is not PtoOp.pipe


def view_source(op: Operation) -> SSAValue | None:
    """The operand whose memory the result refers to, if the op only makes a view."""
    if isinstance(op, PtoOp):
        return op.view_source()
    is_cast = type(op) is UnrealizedConversionCastOp and isinstance(op.results[0].type, BufferType)
    return op.operands[0] if is_cast or op.name in _MEMREF_VIEWS else None


def dirties_cache(ops: Sequence[Operation]) -> bool:
    """Whether one of them writes GM through the scalar cache."""
    return any(isinstance(op, PtoOp) and op.dirties_cache() for op in _MAY_DIRTY.select(ops))


def has_micro_ops(root: Operation) -> bool:
    return bool(MICRO_OPS.select(walk(root)))


def only_observes(op: Operation) -> bool:
    return isinstance(op, PtoOp) and op.ONLY_OBSERVES
