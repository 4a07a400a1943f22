"""`tcvt`."""

from ptopy.dialects.pto.vector.convert import TCvtOp
from ptopy.dialects.vpto.conversions import FOUR_BIT, ROUNDINGS, VTrcOp
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.passes.vpto.expand.registers.conversions import convert, route, vcvt
from ptopy.passes.vpto.expand.registers.lanes import WIDEST, scope
from ptopy.passes.vpto.expand.registers.matrices import Matrix, matrix
from ptopy.passes.vpto.expand.registers.memory import load, store
from ptopy.passes.vpto.expand.registers.sweeps import sweep
from ptopy.target import DTYPES

_LETTERS = {mode: letter for letter, mode in ROUNDINGS.items()}


@template(TCvtOp)
def _tcvt(x: Expansion, op: TCvtOp) -> None:
    source, target = matrix(x, op.src), matrix(x, op.dst)
    rounding, saturates = _LETTERS[op.rounding], op.sat_mode.data == "ON"
    types = route(source.dtype, target.dtype, saturates)
    if types is None:
        raise x.refuse(f"from {source.dtype} to {target.dtype}", "convert in two steps")
    if target.dtype in FOUR_BIT or source.dtype in FOUR_BIT:
        _in_pairs(x, source, target, rounding)
    elif types == ["f32"]:
        sweep(x, target, [source], lambda value: value.unary(VTrcOp, rounding=rounding))
    else:
        width = max(DTYPES[each].size for each in types)
        sweep(x, target, [source], lambda value: convert(value, target.dtype, rounding, saturates), width)


def _in_pairs(x: Expansion, source: Matrix, target: Matrix, rounding: str) -> None:
    """A lane of four bytes holds two values: as bf16, or as FP4 in its first byte."""
    if source.strides[1].known != 1 or target.strides[1].known != 1:
        raise x.refuse("of FP4 in columns")
    (rows, cols), packs = target.shape, target.dtype in FOUR_BIT
    with scope(x, 2) as v:
        for row in x.range(rows):
            for col in v.steps(cols * (1 + packs)):
                assert v.left is not None
                pairs = v.first(v.left.units(2), WIDEST)
                if packs:
                    value = vcvt(load(v, source, row, col), target.dtype, rounding)
                    with pairs:
                        store(v, target, row, col // 2, value)
                else:
                    with pairs:
                        value = vcvt(load(v, source, row, col // 2), target.dtype)
                    store(v, target, row, col, value)
