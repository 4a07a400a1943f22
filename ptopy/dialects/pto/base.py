"""What the op families share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, NamedTuple

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import EffectInstance, MemoryEffect, MemoryEffectKind

from ptopy.dialects.pto.enums import SPACE
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.types import (
    BufferType,
    PartitionTensorViewType,
    PipeType,
    PtrType,
    TensorViewType,
    ViewType,
)
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.constraints import Constraint
from ptopy.dialects.utils.fields import FIELDS
from ptopy.dialects.utils.op import DialectOp
from ptopy.dialects.utils.traits import WRITES_STATE, is_removable
from ptopy.target import Arch, Core, Pipe, Space

TILE = Constraint.of(TileBufType, "a tile_buf")
PTR = Constraint.of(PtrType, "a pointer")
VIEW = Constraint.of(ViewType, "a tensor_view or partition_tensor_view")
TENSOR_VIEW = Constraint.of(TensorViewType, "a tensor_view")
PARTITION_VIEW = Constraint.of(PartitionTensorViewType, "a partition_tensor_view")
PIPE_HANDLE = Constraint.exactly(PipeType())


def pointer_type(type_: Attribute) -> PtrType | None:
    """The pointer that a memref is passed as; None for any other type."""
    if not isinstance(type_, MemRefType) or (dtype := dtype_of(type_.element_type)) is None:
        return None
    space = SPACE.keyword_in(type_.memory_space) or Space.GM
    return PtrType(dtype.name, space)


MEMREF: Constraint[MemRefType] = Constraint(
    "a ranked memref of scalars", lambda type_: pointer_type(type_) is not None
)

Rule = Callable[[Any, Arch], None]


class Reach(NamedTuple):
    """At most `length` bytes, from `offset` units of `unit` bytes after a pointer."""

    offset: SSAValue | None
    unit: int
    length: int


@dataclass(slots=True)
class PipeEffects:
    """Work on one pipe, and the tiles, views and pointers whose memory it reads and writes.

    A `signal` only waits for that memory or hands it over, so it is in order with the work on its pipe.
    """

    pipe: Pipe
    reads: Sequence[SSAValue] = ()
    writes: Sequence[SSAValue] = ()
    signal: bool = False


class HardwareEffects(MemoryEffect):
    """An op's `pipe_effects`, as xDSL asks for them. Flags, FIFOs and handles are state with no value."""

    @classmethod
    def get_effects(cls, op: Operation) -> set[EffectInstance] | None:
        assert isinstance(op, PtoOp)
        work = op.pipe_effects(arch_of(op))
        found = {EffectInstance(MemoryEffectKind.READ, value) for each in work for value in each.reads}
        found |= {EffectInstance(MemoryEffectKind.WRITE, value) for each in work for value in each.writes}
        if not (is_removable(op) or (isinstance(op, TileOp) and any(each.writes for each in work))):
            found.add(WRITES_STATE)
        return found


class PtoOp(DialectOp):
    """`RULES` are checks that ops share (see `rules.py`); they run in order.

    `LINTS` are rules that PTOAS does not have, so breaking one is only a warning, from `pto-lint`.
    """

    RULES: ClassVar[Sequence[Rule]] = ()
    LINTS: ClassVar[Sequence[Rule]] = ()
    ASKS_SUBBLOCK: ClassVar[bool] = False  # the kernel then divides its work among the Vector cores itself
    IS_MICRO: ClassVar[bool] = False  # only the VPTO backend has it
    IS_SIMT: ClassVar[bool] = False  # it belongs to the threads of a Vector core
    SETTLES_CORE: ClassVar[bool] = True  # its `core` counts when a whole function's kind is inferred

    RUNS_ON: ClassVar[Pipe | None] = None
    ONLY_OBSERVES: ClassVar[bool] = False  # a probe, which must not sway any decision about other ops

    traits = traits_def(HardwareEffects())

    def verify_op(self, arch: Arch) -> None:
        for rule in self.RULES:
            rule(self, arch)

    def pipe(self, arch: Arch) -> Pipe | None:
        """The pipe that really executes the op; None if it touches no memory."""
        return self.RUNS_ON

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        """A library macro works on several pipes, and orders that work itself."""
        pipe = self.pipe(arch)
        if pipe is None:
            return ()
        reads: list[SSAValue] = []
        writes: list[SSAValue] = []
        fields = FIELDS[type(self)]
        for field in fields.read:
            reads += field.values(self)
        for field in fields.written:
            writes += field.values(self)
        return (PipeEffects(pipe, reads, writes),)

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        """The flags that its library code uses, which must not be in flight across the op."""
        return ()

    def core(self, arch: Arch) -> Core | None:
        """The only kind of core that can run it, if there is one."""
        pipe = self.pipe(arch)
        return pipe.core if pipe else None

    def view_source(self) -> SSAValue | None:
        """The operand whose memory the result refers to, if the op only makes a view."""
        return None

    def reach(self, most: Callable[[SSAValue], int]) -> Reach | None:
        """How far it goes from its one pointer, if that is known. `most` bounds an unsigned integer."""
        return None

    def inner_accesses(self, pointer: SSAValue, arch: Arch) -> Sequence[tuple[SSAValue, Operation]]:
        """For a region that is one instruction: each op that uses the operand, with its own view of that."""
        return ()

    def signalled_pipes(self) -> tuple[Pipe | None, Pipe | None] | None:
        """For a flag: the pipe whose work it reports and the pipe that it holds, where on this core."""
        return None

    def drained_pipes(self) -> tuple[Pipe, ...]:
        """The pipes that it is a barrier on."""
        return ()

    def uses_one_subblock(self, arch: Arch) -> bool:
        """Whether its Vector code may run on the first Vector core only."""
        return False

    def merges_within(self) -> Operation | None:
        """For a pure op: the op outside which no equal one may stand for it."""
        return None

    def rebound(self) -> SSAValue | None:
        """The operand whose handle it points at other bytes."""
        return None

    def dirties_cache(self) -> bool:
        """Whether it writes GM through the scalar cache, which must then be flushed on return."""
        return False


