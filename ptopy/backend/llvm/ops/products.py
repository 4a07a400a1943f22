"""Matrix products."""

from xdsl.ir import SSAValue

from ptopy.backend.llvm.lowering import Lowering, lowers
from ptopy.backend.llvm.ops.control import control_restored, with_bit
from ptopy.backend.llvm.spelling import narrow_format
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.vpto.cube.products import PointerProduct, RawProduct, ShapedProduct
from ptopy.target import DTYPES
from ptopy.target.cube import CHECK, CHECK_AND_CHANGE, PRODUCT, PRODUCT_CTRL
from ptopy.target.words import BIASED_RESULT, N_DIRECTION, NO_SATURATION

UNIT_FLAGS = {
    None: 0,
    "check_only": CHECK,
    "check_and_set": CHECK_AND_CHANGE,
    "check_and_clear": CHECK_AND_CHANGE,
}
_HIF8 = "!pto.hif8"


def _name(op: PointerProduct, b: Lowering) -> str:
    left, right = (DTYPES[factor.type.dtype] for factor in (op.lhs, op.rhs))
    if left.unsigned or right.unsigned:
        raise b.refuse("for unsigned factors", "the instruction takes its bytes as signed")
    if not left.is_float:
        return "MAD.s8.c310"
    if left.size > 1:
        return f"MAD.{left.name}2f32.c310"
    # A bit of the control register turns e4m3 into hif8.
    formats = "".join("e4m3" if each.name == _HIF8 else narrow_format(each.name) for each in (left, right))
    return f"MMAD.MX.{formats}" if op.IS_SCALED else f"MAD.{formats}.c310"


def _multiply(op: PointerProduct, b: Lowering, word: SSAValue) -> None:
    result = b[op.dst]
    if op.bias_row is not None:
        both = b.pack_low_bits(BIASED_RESULT, dst=b.address(result), bias=b.address(b[op.bias_row]))
        result = b.pointer(both, result.type)
    b.issue(_name(op, b), result, b[op.lhs], b[op.rhs], word)


@lowers(RawProduct)
def _raw_product(op: RawProduct, b: Lowering) -> None:
    _multiply(op, b, b[op.word])


def _modes(op: ShapedProduct) -> dict[int, bool]:
    """By bit of the control register. Without a clause, saturation stays as it is."""
    named = {
        "hif8": op.lhs.type.dtype == _HIF8,
        "tf32": op.tf32_mode is not None,
        "rounds_away": unwrap(op.tf32_mode) == "round_away",
    }
    modes = {PRODUCT_CTRL.fields[name][0]: is_set for name, is_set in named.items()}
    if op.saturation is not None:
        modes[NO_SATURATION] = op.saturation.data == "nosat"
    return modes | {N_DIRECTION: bool(op.n_dir)}


@lowers(ShapedProduct)
def _product(op: ShapedProduct, b: Lowering) -> None:
    is_biased = op.bias_row is not None
    word = b.pack(
        PRODUCT,
        **b.fields("m n k"),
        unit_flag=UNIT_FLAGS[unwrap(op.unit_flag)],
        no_gemv=bool(op.disable_gemv),
        biased=is_biased,
        fresh=not (is_biased or op.ACCUMULATES),
    )
    with control_restored(b) as control:
        for bit, is_set in _modes(op).items():
            control = with_bit(b, control, bit, is_set)
        b.issue("SET.CTRL", control)
        _multiply(op, b, word)
