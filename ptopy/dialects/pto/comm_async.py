"""Copies and prefetches that a DMA engine outside the core carries out while the kernel goes on."""

from collections.abc import Sequence
from itertools import permutations
from typing import ClassVar

from xdsl.ir import TypeAttribute
from xdsl.irdl import irdl_op_definition, traits_def

from ptopy.dialects.pto.base import PTR, TILE, VIEW, PipeEffects, PtoOp, Rule
from ptopy.dialects.pto.comm import known_extents
from ptopy.dialects.pto.rules import dtypes, in_space, same_dtype, types_of
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.pto.vector.rules import same_shape
from ptopy.dialects.utils.attributes import Interned
from ptopy.dialects.utils.constraints import I1, Constraint
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_prop_def, result_def
from ptopy.dialects.utils.properties import INT32, INT64, unwrap
from ptopy.dialects.utils.traits import Removable
from ptopy.dialects.utils.traversal import defining_op
from ptopy.target import Arch, Core, Pipe, Space

AUTOMATIC_CHANNEL = 2**32 - 1


class AsyncSessionType(Interned, TypeAttribute):
    name = "pto.async_session"


class AsyncEventType(Interned, TypeAttribute):
    name = "pto.async_event"


class PrefetchAsyncContextType(Interned, TypeAttribute):
    name = "pto.prefetch_async_context"


SESSION = Constraint.exactly(AsyncSessionType())
EVENT = Constraint.exactly(AsyncEventType())
CONTEXT = Constraint.exactly(PrefetchAsyncContextType())


def flat(names: str) -> Rule:
    def rule(op: PtoOp, arch: Arch) -> None:
        for name, type_ in types_of(op, names):
            if any(extent != 1 for extent in type_.shape[:-1]):
                raise op.error(f"expects {name} to be one contiguous row, got {shape_text(type_.shape)}")

    return rule


def _session_events(sync_id: int | None) -> list[tuple[Pipe, Pipe, int]]:
    """A5 copies through the scratch tile itself, from MTE2 to MTE3."""
    return [(*pair, sync_id or 0) for pair in permutations((Pipe.S, Pipe.MTE2, Pipe.MTE3), 2)]


@irdl_op_definition
class CommBuildAsyncSessionOp(PtoOp):
    """A session with the DMA engine. It keeps `scratch` for as long as it is used."""

    name = "pto.comm.build_async_session"
    scratch = operand_def(TILE, WRITE)
    workspace = operand_def(PTR)
    session = result_def(SESSION)
    sync_id = opt_prop_def(INT32)
    block_bytes = opt_prop_def(INT64)
    comm_block_offset = opt_prop_def(INT64)
    queue_num = opt_prop_def(INT32)
    channel_group_idx = opt_prop_def(INT64)

    SYNTAX = "($scratch, $workspace : type(scratch, workspace)) attr-dict -> type(session)"
    RUNS_ON = Pipe.S
    RULES = [in_space("scratch", Space.VEC), in_space("workspace", Space.GM), dtypes("workspace", "i8 ui8")]
    LIMITS: ClassVar[dict[str, tuple[int, int]]] = {
        "sync_id": (0, 7),
        "block_bytes": (1, 2**63 - 1),
        "comm_block_offset": (0, 2**63 - 1),
        "queue_num": (1, 2**31 - 1),
        "channel_group_idx": (-1, AUTOMATIC_CHANNEL),
    }

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        for name, (least, most) in self.LIMITS.items():
            if (given := unwrap(getattr(self, name))) is not None and not least <= given <= most:
                raise self.error(f"expects {name} from {least} to {most}, got {given}")

    def core(self, arch: Arch) -> Core:
        return Core.VECTOR

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        """Its users may get the session through a call or a yield, and not know the id."""
        return _session_events(unwrap(self.sync_id))


class EngineOp(PtoOp):
    """The scalar unit talks to the engine, through the scratch tile and one flag of the session.

    A copy's effects count from here, so earlier work on its views finishes first. The kernel itself must wait
    for the event before it touches them again.
    """

    RUNS_ON = Pipe.S

    def _builder(self) -> CommBuildAsyncSessionOp | None:
        maker = defining_op(self.operands[-1])
        return maker if isinstance(maker, CommBuildAsyncSessionOp) else None

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        (effect,) = super().pipe_effects(arch)
        if builder := self._builder():
            effect.writes = [*effect.writes, builder.scratch]
        return (effect,)

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        return _session_events(unwrap(builder.sync_id) if (builder := self._builder()) else 0)


class AsyncCopy(EngineOp):
    dst = operand_def(VIEW, WRITE)
    src = operand_def(VIEW, READ)
    session = operand_def(SESSION)
    event = result_def(EVENT)

    SYNTAX = "($dst, $src, $session : type(dst, src, session)) attr-dict -> type(event)"
    RULES = [known_extents("dst src"), flat("dst src"), same_shape("dst src"), same_dtype("dst src")]


@irdl_op_definition
class CommTPutAsyncOp(AsyncCopy):
    """Start a copy from local GM to remote GM."""

    name = "pto.comm.tput_async"


@irdl_op_definition
class CommTGetAsyncOp(AsyncCopy):
    """Start a copy from remote GM to local GM."""

    name = "pto.comm.tget_async"


class EventQuery(EngineOp):
    event = operand_def(EVENT)
    session = operand_def(SESSION)
    completed = result_def(I1)

    SYNTAX = "($event, $session : type(event, session)) attr-dict -> type(completed)"


@irdl_op_definition
class CommWaitAsyncEventOp(EventQuery):
    """Stop the core until an asynchronous copy ends, and tell whether it did."""

    name = "pto.comm.wait_async_event"


@irdl_op_definition
class CommTestAsyncEventOp(EventQuery):
    """Whether an asynchronous copy has ended."""

    name = "pto.comm.test_async_event"


@irdl_op_definition
class MakePrefetchAsyncContextOp(PtoOp):
    """The state of `tprefetch_async`, over a workspace in GM."""

    name = "pto.make_prefetch_async_context"
    workspace = operand_def(PTR)
    ctx = result_def(CONTEXT)

    SYNTAX = "($workspace : type(workspace)) attr-dict -> type(ctx)"
    RULES = [in_space("workspace", Space.GM), dtypes("workspace", "i8 ui8")]
    traits = traits_def(Removable())


@irdl_op_definition
class GetPrefetchAsyncSessionOp(PtoOp):
    """The session that a context's prefetches run in, to wait for their events."""

    name = "pto.get_prefetch_async_session"
    ctx = operand_def(CONTEXT)
    session = result_def(SESSION)

    SYNTAX = " $ctx attr-dict : type(ctx) -> type(session)"
    traits = traits_def(Removable())


@irdl_op_definition
class TPrefetchAsyncOp(EngineOp):
    """Start to bring a contiguous view into the L2 cache."""

    name = "pto.tprefetch_async"
    src = operand_def(VIEW)
    ctx = operand_def(CONTEXT)
    event = result_def(EVENT)

    SYNTAX = "($src, $ctx : type(src, ctx)) attr-dict -> type(event)"
    RULES = [known_extents("src"), flat("src")]
