"""Gives the threads of each section a function of their own.

    func.func @kernel(%p: !pto.ptr<i32, ub>) {
      %c0 = arith.constant 0 : index
      pto.section.simt<<<32, 2, 1>>> { ... %p[%c0] ... } }

becomes

    func.func @kernel(%p: !pto.ptr<i32, ub>) {
      pto.simt_launch @kernel_simt_0<<<%c32, %c2, %c1>>>(%p) }
    func.func private @kernel_simt_0(%p: !pto.ptr<i32, ub>)
        attributes {pto.simt_entry, pto.simt_max_threads = 64 : i32} {
      %c0 = arith.constant 0 : index
      ... %p[%c0] ... }
"""

from math import prod

from xdsl.dialects.arith import ConstantOp
from xdsl.dialects.builtin import ModuleOp, UnitAttr, i32
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import SSAValue

from ptopy.dialects.pto.functions import functions_in
from ptopy.dialects.pto.marks import SIMT_ENTRY, SIMT_MAX_THREADS
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.editing import append, detach, erase, insert_after, insert_before
from ptopy.dialects.utils.locations import located_at
from ptopy.dialects.utils.properties import INT32
from ptopy.dialects.utils.traversal import defining_op, ops_in, ops_of, walk
from ptopy.dialects.vpto.simt.bodies import captured_by
from ptopy.dialects.vpto.simt.launch import SectionSimtOp, SimtLaunchOp
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.split_containers.symbols import fresh_symbol
from ptopy.syntax.internals import set_name


class OutlineSimtSections(Pass):
    """Move the body of each pto.section.simt into a function, PARENT_simt_N, and launch that."""

    name = "pto-outline-simt-sections"

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        functions = functions_in(module, declarations=True)
        for function in functions:
            last = function
            for number, section in enumerate(ops_of(function, SectionSimtOp)):
                # Each half of a split kernel may have the name, so only the function's own module counts.
                taken = {op.sym_name.data for op in ops_of(function.parent_op() or module, FuncOp)}
                symbol = fresh_symbol(f"{function.sym_name.data}_simt_{number}", taken)
                last = insert_after(last, _outlined(section, symbol))


def _outlined(section: SectionSimtOp, symbol: str) -> FuncOp:
    """Constants are copied in, and all else that the body uses is passed."""
    captured = captured_by(section)
    constants = [op for op in map(defining_op, captured) if isinstance(op, ConstantOp)]
    passed = [value for value in captured if defining_op(value) not in constants]
    entry = located_at(FuncOp(symbol, ([value.type for value in passed], []), visibility="private"), section)
    limits = {SIMT_ENTRY: UnitAttr(), SIMT_MAX_THREADS: INT32.wrap(prod(section.extents))}
    entry.attributes |= section.attributes | limits

    body = entry.body.block
    inner: dict[SSAValue, SSAValue] = dict(zip(passed, body.args, strict=True))
    for value, parameter in inner.items():
        set_name(parameter, value.name_hint)
    for constant in constants:
        append(body, constant.clone(inner))
    for op in ops_in(section.body.block):
        append(body, detach(op))
    append(body, located_at(ReturnOp(), section))
    for op in walk(entry):
        op.operands = [inner.get(value, value) for value in op.operands]

    extents = [insert_before(section, make_constant(extent, i32)) for extent in section.extents]
    insert_before(section, SimtLaunchOp(*extents, arguments=passed, callee=symbol))
    erase(section)
    return entry
