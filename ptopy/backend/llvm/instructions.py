"""The text of the instructions in one function."""

from collections.abc import Callable, Iterable, Iterator

from xdsl.dialects import llvm
from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Block, Operation, SSAValue

from ptopy.backend.llvm import marks
from ptopy.backend.llvm.literals import constant_text, quoted, symbol_text, type_text
from ptopy.dialects.scalars import FLOAT_PREDICATES, INTEGER_PREDICATES
from ptopy.dialects.utils.traversal import ops_in

_BINARY = (
    llvm.ArithmeticBinOperation,
    llvm.ArithmeticBinOpOverflow,
    llvm.ArithmeticBinOpExact,
    llvm.ArithmeticBinOpDisjoint,
    llvm.AbstractFloatArithOp,
)
_CASTS = (llvm.GenericCastOp, llvm.TruncOp, llvm.ZExtOp, llvm.SExtOp, llvm.IntToPtrOp, llvm.PtrToIntOp)
_LITERALS: dict[type[Operation], str] = {llvm.UndefOp: "undef", llvm.ZeroOp: "zeroinitializer"}


def convention_of(op: Operation) -> list[str]:
    named = op.attributes.get(marks.CONVENTION)
    return [named.data] if isinstance(named, StringAttr) else []


class Body:
    """Constants are written in place, and block arguments become phis.

    `loop_node` makes the metadata of a marked loop, and gives its name.
    """

    def __init__(self, function: llvm.FuncOp, loop_node: Callable[[str], str]) -> None:
        self._loop_node = loop_node
        self._labels = {block: f"bb{number}" for number, block in enumerate(function.body.blocks)}
        self._names: dict[SSAValue, str] = {}
        self._instructions: dict[Block, list[Operation]] = {block: [] for block in self._labels}
        self._jumps: dict[Block, list[llvm.BrOp]] = {block: [] for block in self._labels}
        variables: list[SSAValue] = []
        for block, instructions in self._instructions.items():
            variables += block.args
            for op in ops_in(block):
                if isinstance(op, llvm.ConstantOp):
                    self._names[op.result] = constant_text(op.value, op.result.type)
                elif type(op) in _LITERALS:
                    self._names[op.results[0]] = _LITERALS[type(op)]
                else:
                    instructions.append(op)
                    variables += op.results
            if isinstance(block.last_op, llvm.BrOp):  # a conditional one never passes values
                self._jumps[block.last_op.successor].append(block.last_op)
        self._names |= {value: f"%{number}" for number, value in enumerate(variables)}

    def typed(self, values: Iterable[SSAValue]) -> str:
        return ", ".join(f"{type_text(value.type)} {self._names[value]}" for value in values)

    def lines(self) -> Iterator[str]:
        for block, label in self._labels.items():
            yield f"{label}:"
            for argument in block.args if self._jumps[block] else ():
                edges = ", ".join(self._edge(jump, argument.index) for jump in self._jumps[block])
                yield f"  {self._names[argument]} = phi {type_text(argument.type)} {edges}"
            for op in self._instructions[block]:
                yield "  " + "".join(f"{self._names[result]} = " for result in op.results) + self._text(op)

    def _edge(self, jump: llvm.BrOp, index: int) -> str:
        assert jump.parent is not None
        return f"[ {self._names[jump.arguments[index]]}, %{self._labels[jump.parent]} ]"

    def _text(self, op: Operation) -> str:
        name, operands = op.name.removeprefix("llvm."), self.typed(op.operands)
        result = type_text(op.results[0].type) if op.results else "void"
        match op:
            case llvm.CallOp():
                assert op.callee is not None
                callee = symbol_text(op.callee.root_reference.data)
                return " ".join(["call", *convention_of(op), result, f"{callee}({operands})"])
            case llvm.InlineAsmOp():
                strings = f"{quoted(op.asm_string.data)}, {quoted(op.constraints.data)}"
                return f"call {result} asm {'sideeffect ' * bool(op.has_side_effects)}{strings}({operands})"
            case llvm.ICmpOp() | llvm.FCmpOp():
                predicates = INTEGER_PREDICATES if isinstance(op, llvm.ICmpOp) else FLOAT_PREDICATES
                return f"{name} {predicates[op.predicate.value.data]} {self._pair(op)}"
            case llvm.ExtractValueOp() | llvm.InsertValueOp():
                return f"{name} {operands}, {', '.join(map(str, op.position.get_values()))}"
            case llvm.GEPOp():
                return f"getelementptr {type_text(op.elem_type)}, {', '.join(self._indexed(op))}"
            case llvm.AllocaOp():
                return f"alloca {type_text(op.elem_type)}, {operands}{_alignment(op)}"
            case llvm.LoadOp():
                return f"load {result}, {operands}{_alignment(op)}"
            case llvm.StoreOp():
                return f"store {'volatile ' * bool(op.volatile_)}{operands}{_alignment(op)}"
            case llvm.ReturnOp():
                return f"ret {operands or 'void'}"
            case llvm.BrOp() | llvm.CondBrOp():
                return self._branch(op)
        if isinstance(op, _BINARY):
            return f"{name} {self._pair(op)}"
        return f"{name} {operands} to {result}" if isinstance(op, _CASTS) else f"{name} {operands}"

    def _pair(self, op: Operation) -> str:
        return f"{self.typed(op.operands[:1])}, {self._names[op.operands[1]]}"

    def _indexed(self, op: llvm.GEPOp) -> Iterator[str]:
        values = iter(op.operands)
        for index in (llvm.GEP_USE_SSA_VAL, *op.rawConstantIndices.get_values()):
            yield self.typed([next(values)]) if index == llvm.GEP_USE_SSA_VAL else f"i32 {index}"

    def _branch(self, op: llvm.BrOp | llvm.CondBrOp) -> str:
        parts = [self.typed([op.cond])] if isinstance(op, llvm.CondBrOp) else []
        parts += [f"label %{self._labels[block]}" for block in op.successors]
        if isinstance(mark := op.attributes.get(marks.LOOP), StringAttr):
            parts.append(f"!llvm.loop {self._loop_node(mark.data)}")
        return f"br {', '.join(parts)}"


def _alignment(op: llvm.AllocaOp | llvm.LoadOp | llvm.StoreOp) -> str:
    return (
        f", align {op.alignment.value.data}" if op.alignment is not None and op.alignment.value.data else ""
    )
