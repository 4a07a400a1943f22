"""Ops on registers, each of which is one intrinsic.

A name is a template. `op` is the op's own name, `x` and `y` are the `Lanes` of its first register and of its
last register result, and `mode` is its relation.
"""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import i16, i32
from xdsl.ir import Attribute, Operation, SSAValue

from ptopy.backend.llvm.builder import Operand
from ptopy.backend.llvm.lowering import Lowering, Results, lowers
from ptopy.backend.llvm.spelling import Naming, lanes_of
from ptopy.backend.llvm.types import BYTES, VENDOR_FLOATS, bits_in, element_type, llvm_type
from ptopy.dialects.utils.packed import lane_type
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.vpto import arithmetic, carries, fills, rearrange, reductions, selection
from ptopy.dialects.vpto.conversions import VBitcastOp
from ptopy.dialects.vpto.types import VRegType
from ptopy.target import DTYPES

HALVES = ("LOWER", "HIGHER")  # in the order of their codes


class Name(NamedTuple):
    release: str
    beta: str = ""  # by default the same


_PLAIN = Name("{op}.x.{x.plain}", "{op}.{x.signed}.x")
_SIGNED = Name("{op}.{x.sign}.x.{x.plain}", _PLAIN.beta)
_MERGING = Name("{op}.m.{x.plain}", "{op}.{x.signed}.m")
_BARE = Name("{op}.{x.plain}", "{op}.{x.signed}")
_COMPARING = Name("{op}.{mode}.{x.sign}.z.{x.plain}", "{op}.{mode}.{x.element}.z")

# The ops that pass their operands as they are. A subclass comes before its base.
_NAMES: dict[type[Operation], Name] = {
    arithmetic.Unary: _PLAIN,
    arithmetic.VPreluOp: _PLAIN,
    arithmetic.VLreluOp: _PLAIN,
    arithmetic.Binary: _SIGNED,
    arithmetic.Shift: _SIGNED,
    arithmetic.WithScalar: _SIGNED,
    arithmetic.VMulaOp: Name("vmula.{x.sign}.m.{x.plain}", _MERGING.beta),
    arithmetic.VMaddOp: _MERGING,
    carries.WordOp: Name("{op}.{x.signed}"),
    reductions.VCaddOp: Name("vcadd.{x.sign}.x.{y.plain}.{x.plain}", _PLAIN.beta),
    reductions.VCpaddOp: _PLAIN,
    reductions.Reduction: _SIGNED,
    reductions.Histogram: Name("{op}.m"),
    selection.VCmpOp: _COMPARING,
    selection.VSelOp: _BARE,
    rearrange.Shuffle: _BARE,
    rearrange.VUsqzOp: _MERGING,
}


def _registers(types: Sequence[Attribute]) -> list[VRegType]:
    return [type_ for type_ in types if isinstance(type_, VRegType)]


def spelt(b: Lowering, name: Name, dtype: str = "") -> str:
    """`dtype` stands in for that of the first register."""
    op = b.source
    registers = _registers([*op.operand_types, *op.result_types])
    return b.named(name.release, name.beta or name.release).format(
        op=op.name.removeprefix("pto."),
        x=lanes_of(dtype or registers[0].dtype),
        y=lanes_of(registers[-1].dtype),
        mode=unwrap(getattr(op, "relation", None)),
    )


def intrinsic(b: Lowering, name: Name, *operands: Operand) -> list[SSAValue]:
    return b.call(spelt(b, name), *operands, gives=b.result_types)


@lowers(*_NAMES)
def _as_listed(op: Operation, b: Lowering) -> Results:
    name = next(name for cls, name in _NAMES.items() if isinstance(op, cls))
    if isinstance(op, arithmetic.VDivOp) and not DTYPES[op.lhs.type.dtype].is_float:
        raise b.refuse("for integers", "vpto-expand-routines replaces it")
    return intrinsic(b, name, *b.all(op.operands))


@lowers(arithmetic.Bitwise)
def _bitwise(op: arithmetic.Bitwise, b: Lowering) -> Results:
    lhs, rhs, mask = b.all(op.operands)
    if (dtype := op.lhs.type.dtype).startswith("f8"):
        return intrinsic(b, Name(f"{{op}}.x.v256fp8{dtype[2:6].lower()}"), lhs, rhs, mask)
    if dtype in VENDOR_FLOATS:
        return b.call(
            spelt(b, _PLAIN, "ui8"), b.bitcast(lhs, BYTES), b.bitcast(rhs, BYTES), mask, gives=[BYTES]
        )
    return intrinsic(b, _PLAIN, lhs, rhs, mask)


