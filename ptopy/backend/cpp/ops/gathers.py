"""Gathers, scatters, sorts and histograms."""

from __future__ import annotations

from ptopy.backend.cpp.ops.tile_op import emit_call
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.gather import TGather
from ptopy.dialects.pto.histogram import THistogram
from ptopy.dialects.pto.scatter import TScatter
from ptopy.dialects.pto.sorts import TMrgSort
from ptopy.dialects.pto.table_transfers import MGather, MScatter


@FORMS.of(TGather)
def _gather(cpp: Writer, op: TGather) -> None:
    if op.indices is not None:
        cpp.call("TGATHER", op.dst, op.src, op.indices, op.tmp)
        return
    types = [cpp.type_of(tile) for tile in (op.dst, op.src, op.tmp, op.cdst) if tile is not None]
    if op.mask_pattern is None:
        template = [*types, f"CmpMode::{(op.cmp_mode or 'eq').upper()}"]
        cpp.call(
            "TGATHER", op.dst, op.src, op.k_value, op.tmp, op.cdst, str(op.offset or 0), template=template
        )
    else:
        axis = ["GatherAxis::GATHER_COL"] * (op.axis == "col")
        emit_call(cpp, op, *types, f"MaskPattern::{op.mask_pattern}", *axis)


@FORMS.of(TScatter)
def _scatter(cpp: Writer, op: TScatter) -> None:
    if op.axis is None:
        emit_call(cpp, op)
    else:
        emit_call(
            cpp, op, f"pto::MaskPattern::{op.mask_pattern}", f"pto::ScatterAxis::SCATTER_{op.axis.upper()}"
        )


@FORMS.of(TMrgSort)
def _merge(cpp: Writer, op: TMrgSort) -> None:
    if op.block_len is not None:
        cpp.call("TMRGSORT", op.dst, *op.srcs, op.block_len)
    elif op.tmp is None:
        raise op.error("has no tmp tile", "run the whole pipeline first: -p pto-lower")
    else:
        template = [*map(cpp.type_of, (op.dst, op.tmp, *op.srcs)), str(op.exhausted).lower()]
        cpp.call("TMRGSORT", op.dst, op.excuted, op.tmp, *op.srcs, template=template)


@FORMS.of(THistogram)
def _histogram(cpp: Writer, op: THistogram) -> None:
    emit_call(cpp, op, f"HistByte::BYTE_{op.counted_byte}")


def _check_table(cpp: Writer, op: MGather | MScatter) -> None:
    if (layout := cpp.view(op.mem).layout) != "nd":
        raise op.error(f"expects mem to have the layout nd, got {layout}")


@FORMS.of(MGather)
def _table_gather(cpp: Writer, op: MGather) -> None:
    _check_table(cpp, op)
    outside = [] if op.gather_oob == "undefined" else [f"pto::GatherOOB::{op.gather_oob.title()}"]
    emit_call(cpp, op, f"pto::Coalesce::{op.coalesce.title()}", *outside)


@FORMS.of(MScatter)
def _table_scatter(cpp: Writer, op: MScatter) -> None:
    _check_table(cpp, op)
    template = [
        f"pto::Coalesce::{'Row' if op.by_rows else 'Elem'}",
        f"pto::ScatterAtomicOp::{op.scatter_atomic_op.title()}",
        f"pto::ScatterOOB::{op.scatter_oob.title()}",
        f"pto::ScatterConflict::{(op.scatter_conflict or '').title()}",
    ]
    emit_call(cpp, op, *template[: 0 if op.coalesce is None and op.by_rows else 1 + op.stated_options])
