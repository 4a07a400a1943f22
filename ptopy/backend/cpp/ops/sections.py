"""The guards that keep code to one kind of core, and where in the grid it runs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from xdsl.ir import Operation

from ptopy.backend.cpp.expr import call, cast
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.launch import (
    GetBlockIdxOp,
    GetBlockNumOp,
    GetSubblockIdxOp,
    GetSubblockNumOp,
    LaunchQuery,
)
from ptopy.dialects.pto.sections import Section, is_for_first_core
from ptopy.dialects.utils.traversal import walk
from ptopy.target import Core

MACROS = {Core.CUBE: "__DAV_CUBE__", Core.VECTOR: "__DAV_VEC__"}


@contextmanager
def guard(cpp: Writer, core: Core) -> Iterator[None]:
    """Code that only this kind of core compiles."""
    cpp.directive(f"#if defined({MACROS[core]})")
    if core is Core.VECTOR:
        cpp.line("set_mask_norm();")
        cpp.line("set_vector_mask(-1, -1);")
    yield
    cpp.directive(f"#endif // {MACROS[core]}")


@contextmanager
def subblock_guard(cpp: Writer, core: Core, ops: Sequence[Operation]) -> Iterator[None]:
    """Keeps the second Vector core out of code whose FIFO serves the first alone."""
    first_only = core is Core.VECTOR and is_for_first_core(cpp.arch, ops)
    with cpp.braces("if (get_subblockid() == 0)") if first_only else nullcontext():
        yield


@FORMS.of(Section)
def _section(cpp: Writer, op: Section) -> None:
    with guard(cpp, op.KIND), subblock_guard(cpp, op.KIND, walk(op)):
        cpp.block(op.body.block)


_INTRINSICS: dict[type[LaunchQuery], str] = {
    GetBlockIdxOp: "get_block_idx",
    GetBlockNumOp: "get_block_num",
    GetSubblockIdxOp: "get_subblockid",
    GetSubblockNumOp: "get_subblockdim",
}


@FORMS.of(LaunchQuery)
def _launch_query(cpp: Writer, op: LaunchQuery) -> None:
    cpp.define(op.result, cast("int64_t", call(_INTRINSICS[type(op)])))
