"""Quantization, and the scales of the MX formats."""

from __future__ import annotations

from ptopy.backend.cpp.expr import call, unary
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.matmul_mx import TGetScaleAddr
from ptopy.dialects.pto.quantization import TQuant
from ptopy.dialects.pto.quantization_mx import TQuantMx

_MX_FORMATS = {"MXFP8": "MxFp8E4M3", "MXFP4_E2M1": "MxFp4E2M1"}


@FORMS.of(TQuant)
def _quant(cpp: Writer, op: TQuant) -> None:
    offset = None if op.offset is None else unary("&", cpp[op.offset])
    cpp.call("TQUANT", op.dst, op.src, op.fp, op.tmp, offset, template=[f"pto::QuantType::{op.quant_type}"])


@FORMS.of(TQuantMx)
def _quant_mx(cpp: Writer, op: TQuantMx) -> None:
    if op.store_mode is None:
        algorithm = f"pto::MxQuantAlg::{op.quant_scale_alg.title()}{_MX_FORMATS[op.quant_type]}"
        template = [str(op.axis), algorithm, *["true"] * op.interleave]
    else:
        template = [f"pto::QuantType::{op.quant_type}", f"pto::VecStoreMode::{op.store_mode.upper()}"]
    cpp.call("TQUANT", op.dst, op.src, *(unary("&", cpp[tile]) for tile in op.inputs[2:]), template=template)


@FORMS.of(TGetScaleAddr)
def _scale_address(cpp: Writer, op: TGetScaleAddr) -> None:
    cpp.call("TASSIGN", op.dst, call("GetScaleAddr", cpp.member(op.src, "data()")))
