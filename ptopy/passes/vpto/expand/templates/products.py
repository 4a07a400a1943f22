"""Matrix products (a5/TMatmul.hpp). The hardware finds the MX scales beside each factor."""

from ptopy.dialects.pto.matmul import Product
from ptopy.dialects.vpto.cube.products import (
    MadAccOp,
    MadBiasOp,
    MadMxAccOp,
    MadMxBiasOp,
    MadMxOp,
    MadOp,
    ShapedProduct,
)
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.target import Space

_UNIT_FLAGS = {"partial": "check_only", "final": "check_and_set"}
# By whether there are scales: from zero, from dst, and from a bias.
_FORMS: dict[bool, tuple[type[ShapedProduct], ...]] = {
    False: (MadOp, MadAccOp, MadBiasOp),
    True: (MadMxOp, MadMxAccOp, MadMxBiasOp),
}


@template(Product)
def _product(x: Expansion, op: Product) -> None:
    tiles = {value.type.space: x.tile(value) for value in op.buffers()}  # of two in acc, dst comes last
    left, right, is_scaled = tiles[Space.LEFT], tiles[Space.RIGHT], Space.SCALING in tiles
    (m, k), n = left.shape, right.shape[1]
    if op.IS_GEMV:
        m, k = x.number(1), k if is_scaled else right.shape[0]
    bias = {"bias": x.start(tiles[Space.BIAS])} if Space.BIAS in tiles else {}
    x.emit(
        _FORMS[is_scaled][2 if bias else op.accumulated is not None],
        lhs=x.start(left),
        rhs=x.start(right),
        dst=x.start(tiles[Space.ACC]),
        m=m,
        n=n,
        k=k,
        unit_flag=_UNIT_FLAGS.get(op.acc_phase.data),
        disable_gemv=None if op.IS_GEMV else True,
        **bias,
    )
