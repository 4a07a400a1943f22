"""Filling mat with boxes, and loading a product's factors from it."""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.dialects import llvm
from xdsl.dialects.builtin import f16, i16
from xdsl.ir import SSAValue

from ptopy.backend.llvm.lowering import Lowering, lowers
from ptopy.backend.llvm.spelling import element
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.vpto.cube import factors, loads, registers
from ptopy.target import DTYPES, Space
from ptopy.target.cube import NZ_PARA, SCALE_SHIFT, is_fp4
from ptopy.target.words import BOX_STRIDES, BOX_WINDOW, BOXING_COLS, BOXING_ROWS, FILL

_BOXING = {"nd2nz": "ND2NZ.U", "dn2nz": "DN2NZ.u"}  # the vendor's names differ in case


@lowers(registers.SetMte2NzParaOp)
def _set_box_steps(op: registers.SetMte2NzParaOp, b: Lowering) -> None:
    b.issue("SET.MTE2.NZ.PARA", b[op.word])


@lowers(loads.MteGmL1FracOp, loads.RawBoxingLoad)
def _load_as_boxes(op: loads.MteGmL1FracOp | loads.RawBoxingLoad, b: Lowering) -> None:
    if isinstance(op, loads.MteGmL1FracOp):
        b.issue("SET.MTE2.NZ.PARA", b.pack(NZ_PARA, **b.fields("count row_step box_step matrix_step")))
    mode = op.mode.data if isinstance(op, loads.MteGmL1FracOp) else op.MODE
    if (bits := op.src.type.element_size * 8) > 32:
        raise b.refuse(f"for elements of {bits} bits")
    rows = b.pack(BOXING_ROWS, **b.fields("sid src_stride cache rows"))
    cols = b.pack(BOXING_COLS, **b.fields("cols src_outer_stride small_boxes"))
    version = ".V310" * (mode == "nd2nz")
    b.issue(f"MOV.OUT.TO.L1.MULTI.{_BOXING[mode]}{bits}{version}", b[op.dst], b[op.src], rows, cols)


@lowers(loads.RawFillL1Op, loads.CreateCbufMatrixOp)
def _fill(op: loads.RawFillL1Op | loads.CreateCbufMatrixOp, b: Lowering) -> None:
    start = b.moved(b[op.dst], b[op.offset]) if isinstance(op, loads.RawFillL1Op) else b[op.dst]
    word, pattern = b.pack_low_bits(FILL, **b.fields("count length gap")), b[op.pattern]
    if unwrap(op.bits) == 16:
        b.issue("CREATE.CBUF.MATRIX.v3.u16.h", start, word, b.bitcast(b.resized(pattern, i16), f16))
    else:
        b.issue("CREATE.CBUF.MATRIX.v3.u32", start, word, b.resized(pattern))


@dataclass(frozen=True)
class _Number:
    """The arithmetic that `BoxLoad.controls` does on a shape."""

    b: Lowering
    value: SSAValue

    def __add__(self, other: int) -> _Number:
        return _Number(self.b, self.b.binary(llvm.AddOp, self.value, other))

    def __mul__(self, other: int) -> _Number:
        return _Number(self.b, self.b.binary(llvm.MulOp, self.value, other))

    def __floordiv__(self, other: int) -> _Number:
        return _Number(self.b, self.b.binary(llvm.UDivOp, self.value, other))


@lowers(factors.BoxLoad)
def _load_factor(op: factors.BoxLoad, b: Lowering) -> None:
    controls = op.controls(lambda value: _Number(b, b[value]))._asdict()
    words = [
        b.pack(word, **{name: controls[name].value for name in word.fields})
        for word in (BOX_WINDOW, BOX_STRIDES)
    ]
    stem = f"LOAD.L1.TO.{'L0A' if op.dst.type.space is Space.LEFT else 'L0B'}"
    if op.HOLDS_SCALES:
        shift = SCALE_SHIFT if isinstance(op, factors.ScaleLoad) else 0
        b.issue(f"{stem}.MX.2Dv2.v", b.binary(llvm.LShrOp, b.address(b[op.dst]), shift), b[op.src], *words)
        return
    dtype = DTYPES[op.src.type.dtype]
    lane = "s4" if is_fp4(dtype.name) else "s8" if dtype.is_float and dtype.size == 1 else element(dtype.name)
    transposes = 1 if getattr(op, "transpose", False) else b.fields("transposed").get("transposed", 0)
    b.issue(f"{stem}.2Dv2.{lane}", b[op.dst], b[op.src], *words, transposes)
