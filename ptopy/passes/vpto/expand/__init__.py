"""Turns tile ops into micro-ops, once tiles have addresses and sync is in place.

    %t = pto.alloc_tile addr = %c256 : !pto.tile_buf<vec, 8x64xf32>
    pto.tload ins(%view : ...) outs(%t : ...)

becomes

    %p = pto.castptr %c256 : i64 -> !pto.ptr<f32, ub>
    pto.mte_gm_ub %source, %p, %c0, %c256 nburst(%c8, %stride, %c256) : ...

The pass walks each function in order, and keeps what each tile and view stands for (`expansion.py`). An op
that only hands them on is given their parts (`passing.py`), and any other is replaced by its template.
"""

import pkgutil
from importlib import import_module

from xdsl.dialects.arith import SelectOp
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Block, BlockArgument, Operation

from ptopy.analysis.region_flow import LOOPS, STRUCTURED_OPS
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.functions import functions_in
from ptopy.dialects.pto.marks import EMITC, own_backend
from ptopy.dialects.pto.pipes import InternalInit
from ptopy.dialects.pto.types import PipeType
from ptopy.dialects.utils.dominance import dominator_tree
from ptopy.dialects.utils.editing import erase
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.dialects.utils.traits import is_terminator
from ptopy.dialects.utils.traversal import ops_in, ops_of, parent_of, walk
from ptopy.dialects.vpto.control import SetCtrlOp
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.canonicalize.cse import remove_unused
from ptopy.passes.vpto.expand import passing, templates
from ptopy.passes.vpto.expand.expansion import Expansion, template_of
from ptopy.passes.vpto.expand.templates.fifos import finish_fifos, keep_to_first_core

for _module in pkgutil.walk_packages(templates.__path__, f"{templates.__name__}."):
    import_module(_module.name)


class ExpandTileOps(Pass):
    """Replace each op on tiles, views and FIFOs by micro-ops, outside `emitc` modules."""

    name = "pto-expand-tile-ops"

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        functions = functions_in(module, declarations=True)
        kept = [function for function in functions if _is_emitc(function)]
        is_control_set = bool(ops_of(module, SetCtrlOp))
        for function in (each for each in functions if each not in kept):
            _check_peers(function, kept)
            has_work = holds_tiles(function)
            passing.change_signature(function)
            if has_work and not function.is_declaration:
                keep_to_first_core(function)
                _Walk(function, is_control_set).run()


def holds_tiles(function: FuncOp) -> bool:
    """Or views, or FIFOs."""
    arguments = [each.type for block in function.body.blocks for each in block.args]
    types = (*function.function_type.inputs, *function.function_type.outputs, *arguments)
    return any(map(passing.is_handle, types)) or any(map(_is_tile_level, walk(function)))


def _is_emitc(op: Operation) -> bool:
    module = parent_of(op, ModuleOp)
    return module is not None and (named == EMITC if (named := own_backend(module)) else _is_emitc(module))


def _is_tile_level(op: Operation) -> bool:
    types = (*op.operand_types, *op.result_types)
    return any(passing.is_handle(type_) or isinstance(type_, PipeType) for type_ in types)


def _check_peers(function: FuncOp, emitc: list[FuncOp]) -> None:
    """The library's C++ has its own form of a tile, and its FIFOs start with credits that ours lack."""
    signature = (*function.function_type.inputs, *function.function_type.outputs)
    flags = {init.flag_base for init in ops_of(function, InternalInit)} if emitc else set()
    for other in emitc:
        is_linked = other.sym_name == function.sym_name and other.is_declaration != function.is_declaration
        if is_linked and any(map(passing.is_handle, signature)):
            problem = op_error(function, "cannot exchange tiles or views with C++", "pass pointers")
            raise problem.note("the emitc side is here", place_of(other))
        for init in (each for each in ops_of(other, InternalInit) if each.flag_base in flags):
            problem = op_error(function, "cannot share a FIFO with C++", "give both ends one backend")
            raise problem.note("the emitc end is here", place_of(init))


class _Walk:
    """The old ops and arguments stay until the end, as the keys of what they stand for."""

    def __init__(self, function: FuncOp, is_control_set: bool) -> None:
        self._function, self._x = function, Expansion(function, is_control_set)
        self._old_ops: list[Operation] = []
        self._old_arguments: list[BlockArgument] = []

    def run(self) -> None:
        self._regions(self._function)
        for op in self._old_ops:
            op.operands = []
        for op in self._old_ops:
            erase(op)
        for argument in self._old_arguments:
            argument.block.erase_arg(argument)
        remove_unused(self._function)
        self._x.variables.remove_unread()
        remove_unused(self._function)

    def _regions(self, parent: Operation) -> None:
        variables = self._x.variables
        before, stable = variables.known, variables.without(self._x.changes_in(walk(parent)))
        for region in parent.regions:
            for block in dominator_tree(region) | dict.fromkeys(region.blocks):
                runs_first = block is region.first_block and not isinstance(parent, LOOPS)
                variables.known = dict(before if runs_first else stable)
                self._block(block)
        variables.known = stable

    def _block(self, block: Block) -> None:
        ops, x = ops_in(block), self._x
        if not ops:
            return
        x.anchor = ops[0]
        self._old_arguments += passing.receive_arguments(x, block)
        for op in ops:
            if op is ops[-1] and is_terminator(op):
                x.source = x.anchor = op
                finish_fifos(x, op)
            self._op(op)

    def _op(self, op: Operation) -> None:
        x = self._x
        x.source = x.anchor = op
        if expand := template_of(type(op)):
            if isinstance(op, TileOp) and not x.arch.is_a5:
                raise x.refuse(f"for {x.arch}, but only for A5")
            expand(x, op)
        elif not _is_tile_level(op):
            if op.regions:
                self._regions(op)
            return
        elif isinstance(op, SelectOp) and passing.is_handle(op.result.type):
            passing.select(x, op)
        elif not self._pass_on(op):
            return
        self._old_ops.append(op)

    def _pass_on(self, op: Operation) -> bool:
        """The result says whether a copy has taken the op's place."""
        x, types = self._x, (*op.operand_types, *op.result_types)
        if not (isinstance(op, (CallOp, *STRUCTURED_OPS)) or is_terminator(op)):
            raise x.refuse("")
        if any(isinstance(type_, PipeType) for type_ in types):
            raise x.refuse("while it hands on a FIFO")
        passing.pass_operands(x, op)
        self._regions(op)
        if not any(map(passing.is_handle, op.result_types)):
            return False
        x.source = x.anchor = op
        passing.pass_results(x, op)
        return True
