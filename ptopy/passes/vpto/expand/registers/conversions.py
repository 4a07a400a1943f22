"""Conversions between element types, in lanes that are wide enough for each type on the way."""

from itertools import pairwise

from ptopy.dialects.vpto.conversions import FOUR_BIT, PARTS, TARGETS, VCvtOp
from ptopy.dialects.vpto.types import VRegType
from ptopy.passes.vpto.expand.registers.lanes import WIDEST
from ptopy.passes.vpto.expand.registers.vectors import Vector, where
from ptopy.passes.vpto.expand.registers.wide import Wide
from ptopy.target import DTYPES


def limits(dtype: str) -> tuple[float, float]:
    """The lowest and the highest value."""
    element = DTYPES[dtype]
    if element.is_float:
        return float("-inf"), float("inf")
    lowest = 0 if element.unsigned else -1 << element.bits - 1
    return lowest, lowest + (1 << element.bits) - 1


def _is_direct(source: str, target: str) -> bool:
    return target in TARGETS.get(source, "").split()


def route(source: str, target: str, saturates: bool = False) -> list[str] | None:
    """The types from one to the other, if there is a way that rounds only once."""
    is_long_integer = not DTYPES[source].is_float and DTYPES[source].size >= WIDEST
    return None if is_long_integer and target == "bf16" else _route(source, target, saturates)


def _route(source: str, target: str, saturates: bool) -> list[str] | None:
    old, new = DTYPES[source], DTYPES[target]
    if source == target or not (old.is_float or new.is_float):
        return list(dict.fromkeys((source, target)))
    if "ui64" in (source, target):
        return None
    # Between f16 and bf16, a bit of the control register says whether to saturate, and f16 to i32 never does.
    # Only i32 and i64 wrap (a5/TCvt.hpp).
    is_unfit = {source, target} == {"f16", "bf16"} or (source, target, saturates) == ("f16", "i32", True)
    must_widen = not (new.is_float or saturates or new.size >= WIDEST)
    if _is_direct(source, target) and not is_unfit and not must_widen:
        return [source, target]
    integer = target if old.is_float else source
    if DTYPES[integer].is_float or integer in ("i32", "i64"):
        middle = "f32"
    else:
        middle = "i64" if integer == "ui32" else "i32"
    if middle in (source, target):
        return None
    first, second = _route(source, middle, saturates), _route(middle, target, saturates)
    return first and second and first + second[1:]


def convert(value: Vector, target: str, rounding: str = "R", saturates: bool = False) -> Vector:
    """`rounding` is a letter of `vcvt`."""
    types = route(value.dtype, target, saturates)
    assert types is not None
    for old, new in pairwise(DTYPES[each] for each in types):
        if not (old.is_float or new.is_float):
            value = _resized(value, new.name, saturates)
        elif max(old.size, new.size) > WIDEST:
            value = _by_halves(value, new.name, rounding, saturates)
        elif saturates and new.is_float and new.size == 1:  # `SAT` alone would hide NaN
            clamped, plain = (vcvt(value, new.name, rounding, each).bitcast("ui8") for each in (True, False))
            value = where(value.equals(value), clamped, plain).bitcast(new.name)
        else:
            value = vcvt(value, new.name, rounding, saturates)
    return value


def vcvt(value: Vector, target: str, rounding: str = "R", saturates: bool = False) -> Vector:
    """One instruction, with the immediates that it has for this pair."""
    old, new = value.element, DTYPES[target]
    narrows, has_pairs = new.size <= old.size, old.name in FOUR_BIT or target in FOUR_BIT
    rounds = (old.is_float or new.is_float) and (narrows or not new.is_float)
    clamps = not has_pairs and (old.name, target) != ("f16", "i32")
    clamps &= (old.is_float and rounds) or (narrows and not new.is_float)
    ratio = 4 if has_pairs else max(old.size, new.size) // min(old.size, new.size)
    made = value.v.x.emit(
        VCvtOp,
        input=value.value,
        mask=value.v.mask.at(min(old.size, WIDEST)),
        result=VRegType(target),
        rounding=rounding if rounds else None,
        saturation=("SAT" if saturates else "NOSAT") if clamps else None,
        part=next(iter(PARTS[ratio]), None),
    )
    return Vector.of(value.v, made.result)


def _by_halves(value: Vector, target: str, rounding: str, saturates: bool) -> Vector:
    """Between f32 and i64, which `vcvt` takes as 32 elements to a register."""
    value = value.trimmed()
    with value.v.every():
        if isinstance(value, Wide):
            halves = [each.bitcast("i64") for each in value.low.interleaved(value.high.unsigned)]
            first, second = (vcvt(each, target, rounding) for each in halves)
            return first.deinterleaved(second)[0]
        first, second = (
            vcvt(each, target, rounding, saturates).bitcast("ui32") for each in value.interleaved(value)
        )
    return Wide.joined(*first.deinterleaved(second), target)


def _resized(value: Vector, target: str, saturates: bool) -> Vector:
    """An integer keeps its low bits, which are at the start of its lane."""
    old, new = value.element, DTYPES[target]
    if saturates and new.size < old.size <= WIDEST and _is_direct(old.name, target):
        return vcvt(value, target, saturates=True)
    (low, high), (lowest, highest) = limits(old.name), limits(target)
    value = value.maximum(lowest) if saturates and low < lowest else value
    value = value.minimum(highest) if saturates and high > highest else value
    if new.size <= old.size:
        return (value.low if isinstance(value, Wide) and new.size < old.size else value).bitcast(target)
    wider = f"{'u' * old.unsigned}i{8 * min(new.size, WIDEST)}"
    value = value if wider == old.name else vcvt(value, wider)
    if new.size <= WIDEST:
        return value.bitcast(target)
    return Wide.joined(value, value.like(0) if old.unsigned else value >> 31, target)
