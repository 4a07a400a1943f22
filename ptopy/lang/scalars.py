"""Run-time numbers: 64-bit integers, f32 floats and conditions.

An integer is kept as a constant plus multiples of terms, each with bounds. That is how `x[i : i + 64]`
is known to have at most 64 elements, and to need no clipping where `i` cannot reach the end.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import numpy as np
from xdsl.dialects import arith
from xdsl.dialects.builtin import UnrealizedConversionCastOp
from xdsl.ir import Attribute, Operation, SSAValue

from ptopy.dialects.arith_extras import IndexCastUIOp
from ptopy.dialects.scalars import FLOAT_PREDICATES, INTEGER_PREDICATES
from ptopy.dialects.utils.properties import INT64
from ptopy.lang.formulas import Formula, applied
from ptopy.lang.places import described, here, mistake
from ptopy.lang.tracer import METHODS, DeviceValue, Scope, Value, constant, emit_scalar, tracer
from ptopy.sim.dtypes import numpy_dtype
from ptopy.target import DTYPES

INTEGER, FLOAT, CONDITION = "index", "f32", "i1"

Bounds = tuple[float, float]
UNBOUNDED: Bounds = (-math.inf, math.inf)

_NOUNS = {INTEGER: "integer", FLOAT: "float", CONDITION: "condition"}
_PYTHON_OPERATORS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
_PYTHON_OPERATORS |= {"eq": operator.eq, "ne": operator.ne}
_SYMBOLS: dict[type[Operation], str] = {  # of the ops that a host can repeat
    arith.MuliOp: "*",
    arith.SubiOp: "-",
    arith.DivSIOp: "//",
    arith.FloorDivSIOp: "//",
    arith.RemSIOp: "%",
    arith.MinSIOp: "min",
    arith.MaxSIOp: "max",
}


class Term:
    """What sums cannot see into. It is built where it is first needed, and is a multiple of `step`."""

    def __init__(self, build: Callable[[], SSAValue], bounds: Bounds = UNBOUNDED, step: int = 1) -> None:
        self.build = build
        self.widest = bounds
        self.step = step
        self.compares: tuple[str, Any] | None = None  # a condition's predicate, of this integer with 0
        self.sweeps: Scope | None = None  # where it takes both its bounds, whatever other such terms are
        self.limits: list[tuple[int, Integer]] = []  # pairs (n, limit) with n * term <= limit
        self.formula: int | Formula | None = None  # how the host works it out

    @property
    def bounds(self) -> Bounds:
        """Those of the current branch, which may be narrower."""
        low, high = tracer().scope.find(self) or self.widest
        return -_down_to(-low, self.step), _down_to(high, self.step)


def _down_to(bound: float, step: int) -> float:
    return bound if math.isinf(bound) else bound // step * step


def _built_once(key: object, build: Callable[[], SSAValue]) -> SSAValue:
    scope = tracer().scope
    found: SSAValue | None = scope.find((scope.body, key))
    if found is None:
        found = scope.known[scope.body, key] = build()
    return found


def _binary(function: Callable[[Number, Number], Any]) -> tuple[Any, Any]:
    """A method and its reflection. Both leave a tile on the other side to the tile."""

    def forward(self: Scalar, other: object) -> Number:
        return function(self.now(), number(other)) if is_number(other) else NotImplemented

    def reflected(self: Scalar, other: object) -> Number:
        return function(number(other), self.now()) if is_number(other) else NotImplemented

    return forward, reflected


class Scalar(DeviceValue):
    """A number that is known only when the kernel runs. Its operators mean what Python's do."""

    offset = 0

    def __init__(self, terms: Mapping[Term, int], offset: int = 0, kind: str = INTEGER) -> None:
        super().__init__()
        self.terms = {term: factor for term, factor in terms.items() if factor}
        self.offset = offset
        self.kind = kind
        self.noun = _NOUNS[kind]

    def now(self) -> Scalar:
        """A scalar that keeps the value that this one has now."""
        return self

    def ir(self) -> SSAValue:
        self.check_in_scope()
        return _built_once(key_of(self), self._sum)

    def __bool__(self) -> bool:
        return bool(METHODS["truth"](self))

    def _sum(self) -> SSAValue:
        def step(cls: type[Operation], lhs: SSAValue, rhs: SSAValue) -> SSAValue:
            return _built_once((cls, lhs, rhs), lambda: emit_scalar(cls, (lhs, rhs), self.kind, self.place))

        starts_negative = next(iter(self.terms.values()), -1) < 0
        total = constant(self.offset, self.kind) if starts_negative else None
        for term, factor in self.terms.items():
            part = _built_once(term, term.build)
            part = part if abs(factor) == 1 else step(arith.MuliOp, part, constant(abs(factor)))
            total = part if total is None else step(arith.AddiOp if factor > 0 else arith.SubiOp, total, part)
        assert total is not None
        return (
            total if starts_negative or not self.offset else step(arith.AddiOp, total, constant(self.offset))
        )

    __add__, __radd__ = _binary(lambda a, b: _plus(a, b, 1))
    __sub__, __rsub__ = _binary(lambda a, b: _plus(a, b, -1))
    __mul__, __rmul__ = _binary(lambda a, b: _times(a, b))
    __truediv__, __rtruediv__ = _binary(lambda a, b: _of_floats(arith.DivfOp, a, b))
    __floordiv__, __rfloordiv__ = _binary(lambda a, b: _quotient(a, b))
    __mod__, __rmod__ = _binary(lambda a, b: _remainder(a, b))
    __divmod__, __rdivmod__ = _binary(lambda a, b: (a // b, a % b))
    __and__, __rand__ = _binary(lambda a, b: _bitwise(arith.AndIOp, a, b))
    __or__, __ror__ = _binary(lambda a, b: _bitwise(arith.OrIOp, a, b))
    __xor__, __rxor__ = _binary(lambda a, b: _bitwise(arith.XOrIOp, a, b))
    __lshift__, __rlshift__ = _binary(lambda a, b: _bitwise(arith.ShLIOp, integer(a), integer(b)))
    __rshift__, __rrshift__ = _binary(lambda a, b: _bitwise(arith.ShRSIOp, integer(a), integer(b)))
    __lt__, __gt__ = _binary(lambda a, b: compare("lt", a, b))
    __le__, __ge__ = _binary(lambda a, b: compare("le", a, b))
    __eq__ = _binary(lambda a, b: compare("eq", a, b))[0]
    __ne__ = _binary(lambda a, b: compare("ne", a, b))[0]

    def __hash__(self) -> NoReturn:  # `in` and a dictionary would else answer without asking `==`
        self._has_no_number()

    def __neg__(self) -> Any:
        return self * -1

    def __abs__(self) -> Any:
        return extreme("max", self.now(), -self)

    def __invert__(self) -> Any:
        return self ^ True if self.kind == CONDITION else -1 - integer(self)

    def __repr__(self) -> str:
        return f"a run-time {self.noun}"


Integer = int | Scalar
Number = int | float | Scalar


def is_number(given: object) -> bool:
    return isinstance(given, Scalar | int | float | np.integer | np.floating | np.bool_)


def number(given: object) -> Any:
    """A Python number or a scalar that is in scope."""
    if not is_number(given):
        raise mistake(f"expected a number, got {described(given)}")
    if isinstance(given, Scalar):
        given.check_in_scope()
        return given.now()
    return given.item() if isinstance(given, np.generic) else given


def kind_of(given: object) -> str:
    if isinstance(given, Scalar):
        return given.kind
    return CONDITION if isinstance(given, bool) else INTEGER if isinstance(given, int) else FLOAT


def integer(given: object, what: str = "an integer") -> Any:
    if not is_number(given) or kind_of(found := number(given)) != INTEGER:
        raise mistake(f"expected {what}, got {described(given)}")
    return found.offset if isinstance(found, Scalar) and not found.terms else found


def condition(given: object) -> Any:
    if not is_number(given) or kind_of(found := number(given)) != CONDITION:
        raise mistake(f"expected a condition such as i < n, got {described(given)}")
    return found


def static_size(given: object, what: str) -> int:
    if isinstance(given, bool) or not isinstance(given, int | np.integer) or given < 1:
        raise mistake(f"expected {what} to be a positive Python integer, got {described(given)}")
    return int(given)


def _parts(given: Any) -> tuple[Mapping[Term, int], int]:
    return (given.terms, given.offset) if isinstance(given, Scalar) else ({}, given)


def key_of(given: object) -> object:
    """Equal for numbers that are certainly equal."""
    terms, offset = _parts(given)
    return frozenset(terms.items()), repr(offset)


def same(one: Any, other: Any) -> bool:
    return key_of(one) == key_of(other) or bounds_of(one - other) == (0, 0)


def bounds_of(given: object) -> Bounds:
    terms, low = _parts(given)
    high = low
    for term, factor in terms.items():
        least, most = sorted(bound * factor for bound in term.bounds)
        low, high = low + least, high + most  # type: ignore[assignment]
    if len(terms) > 1:
        offset = _parts(given)[1]
        return max(low, offset + _least(terms, 1)), min(high, offset - _least(terms, -1))
    return low, high


def _least(terms: Mapping[Term, int], sign: int) -> float:
    found = tracer().scope.find(frozenset((term, sign * factor) for term, factor in terms.items()))
    return -math.inf if found is None else found


def learn_order(smaller: Integer, larger: Integer) -> None:
    """For the rest of this scope, `smaller <= larger`. So `i < ceildiv(n, 64)` gives `64 * i < n` too."""
    terms, offset = _parts(larger - smaller)
    if len(terms) > 1:
        tracer().scope.known[frozenset(terms.items())] = max(-offset, _least(terms, 1))
    for term, factor in _parts(larger)[0].items():
        for scale, limit in term.limits if factor > 0 else ():
            rest = larger - Scalar({term: factor})
            learn_order(smaller * scale, rest * scale + limit * factor)


def formula_of(given: Integer) -> int | Formula | None:
    """None if only the device can work it out."""
    terms, offset = _parts(given)
    total: int | Formula = 0
    for term, factor in terms.items():
        if term.formula is None:
            return None
        total = applied("+", total, applied("*", factor, term.formula))
    return applied("+", total, offset)


def _limited(given: Scalar, *limits: tuple[int, Integer]) -> Scalar:
    (term,) = given.terms
    term.limits = term.limits or list(limits)
    return given


def mark_sweep(index: Integer, scope: Scope) -> None:
    for term in _parts(index)[0]:
        term.sweeps = scope


def reaches_bounds(given: object) -> bool:
    """Whether it is certain to take both its bounds here, as a sum of loop and grid indices does."""
    return all(term.sweeps and tracer().scope.always_runs_in(term.sweeps) for term in _parts(given)[0])


def step_of(given: Number) -> int:
    """The largest number that is known to divide it; 0 for 0."""
    terms, offset = _parts(given)
    return math.gcd(offset, *(term.step * factor for term, factor in terms.items()))


def wrap(ssa: SSAValue, bounds: Bounds = UNBOUNDED, step: int = 1) -> Scalar:
    """A scalar for an SSA value of any number type, which is widened to index or f32."""
    held, name = Value(ssa), str(ssa.type)
    kind = FLOAT if DTYPES[name].is_float else CONDITION if name == CONDITION else INTEGER
    return Scalar({Term(lambda: _converted(held.ir(), name, kind), bounds, step): 1}, kind=kind)


def _converted(ssa: SSAValue, source: str, target: str) -> SSAValue:
    def cast(cls: type[Operation], value: SSAValue, to: str) -> SSAValue:
        return emit_scalar(cls, [value], to)

    was, wanted = DTYPES[source], DTYPES[target]
    if source == target:
        return ssa
    if was.unsigned:
        return cast(IndexCastUIOp, cast(UnrealizedConversionCastOp, ssa, source[1:]), target)
    if wanted.unsigned:
        return cast(UnrealizedConversionCastOp, _converted(ssa, source, target[1:]), target)
    if was.is_float:
        return cast(arith.ExtFOp if target == FLOAT else arith.TruncFOp, ssa, target)
    if wanted.is_float:
        return cast(arith.SIToFPOp, cast(arith.IndexCastOp, ssa, "i64"), target)
    return cast(arith.IndexCastOp, ssa, target)


def as_type(given: object, dtype: str) -> SSAValue:
    """The SSA value of a number as an element of this type. A float does not become an integer."""
    given, wanted = number(given), DTYPES[dtype]
    if kind_of(given) == FLOAT and not wanted.is_float:
        raise mistake(f"expected an integer for {dtype}, got {described(given)}")
    if isinstance(given, Scalar):
        given = given if dtype == CONDITION else _countable(given)
        return _converted(given.ir(), given.kind, dtype)
    if wanted.is_float:
        with np.errstate(over="ignore"):
            rounded = float(np.float64(given).astype(numpy_dtype(dtype)))
        fits, given = (
            math.isfinite(rounded) or not math.isfinite(given),
            rounded if math.isfinite(rounded) else given,
        )
    else:
        fits = dtype == CONDITION or (limits := np.iinfo(numpy_dtype(dtype))).min <= given <= limits.max
    if not fits:
        raise mistake(f"{given} does not fit in {dtype}")
    if wanted.unsigned:
        return _converted(constant(given, dtype[1:]), dtype[1:], dtype)
    return constant(given, dtype)


def derived(
    cls: type[Operation],
    kind: str,
    operands: list[tuple[Any, str]],
    bounds: Bounds = UNBOUNDED,
    step: int = 1,
    **fields: Attribute,
) -> Scalar:
    """The result of a pure op on numbers, each with the type that it takes. Equal results share a term."""
    scope, place = tracer().scope, here()
    key = (cls, *fields.values(), *(key_of(each) for each, _ in operands))
    if (term := scope.find(key)) is None:

        def build() -> SSAValue:
            values = [as_type(*operand) for operand in operands]
            return emit_scalar(cls, values, kind, place, **fields)

        term = scope.known[key] = Term(build, bounds, step)
        if cls in _SYMBOLS:
            lhs, rhs = (formula_of(each) for each, _ in operands)
            term.formula = None if lhs is None or rhs is None else applied(_SYMBOLS[cls], lhs, rhs)
    return Scalar({term: 1}, kind=kind)


def _countable(given: Any) -> Any:
    """A condition counts as 0 or 1."""
    return select(given, 1, 0) if kind_of(given) == CONDITION else given


def _linear(terms: Mapping[Term, int], offset: int) -> Integer:
    return Scalar(terms, offset) if any(terms.values()) else offset


def _of_floats(cls: type[Operation], lhs: object, rhs: object) -> Scalar:
    return derived(cls, FLOAT, [(lhs, FLOAT), (rhs, FLOAT)])


def _of_integers(
    cls: type[Operation], lhs: Integer, rhs: Integer, bounds: Bounds = UNBOUNDED, step: int = 1
) -> Scalar:
    return derived(cls, INTEGER, [(lhs, INTEGER), (rhs, INTEGER)], bounds, step)


def _has_float(*numbers: object) -> bool:
    return FLOAT in map(kind_of, numbers)


def _plus(lhs: object, rhs: object, sign: int) -> Number:
    if _has_float(lhs, rhs):
        return _of_floats(arith.AddfOp if sign > 0 else arith.SubfOp, lhs, rhs)
    (terms, offset), (others, more) = _parts(_countable(lhs)), _parts(_countable(rhs))
    changed = {term: terms.get(term, 0) + sign * factor for term, factor in others.items()}
    return _linear({**terms, **changed}, offset + sign * more)


def _times(lhs: object, rhs: object) -> Number:
    if _has_float(lhs, rhs):
        return _of_floats(arith.MulfOp, lhs, rhs)
    lhs, rhs = sorted((integer(_countable(each)) for each in (lhs, rhs)), key=lambda n: isinstance(n, int))
    if isinstance(rhs, int):
        terms, offset = _parts(lhs)
        return _linear({term: factor * rhs for term, factor in terms.items()}, offset * rhs)
    corners = [a * b if a and b else 0 for a in bounds_of(lhs) for b in bounds_of(rhs)]
    return _of_integers(arith.MuliOp, lhs, rhs, (min(corners), max(corners)), step_of(lhs) * step_of(rhs))


def _division_operands(lhs: Number, rhs: Number) -> tuple[Integer, Integer]:
    lhs, rhs = (integer(each, "integers for // and %") for each in (lhs, rhs))
    if bounds_of(rhs) == (0, 0):
        raise mistake("this divides by zero")
    return lhs, rhs


def _quotient(lhs: Number, rhs: Number) -> Any:
    lhs, rhs = _division_operands(lhs, rhs)
    (terms, offset), (low, high) = _parts(lhs), bounds_of(lhs)
    if not isinstance(rhs, int) and low >= 0 and bounds_of(rhs)[0] > 0:
        return _of_integers(arith.DivSIOp, lhs, rhs, (0, high))
    if not isinstance(rhs, int) or rhs < 0:
        return _of_integers(arith.FloorDivSIOp, lhs, rhs)
    if not any(factor % rhs for factor in terms.values()):
        return _linear({term: factor // rhs for term, factor in terms.items()}, offset // rhs)
    least, most = (bound if math.isinf(bound) else bound // rhs for bound in (low, high))
    if least == most:
        return least
    made = _of_integers(arith.DivSIOp if low >= 0 else arith.FloorDivSIOp, lhs, rhs, (least, most))
    return _limited(made, (rhs, lhs))


def _remainder(lhs: Any, rhs: Any) -> Any:
    lhs, rhs = _division_operands(lhs, rhs)
    if not isinstance(rhs, int) and bounds_of(lhs)[0] >= 0 and bounds_of(rhs)[0] > 0:
        return _of_integers(arith.RemSIOp, lhs, rhs, (0, min(bounds_of(lhs)[1], bounds_of(rhs)[1] - 1)))
    if not isinstance(rhs, int) or rhs < 0 or isinstance(whole := _quotient(lhs, rhs), int):
        return lhs - lhs // rhs * rhs
    if not any(term.step * factor % rhs for term, factor in lhs.terms.items()):
        return lhs.offset % rhs
    bounds, step = (0, rhs - 1), math.gcd(step_of(lhs), rhs)
    if bounds_of(lhs)[0] >= 0:
        return _of_integers(arith.RemSIOp, lhs, rhs, bounds, step)
    return _of_integers(arith.SubiOp, lhs, whole * rhs, bounds, step)


def _bitwise(cls: type[Operation], lhs: Any, rhs: Any) -> Integer:
    if kind_of(lhs) == kind_of(rhs) == CONDITION:
        for known, other in ((truth_of(lhs), rhs), (truth_of(rhs), lhs)):
            if known is not None and cls is not arith.XOrIOp:
                kept = other if known == (cls is arith.AndIOp) else known
                return kept if isinstance(kept, Scalar) else Scalar({}, int(kept), CONDITION)
        return derived(cls, CONDITION, [(lhs, CONDITION), (rhs, CONDITION)], (0, 1))
    wanted = "two conditions or two integers; comparisons need parentheses, as in (i < n) & (j < n)"
    return _of_integers(cls, integer(lhs, wanted), integer(rhs, wanted))


def compare(predicate: str, lhs: object, rhs: object) -> Scalar:
    if _has_float(lhs, rhs):
        code = FLOAT_PREDICATES.index("une" if predicate == "ne" else f"o{predicate}")
        return derived(
            arith.CmpfOp, CONDITION, [(lhs, FLOAT), (rhs, FLOAT)], (0, 1), predicate=INT64.wrap(code)
        )
    lhs, rhs = _countable(lhs), _countable(rhs)
    low, high = bounds_of(difference := lhs - rhs)
    answers = {_PYTHON_OPERATORS[predicate](each, 0) for each in (low, high, min(max(0, low), high))}
    if len(answers) == 1:
        return Scalar({}, int(answers.pop()), CONDITION)
    code = INTEGER_PREDICATES.index(predicate if predicate in ("eq", "ne") else f"s{predicate}")
    made = derived(
        arith.CmpiOp, CONDITION, [(lhs, INTEGER), (rhs, INTEGER)], (0, 1), predicate=INT64.wrap(code)
    )
    next(iter(made.terms)).compares = predicate, difference
    return made


def truth_of(given: Number) -> bool | None:
    """The value of a condition, if the bounds settle it."""
    terms, offset = _parts(given)
    return None if terms else bool(offset)


def assume(given: Number, holds: bool) -> None:
    """Narrow the bounds for the rest of this scope, where a comparison has only one unknown."""
    compared = next((term.compares for term in _parts(given)[0]), None)
    if compared is None or len(compared[1].terms) != 1:
        return
    predicate, difference = compared
    ((term, factor),) = difference.terms.items()
    negations = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "eq": "ne", "ne": "eq"}
    predicate = predicate if holds else negations[predicate]
    low, high = term.bounds
    # Each limit says that sign * difference <= most.
    limits = {"lt": [(1, -1)], "le": [(1, 0)], "gt": [(-1, -1)], "ge": [(-1, 0)], "eq": [(1, 0), (-1, 0)]}
    for sign, most in limits.get(predicate, []):
        room = (most - sign * difference.offset) // abs(factor)
        low, high = (low, min(high, room)) if sign * factor > 0 else (max(low, -room), high)
    tracer().scope.known[term] = low, high


def select(test: Integer, then: Number, otherwise: Number) -> Number:
    if (known := truth_of(test)) is not None:
        return then if known else otherwise
    kinds = {kind_of(then), kind_of(otherwise)}
    kind = FLOAT if FLOAT in kinds else INTEGER if INTEGER in kinds else CONDITION
    operands = [(test, CONDITION), (then, kind), (otherwise, kind)]
    if kinds != {INTEGER}:
        return derived(arith.SelectOp, kind, operands)
    lows, highs = zip(bounds_of(then), bounds_of(otherwise), strict=True)
    step = math.gcd(step_of(then), step_of(otherwise)) or 1
    return derived(arith.SelectOp, kind, operands, (min(lows), max(highs)), step)


def extreme(which: str, lhs: Number, rhs: Number) -> Any:
    """The "min" or the "max" of two numbers."""
    pick = min if which == "min" else max
    if not isinstance(lhs, Scalar) and not isinstance(rhs, Scalar):
        return pick(lhs, rhs)
    if _has_float(lhs, rhs):
        return _of_floats(arith.MinimumfOp if which == "min" else arith.MaximumfOp, lhs, rhs)
    lhs, rhs = integer(_countable(lhs)), integer(_countable(rhs))
    low, high = bounds_of(lhs - rhs)
    if low >= 0 or high <= 0:
        return lhs if (high <= 0) == (which == "min") else rhs
    lows, highs = zip(bounds_of(lhs), bounds_of(rhs), strict=True)
    step = math.gcd(step_of(lhs), step_of(rhs))
    if which == "max":
        return _of_integers(arith.MaxSIOp, lhs, rhs, (max(lows), max(highs)), step)
    return _limited(_of_integers(arith.MinSIOp, lhs, rhs, (min(lows), min(highs)), step), (1, lhs), (1, rhs))


def ceildiv(count: object, size: object) -> Any:
    """How many pieces of a positive `size` cover `count` things. It also works outside a kernel."""
    return (integer(count) + integer(size) - 1) // integer(size)