@lowers(arithmetic.ScalarShift)
def _scalar_shift(op: arithmetic.ScalarShift, b: Lowering) -> Results:
    return intrinsic(b, _SIGNED, b[op.input], b.resized(b[op.scalar], i16, signed=True), b[op.mask])


@lowers(arithmetic.VAxpyOp)
def _axpy(op: arithmetic.VAxpyOp, b: Lowering) -> Results:
    return intrinsic(b, _MERGING, *b.all([op.rhs, op.lhs, op.scalar, op.mask]))  # the accumulator is first


def _scalar(b: Lowering, value: SSAValue, register: VRegType) -> SSAValue:
    """As a lane of the register. The beta naming takes a byte in 16 bits."""
    lanes = llvm_type(register)
    assert lanes is not None
    scalar = b.bitcast(b[value], lane_type(lanes))
    if b.program.naming is Naming.RELEASE or bits_in(scalar.type) != 8:
        return scalar
    is_signed = not (DTYPES[register.dtype].unsigned or DTYPES[register.dtype].is_float)
    return b.resized(b.bitcast(scalar, element_type("i8")), i16, signed=is_signed)


@lowers(selection.VCmpsOp)
def _compare_with_scalar(op: selection.VCmpsOp, b: Lowering) -> Results:
    return intrinsic(b, _COMPARING, b[op.lhs], _scalar(b, op.rhs, op.lhs.type), b[op.mask])


@lowers(fills.VBrOp)
def _broadcast(op: fills.VBrOp, b: Lowering) -> Results:
    return intrinsic(b, Name("vbr.{x.plain}", "vbr.{x.element}.v300"), _scalar(b, op.input, op.result.type))


@lowers(fills.VDupOp)
def _duplicate(op: fills.VDupOp, b: Lowering) -> Results:
    if isinstance(op.input.type, VRegType):
        stem, source = "vdupm" if unwrap(op.position) == "HIGHEST" else "vdup", b[op.input]
    else:
        stem, source = "vdups", _scalar(b, op.input, op.result.type)
    return intrinsic(b, Name(stem + ".z.{x.plain}", stem + ".{x.signed}.z"), source, b[op.mask], 1)


@lowers(fills.VCiOp)
def _count(op: fills.VCiOp, b: Lowering) -> Results:
    name = Name(_BARE.release, _BARE.beta + ".{x.element}" * DTYPES[op.result.type.dtype].is_float)
    return intrinsic(b, name, b[op.input], int(unwrap(op.order) == "DESC"))


@lowers(selection.VSelrOp)
def _lookup(op: selection.VSelrOp, b: Lowering) -> Results:
    """Floats of 32 bits, and of 8, go as integers."""
    dtype, indices = op.input.type.dtype, b[op.indices]
    if dtype in VENDOR_FLOATS:
        name = "vselr.v256u8"
    elif dtype == "f32":
        name = b.named("vselr.v64f32", "vselr.v64u32")
    else:
        return intrinsic(b, _BARE, b[op.input], indices)
    return b.call(name, b.bitcast(b[op.input], indices.type), indices, gives=[indices.type])


@lowers(rearrange.Unpack)
def _unpack(op: rearrange.Unpack, b: Lowering) -> Results:
    name = Name("{op}.{y.plain}", "{op}.{x.element}2{y.element}")
    return intrinsic(b, name, b[op.input], b.resized(b[op.part], i32))


@lowers(rearrange.VPackOp)
def _pack(op: rearrange.VPackOp, b: Lowering) -> Results:
    name = Name(_PLAIN.release, "vpack.{x.element}2{y.element}.x")
    return intrinsic(b, name, b[op.input], HALVES.index(op.part.data))


@lowers(rearrange.VSqzOp)
def _squeeze(op: rearrange.VSqzOp, b: Lowering) -> Results:
    return intrinsic(b, Name(_PLAIN.release, f"{_PLAIN.beta}.v300"), *b.all(op.operands), int(op.is_stored))


@lowers(rearrange.HalfShuffle)
def _half_shuffle(op: rearrange.HalfShuffle, b: Lowering) -> Results:
    name = spelt(b, _BARE).replace("v2.", ".", 1)
    return b.call(name, *b.all(op.operands), gives=b.result_types * 2)[HALVES.index(op.part.data)]


@lowers(VBitcastOp, rearrange.VMovOp)
def _same_bits(op: Operation, b: Lowering) -> Results:
    return b[op.operands[0]]
