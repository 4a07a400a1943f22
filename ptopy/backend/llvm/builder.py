"""Writes the blocks of one function in the `llvm` dialect. Integer arithmetic on constants is folded."""

import operator
from collections.abc import Callable, Sequence
from typing import TypeVar

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    BytesAttr,
    DenseArrayBase,
    DenseIntOrFPElementsAttr,
    IntegerAttr,
    IntegerType,
    StringAttr,
    VectorType,
    i1,
    i8,
    i32,
    i64,
)
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ptopy.backend.llvm import marks
from ptopy.backend.llvm.types import STACK, bits_in, integer, size_of, struct
from ptopy.dialects.scalars import INTEGER_PREDICATES
from ptopy.dialects.utils.attributes import int_attr, same_type
from ptopy.dialects.utils.packed import lane_count, lane_type
from ptopy.dialects.utils.traversal import is_unused

OpT = TypeVar("OpT", bound=Operation)
Operand = SSAValue | int
Values = Sequence[SSAValue]
Signatures = dict[str, llvm.LLVMFunctionType]  # of all that a module calls, by symbol

# The result on unsigned numbers, and the right operand that changes nothing
_FOLDS: dict[type[Operation], tuple[Callable[[int, int], int], int]] = {
    llvm.AddOp: (operator.add, 0),
    llvm.MulOp: (operator.mul, 1),
    llvm.UDivOp: (operator.floordiv, 1),
    llvm.AndOp: (operator.and_, -1),
    llvm.OrOp: (operator.or_, 0),
    llvm.ShlOp: (operator.lshift, 0),
    llvm.LShrOp: (operator.rshift, 0),
}


def returned_type(types: Sequence[Attribute]) -> Attribute | None:
    """Several results come as a struct."""
    return struct(list(types)) if len(types) > 1 else types[0] if types else None


