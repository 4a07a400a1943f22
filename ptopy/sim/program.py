"""A module made ready to execute: its functions, their links, and each block as a list of steps."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Block, Operation, SSAValue

from ptopy.diagnostics import either, error
from ptopy.dialects.pto.effects import core_of
from ptopy.dialects.pto.functions import callee_of, functions_by_name, functions_in, is_private
from ptopy.dialects.pto.marks import SUBKERNEL, SUBKERNEL_CORES, is_simt_entry, text_attribute
from ptopy.dialects.pto.pointers import ScalarAccess
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tiles import SetValidShapeOp
from ptopy.dialects.registry import LLVM_OPS
from ptopy.dialects.switches import SWITCHES, lower_switches
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.packed import is_packed
from ptopy.dialects.utils.traits import is_terminator
from ptopy.dialects.utils.traversal import ops_in, ops_of, parent_of, walk
from ptopy.dialects.vpto.simt.base import SimtOp
from ptopy.dialects.vpto.simt.launch import SimtLaunchOp
from ptopy.sim.call_stack import CallStack
from ptopy.sim.meanings import Function, meaning_of
from ptopy.syntax import parse_source
from ptopy.syntax.internals import cloned
from ptopy.syntax.sources import as_source
from ptopy.target import ARCHS, Core, Pipe

Input = str | os.PathLike[str] | ModuleOp


class Step(NamedTuple):
    """`repeatable`: the op's accesses depend on its operands alone, and it has no other effect."""

    execute: Function
    op: Operation
    pipe: Pipe | None
    repeatable: bool


def _refuse(core: object, op: Operation) -> None:
    raise op_error(op, "has no meaning in the simulator yet")


def _without_switches(module: ModuleOp) -> ModuleOp:
    """As branches, their arms are open to the checker's search. The caller's module is left as it was."""
    if any(isinstance(op, SWITCHES) for op in walk(module)):
        module = cloned(module)
        lower_switches(module)
    return module


def home_of(function: FuncOp) -> Core | None:
    """The one kind of core that a function is compiled for, by its kind or its role as a helper."""
    role = SUBKERNEL_CORES.get(text_attribute(function, SUBKERNEL) or "")
    # A helper is inlined, so work in it for the other core is done there.
    if role and any(core_of(op, arch_of(function)) not in (None, role) for op in walk(function)):
        role = None
    return running_core(function) or role


def are_halves(first: FuncOp, second: FuncOp) -> bool:
    """Whether a Cube and a Vector child export them under one name."""
    is_exported = not is_private(first) and not is_private(second)
    return (
        is_exported and first.sym_name == second.sym_name and {home_of(first), home_of(second)} == set(Core)
    )


