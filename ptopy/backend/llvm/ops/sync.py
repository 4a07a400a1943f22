"""Flags, barriers, locks, counters between cores, and the scalar cache."""

from xdsl.ir import SSAValue

from ptopy.backend.llvm.lowering import Lowering, lowers
from ptopy.backend.llvm.types import POINTERS
from ptopy.dialects.pto.cross_core import ALL_BLOCKS, CrossCoreOp, SetFftsOp
from ptopy.dialects.pto.fences import CmoCacheInvalidOp, FenceBarrierAllOp
from ptopy.dialects.pto.flags import BarrierOp, DynamicFlagOp, StaticFlagOp
from ptopy.dialects.pto.locks import DynamicLockOp, StaticLockOp
from ptopy.dialects.pto.op_classes import pipe_behind
from ptopy.dialects.pto.syncall import SyncAllOp
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.vpto.scalar import DcciOp, DsbOp
from ptopy.dialects.vpto.scope import MemBarOp
from ptopy.target import CROSS_CORE_IDS, Core, Pipe, Space
from ptopy.target.words import CROSS_CORE

# Each in the order of its codes
_PIPES = [Pipe[name] for name in "S V M MTE1 MTE2 MTE3 ALL MTE4 MTE5 V2 FIX MTE2_L1A MTE2_L1B".split()]
_MEMORIES = ("ALL", "DDR", "UB", "SEQ")
_EXTENTS = ("SINGLE_CACHE_LINE", "ENTIRE_DATA_CACHE")
_LINES = ("CACHELINE_ALL", "CACHELINE_UB", "CACHELINE_OUT", "CACHELINE_ATOMIC")

_CUBES_MEET, _ARRIVED, _RELEASED, _VECTORS_MEET = range(11, 15)  # the flags of `syncall` (common/type.hpp)


@lowers(StaticFlagOp, DynamicFlagOp)
def _flag(op: StaticFlagOp | DynamicFlagOp, b: Lowering) -> None:
    form, event = ("IMM", op.number) if isinstance(op, StaticFlagOp) else ("REG", b[op.event_id])
    b.issue(f"{'SET' if op.SETS else 'WAIT'}.FLAG.{form}", *map(_PIPES.index, op.signalled_pipes()), event)


@lowers(BarrierOp)
def _barrier(op: BarrierOp, b: Lowering) -> None:
    if b.is_on_threads:
        b.call("sync.workitems")
    elif op.drained.data is not Pipe.V:  # A5's Vector pipe is ordered, and has no barrier instruction
        b.issue("BARRIER", _PIPES.index(op.drained.data))


@lowers(FenceBarrierAllOp)
def _fence(op: FenceBarrierAllOp, b: Lowering) -> None:
    for pipe in op.drained_pipes():
        b.issue("BARRIER", _PIPES.index(pipe))
    if op.scope.data != "local_memory":
        b.issue("DSB", _MEMORIES.index("DDR"))


@lowers(MemBarOp)
def _mem_bar(op: MemBarOp, b: Lowering) -> None:
    b.call(f"mem.bar.{op.kind.data.lower().replace('_', '.')}")


@lowers(StaticLockOp, DynamicLockOp)
def _lock(op: StaticLockOp | DynamicLockOp, b: Lowering) -> None:
    form, lock = ("BUFI", op.buf_id.value.data) if isinstance(op, StaticLockOp) else ("BUF", b[op.buf_id])
    pipe = _PIPES.index(pipe_behind(op.op_type))
    b.issue(f"{'GET' if op.ACQUIRES else 'RLS'}.{form}.mode", pipe, lock, op.mode.value.data)


@lowers(SetFftsOp)
def _set_ffts(op: SetFftsOp, b: Lowering) -> None:
    """A5's counters do not live in GM."""


@lowers(CrossCoreOp)
def _cross_core(op: CrossCoreOp, b: Lowering) -> None:
    pipe, given = _PIPES.index(op.queue.data), op.event_id_dyn
    event: SSAValue = b.constant(unwrap(op.event_id) or 0) if given is None else b.resized(b[given])
    if op.is_point_to_point(arch_of(op)):
        b.issue(f"{'SET' if op.SETS else 'WAIT'}.INTRA.BLOCK.mode", pipe, event)
    elif op.SETS:
        message = b.pack_low_bits(CROSS_CORE, count=b.constant(1), mode=b.constant(op.mode), event_id=event)
        b.issue("SET.CROSS.CORE", pipe, message)
    else:
        b.issue(f"WAIT.FLAG.DEV.PIPE.{'IMM' if given is None else 'REG'}", pipe, event)


@lowers(SyncAllOp)
def _syncall(op: SyncAllOp, b: Lowering) -> None:
    """With the flags of a5/SyncAll.hpp. Where both kinds meet, each Cube core speaks for its Vector cores."""
    if op.gm_workspace is not None:
        raise b.refuse("in soft mode", "use the hard mode")

    def meet(pipe: Pipe, flag: int) -> None:
        b.issue(
            "SET.CROSS.CORE", _PIPES.index(pipe), b.pack(CROSS_CORE, count=1, mode=ALL_BLOCKS, event_id=flag)
        )
        b.issue("WAIT.FLAG.DEV.PIPE.IMM", _PIPES.index(Pipe.S), flag)

    def within_block(what: str, pipe: Pipe, flag: int, lanes: int) -> None:
        for lane in range(lanes):
            b.issue(f"{what}.INTRA.BLOCK.mode", _PIPES.index(pipe), flag + lane * CROSS_CORE_IDS)

    b.issue("BARRIER", _PIPES.index(Pipe.ALL))
    match op.core_type.data, b.program.core:
        case "aiv_only", Core.VECTOR:
            meet(Pipe.MTE3, _VECTORS_MEET)
        case "aic_only", Core.CUBE:
            meet(Pipe.FIX, _CUBES_MEET)
        case "mix", Core.VECTOR:
            within_block("SET", Pipe.MTE3, _ARRIVED, 1)
            within_block("WAIT", Pipe.S, _RELEASED, 1)
        case "mix", Core.CUBE:
            within_block("WAIT", Pipe.S, _ARRIVED, 2)
            meet(Pipe.FIX, _CUBES_MEET)
            within_block("SET", Pipe.S, _RELEASED, 2)


@lowers(DsbOp)
def _dsb(op: DsbOp, b: Lowering) -> None:
    b.issue("DSB", _MEMORIES.index(op.memory.data))


@lowers(DcciOp)
def _dcci(op: DcciOp, b: Lowering) -> None:
    lines = [] if op.lines is None else [_LINES.index(op.lines.data)]
    name = "DCCI" + ".DST" * len(lines) + ".UB" * (op.ptr.type.space is Space.VEC)
    b.issue(name, b[op.ptr], _EXTENTS.index(op.extent.data), *lines)


@lowers(CmoCacheInvalidOp)
def _cache_invalid(op: CmoCacheInvalidOp, b: Lowering) -> None:
    if op.addr is None:
        b.issue("DCCI", b.pointer(b.constant(0), POINTERS[Space.GM]), _EXTENTS.index("ENTIRE_DATA_CACHE"))
    else:
        b.issue("DCCI", b[op.addr], _EXTENTS.index("SINGLE_CACHE_LINE"))
