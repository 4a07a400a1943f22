"""Copies between the memories."""

from xdsl.ir import SSAValue

from ptopy.backend.cpp.expr import cast
from ptopy.backend.cpp.ops.tile_op import instruction
from ptopy.backend.cpp.ops.tiles import in_library_units
from ptopy.backend.cpp.types import camel
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.fixpipe import NO_RELU, Copy, LocalCopy
from ptopy.dialects.pto.insert import TInsertOp
from ptopy.dialects.pto.moves import TExtractOp, TMovOp
from ptopy.dialects.pto.transfers import TLoadOp, TStoreOp
from ptopy.dialects.utils.properties import unwrap
from ptopy.syntax.internals import operands_of
from ptopy.target import DTYPES, Space


@FORMS.of(TLoadOp)
def _tload(cpp: Writer, op: TLoadOp) -> None:
    offset = op.offset
    if (
        len(operands_of(op)) > 2 + (offset is not None)
        or op.init_out_buffer
        or unwrap(op.pad_mode) not in (None, "PadNull")
    ):
        raise op.error(
            "asks for padding or initialization, which the library's TLOAD does not take",
            "give the tile type a pad, or use pto.tfillpad",
        )
    if unwrap(op.cache_policy) != "l2_bypass":
        cpp.call("TLOAD", op.dst, op.src)
    elif offset is None or cpp.arch.is_a5:
        cpp.call("TLOAD", op.dst, op.src, template=["pto::TLoadL2Hint::NotAllocKeep"])
    else:
        uncached, element = cpp.names.fresh("uncached"), DTYPES[op.src.type.dtype].cpp
        address = cast("__gm__ uint8_t*", cpp.member(op.src, "data()")) + cpp[offset]
        cpp.line(f"auto {uncached} = {cpp[op.src]};")
        cpp.call("TASSIGN", uncached, cast(f"__gm__ {element}*", address))
        cpp.call("TLOAD", op.dst, uncached)


def _relu(op: Copy) -> str:
    return f"ReluPreMode::{camel(op.relu_pre_mode.data)}"


def _types(cpp: Writer, *values: SSAValue | None) -> list[str]:
    return [cpp.type_of(value) for value in values if value is not None]


@FORMS.of(TStoreOp)
def _store(cpp: Writer, op: TStoreOp) -> None:
    template = [] if op.st_phase.data == "unspecified" else [f"STPhase::{camel(op.st_phase.data)}"]
    converts = op.relu_pre_mode.data != NO_RELU or op.pre_quant_scalar is not None
    if converts or op.is_atomic:
        template += [*_types(cpp, op.src, op.dst, op.fp), f"AtomicType::{camel(op.atomic_type.data)}"]
        template += [_relu(op)] * (converts or op.fp is not None)
    cpp.call("TSTORE" if op.fp is None else "TSTORE_FP", op.dst, op.src, op.scale, template=template)


def _local_function(op: LocalCopy) -> str:
    return instruction(op) + "_FP" * (op.fp is not None and op.acc_to_vec_mode is None)


def _fixpipe_template(cpp: Writer, op: LocalCopy) -> list[str]:
    mode = unwrap(op.acc_to_vec_mode)
    is_deduced = op.pre_quant_scalar is None or isinstance(op, TExtractOp)
    if mode is None and op.relu_pre_mode.data == NO_RELU and is_deduced:
        return []
    if mode is None and isinstance(op, TExtractOp) and op.dst.type.space is Space.VEC and op.scale is None:
        mode = "single_mode_vec0"  # the form without one leaves the ReLU out (a5/TExtract.hpp)
    modes = [f"pto::AccToVecMode::{camel(mode)}"] if mode else []
    return [*_types(cpp, op.dst, op.src, op.fp), *modes, _relu(op)]


@FORMS.of(TMovOp)
def _move(cpp: Writer, op: TMovOp) -> None:
    given = op.dst, op.src, *op.operands[2:]
    if op.packs_exponents:
        cpp.call("TMOV", *given, template=[0] * (unwrap(op.grp_axis) == "axis0"))
    else:
        phase = [f"STPhase::{camel(op.phase)}"] if op.phase else []
        cpp.call(_local_function(op), *given, template=[*phase, *_fixpipe_template(cpp, op)])


@FORMS.of(TExtractOp, TInsertOp)
def _window(cpp: Writer, op: TExtractOp | TInsertOp) -> None:
    larger, mode = (op.src, None) if isinstance(op, TExtractOp) else (op.dst, unwrap(op.tinsert_mode))
    corner = in_library_units(cpp, larger.type, op.index_row, op.index_col)
    template = _fixpipe_template(cpp, op) if mode is None else [f"pto::TInsertMode::{mode.upper()}"]
    cpp.call(_local_function(op), op.dst, op.src, op.scale, *corner, template=template)
