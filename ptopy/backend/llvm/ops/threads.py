"""SIMT threads: their launch, their place in it, and what they do together."""

from collections.abc import Iterator

from xdsl.dialects import llvm
from xdsl.dialects.builtin import VectorType, i32, i64
from xdsl.ir import Attribute, Operation

from ptopy.backend.llvm.builder import returned_type
from ptopy.backend.llvm.lowering import Lowering, Results, converted, lowers
from ptopy.backend.llvm.types import bits_in, integer
from ptopy.dialects.scalars import dtype
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.vpto.simt import launch, queries, sync, warps
from ptopy.target.simt import WARP
from ptopy.target.words import SHUFFLE, THREAD_COUNTS

_PLAIN: dict[type[Operation], str] = {
    queries.GetVecCoreIdOp: "tpe.get.VECCOREID",
    queries.GetLaneIdOp: "get.laneID",
    queries.GetClock32Op: "get.CLOCK32",
    queries.GetClock64Op: "get.CLOCK64",
    sync.SyncThreadsOp: "sync.workitems",
    sync.ThreadFenceOp: "fence.workitems",
    sync.ThreadFenceBlockOp: "fenceblock.workitems",
    warps.VoteAllOp: "vote.all",
    warps.VoteAnyOp: "vote.any",
    warps.VoteUniOp: "vote.uni",
    warps.VoteBallotOp: "vote.ballot",
}
_BY_AXIS = {
    queries.ThreadIndex: "TID",
    queries.BlockExtent: "BLOCK.DIM",
    queries.GridExtent: "GRID.DIM",
    queries.BlockIndex: "BLOCK.IDX",
}
_FIRST_KEPT = 4  # the register of slot 0


@lowers(launch.StoreVfSimtInfoOp)
def _set_thread_counts(op: launch.StoreVfSimtInfoOp, b: Lowering) -> None:
    b.issue("store.vfsimt.info", b.pack(THREAD_COUNTS, **b.fields("x y z")))


@lowers(*_PLAIN)
def _plain(op: Operation, b: Lowering) -> Results:
    return b.call(_PLAIN[type(op)], *b.all(op.operands), gives=b.result_types)


@lowers(queries.AxisQuery)
def _axis_query(op: queries.AxisQuery, b: Lowering) -> Results:
    what = next(name for cls, name in _BY_AXIS.items() if isinstance(op, cls))
    return b.call(f"get.{what}.{'XYZ'[op.AXIS]}", gives=[i32])


@lowers(queries.LaneMask)
def _lane_mask(op: queries.LaneMask, b: Lowering) -> Results:
    return b.call(f"get.LANEMASK.{op.RELATION.upper()}", gives=[i32])


@lowers(warps.Shuffle)
def _shuffle(op: warps.Shuffle, b: Lowering) -> Results:
    """Of the limit, only the bits within a group count."""
    limit = op.limit if op.bound is not None or op.READS_LOWER_LANES else WARP - 1
    fields = {"limit": b.constant(limit), "group_mask": b.constant(WARP - unwrap(op.width))}
    word = b.resized(b.pack_low_bits(SHUFFLE, control=b[op.control], **fields), i32)
    lanes = "v2f16" if isinstance(op.value.type, VectorType) else dtype(op.value).name
    return b.call(f"shfl.{op.name.rpartition('_')[2]}.{lanes}", b[op.value], word, gives=b.result_types)


@lowers(warps.Redux)
def _reduce(op: warps.Redux, b: Lowering) -> Results:
    number = dtype(op.value)
    lane = number.name if number.is_float else "u32" if op.is_unsigned else "s32"
    return b.call(f"redux.{op.name.rpartition('_')[2]}.{lane}", b[op.value], gives=b.result_types)


# A run of `keep` or of `resume` is one empty `asm`, whose outputs are the registers that outlive a launch.


def _run(op: sync.SlotOp, direction: str) -> Iterator[sync.SlotOp]:
    """The op, and its like on one side."""
    each: Operation | None = op
    while isinstance(each, type(op)):
        yield each
        each = getattr(each, direction)


def _word(op: sync.SlotOp) -> Attribute:
    return i64 if len(op.words) == 2 else i32


def _in_registers(b: Lowering, run: list[sync.SlotOp]) -> llvm.InlineAsmOp:
    numbers = [(op.words.start + _FIRST_KEPT) // len(op.words) for op in run]
    outputs = [f"={{TPER{'L' * (len(op.words) - 1)}{n}}}" for op, n in zip(run, numbers, strict=True)]
    inputs = [b.bits(b[value], _word(op)) for op in run for value in op.operands]
    returned = returned_type([_word(op) for op in run])
    assert returned is not None
    constraints = ",".join([*outputs, *map(str, range(len(inputs)))])
    return b.add(llvm.InlineAsmOp("", constraints, inputs, [returned], has_side_effects=True))


@lowers(sync.KeepOp)
def _keep(op: sync.KeepOp, b: Lowering) -> None:
    if not isinstance(op.next_op, sync.KeepOp):
        _in_registers(b, list(_run(op, "prev_op"))[::-1])


@lowers(sync.ResumeOp)
def _resume(op: sync.ResumeOp, b: Lowering) -> None:
    if isinstance(op.prev_op, sync.ResumeOp):
        return
    run = list(_run(op, "next_op"))
    for each, word in zip(run, b.unpacked(_in_registers(b, run), len(run)), strict=True):
        (type_,) = converted(each.result_types, each)
        b.bind(each.results, [b.bitcast(b.resized(word, integer(bits_in(type_))), type_)])
