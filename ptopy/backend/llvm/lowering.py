"""The table of lowerings, keyed by the class of an op, and what each of them is handed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import singledispatch
from types import UnionType
from typing import TypeVar

from xdsl.dialects import llvm
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ptopy.backend.llvm.builder import Builder, Operand, Signatures, Values
from ptopy.backend.llvm.spelling import Naming
from ptopy.backend.llvm.types import llvm_type
from ptopy.diagnostics import CompileError
from ptopy.dialects.scalars import wrapped
from ptopy.dialects.utils.attributes import text_of
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.traits import is_terminator
from ptopy.dialects.utils.traversal import ops_in
from ptopy.target import Core
from ptopy.target.cube import Word

Results = SSAValue | Values | None  # they are cast to the op's types if they have the same bits
F = TypeVar("F", bound=Callable[..., Results])


@dataclass(frozen=True)
class Program:
    """What one kind of core runs."""

    core: Core
    naming: Naming
    symbols: Mapping[FuncOp, str]
    on_threads: set[FuncOp]
    on_scalar_unit: set[FuncOp]


@singledispatch
def _lower(op: Operation, b: Lowering) -> Results:
    raise b.refuse()


def lowers(*classes: type | UnionType) -> Callable[[F], F]:
    """Decorates the lowering of these classes, and of their subclasses that have none of their own."""

    def register(function: F) -> F:
        for cls in classes:
            _lower.register(cls, function)
        return function

    return register


def has_lowering(cls: type[Operation]) -> bool:
    return _lower.dispatch(cls) is not _lower.dispatch(object)


def converted(types: Iterable[Attribute], user: Operation) -> list[Attribute]:
    made = []
    for type_ in types:
        if (found := llvm_type(type_)) is None:
            raise op_error(user, f"has no LLVM IR, since {text_of(type_)} has no LLVM type")
        made.append(found)
    return made


class Lowering(Builder):
    """`b[value]` is what a value of ours has become, and `source` is the op that is being lowered."""

    def __init__(self, function: FuncOp, program: Program, signatures: Signatures) -> None:
        super().__init__(converted(function.function_type.inputs, function), signatures)
        self.function, self.program = function, program
        self.source: Operation = function
        self.before_return: Callable[[], None] = lambda: None
        self.exits: dict[Operation | None, Block] = {}  # where a region of several blocks yields to
        self._values: dict[SSAValue, SSAValue] = {}
        self._targets: dict[Block, Block] = {}
        self._pending: dict[Region | None, list[Block]] = {}

    def __getitem__(self, value: SSAValue) -> SSAValue:
        return self._values[value]

    def all(self, values: Iterable[SSAValue]) -> list[SSAValue]:
        return [self._values[value] for value in values]

    def fields(self, names: str) -> dict[str, SSAValue]:
        """The op's operands of these names, apart from those that it lacks."""
        given = {name: getattr(self.source, name, None) for name in names.split()}
        return {name: self[value] for name, value in given.items() if value is not None}

    def bind(self, values: Values, made: Values) -> None:
        self._values.update(zip(values, made, strict=True))

    @property
    def result_types(self) -> list[Attribute]:
        return converted(self.source.result_types, self.source)

    def named(self, release: str, beta: str) -> str:
        return release if self.program.naming is Naming.RELEASE else beta

    @property
    def is_on_threads(self) -> bool:
        if self.function in self.program.on_threads and self.function in self.program.on_scalar_unit:
            raise self.refuse(
                "in a function that both threads and the scalar unit call", "give each a function of its own"
            )
        return self.function in self.program.on_threads

    def refuse(self, what: str = "", note: str = "") -> CompileError:
        """An error to raise. `what` completes "has no LLVM IR"."""
        return op_error(self.source, f"has no LLVM IR {what}".rstrip(), note)

    def pack(self, word: Word, **fields: Operand) -> SSAValue:
        """A constant that would spill into the next field is an error. Other values are trusted to fit."""
        fixed, variable = 0, []
        for name, value in fields.items():
            low, width = word.fields[name]
            if (number := self.known(value)) is None:
                variable.append(self.binary(llvm.ShlOp, self.resized(self.value(value)), low))
            elif number >> width:
                message = f"expects {name} to be from 0 to {(1 << width) - 1}, got {wrapped(number, 64)}"
                raise op_error(self.source, message, f"the instruction has {width} bits for it")
            else:
                fixed |= number << low
        packed, *others = [*variable, self.constant(fixed)]
        for other in others:
            packed = self.binary(llvm.OrOp, packed, other)
        return packed

    def pack_low_bits(self, word: Word, **fields: SSAValue) -> SSAValue:
        """Each value is cut to the width of its field."""
        cut = {
            name: self.binary(llvm.AndOp, value, (1 << word.fields[name][1]) - 1)
            for name, value in fields.items()
        }
        return self.pack(word, **cut)

    # Regions

    def lower(self, ops: Sequence[Operation]) -> None:
        outer = self.source
        for op in ops:
            self.source = op
            made = _lower(op, self)
            if made is not None:
                pairs = zip([made] if isinstance(made, SSAValue) else made, self.result_types, strict=True)
                self.bind(op.results, [self.bitcast(*pair) for pair in pairs])
        self.source = outer

    def inline(self, block: Block, arguments: Values = ()) -> list[SSAValue]:
        """Lower the ops of a block in place. The result is the operands of its terminator."""
        ops = ops_in(block)
        handed = ops.pop().operands if ops and is_terminator(ops[-1]) else ()
        self.bind(block.args, arguments)
        self.lower(ops)
        return self.all(handed)

    def graph(self, region: Region, arguments: Values = ()) -> None:
        """Lower the blocks that can be reached. Each follows a predecessor, and so all its dominators."""
        pending = self._pending[region] = []
        self.bind(region.blocks[0].args, arguments)
        self.lower(ops_in(region.blocks[0]))
        for block in pending:
            self.bind(block.args, self.start(self._targets[block]))
            self.lower(ops_in(block))

    def target(self, block: Block) -> Block:
        """What a successor becomes."""
        if block not in self._targets:
            self._targets[block] = Block(arg_types=converted(block.arg_types, self.source))
            self._pending[block.parent].append(block)
        return self._targets[block]
