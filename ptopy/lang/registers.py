"""Vector registers in the front end. Each knows how many lanes it fills, so masks are never written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from xdsl.dialects.builtin import i32
from xdsl.ir import SSAValue

from ptopy.dialects.pto.marks import VPTO
from ptopy.dialects.utils.editing import move_before
from ptopy.dialects.utils.traits import is_pure
from ptopy.dialects.utils.traversal import defining_op, walk
from ptopy.dialects.vpto.base import VectorOp
from ptopy.dialects.vpto.scope import VecScopeOp
from ptopy.dialects.vpto.types import VRegType
from ptopy.lang import scalars
from ptopy.lang.control import with_statement
from ptopy.lang.dtypes import spelling
from ptopy.lang.indexing import most, static
from ptopy.lang.places import described, mistake
from ptopy.lang.register_hazards import Accesses
from ptopy.lang.scalars import Integer, Number
from ptopy.lang.tracer import Value, add, emit, emit_in_order, tracer
from ptopy.lang.tracer import scope as traced_scope

_WITH_SCALAR = ("vadd", "vmul", "vmax", "vmin")  # these commute, and have a form that ends in s
_CONVERSIONS: dict[tuple[str, str], dict[str, Any]] = {
    **{("f32", half): {"rounding": "R", "saturation": "NOSAT"} for half in ("f16", "bf16")},
    **{(half, "f32"): {} for half in ("f16", "bf16")},
    ("f32", "i32"): {"rounding": "Z", "saturation": "SAT"},
    ("i32", "f32"): {"rounding": "R"},
}


def scope() -> Any:
    """`with vpto.scope():` is one stretch of work in registers. To the other pipes it is one instruction."""

    def body() -> Iterator[None]:
        around = tracer().scope
        if around.body.backend != VPTO or not tracer().arch.is_a5:
            raise mistake(
                "registers need the vpto backend and A5",
                'move this into a function with @pto.jit(entry=False, backend="vpto"), and give target="a5"',
            )
        if around.find(Accesses) is not None:
            raise mistake("vector scopes do not nest")
        op = add(VecScopeOp.around())
        with traced_scope("vector scope", op.body.block) as inside:
            accesses = inside.known[Accesses] = Accesses(op)
            yield
        accesses.add_barriers()
        _hoist_scalars(op)

    return with_statement("vpto.scope", body())


def _hoist_scalars(scope: VecScopeOp) -> None:
    """Scalars are built where they are first used, but one such as the block index is the scalar unit's."""
    for op in walk(scope):
        always_runs = op.parent is scope.body.block
        if is_pure(op) and not isinstance(op, VectorOp) and (always_runs or not op.operands):
            makers = map(defining_op, op.operands)
            if not any(maker is not None and maker.parent is scope.body.block for maker in makers):
                move_before(scope, op)


def current_accesses() -> Accesses:
    found: Accesses | None = tracer().scope.find(Accesses)
    if found is None:
        raise mistake("registers exist only in a vector scope", "put this under `with vpto.scope():`")
    return found


def mask_for(type_: VRegType, count: Any) -> SSAValue:
    """The first `count` lanes, or all for None."""
    current_accesses()
    inside, bits = tracer().scope, type_.mask.width * 8
    is_whole = count is None or static(count) == type_.lanes
    key = (type_.mask, None if is_whole else scalars.key_of(count))
    if (mask := inside.find(key)) is None:
        if is_whole:
            made = emit(f"pto.pset_b{bits}", pattern="PAT_ALL", result=type_.mask)
        else:
            made = emit(f"pto.plt_b{bits}", count=scalars.as_type(count, "i32"), result=type_.mask, rest=i32)
        mask = inside.known[key] = Value(made.result)
    return mask.ir()  # type: ignore[no-any-return]


def register_type(dtype: str) -> VRegType:
    if (type_ := VRegType(dtype)).width > 4:
        raise mistake(f"a register holds elements of at most 32 bits, got {dtype}")
    return type_


def _operators(name: str) -> tuple[Any, Any]:
    return lambda lhs, rhs: binary(name, lhs, rhs), lambda rhs, lhs: binary(name, lhs, rhs)


def _comparison(relation: str) -> Any:
    return lambda lhs, rhs: _compare(relation, lhs, rhs)


class Lanes(Value):
    """`count` is None where one number fills all lanes, which then goes with any count."""

    def __init__(self, ssa: SSAValue[Any], count: Any) -> None:
        super().__init__(ssa)
        self.count = count

    def __repr__(self) -> str:
        return f"a {self.noun}, {self.ssa.type}"


class Condition(Lanes):
    noun = "comparison of registers"


