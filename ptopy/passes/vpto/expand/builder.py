"""Writes micro-ops, loops and branches, so that a template reads like the code that it makes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from xdsl.dialects import scf
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, Region, SSAValue

from ptopy.diagnostics import CompileError
from ptopy.dialects.pto.pointer_casts import CastPtrOp
from ptopy.dialects.pto.pointers import AddPtrOp
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.attributes import INDEX_TYPE, scalar_type
from ptopy.dialects.utils.editing import erase
from ptopy.dialects.utils.field_checks import check_fields
from ptopy.dialects.utils.fields import FIELDS
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.op import DialectOp
from ptopy.dialects.vpto.scope import VecScopeOp
from ptopy.passes.vpto.expand.numbers import Condition, Number, Scalars
from ptopy.target import Space

D = TypeVar("D", bound=DialectOp)
_I64 = scalar_type("i64")


class Builder(Scalars):
    """`source` is the op that is being expanded."""

    def __init__(self, function: FuncOp) -> None:
        super().__init__(function.body.blocks[0])
        self.arch = arch_of(function)
        self.source: Operation = function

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

    def range(self, stop: Number | int, step: int = 1) -> Iterator[Number]:
        """`for i in b.range(n):` makes a loop from 0, or just its body if there is one trip."""
        stop = self.number(stop)
        if stop.known is not None and stop.known <= step:
            yield from [self.number(0)] * (stop.known > 0)
            return
        end = scf.YieldOp()
        body = Block([end], arg_types=[INDEX_TYPE])
        self.insert(scf.ForOp(self.number(0).value(), stop.value(), self.number(step).value(), [], body))
        with self._before(end):
            yield self.number(body.args[0])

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
    def vector_scope(self) -> Iterator[None]:
        end = scf.YieldOp()  # a scope has no terminator, so this only marks the place
        self.insert(VecScopeOp.create(regions=[Region(Block([end]))]))
        with self._before(end):
            yield
        erase(end)

    @contextmanager
    def _before(self, anchor: Operation) -> Iterator[None]:
        outer, self.anchor = self.anchor, anchor
        yield
        self.anchor = outer
