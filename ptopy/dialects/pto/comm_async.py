"""Copies and prefetches that a DMA engine outside the core carries out while the kernel goes on."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations
from typing import TYPE_CHECKING, ClassVar

from xdsl.ir import TypeAttribute

from ptopy.dialects.constraints import I1
from ptopy.dialects.pto.base import PTR, TILE, VIEW, PtoOp, Rule
from ptopy.dialects.pto.comm import known_extents
from ptopy.dialects.pto.rules import dtypes, in_space, same_dtype, types_of
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.pto.vector.rules import same_shape
from ptopy.ir import (
    INT32,
    INT64,
    READ,
    WRITE,
    Constraint,
    Interned,
    Op,
    Operand,
    OptionalProp,
    Phase,
    Result,
    defining_op,
)
from ptopy.target import Arch, Core, Pipe, Space

if TYPE_CHECKING:
    from xdsl.parser import AttrParser

AUTOMATIC_CHANNEL = 2**32 - 1


class _HandleType(Interned, TypeAttribute):
    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[()]:
        return ()


class AsyncSessionType(_HandleType):
    name = "pto.async_session"


class AsyncEventType(_HandleType):
    name = "pto.async_event"


class PrefetchContextType(_HandleType):
    name = "pto.prefetch_async_context"


SESSION = Constraint.exactly(AsyncSessionType())
EVENT = Constraint.exactly(AsyncEventType())
CONTEXT = Constraint.exactly(PrefetchContextType())


def flat(names: str) -> Rule:
    def rule(op: Op, arch: Arch) -> None:
        for name, type_ in types_of(op, names):
            if any(extent != 1 for extent in type_.shape[:-1]):
                raise op.error(f"expects {name} to be one contiguous row, got {shape_text(type_.shape)}")

    return rule


def _session_events(sync_id: int | None) -> list[tuple[Pipe, Pipe, int]]:
    """A5 copies through the scratch tile itself, from MTE2 to MTE3."""
    return [(*pair, sync_id or 0) for pair in permutations((Pipe.S, Pipe.MTE2, Pipe.MTE3), 2)]


class BuildAsyncSession(PtoOp):
    """A session with the DMA engine. It keeps `scratch` for as long as it is used."""

    name = "pto.comm.build_async_session"
    scratch = Operand(TILE, WRITE)
    workspace = Operand(PTR)
    session = Result(SESSION)
    sync_id = OptionalProp(INT32)
    block_bytes = OptionalProp(INT64)
    comm_block_offset = OptionalProp(INT64)
    queue_num = OptionalProp(INT32)
    channel_group_idx = OptionalProp(INT64)

    syntax = "($scratch, $workspace : type(scratch, workspace)) attr-dict -> type(session)"
    runs_on = Pipe.S
    rules = [in_space("scratch", Space.VEC), in_space("workspace", Space.GM), dtypes("workspace", "i8 ui8")]
    limits: ClassVar[dict[str, tuple[int, int]]] = {
        "sync_id": (0, 7),
        "block_bytes": (1, 2**63 - 1),
        "comm_block_offset": (0, 2**63 - 1),
        "queue_num": (1, 2**31 - 1),
        "channel_group_idx": (-1, AUTOMATIC_CHANNEL),
    }

    def check(self, arch: Arch) -> None:
        super().check(arch)
        for name, (least, most) in self.limits.items():
            if (given := getattr(self, name)) is not None and not least <= given <= most:
                raise self.error(f"expects {name} from {least} to {most}, got {given}")

    def core(self, arch: Arch) -> Core:
        return Core.VECTOR

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        """Its users may get the session through a call or a yield, and not know the id."""
        return _session_events(self.sync_id)


class EngineOp(PtoOp):
    """The scalar unit talks to the engine, through the scratch tile and one flag of the session.

    A copy's effects count from here, so earlier work on its views finishes first. The kernel itself must wait
    for the event before it touches them again.
    """

    runs_on = Pipe.S

    def _builder(self) -> BuildAsyncSession | None:
        maker = defining_op(self.inputs[-1])
        return maker if isinstance(maker, BuildAsyncSession) else None

    def phases(self, arch: Arch) -> Sequence[Phase]:
        (phase,) = super().phases(arch)
        if builder := self._builder():
            phase.writes = [*phase.writes, builder.scratch]
        return (phase,)

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        return _session_events(builder.sync_id if (builder := self._builder()) else 0)


class AsyncCopy(EngineOp):
    dst = Operand(VIEW, WRITE)
    src = Operand(VIEW, READ)
    session = Operand(SESSION)
    event = Result(EVENT)

    syntax = "($dst, $src, $session : type(dst, src, session)) attr-dict -> type(event)"
    rules = [known_extents("dst src"), flat("dst src"), same_shape("dst src"), same_dtype("dst src")]


class TPutAsync(AsyncCopy):
    """Start a copy from local GM to remote GM."""

    name = "pto.comm.tput_async"


class TGetAsync(AsyncCopy):
    """Start a copy from remote GM to local GM."""

    name = "pto.comm.tget_async"


class EventQuery(EngineOp):
    event = Operand(EVENT)
    session = Operand(SESSION)
    completed = Result(I1)

    syntax = "($event, $session : type(event, session)) attr-dict -> type(completed)"


class WaitAsyncEvent(EventQuery):
    """Stop the core until an asynchronous copy ends, and tell whether it did."""

    name = "pto.comm.wait_async_event"


class TestAsyncEvent(EventQuery):
    """Whether an asynchronous copy has ended."""

    name = "pto.comm.test_async_event"


class MakePrefetchAsyncContext(PtoOp):
    """The state of `tprefetch_async`, over a workspace in GM."""

    name = "pto.make_prefetch_async_context"
    workspace = Operand(PTR)
    ctx = Result(CONTEXT)

    syntax = "($workspace : type(workspace)) attr-dict -> type(ctx)"
    rules = [in_space("workspace", Space.GM), dtypes("workspace", "i8 ui8")]
    removable = True


class GetPrefetchAsyncSession(PtoOp):
    """The session that a context's prefetches run in, to wait for their events."""

    name = "pto.get_prefetch_async_session"
    ctx = Operand(CONTEXT)
    session = Result(SESSION)

    syntax = " $ctx attr-dict : type(ctx) -> type(session)"
    removable = True


class TPrefetchAsync(EngineOp):
    """Start to bring a contiguous view into the L2 cache."""

    name = "pto.tprefetch_async"
    src = Operand(VIEW)
    ctx = Operand(CONTEXT)
    event = Result(EVENT)

    syntax = "($src, $ctx : type(src, ctx)) attr-dict -> type(event)"
    rules = [known_extents("src"), flat("src")]
