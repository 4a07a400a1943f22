"""Gathers, scatters, sorts and histograms."""

from ptopy.backend.cpp.ops.tile_op import emit_call
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.gather import TGatherOp
from ptopy.dialects.pto.histogram import THistogramOp
from ptopy.dialects.pto.scatter import TScatterOp
from ptopy.dialects.pto.sorts import TMrgSortOp
from ptopy.dialects.pto.table_transfers import MGatherOp, MScatterOp
from ptopy.dialects.utils.properties import unwrap


@FORMS.of(TGatherOp)
def _gather(cpp: Writer, op: TGatherOp) -> None:
    if op.indices is not None:
        cpp.call("TGATHER", op.dst, op.src, op.indices, op.tmp)
        return
    if op.mask_pattern is None:
        raise op.error(
            "has no C++ form with a value to compare with: the library takes a tile of integer thresholds",
            "compare with pto.tcmps, and pick with pto.tsel",
        )
    axis = ["GatherAxis::GATHER_COL"] * (unwrap(op.axis) == "col")
    emit_call(cpp, op, *map(cpp.type_of, (op.dst, op.src)), f"MaskPattern::{op.mask_pattern.data}", *axis)


@FORMS.of(TScatterOp)
def _scatter(cpp: Writer, op: TScatterOp) -> None:
    if op.axis is None:
        emit_call(cpp, op)
    else:
        emit_call(
            cpp,
            op,
            f"pto::MaskPattern::{unwrap(op.mask_pattern)}",
            f"pto::ScatterAxis::SCATTER_{op.axis.data.upper()}",
        )


@FORMS.of(TMrgSortOp)
def _merge(cpp: Writer, op: TMrgSortOp) -> None:
    if op.block_len is not None:
        cpp.call("TMRGSORT", op.dst, *op.srcs, op.block_len)
    elif op.tmp is None:
        raise op.error("has no tmp tile", "run the whole pipeline first: -p pto-lower")
    else:
        template = [*map(cpp.type_of, (op.dst, op.tmp, *op.srcs)), str(bool(op.exhausted)).lower()]
        cpp.call("TMRGSORT", op.dst, op.excuted, op.tmp, *op.srcs, template=template)


@FORMS.of(THistogramOp)
def _histogram(cpp: Writer, op: THistogramOp) -> None:
    emit_call(cpp, op, f"HistByte::BYTE_{op.counted_byte}")


def _check_table(cpp: Writer, op: MGatherOp | MScatterOp) -> None:
    if (layout := cpp.view(op.mem).layout) != "nd":
        raise op.error(f"expects mem to have the layout nd, got {layout}")


@FORMS.of(MGatherOp)
def _table_gather(cpp: Writer, op: MGatherOp) -> None:
    _check_table(cpp, op)
    outside = [] if op.gather_oob.data == "undefined" else [f"pto::GatherOOB::{op.gather_oob.data.title()}"]
    emit_call(cpp, op, f"pto::Coalesce::{op.coalesce.data.title()}", *outside)


@FORMS.of(MScatterOp)
def _table_scatter(cpp: Writer, op: MScatterOp) -> None:
    _check_table(cpp, op)
    template = [
        f"pto::Coalesce::{'Row' if op.by_rows else 'Elem'}",
        f"pto::ScatterAtomicOp::{op.scatter_atomic_op.data.title()}",
        f"pto::ScatterOOB::{op.scatter_oob.data.title()}",
        f"pto::ScatterConflict::{(unwrap(op.scatter_conflict) or '').title()}",
    ]
    emit_call(cpp, op, *template[: 0 if op.coalesce is None and op.by_rows else 1 + op.stated_options])
