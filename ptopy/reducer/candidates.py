"""A module on its way to the test: how one is made from another, and which of two is smaller."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from xdsl.dialects.arith import ConstantOp
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.scf import ForOp
from xdsl.ir import Operation

from ptopy.diagnostics import CompileError, Source
from ptopy.dialects.utils.traversal import walk
from ptopy.dialects.verifier import verify
from ptopy.reducer.edits import Edit, Reduction
from ptopy.reducer.ops import is_statement, sweep
from ptopy.reducer.regions import trip_count
from ptopy.syntax import parse_source, print_ir
from ptopy.syntax.internals import cloned


@dataclass(frozen=True)
class Candidate:
    module: ModuleOp
    text: str

    @cached_property
    def size(self) -> tuple[int, ...]:
        """The search ends because this falls with every step. Shortening a loop may cost a constant."""
        ops = [self.module, *walk(self.module)]
        blocks = [block for op in ops for region in op.regions for block in region.blocks]
        return (
            sum(not isinstance(op, ConstantOp) for op in ops),
            sum(trip_count(op) for op in ops if isinstance(op, ForOp)),
            len(ops),
            sum(len(op.operands) + len(op.results) + len(op.successors) for op in ops),
            sum(len(block.args) for block in blocks),
            sum(len(op.attributes) + len(op.properties) for op in ops),
        )

    def edited(self, reduction: Reduction, chosen: Collection[int]) -> Candidate | None:
        """A copy after the edits with these numbers, if it is valid."""
        module = cloned(self.module)
        statements = set(filter(is_statement, walk(module)))
        for number, (_, edit) in enumerate(list(edits_in(module, reduction))):
            if number in chosen:
                edit.apply()
        if reduction.sweeps:
            sweep(module, statements)
        try:
            verify(module)
            text = print_ir(module, names=True)
            parse_source(Source(text), allow_unregistered=True)  # only if the input has such ops
        except CompileError:
            return None
        return Candidate(module, text)


def edits_in(module: ModuleOp, reduction: Reduction) -> Iterator[tuple[Operation, Edit]]:
    for op in [*reversed(walk(module)), module]:
        for edit in reduction.edits_of(op):
            yield op, edit
