"""What any op does on the hardware. A standard op runs on no pipe, and on either core."""

from collections.abc import Sequence

from xdsl.dialects import memref
from xdsl.dialects.builtin import UnrealizedConversionCastOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.base import PipeEffects, PtoOp
from ptopy.dialects.pto.types import BufferType
from ptopy.target import Arch, Core, Pipe

_MEMREF_VIEWS = {memref.CastOp, memref.SubviewOp, memref.ReinterpretCastOp}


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
    return op.core(arch) if isinstance(op, PtoOp) else None


def view_source(op: Operation) -> SSAValue | None:
    """The operand whose memory the result refers to, if the op only makes a view."""
    if isinstance(op, PtoOp):
        return op.view_source()
    is_cast = type(op) is UnrealizedConversionCastOp and isinstance(op.results[0].type, BufferType)
    return op.operands[0] if is_cast or type(op) in _MEMREF_VIEWS else None


def only_observes(op: Operation) -> bool:
    return isinstance(op, PtoOp) and op.ONLY_OBSERVES