class Register(Lanes):
    """Up to 256 bytes of elements. Operators work lane by lane, with registers or numbers."""

    noun = "register"

    @property
    def type(self) -> VRegType:
        return self.ssa.type  # type: ignore[no-any-return]

    def _reduced(self, name: str) -> Register:
        if self.count is None:
            raise mistake("this register is one number in all lanes, so it has no length to reduce")
        lowest = emit_in_order(name, (self, mask_for(self.type, self.count)), result=self.type).result
        return Register(
            emit_in_order("pto.vdup", (lowest, mask_for(self.type, None)), result=self.type).result, None
        )

    def sum(self) -> Register:
        """Like `max` and `min`, it fills all lanes with the result."""
        return self._reduced("pto.vcadd")

    def max(self) -> Register:
        return self._reduced("pto.vcmax")

    def min(self) -> Register:
        return self._reduced("pto.vcmin")

    def astype(self, dtype: object) -> Register:
        """To or from f32, as NumPy converts, except that integers saturate. The lanes keep their places."""
        source, target = self.type, register_type(spelling(dtype))
        if source is target:
            return self
        if (modes := _CONVERSIONS.get((source.dtype, target.dtype))) is None:
            raise mistake(
                f"a register converts between f32 and f16, bf16 or i32, got {source.dtype} and {target.dtype}"
            )
        if self.count is not None and most(self.count) > target.lanes:
            raise mistake(f"a register holds {target.lanes} of {target.dtype}, got {most(self.count)}")
        words, halves, count = VRegType("ui32"), VRegType("ui16"), self.count
        lanes, part = self.ir(), None if source.width == target.width else "EVEN"
        if source.width < target.width:
            spread = emit("pto.vzunpack", input=_bitcast(lanes, halves), part=0, result=words).result
            lanes, count = _bitcast(spread, source), None
        lanes = emit_in_order(
            "pto.vcvt", (lanes, mask_for(source, count)), result=target, part=part, **modes
        ).result
        if source.width > target.width:
            packed = emit("pto.vpack", input=_bitcast(lanes, words), part="LOWER", result=halves).result
            lanes = _bitcast(packed, target)
            if self.count is None:
                lanes = emit_in_order("pto.vdup", (lanes, mask_for(target, None)), result=target).result
        return Register(lanes, self.count)

    __add__, __radd__ = _operators("vadd")
    __sub__, __rsub__ = _operators("vsub")
    __mul__, __rmul__ = _operators("vmul")
    __truediv__, __rtruediv__ = _operators("vdiv")
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("lt", "le", "gt", "ge"))
    __eq__, __ne__ = map(_comparison, ("eq", "ne"))

    def __neg__(self) -> Register:
        return unary("vneg", self)

    def __abs__(self) -> Register:
        return unary("vabs", self)


def _bitcast(lanes: SSAValue, type_: VRegType) -> SSAValue:
    return emit("pto.vbitcast", input=lanes, result=type_).result  # type: ignore[no-any-return]


def _scalar(number: Any, type_: VRegType) -> SSAValue:
    return scalars.as_type(scalars.number(number), type_.dtype)


def filled(number: Number, type_: VRegType) -> Register:
    current_accesses()
    return Register(emit("pto.vbr", input=_scalar(number, type_), result=type_).result, None)


def arange(start: Any, count: int, dtype: object) -> Register:
    """`count` lanes that count up from `start`."""
    current_accesses()
    type_ = register_type(spelling(dtype))
    if scalars.static_size(count, "the count") > type_.lanes:
        raise mistake(f"a register holds {type_.lanes} of {type_.dtype}, got {count}")
    return Register(emit("pto.vci", input=_scalar(start, type_), order="ASC", result=type_).result, count)


def common_count(*counts: object) -> Any:
    known = [count for count in counts if count is not None]
    for other in known[1:]:
        if not scalars.same(known[0], other):
            raise mistake(
                f"expected registers of one length, got {described(known[0])} and {described(other)}"
            )
    return known[0] if known else None


def _frame(*given: object) -> tuple[VRegType, Any]:
    """The type and the count that these registers and numbers share."""
    registers = [each for each in given if isinstance(each, Register)]
    for each in given:
        if not registers or not (isinstance(each, Register) or scalars.is_number(each)):
            raise mistake(f"expected a register, got {described(each)}")
        if isinstance(each, Register) and each.type is not registers[0].type:
            raise mistake(f"expected one element type, got {registers[0].type.dtype} and {each.type.dtype}")
    return registers[0].type, common_count(*(each.count for each in registers))


def _registers(type_: VRegType, *given: Any) -> list[Register]:
    return [each if isinstance(each, Register) else filled(each, type_) for each in given]


def _applied(
    name: str, type_: VRegType, count: Integer | None, *operands: object, **fields: object
) -> Register:
    made = emit_in_order(f"pto.{name}", (*operands, mask_for(type_, count)), result=type_, **fields)
    return Register(made.result, count)


def unary(name: str, x: Value) -> Register:
    return _applied(name, *_frame(x), x)


def binary(name: str, lhs: Register | Number, rhs: Register | Number, **fields: object) -> Register:
    type_, count = _frame(lhs, rhs)
    if name in _WITH_SCALAR and (scalars.is_number(lhs) or scalars.is_number(rhs)):
        lanes, number = (rhs, lhs) if scalars.is_number(lhs) else (lhs, rhs)
        return _applied(f"{name}s", type_, count, lanes, _scalar(number, type_))
    if name == "vdiv" and "f" not in type_.dtype:
        raise mistake(f"/ needs floats, got {type_.dtype}", "convert with astype first")
    return _applied(name, type_, count, *_registers(type_, lhs, rhs), **fields)


def _compare(relation: str, lhs: Register, rhs: Register | Number) -> Condition:
    type_, count = _frame(lhs, rhs)
    name, other = ("pto.vcmp", rhs) if isinstance(rhs, Register) else ("pto.vcmps", _scalar(rhs, type_))
    made = emit_in_order(name, (lhs, other, mask_for(type_, count)), relation=relation, result=type_.mask)
    return Condition(made.result, count)


def where(condition: object, then: object, otherwise: object) -> Register:
    """`then` in the lanes where a comparison of registers holds. One of the two may be a number."""
    if not isinstance(condition, Condition):
        raise mistake(f"expected a comparison of registers, got {described(condition)}")
    type_, count = _frame(then, otherwise)
    made = emit_in_order("pto.vsel", (*_registers(type_, then, otherwise), condition), result=type_)
    return Register(made.result, common_count(count, condition.count))
