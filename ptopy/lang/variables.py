"""Run-time numbers that a loop or a branch may change, and `while` on the device."""

from __future__ import annotations

from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

from xdsl.dialects import memref
from xdsl.dialects.scf import ConditionOp, WhileOp
from xdsl.ir import Block, Region

from ptopy.dialects.utils.attributes import scalar_type
from ptopy.lang import scalars
from ptopy.lang.control import end_region, start_region
from ptopy.lang.places import Place, described, mistake, user_frames
from ptopy.lang.python_state import PythonState, while_statement_at
from ptopy.lang.scalars import CONDITION, Number, Scalar, Term
from ptopy.lang.tracer import METHODS, DeviceValue, Scope, add, scope, tracer


def _in_place(method: Callable[..., Any]) -> Any:
    def update(self: var, other: object) -> Any:
        if (result := method(self, other)) is NotImplemented:
            raise mistake(f"a pto.var holds a number, so it cannot take {described(other)}")
        self[...] = result
        return self

    return update


class var(Scalar):
    """A run-time integer, float or condition that changes in place: `count += 1`, or `count[...] = 0`.

    Its first value settles its kind. It is traced as memory, which `promotion.py` turns into values.
    """

    def __init__(self, value: Number) -> None:
        DeviceValue.__init__(self)
        self.kind, self.noun = scalars.kind_of(scalars.number(value)), "variable"
        self._cell = add(memref.AllocaOp.get(scalar_type(self.kind), shape=()), checked=False).memref
        self._read: Scalar | None = None
        self[...] = value

    def _check_home(self) -> None:
        self.check_in_scope()
        if tracer().scope.body is not self.scope.body:
            raise mistake("this pto.var belongs to the caller", "pass its value as an argument")

    def now(self) -> Scalar:
        """Reads share a term until it may have changed, so `x[i : i + 64]` is known to have 64 elements."""
        self._check_home()
        read = self._read
        if read is None or not read.scope.is_open or tracer().scope.loops_within(read.scope):
            read = self._read = scalars.wrap(add(memref.LoadOp.get(self._cell, ()), checked=False).res)
        return read

    @property
    def terms(self) -> dict[Term, int]:  # type: ignore[override]
        return self.now().terms

    def __setitem__(self, subscript: object, value: object) -> None:
        if subscript is not ...:
            raise mistake(f"a pto.var has no axes, so it takes [...] alone, got {described(subscript)}")
        self._check_home()
        if self.kind == scalars.INTEGER and scalars.kind_of(scalars.number(value)) == scalars.FLOAT:
            raise mistake("this pto.var holds an integer", "for a float, start it as in pto.var(0.0)")
        stored = scalars.as_type(scalars.condition(value) if self.kind == CONDITION else value, self.kind)
        add(memref.StoreOp.get(stored, self._cell, ()), checked=False)
        self._read = None

    __iadd__, __isub__ = _in_place(Scalar.__add__), _in_place(Scalar.__sub__)
    __imul__, __itruediv__ = _in_place(Scalar.__mul__), _in_place(Scalar.__truediv__)
    __ifloordiv__, __imod__ = _in_place(Scalar.__floordiv__), _in_place(Scalar.__mod__)
    __iand__, __ior__, __ixor__ = map(_in_place, (Scalar.__and__, Scalar.__or__, Scalar.__xor__))
    __ilshift__, __irshift__ = _in_place(Scalar.__lshift__), _in_place(Scalar.__rshift__)


class _While(NamedTuple):
    statement: tuple[FrameType, int, int]
    goes_on: var
    state: PythonState


def _truth(given: Scalar) -> bool:
    """Python asks twice: before the body of a `while`, which opens the loop, and after, which ends it."""
    frame = next(user_frames())
    if (place := while_statement_at(frame)) is None:
        return DeviceValue.__bool__(given)
    test = scalars.number(given) if given.kind == CONDITION else given != 0
    inside, statement = tracer().scope, (frame, place.line, place.column)
    loop: _While | None = inside.known.get(_While)
    if loop is None or loop.statement != statement:
        goes_on, state = var(test), PythonState("loop", place)
        _open_while(goes_on, place).known[_While] = _While(statement, goes_on, state)
        return True
    loop.goes_on[...] = test
    end_region(inside)
    loop.state.check()
    return False


def _open_while(goes_on: var, place: Place) -> Scope:
    head, body = Block(), Block()
    add(WhileOp((), (), Region(head), Region(body)), place)
    with scope("loop", head):
        add(ConditionOp(goes_on.now().ir()), place, checked=False)
    inside = start_region("loop", body)
    inside.may_be_skipped, inside.place = True, place
    return inside


METHODS.update(truth=_truth)
