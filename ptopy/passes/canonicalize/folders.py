"""For each op that folds: an existing value or a constant that equals its one result, if one is known."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, get_args

from xdsl.ir import SSAValue

from ptopy.dialects import arith, arith_float
from ptopy.dialects.arith_extended import AbsI
from ptopy.dialects.arith_meaning import (
    ABSORBING,
    COMMUTATIVE,
    FLOAT_OPS,
    IDEMPOTENT,
    INTEGER_BINARY,
    NEUTRAL,
    UNSIGNED,
    IntegerCastOp,
    compare_floats,
    evaluate_binary,
    evaluate_integer,
    float_of,
    predicate_of,
    rounded,
)
from ptopy.dialects.builtin import ConversionCast
from ptopy.dialects.pto.negation import NegI
from ptopy.dialects.pto.pointer_casts import CastPtr
from ptopy.dialects.pto.pointers import AddPtr
from ptopy.dialects.pto.tiles import TileValidCols, TileValidRows
from ptopy.dialects.scalars import dtype, read_as, wrapped
from ptopy.ir import Op, constant_of, same_type


def _integer_binary(op: Op) -> SSAValue | int | None:
    kind, (lhs, rhs) = type(op), op.inputs
    left, right = constant_of(lhs), constant_of(rhs)
    if left is not None and right is not None:
        return evaluate_binary(kind, left, right, dtype(lhs).bits)
    if left is not None and kind in COMMUTATIVE:
        lhs, right = rhs, left
    if right is None:
        return lhs if lhs is rhs and kind in IDEMPOTENT else None
    right = read_as(right, dtype(lhs).bits, False)
    if right == ABSORBING.get(kind):
        return wrapped(right, dtype(lhs).bits)
    return lhs if right == NEUTRAL.get(kind) else None


def _integer_unary(op: Op) -> int | None:
    known = constant_of(op.inputs[0])
    return None if known is None else evaluate_integer(op, [known])


def _cmpi(op: arith.CmpI) -> int | None:
    left, right = (0, 0) if op.lhs is op.rhs else map(constant_of, op.inputs)
    return None if left is None or right is None else evaluate_integer(op, [left, right])


def _select(op: arith.Select) -> SSAValue | None:
    known = 1 if op.then is op.otherwise else constant_of(op.condition)
    return None if known is None else op.then if known else op.otherwise


def _float(op: Op) -> float | None:
    numbers, result = [float_of(value) for value in op.inputs], op.results[0]
    if None in numbers or dtype(result).name not in ("f16", "bf16", "f32", "f64"):
        return None
    return rounded(FLOAT_OPS[type(op)](*numbers), result.type)


def _cmpf(op: arith_float.CmpF) -> int | None:
    a, b = map(float_of, op.inputs)
    return None if a is None or b is None else compare_floats(predicate_of(op), a, b)


def _to_float(op: Op) -> float | None:
    known = constant_of(op.inputs[0])
    number = None if known is None else read_as(known, dtype(op.inputs[0]).bits, type(op) in UNSIGNED)
    # Beyond 24 bits, going through another float could round twice.
    return None if number is None or abs(number) > 2**24 else rounded(float(number), op.results[0].type)


def _cast(op: Op) -> SSAValue | None:
    return op.inputs[0] if same_type(op.inputs[0].type, op.results[0].type) else None


def _add_pointer(op: AddPtr) -> SSAValue | None:
    return op.ptr if constant_of(op.offset) == 0 else None


def _valid_extent(op: TileValidRows | TileValidCols) -> int | None:
    return op.src.type.valid_shape[op.axis]


FOLDERS: dict[type[Op], Callable[[Any], SSAValue | float | None]] = {
    **dict.fromkeys(INTEGER_BINARY, _integer_binary),
    **dict.fromkeys((*get_args(IntegerCastOp), NegI, AbsI), _integer_unary),
    **dict.fromkeys(FLOAT_OPS, _float),
    **dict.fromkeys((arith_float.SIToFP, arith_float.UIToFP), _to_float),
    **dict.fromkeys((ConversionCast, CastPtr), _cast),
    **dict.fromkeys((TileValidRows, TileValidCols), _valid_extent),
    arith.CmpI: _cmpi,
    arith.Select: _select,
    arith_float.CmpF: _cmpf,
    AddPtr: _add_pointer,
}


def fold(op: Op) -> SSAValue | float | None:
    folder = FOLDERS.get(type(op))
    return None if folder is None else folder(op)
