"""Writes micro-ops, loops and branches, so that a template reads like the code that it makes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol, TypeVar

from xdsl.dialects import scf
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, Region, SSAValue

from ptopy.diagnostics import CompileError
from ptopy.dialects.pto.flags import SetFlagOp, WaitFlagOp
from ptopy.dialects.pto.pointer_casts import CastPtrOp
from ptopy.dialects.pto.pointers import AddPtrOp
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.attributes import INDEX_TYPE, scalar_type
from ptopy.dialects.utils.editing import append, erase
from ptopy.dialects.utils.field_checks import check_fields
from ptopy.dialects.utils.fields import FIELDS
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.op import DialectOp
from ptopy.dialects.utils.traversal import ops_of
from ptopy.dialects.vpto.control import GetCtrlOp, SBitSet0Op, SetCtrlOp
from ptopy.dialects.vpto.conversions import VCvtOp
from ptopy.dialects.vpto.scope import VecScopeOp
from ptopy.passes.vpto.expand.numbers import Condition, Number, Scalars
from ptopy.target import Pipe, Space
from ptopy.target.words import OVERRIDES_SAT

D = TypeVar("D", bound=DialectOp)
_I64 = scalar_type("i64")


class Carrier(Protocol):
    """Values that a loop hands from trip to trip."""

    @property
    def values(self) -> Sequence[SSAValue]: ...

    def receive(self, values: Sequence[SSAValue]) -> None: ...


class Builder(Scalars):
    """`source` is the op that is being expanded. `is_control_set`: the input writes the control register."""

    def __init__(self, function: FuncOp, is_control_set: bool = False) -> None:
        super().__init__(function.body.blocks[0])
        self.arch = arch_of(function)
        self.source: Operation = function
        self._is_control_set = is_control_set

    def refuse(self, what: str, note: str = "") -> CompileError:
        """An error to raise. `what` completes "has no expansion into micro-ops"."""
        message = " ".join(filter(None, ("has no expansion into micro-ops", what)))
        return op_error(self.source, message, note or "the emitc backend compiles it through the library")

    def emit(self, cls: type[D], **fields: object) -> D:
        """Insert and verify an op. A `Number` or an int may stand for an integer operand."""
        for field in FIELDS[cls].operands:
            given, type_ = fields.get(field.name), field.constraint.only or _I64
            listed = given if isinstance(given, Sequence) else [] if given is None else [given]
            fields[field.name] = [
                self.number(each).value(type_) if isinstance(each, Number | int) else each for each in listed
            ]
        op = self.insert(cls(**fields))
        try:
            check_fields(op)
            op.verify_op(self.arch)
            op.verify_context(self.arch)
        except CompileError as problem:
            raise problem.note(f"'{self.source.name}' expands into that op") from None
        return op

    # Pointers

    def pointer(self, address: Number, dtype: str, space: Space) -> SSAValue:
        return self.emit(CastPtrOp, input=address, result=PtrType(dtype, space)).result

    def address(self, pointer: SSAValue) -> Number:
        return self.number(self.emit(CastPtrOp, input=pointer, result=_I64).result)

    def moved(self, pointer: SSAValue, elements: Number) -> SSAValue:
        return pointer if elements.known == 0 else self.emit(AddPtrOp, ptr=pointer, offset=elements).result

    def retyped(self, pointer: SSAValue, dtype: str) -> SSAValue:
        assert isinstance(pointer.type, PtrType)
        type_ = PtrType(dtype, pointer.type.space)
        return pointer if type_ is pointer.type else self.emit(CastPtrOp, input=pointer, result=type_).result

    # Control flow. Each is a generator, so that a body which surely never runs is not written at all.

    def range(
        self, stop: Number | int, step: int = 1, *, start: Number | int = 0, carried: Carrier | None = None
    ) -> Iterator[Number]:
        """`for i in b.range(n):` makes a loop, or just its body if there is one trip."""
        start, stop = self.number(start), self.number(stop)
        if start.known is not None and stop.known is not None and stop.known - start.known <= step:
            yield from [start] * (stop.known > start.known)
            return
        end, initial = scf.YieldOp(), carried.values if carried else []
        body = Block([end], arg_types=[INDEX_TYPE, *(each.type for each in initial)])
        loop = self.insert(scf.ForOp(start.value(), stop.value(), self.number(step).value(), initial, body))
        if carried:
            carried.receive(body.args[1:])
        with self._before(end):
            yield self.number(body.args[0])
        if carried:
            end.operands = carried.values
            carried.receive(loop.results)

    def when(self, condition: Condition) -> Iterator[None]:
        """`for _ in b.when(condition):` makes a branch."""
        if isinstance(condition, bool):
            yield from [None] * condition
            return
        end = scf.YieldOp()
        self.insert(scf.IfOp(condition, [], Region(Block([end]))))
        with self._before(end):
            yield

    @contextmanager
    def vector_scope(self) -> Iterator[VecScopeOp]:
        with self.inside(VecScopeOp.create(regions=[Region(Block())])) as scope:
            yield scope
        if self._is_control_set and any(op.saturation for op in ops_of(scope, VCvtOp)):
            self._let_conversions_choose(scope)

    def _let_conversions_choose(self, scope: VecScopeOp) -> None:
        """A tile op saturates as it says itself, whatever mode the micro-ops around it have set."""
        with self._before(scope):
            saved = self.emit(GetCtrlOp).result
            self.emit(SetCtrlOp, value=self.emit(SBitSet0Op, word=saved, bit=OVERRIDES_SAT).result)
        self.emit(SetCtrlOp, value=saved)

    @contextmanager
    def inside(self, op: D) -> Iterator[D]:
        """Insert an op whose one block has no terminator, and go on in there."""
        end = scf.YieldOp()  # it only marks the place
        append(self.insert(op).regions[0].block, end)
        with self._before(end):
            yield op
        erase(end)

    @contextmanager
    def between_flags(self, events: Sequence[tuple[Pipe, Pipe, int]]) -> Iterator[None]:
        """A set and its wait for the first event before the body, and for the others after it."""
        self._flags(events[:1])
        yield
        self._flags(events[1:])

    def _flags(self, events: Sequence[tuple[Pipe, Pipe, int]]) -> None:
        for source, target, number in events:
            for cls in (SetFlagOp, WaitFlagOp):
                self.emit(cls, src_pipe=source, dst_pipe=target, event_id=f"EVENT_ID{number}")

    @contextmanager
    def _before(self, anchor: Operation) -> Iterator[None]:
        outer, self.anchor = self.anchor, anchor
        yield
        self.anchor = outer