class Builder:
    """Ops go to the end of `block`."""

    def __init__(self, arguments: Sequence[Attribute], signatures: Signatures) -> None:
        self.block = Block(arg_types=arguments)
        self._body = Region(self.block)
        self._signatures = signatures
        self._constants: dict[tuple[int, Attribute], SSAValue] = {}
        self._numbers: dict[SSAValue, int] = {}
        self._prologue: list[Operation] = []  # constants and the stack

    def finish(self) -> Region:
        entry = self._body.blocks[0]
        assert entry.first_op is not None
        entry.insert_ops_before([op for op in self._prologue if not is_unused(op)], entry.first_op)
        return self._body

    def add(self, op: OpT) -> OpT:
        self.block.add_op(op)
        return op

    def make(
        self, cls: type[Operation], operands: Values, type_: Attribute, **properties: Attribute
    ) -> SSAValue:
        return self.add(cls.create(operands=operands, result_types=[type_], properties=properties)).results[0]

    def _hoist(self, op: Operation) -> SSAValue:
        self._prologue.append(op)
        return op.results[0]

    # Constants

    def literal(self, value: Attribute, type_: Attribute) -> SSAValue:
        return self._hoist(llvm.ConstantOp(value, type_))

    def constant(self, number: int, type_: Attribute = i64) -> SSAValue:
        """An integer, or a vector with it in every lane."""
        lane = lane_type(type_)
        assert isinstance(lane, IntegerType)
        number %= 1 << lane.bitwidth
        if isinstance(type_, VectorType):
            content = BytesAttr(number.to_bytes(size_of(lane), "little") * lane_count(type_))
            return self.literal(DenseIntOrFPElementsAttr(type_, content), type_)
        if (number, type_) not in self._constants:
            made = self._constants[number, type_] = self.literal(IntegerAttr(number, lane), type_)
            self._numbers[made] = number
        return self._constants[number, type_]

    def known(self, value: Operand) -> int | None:
        """An integer constant, read as unsigned."""
        return value if isinstance(value, int) else self._numbers.get(value)

    def value(self, operand: Operand, type_: Attribute = i64) -> SSAValue:
        return self.constant(operand, type_) if isinstance(operand, int) else operand

    def undefined(self, type_: Attribute) -> SSAValue:
        return self._hoist(llvm.UndefOp(type_))

    # Integers

    def binary(self, cls: type[Operation], lhs: SSAValue, given: Operand) -> SSAValue:
        """A constant divisor must not be 0, and a constant shift must be less than the width."""
        rhs = self.value(given, lhs.type)
        first, second = self.known(lhs), self.known(rhs)
        if cls in _FOLDS and second is not None:
            fold, neutral = _FOLDS[cls]
            if first is not None:
                return self.constant(fold(first, second), lhs.type)
            if second == neutral % (1 << bits_in(lhs.type)):
                return lhs
        return self.make(cls, [lhs, rhs], lhs.type)

    def compare(self, predicate: str, lhs: SSAValue, rhs: Operand) -> SSAValue:
        type_ = VectorType(i1, [lane_count(lhs.type)]) if isinstance(lhs.type, VectorType) else i1
        code = int_attr(INTEGER_PREDICATES.index(predicate), "i64")
        return self.make(llvm.ICmpOp, [lhs, self.value(rhs, lhs.type)], type_, predicate=code)

    def resized(self, value: SSAValue, type_: Attribute = i64, *, signed: bool = False) -> SSAValue:
        """An integer, cut or extended."""
        old, new = bits_in(value.type), bits_in(type_)
        if (number := self.known(value)) is not None:
            return self.constant(number - (number >> old - 1 << old) * signed, type_)
        if old == new:
            return value
        return self.make(
            llvm.TruncOp if new < old else llvm.SExtOp if signed else llvm.ZExtOp, [value], type_
        )

    def bitcast(self, value: SSAValue, type_: Attribute) -> SSAValue:
        if same_type(value.type, type_):
            return value
        assert bits_in(value.type) == bits_in(type_), f"cannot read {value.type} as {type_}"
        if isinstance(value.owner, llvm.BitcastOp) and same_type(value.owner.arg.type, type_):
            return value.owner.arg
        return self.make(llvm.BitcastOp, [value], type_)

    def bits(self, value: SSAValue, type_: Attribute = i64) -> SSAValue:
        """The bits of any scalar, extended by zeros."""
        return self.resized(self.bitcast(value, integer(bits_in(value.type))), type_)

    # Memory

    def address(self, pointer: SSAValue, type_: Attribute = i64) -> SSAValue:
        if isinstance(pointer.owner, llvm.IntToPtrOp):
            return self.resized(pointer.owner.input, type_)
        return self.make(llvm.PtrToIntOp, [pointer], type_)

    def pointer(self, address: SSAValue, type_: Attribute) -> SSAValue:
        return self.make(llvm.IntToPtrOp, [address], type_)

    def element(self, pointer: SSAValue, type_: Attribute, *indices: Operand) -> SSAValue:
        """`getelementptr`"""
        assert isinstance(pointer.type, llvm.LLVMPointerType)
        if not any(self.known(index) != 0 for index in indices):
            return pointer
        fixed = [index if isinstance(index, int) else llvm.GEP_USE_SSA_VAL for index in indices]
        values = [index for index in indices if not isinstance(index, int)]
        return self.add(llvm.GEPOp(pointer, fixed, type_, values, pointer.type)).result

    def moved(self, pointer: SSAValue, steps: SSAValue, step_bytes: Operand = 1) -> SSAValue:
        return self.element(pointer, i8, self.binary(llvm.MulOp, steps, step_bytes))

    def allocate(self, type_: Attribute) -> SSAValue:
        """In the first block, so that a loop does not grow the stack."""
        made = llvm.AllocaOp.create(
            operands=[self.constant(1)], result_types=[STACK], properties={"elem_type": type_}
        )
        return self._hoist(made)

    def load(self, pointer: SSAValue, type_: Attribute) -> SSAValue:
        return self.add(llvm.LoadOp(pointer, type_, size_of(type_))).results[0]

    def store(self, value: SSAValue, pointer: SSAValue) -> None:
        self.add(llvm.StoreOp(value, pointer, size_of(value.type)))

    # Calls

    def call_symbol(
        self, symbol: str, operands: Values, gives: Sequence[Attribute], convention: str = ""
    ) -> list[SSAValue]:
        """Some names say nothing of their types. The first call settles those, and later ones cast."""
        returned = returned_type(gives)
        if symbol not in self._signatures:
            self._signatures[symbol] = llvm.LLVMFunctionType([each.type for each in operands], returned)
        signature = self._signatures[symbol]
        passed = [self.bitcast(*pair) for pair in zip(operands, signature.inputs, strict=True)]
        call = self.add(llvm.CallOp(symbol, *passed, return_type=returned and signature.output))
        if convention:
            call.attributes[marks.CONVENTION] = StringAttr(convention)
        return self.unpacked(call, len(gives))

    def unpacked(self, op: Operation, count: int) -> list[SSAValue]:
        """The results of a call, which are in a struct if there are several."""
        if count < 2:
            return list(op.results)
        (whole,) = op.results
        assert isinstance(whole.type, llvm.LLVMStructType)
        return [
            self.add(llvm.ExtractValueOp(DenseArrayBase.from_list(i64, [index]), whole, type_)).res
            for index, type_ in enumerate(whole.type.types)
        ]

    def call(self, name: str, *operands: Operand, gives: Sequence[Attribute] = ()) -> list[SSAValue]:
        """An intrinsic of the vendor's, whose immediates are `i32`."""
        return self.call_symbol(f"llvm.hivm.{name}", [self.value(each, i32) for each in operands], gives)

    def issue(self, name: str, *operands: Operand) -> None:
        """An intrinsic of the scalar unit, whose immediates are `i64` and which gives nothing."""
        self.call(name, *map(self.value, operands))

    def query(self, name: str, *operands: Operand) -> SSAValue:
        """The same, but it gives an `i64`."""
        return self.call(name, *map(self.value, operands), gives=[i64])[0]

    def stock(self, name: str, *operands: SSAValue) -> SSAValue:
        """One of LLVM's own intrinsics, whose name ends in the type of its first operand."""
        type_ = operands[0].type
        lanes = f"v{lane_count(type_)}" if isinstance(type_, VectorType) else ""
        return self.call_symbol(f"llvm.{name}.{lanes}{lane_type(type_)}", operands, [type_])[0]

    # Control flow

    def start(self, block: Block) -> Values:
        """Go on in this block, and give its arguments."""
        self._body.add_block(block)
        self.block = block
        return block.args

    def jump(self, block: Block, values: Values = ()) -> llvm.BrOp:
        return self.add(llvm.BrOp(block, *values))

    def fork(self, condition: SSAValue) -> tuple[Block, Block]:
        """Both blocks are new, so no phi ever has two entries for one predecessor."""
        then, otherwise = Block(), Block()
        self.add(llvm.CondBrOp(condition, then, (), otherwise, ()))
        return then, otherwise

    def loop(
        self,
        bounds: Values,
        body: Callable[[SSAValue, Values], Values | None],
        initial: Values = (),
        mark: str = "",
    ) -> Values:
        """`bounds` are the start, the end and the step. `body` takes the counter and the carried values.

        A loop with a `mark` gets a latch of its own, whose one predecessor goes nowhere else.
        """
        first, end, step = bounds
        header = Block(arg_types=[first.type, *(value.type for value in initial)])
        self.jump(header, [first, *initial])
        counter, *carried = self.start(header)
        inside, after = self.fork(self.compare("slt", counter, end))
        self.start(inside)
        yielded = body(counter, carried) or ()
        if mark:
            self.start(self.jump(Block()).successor)
        back_edge = self.jump(header, [self.binary(llvm.AddOp, counter, step), *yielded])
        if mark:
            back_edge.attributes[marks.LOOP] = StringAttr(mark)
        self.start(after)
        return carried

    def counting(self, trips: Operand) -> Values:
        """The bounds of a loop from 0."""
        return self.constant(0), self.value(trips), self.constant(1)
