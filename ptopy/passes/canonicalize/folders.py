"""For each op that folds: an existing value or a constant that equals its one result, if one is known."""

from collections.abc import Callable
from typing import Any, get_args

from xdsl.dialects import arith
from xdsl.dialects.builtin import UnrealizedConversionCastOp
from xdsl.ir import Operation, SSAValue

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
from ptopy.dialects.pto.negation import NegIOp
from ptopy.dialects.pto.pointer_casts import CastPtrOp
from ptopy.dialects.pto.pointers import AddPtrOp
from ptopy.dialects.pto.tiles import TileValidColsOp, TileValidRowsOp
from ptopy.dialects.scalars import dtype, read_as, wrapped
from ptopy.dialects.standard import op_named
from ptopy.dialects.utils.attributes import same_type
from ptopy.dialects.utils.by_class import ByClass
from ptopy.dialects.utils.traversal import constant_of
from ptopy.syntax.internals import operands_of


def _integer_binary(op: Operation) -> SSAValue | int | None:
    kind, (lhs, rhs) = type(op), operands_of(op)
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


def _integer_unary(op: Operation) -> int | None:
    known = constant_of(op.operands[0])
    return None if known is None else evaluate_integer(op, [known])


def _cmpi(op: arith.CmpiOp) -> int | None:
    left, right = (0, 0) if op.lhs is op.rhs else map(constant_of, op.operands)
    return None if left is None or right is None else evaluate_integer(op, [left, right])


def _select(op: arith.SelectOp) -> SSAValue | None:
    known = 1 if op.lhs is op.rhs else constant_of(op.cond)
    return None if known is None else op.lhs if known else op.rhs


def _float(op: Operation) -> float | None:
    numbers, result = [float_of(value) for value in op.operands], op.results[0]
    if None in numbers or dtype(result).name not in ("f16", "bf16", "f32", "f64"):
        return None
    if any(number != number for number in numbers):  # the NPU decides what becomes of a NaN's bits
        return None
    return rounded(FLOAT_OPS[type(op)](*numbers), result.type)


def _cmpf(op: arith.CmpfOp) -> int | None:
    a, b = map(float_of, op.operands)
    return None if a is None or b is None else compare_floats(predicate_of(op), a, b)


def _to_float(op: Operation) -> float | None:
    known = constant_of(op.operands[0])
    number = None if known is None else read_as(known, dtype(op.operands[0]).bits, type(op) in UNSIGNED)
    # Beyond 24 bits, going through another float could round twice.
    return None if number is None or abs(number) > 2**24 else rounded(float(number), op.results[0].type)


def _cast(op: Operation) -> SSAValue | None:
    return op.operands[0] if same_type(op.operands[0].type, op.results[0].type) else None


def _add_pointer(op: AddPtrOp) -> SSAValue | None:
    return op.ptr if constant_of(op.offset) == 0 else None


def _valid_extent(op: TileValidRowsOp | TileValidColsOp) -> int | None:
    return op.src.type.valid_shape[op.AXIS]


FOLDERS: dict[type[Operation], Callable[[Any], SSAValue | float | None]] = {
    **dict.fromkeys(INTEGER_BINARY, _integer_binary),
    **dict.fromkeys((*get_args(IntegerCastOp), NegIOp), _integer_unary),
    **dict.fromkeys(FLOAT_OPS, _float),
    **dict.fromkeys((arith.SIToFPOp, arith.UIToFPOp), _to_float),
    **dict.fromkeys((UnrealizedConversionCastOp, CastPtrOp), _cast),
    **dict.fromkeys((TileValidRowsOp, TileValidColsOp), _valid_extent),
    arith.CmpiOp: _cmpi,
    arith.SelectOp: _select,
    arith.CmpfOp: _cmpf,
    AddPtrOp: _add_pointer,
}


def _math_folder(cls: type[Operation]) -> Callable[[Any], SSAValue | float | None] | None:
    """They are apart from `FOLDERS`, so that only a kernel with a `math` op loads that dialect."""
    if cls.dialect_name() != "math":
        return None
    return {op_named("math.absi"): _integer_unary, op_named("math.absf"): _float}.get(cls)


_MATH_FOLDERS = ByClass(_math_folder)


def fold(op: Operation) -> SSAValue | float | None:
    folder = FOLDERS.get(type(op)) or _MATH_FOLDERS[type(op)]
    return None if folder is None else folder(op)
