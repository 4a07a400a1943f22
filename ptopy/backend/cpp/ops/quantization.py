"""Quantization, and the scales of the MX formats."""

from xdsl.ir import SSAValue

from ptopy.backend.cpp.expr import call, unary
from ptopy.backend.cpp.ops.stand_ins import cpu_or_npu, typed_like
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.matmul_mx import TGetScaleAddrOp
from ptopy.dialects.pto.quantization import TDequantOp, TQuantOp
from ptopy.dialects.pto.quantization_mx import TQuantMxOp

_MX_FORMATS = {"MXFP8": "MxFp8E4M3", "MXFP4_E2M1": "MxFp4E2M1"}


@FORMS.of(TQuantOp)
def _quant(cpp: Writer, op: TQuantOp) -> None:
    """The CPU mode has no TQUANT with scratch."""
    offset = None if op.offset is None else f"&{cpp.arguments([typed_like(cpp, op.offset, op.fp)])}"

    def quantize(scratch: SSAValue | None = None) -> None:
        template = [f"pto::QuantType::{op.quant_type.data}"]
        cpp.call("TQUANT", op.dst, op.src, op.fp, scratch, offset, template=template)

    if op.tmp is None:
        quantize()
    else:
        cpu_or_npu(cpp, quantize, lambda: quantize(op.tmp))


@FORMS.of(TDequantOp)
def _dequant(cpp: Writer, op: TDequantOp) -> None:
    cpp.call("TDEQUANT", op.dst, op.src, op.scale, typed_like(cpp, op.offset, op.scale))


@FORMS.of(TQuantMxOp)
def _quant_mx(cpp: Writer, op: TQuantMxOp) -> None:
    if op.store_mode is None:
        algorithm = f"pto::MxQuantAlg::{op.quant_scale_alg.data.title()}{_MX_FORMATS[op.quant_type.data]}"
        template = [str(op.axis), algorithm, *["true"] * bool(op.interleave)]
    else:
        template = [
            f"pto::QuantType::{op.quant_type.data}",
            f"pto::VecStoreMode::{op.store_mode.data.upper()}",
        ]
    cpp.call(
        "TQUANT", op.dst, op.src, *(unary("&", cpp[tile]) for tile in op.operands[2:]), template=template
    )


@FORMS.of(TGetScaleAddrOp)
def _scale_address(cpp: Writer, op: TGetScaleAddrOp) -> None:
    cpp.call("TASSIGN", op.dst, call("GetScaleAddr", cpp.member(op.src, "data()")))