class TileOp(PtoOp):
    """One library instruction: `ins(...) outs(...)` in the IR.

    `OUTS` and `INS` list operand names; by default they are `dst` and all the others. An operand named
    `tmp` is a scratch tile.
    """

    INS: ClassVar[str] = ""
    OUTS: ClassVar[str] = "dst"
    ATTRIBUTES_INSIDE: ClassVar[bool] = False  # ins(%a {...} : type) instead of a trailing {...}
    RUNS_ON: ClassVar[Pipe | None] = Pipe.V

    KEEPS_DESTINATION: ClassVar[bool] = False  # it writes only part, so the old contents stay live
    FILLS_DESTINATION: ClassVar[bool] = False  # it surely writes every valid element of `dst`
    IN_PLACE: ClassVar[bool] = True  # `dst` may start at the address of an input
    IGNORES_ROWS: ClassVar[bool] = False  # it indexes a tile as one run, so also between a subview's rows
    ACCUMULATES: ClassVar[bool] = False  # the Cube unit keeps it behind an earlier product on a large `dst`
    HAS_OWN_SCRATCH: ClassVar[bool] = False  # without `tmp`, the library uses the last 8 KiB of vec
    PREFERS_OWN_SCRATCH: ClassVar[bool] = False  # the planner leaves it those bytes, and adds no `tmp`

    @classmethod
    @cache
    def syntax(cls) -> str:
        if cls.SYNTAX:
            return cls.SYNTAX
        outs = cls.OUTS.split()
        ins = ", ".join(cls.INS.split() or [f.name for f in FIELDS[cls].operands if f.name not in outs])
        inside, after = ("attr-dict", "") if cls.ATTRIBUTES_INSIDE else ("", "attr-dict")
        syntax = f" ins($({ins}){inside} : type({ins}))"
        if outs:
            syntax += f" outs($({', '.join(outs)}) : type({', '.join(outs)}))"
        return syntax + after + "".join(f"[? -> type({field.name})?]" for field in FIELDS[cls].results)

    def buffers(self) -> list[SSAValue[BufferType]]:
        return [value for value in self.operand_values if isinstance(value.type, BufferType)]

    def core(self, arch: Arch) -> Core | None:
        cores = [
            type_.space.core for value in self.operand_values if isinstance(type_ := value.type, BufferType)
        ]
        return (
            Core.CUBE if Core.CUBE in cores else Core.VECTOR if Core.VECTOR in cores else super().core(arch)
        )

    def keeps_to_valid_rows(self) -> bool:
        """Whether it surely touches no row of a tile beyond the valid ones."""
        return False

    def is_one_instruction(self) -> bool:
        """Whether A2/A3 runs it as one Vector instruction from first byte to last, if its rows are whole."""
        return False

    def window_on(self, value: SSAValue) -> tuple[SSAValue, SSAValue, tuple[int, int]] | None:
        """The row, the column and the shape of all that it touches of this operand, if that is a part."""
        return None

    def has_unit_flag(self) -> bool:
        """Whether the hardware orders it with the other pipe's ops on its acc tile that have one too."""
        return False

    # Scratch tiles and overlap

    @property
    def scratch(self) -> SSAValue[TileBufType] | None:
        return getattr(self, "tmp", None)

    @property
    def accumulated(self) -> SSAValue[TileBufType] | None:
        """The input that must be the same bytes as `dst`, because the NPU adds to `dst` itself."""
        return getattr(self, "acc_in", None) or getattr(self, "c_in", None)

    def covered(self) -> SSAValue | None:
        """The tile that it writes all of, valid or not."""
        return None

    def refuses_overlap(self) -> bool:
        """Whether an overlap that `kept_apart` forbids is an error in the input, and not only a warning."""
        return False

    def outruns(self, source: SSAValue) -> bool:
        """Whether a `dst` at the address of this input overwrites bytes of it that are still to be read."""
        return False

    def scratch_need(self, arch: Arch) -> TileBufType | None:
        """The tile to supply when `tmp` is left out; None if the op does without."""
        return None

    def scratch_reach(self, arch: Arch) -> int:
        """The bytes of a given `tmp` that the library may write, where the verifier accepts fewer."""
        return 0

    def uses_scratch(self, arch: Arch) -> bool:
        """Whether the library touches `tmp`. On A5 it is mostly a placeholder."""
        return not arch.is_a5

    def uses_library_scratch(self, arch: Arch) -> bool:
        """Whether it overwrites the bytes of vec that the library keeps for itself."""
        return self.HAS_OWN_SCRATCH and self.scratch is None and self.scratch_need(arch) is not None

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        """Declare `tmp` with no effect: it is added here where it is used."""
        effects = super().pipe_effects(arch)
        scratch = self.scratch
        if scratch is not None and effects and self.uses_scratch(arch):
            effects[0].writes = [*effects[0].writes, scratch]
        return effects

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        """The pairs of tile operands that must share no byte."""
        scratch = self.scratch
        if scratch is None and self.IN_PLACE:
            return []
        tiles = [
            each for each in self.operand_values if isinstance(each.type, TileBufType) and each is not scratch
        ]
        scratch = scratch if self.uses_scratch(arch) else None
        exclusive = [scratch, None if self.IN_PLACE else getattr(self, "dst", None)]
        return [(one, other) for one in exclusive if one is not None for other in tiles if other is not one]
