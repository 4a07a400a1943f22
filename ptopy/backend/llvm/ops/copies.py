"""Copies in bursts, and the registers that repeat those to and from GM. Each intrinsic takes dst first."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from xdsl.dialects import llvm
from xdsl.ir import Operation, SSAValue

from ptopy.backend.llvm.builder import Operand
from ptopy.backend.llvm.lowering import Lowering, lowers
from ptopy.backend.llvm.spelling import element, narrow_format
from ptopy.backend.llvm.types import POINTERS
from ptopy.dialects.vpto import copies, raw_copies
from ptopy.dialects.vpto.cube import bursts, loads, registers
from ptopy.target import DTYPES, Pipe, Space
from ptopy.target.cube import is_fp4
from ptopy.target.words import BURSTS, GLOBAL_COPY, LOOP_SIZE, STRIDES, VEC_COPY

_TO_VEC, _TO_GM, _TO_MAT = "OUTTOUB", "UBTOOUT", "OUTTOL1"
_REGISTER_LOOPS = 2
_BURST = "count length src_gap dst_gap"

_Copy = Callable[[SSAValue, SSAValue], None]  # takes dst and src


class _Loop(NamedTuple):
    trips: SSAValue
    src_stride: SSAValue
    dst_stride: SSAValue


def _loops(op: Operation, b: Lowering) -> list[_Loop]:
    """The innermost is first."""
    values = b.all(getattr(op, "loop", ()))
    return [_Loop(*values[at : at + 3]) for at in range(0, len(values), 3)]


def _repeat(b: Lowering, loops: Sequence[_Loop], copy: _Copy, dst: SSAValue, src: SSAValue) -> None:
    if not loops:
        copy(dst, src)
        return
    *inner, (trips, src_stride, dst_stride) = loops

    def body(trip: SSAValue, carried: object) -> None:
        _repeat(b, inner, copy, b.moved(dst, trip, dst_stride), b.moved(src, trip, src_stride))

    b.loop(b.counting(trips), body)


# To and from GM


def _strides(b: Lowering, direction: str, src_stride: SSAValue, dst_stride: SSAValue) -> SSAValue:
    in_gm, local = (dst_stride, src_stride) if direction == _TO_GM else (src_stride, dst_stride)
    return b.pack(STRIDES, gm_stride=in_gm, local_stride=local)


def _set_trips(b: Lowering, direction: str, inner: Operand, outer: Operand) -> None:
    b.issue(f"SET.LOOP.SIZE.{direction}", b.pack(LOOP_SIZE, inner=inner, outer=outer))


def _global_copy(
    b: Lowering, name: str, direction: str, pad: SSAValue | None = None, **extra: Operand
) -> None:
    """Its first two loops go through the registers, which are then left at one trip."""
    ends, loops = b.fields("dst src"), _loops(b.source, b)
    in_registers = loops[:_REGISTER_LOOPS]
    for number, loop in zip(range(len(in_registers), 0, -1), in_registers, strict=True):
        b.issue(f"SET.LOOP{number}.STRIDE.{direction}", _strides(b, direction, *loop[1:]))
    if in_registers:
        _set_trips(b, direction, in_registers[-1].trips, in_registers[0].trips if in_registers[1:] else 1)
    if pad is not None:
        b.issue("SET.MOV.PAD.VAL", b.bits(pad))
    word = b.pack(GLOBAL_COPY, **b.fields("sid count length left_pad right_pad has_pad cache"), **extra)
    strides = _strides(b, direction, **b.fields("src_stride dst_stride"))
    _repeat(b, loops[_REGISTER_LOOPS:], lambda dst, src: b.issue(name, dst, src, word, strides), **ends)
    if any(b.known(loop.trips) != 1 for loop in in_registers):
        _set_trips(b, direction, 1, 1)


def _copied(dtype: str, wide: str) -> str:
    """The type in the name of a load from GM. There is none of 64 bits, for which `wide` stands."""
    if DTYPES[dtype].size == 8:
        return wide
    if dtype == "!pto.f8E8M0":
        return "e8m0"
    return "u8" if is_fp4(dtype) else narrow_format(dtype) if dtype.startswith("f8") else element(dtype)


@lowers(copies.MteGmUbOp, raw_copies.CopyGmToUbufOp)
def _gm_to_vec(op: copies.MteGmUbOp | raw_copies.CopyGmToUbufOp, b: Lowering) -> None:
    name = f"MOV.OUT.TO.UB.ALIGN.V2.{_copied(op.src.type.dtype, 's32')}.DV"
    pad = b.all(getattr(op, "pad", ()))
    if op.src.type.element_size == 8 and (pad or any(map(b.known, b.fields("left_pad right_pad").values()))):
        pad = _in_words(b, pad)
    if pad:
        _global_copy(
            b, name, _TO_VEC, pad[0], has_pad=1, **dict(zip(("left_pad", "right_pad"), pad[1:], strict=False))
        )
    else:
        _global_copy(b, name, _TO_VEC)


def _in_words(b: Lowering, pad: list[SSAValue]) -> list[SSAValue]:
    """For elements of 64 bits, as the instruction counts in words and fills each with the same bits."""
    bits = b.known(pad[0]) if pad else None
    if bits is None or bits >> 32 != bits % (1 << 32):
        raise b.refuse("for this padding of 64 bits", "only a constant with two equal halves can be a pad")
    return [b.constant(bits >> 32), *(b.binary(llvm.MulOp, count, 2) for count in pad[1:])]


@lowers(copies.MteUbGmOp, raw_copies.CopyUbufToGmOp)
def _vec_to_gm(op: Operation, b: Lowering) -> None:
    _global_copy(b, "MOV.UB.TO.OUT.ALIGN.V2.DV", _TO_GM)


@lowers(loads.MteGmL1Op, loads.CopyGmToCbufOp)
def _gm_to_mat(op: loads.MteGmL1Op | loads.CopyGmToCbufOp, b: Lowering) -> None:
    _global_copy(b, f"MOV.OUT.TO.L1.ALIGN.V2.{_copied(op.src.type.dtype, 'u32')}.DV", _TO_MAT)


@lowers(raw_copies.SetMovPadValOp)
def _set_pad(op: raw_copies.SetMovPadValOp, b: Lowering) -> None:
    b.issue("SET.MOV.PAD.VAL", b.bits(b[op.value]))


def _direction(op: Operation) -> str:
    if isinstance(op, raw_copies.LoopRegister):
        return _TO_VEC if op.COPIES_ON is Pipe.MTE2 else _TO_GM
    return _TO_MAT


@lowers(raw_copies.LoopSize, registers.SetLoopSizeOutToL1Op)
def _set_loop_size(op: Operation, b: Lowering) -> None:
    _set_trips(b, _direction(op), **b.fields("inner outer"))


@lowers(raw_copies.LoopStride, registers.SetLoopStrides)
def _set_loop_strides(op: Operation, b: Lowering) -> None:
    in_gm, local = b.all(op.operands)
    number = getattr(op, "LOOP", 1 + isinstance(op, registers.SetLoop2StrideOutToL1Op))
    b.issue(f"SET.LOOP{number}.STRIDE.{_direction(op)}", b.pack(STRIDES, gm_stride=in_gm, local_stride=local))


# Between local memories


@lowers(copies.MteUbUbOp, raw_copies.CopyUbufToUbufOp)
def _within_vec(op: copies.MteUbUbOp | raw_copies.CopyUbufToUbufOp, b: Lowering) -> None:
    b.issue("MOV.UB.TO.UB.v310", b[op.dst], b[op.src], b.pack(VEC_COPY, **b.fields(_BURST)))


@lowers(bursts.MteUbL1Op, bursts.CopyUbufToCbufOp)
def _vec_to_mat(op: bursts.MteUbL1Op | bursts.CopyUbufToCbufOp, b: Lowering) -> None:
    b.issue("MOV.UB.TO.L1.v310", b[op.dst], b[op.src], b.pack(BURSTS, **b.fields(f"sid {_BURST}")))


@lowers(bursts.MteL1UbOp, bursts.CopyCbufToUbufOp)
def _mat_to_vec(op: bursts.MteL1UbOp | bursts.CopyCbufToUbufOp, b: Lowering) -> None:
    word = b.pack(BURSTS, sid=b.fields("sub_block").get("sub_block", 0), **b.fields(_BURST))
    _repeat(b, _loops(op, b), lambda *ends: b.issue("MOV.L1.TO.UB.v310", *ends, word), b[op.dst], b[op.src])


@lowers(bursts.MteL1BtOp, bursts.CopyCbufToBtOp)
def _mat_to_bias(op: bursts.MteL1BtOp | bursts.CopyCbufToBtOp, b: Lowering) -> None:
    dtype = op.src.type.dtype
    word = b.pack(
        BURSTS, converts=b.fields("converts").get("converts", int(dtype == "f16")), **b.fields(_BURST)
    )
    b.issue(f"MOV.L1.TO.BT.{element(dtype)}", b.address(b[op.dst]), b[op.src], word)


@lowers(bursts.MteL1FbOp, bursts.CopyCbufToFbufOp)
def _mat_to_fixpipe(op: bursts.MteL1FbOp | bursts.CopyCbufToFbufOp, b: Lowering) -> None:
    target = b.pointer(b.address(b[op.dst]), POINTERS[Space.BIAS])  # so the intrinsic is declared
    b.issue("MOV.L1.TO.FB.v220", target, b[op.src], b.pack(BURSTS, **b.fields(_BURST)))
