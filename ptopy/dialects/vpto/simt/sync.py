"""Order among threads, and the values that a thread keeps for the next launch."""

from collections.abc import Iterator

from xdsl.dialects.arith import ConstantOp
from xdsl.dialects.func import ReturnOp
from xdsl.ir import Operation, SSAValue
from xdsl.irdl import irdl_op_definition, traits_def

from ptopy.dialects.pto.marks import SIMT_ENTRY, is_simt_entry
from ptopy.dialects.pto.rules import dtypes
from ptopy.dialects.scalars import dtype
from ptopy.dialects.utils.constraints import SCALAR
from ptopy.dialects.utils.fields import operand_def, prop_def, result_def
from ptopy.dialects.utils.properties import INT64
from ptopy.dialects.utils.traits import Removable
from ptopy.dialects.vpto.simt.base import ThreadOp
from ptopy.dialects.vpto.simt.launch import SectionSimtOp
from ptopy.target import Arch, Pipe
from ptopy.target.simt import KEPT_SLOTS


@irdl_op_definition
class SyncThreadsOp(ThreadOp):
    """Wait for all threads of the launch. What each did before it is ordered before what any does after."""

    name = "pto.syncthreads"


class Fence(ThreadOp):
    """It orders the accesses of one thread, and makes no other wait."""


@irdl_op_definition
class ThreadFenceOp(Fence):
    """Order this thread's accesses, as all others see them."""

    name = "pto.threadfence"


@irdl_op_definition
class ThreadFenceBlockOp(Fence):
    """Order this thread's accesses, as those of its launch see them."""

    name = "pto.threadfence_block"


class SlotOp(ThreadOp):
    """A slot is a register of 32 bits that outlives the launch. Ops of one kind stand together."""

    slot = prop_def(INT64)

    RUNS_ON = Pipe.V
    RULES = [dtypes("value", "i1 i8 i16 i32 i64 f16 bf16 f32")]

    @property
    def words(self) -> range:
        """The slots that the value takes."""
        value: SSAValue = (*self.operands, *self.results)[0]
        return range(self.slot.value.data, self.slot.value.data + 1 + (dtype(value).bits > 32))

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        words = self.words
        if words.start < 0 or words.stop > KEPT_SLOTS:
            raise self.error(f"expects a slot from 0 to {KEPT_SLOTS - len(words)}, got {words.start}")
        if words.start % len(words):
            raise self.error(f"expects an even slot for 64 bits, got {words.start}")

    def verify_context(self, arch: Arch) -> None:
        body = self.parent_op()
        if body is None or not (is_simt_entry(body) or isinstance(body, SectionSimtOp)):
            raise self.error(f"must stand directly in a pto.section.simt or a function with {SIMT_ENTRY}")
        for other in self._neighbours("prev_op"):
            if isinstance(other, type(self)) and (shared := set(other.words) & set(self.words)):
                raise self.error(f"uses slot {min(shared)} a second time")

    def _neighbours(self, direction: str) -> Iterator[Operation]:
        op: Operation = self
        while (op := getattr(op, direction)) is not None:
            yield op


@irdl_op_definition
class KeepOp(SlotOp):
    """Leave a value for the same thread of the next launch."""

    name = "pto.keep"
    value = operand_def(SCALAR)

    SYNTAX = " $value attr-dict : type(value)"

    def verify_context(self, arch: Arch) -> None:
        super().verify_context(arch)
        last = (KeepOp, ConstantOp, SyncThreadsOp, ReturnOp)
        if not all(isinstance(op, last) for op in self._neighbours("next_op")):
            raise self.error("must come last: only other keeps and pto.syncthreads may follow it")


@irdl_op_definition
class ResumeOp(SlotOp):
    """The value that this thread kept in the launch before."""

    name = "pto.resume"
    value = result_def(SCALAR)

    SYNTAX = "attr-dict : type(value)"
    traits = traits_def(Removable())

    def verify_context(self, arch: Arch) -> None:
        super().verify_context(arch)
        is_first = self.parent is not None and self.parent.prev_block is None
        if not (
            is_first and all(isinstance(op, ResumeOp | ConstantOp) for op in self._neighbours("prev_op"))
        ):
            raise self.error("must come first: only constants and other resumes may precede it")