class Program:
    # Whether what the ISA does not promise counts: a barrier inside a call, say, or an unused `tmp`.
    leans_on_library = True

    def __init__(self, source: Input, arch: str | None = None) -> None:
        if arch is not None and arch not in ARCHS:
            raise error(f"expected arch to be {either(list(ARCHS))}, got {arch!r}")
        if not isinstance(source, ModuleOp) or (arch and ARCHS[arch] is not arch_of(source)):
            source = parse_source(as_source(source), arch)
        self.module = source = _without_switches(source)
        self.functions = functions_in(source)
        self.arch = arch_of(self.functions[0] if self.functions else source)
        self._plans: dict[tuple[int, Core], tuple[list[Step], Operation | None]] = {}
        self.no_calls = CallStack()
        self._named = functions_by_name(source)
        self._reached: dict[Operation, list[Operation]] = {}

    @cached_property
    def given_extents(self) -> dict[SSAValue, dict[SSAValue, None]]:
        """For each tile, the rows and columns that any `set_validshape` gives it."""
        found: dict[SSAValue, dict[SSAValue, None]] = {}
        for op in ops_of(self.module, SetValidShapeOp):
            found.setdefault(op.source, {}).update(dict.fromkeys((op.valid_row, op.valid_col)))
        return found

    def functions_named(self, name: str, near: Operation | None = None) -> list[FuncOp]:
        """The definitions that a name may mean, the likeliest first."""
        home = near and parent_of(near, ModuleOp)
        return sorted(
            self._named.get(name, ()),
            key=lambda f: (f.parent_op() is not home, f.sym_name.data != name, is_private(f)),
        )

    def definitions(self, call: CallOp) -> list[FuncOp]:
        """A declaration stands for what other children of the container export, which may be two halves."""
        target = callee_of(call)
        if not target.is_declaration:
            return [target]
        found = self.functions_named(target.sym_name.data, call)
        found = [each for each in found if each.parent is target.parent or not is_private(each)]
        return found[:1] + [each for each in found[1:] if are_halves(found[0], each)][:1]

    def callee(self, call: CallOp, kind: Core | None = None) -> FuncOp | None:
        """The definition that this kind of core would run, or else the first."""
        return min(self.definitions(call), key=lambda each: home_of(each) not in (None, kind), default=None)

    def ops_under(self, root: Operation) -> list[Operation]:
        """The ops in `root`, and in the functions that it calls or launches."""
        if root not in self._reached:
            self._reached[root] = list(self._walk_calls(root))
        return self._reached[root]

    def _walk_calls(self, root: Operation) -> Iterator[Operation]:
        pending, seen = [root], {root}
        while pending:
            for op in walk(pending.pop()):
                yield op
                if isinstance(op, CallOp):
                    fresh = [callee for callee in self.definitions(op) if callee not in seen]
                    seen.update(fresh)
                    pending += fresh
                elif isinstance(op, SimtLaunchOp) and op.entry not in seen:
                    seen.add(op.entry)
                    pending.append(op.entry)

    def crosses_cores(self, root: Operation) -> bool:
        return any((found := meaning_of(type(op))) and found.crosses_cores for op in self.ops_under(root))

    def plan(self, block: Block, kind: Core) -> tuple[list[Step], Operation | None]:
        """The steps that this kind of core takes in a block, and the block's terminator."""
        key = (id(block), kind)
        if key not in self._plans:
            ops = ops_in(block)
            last = ops.pop() if ops and is_terminator(ops[-1]) else None
            # Before sections are inferred, each core leaves out the instructions of the other.
            if ops and running_core(ops[0].parent_op()) is None:
                ops = [op for op in ops if op.results or core_of(op, self.arch) in (None, kind)]
            self._plans[key] = ([self.step(op) for op in ops], last)
        return self._plans[key]

    def simt_class(self, op: Operation) -> type[Operation] | None:
        """The class whose meaning it has, if that is `sim.simt`'s."""
        if isinstance(op, CallOp):
            return SimtLaunchOp if any(map(is_simt_entry, self.definitions(op))) else None
        if isinstance(op, SimtOp) or op.name in LLVM_OPS:
            return type(op)
        computes = op.dialect_name() in ("arith", "math") or isinstance(op, ScalarAccess)
        return SimtOp if computes and any(map(is_packed, (*op.operand_types, *op.result_types))) else None

    def step(self, op: Operation) -> Step:
        found = meaning_of(self.simt_class(op) or type(op))
        if found is None:
            return Step(_refuse, op, None, False)
        pipe = found.pipe_of(op, self.arch)
        on_tiles = all(isinstance(value.type, TileBufType) or dtype_of(value.type) for value in op.operands)
        # Where MX scales lie depends on bindings, which are no operands.
        on_tiles = on_tiles and not any(
            getattr(value.type, "holds_mx_scales", False) for value in op.operands
        )
        repeatable = pipe not in (None, Pipe.S) and on_tiles and not op.results and not found.crosses_cores
        execute = found.prepare(op) if found.prepare else found.execute
        return Step(execute, op, pipe, repeatable and not op.regions)
