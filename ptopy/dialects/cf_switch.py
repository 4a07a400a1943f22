"""A branch with many targets."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import DenseArrayBase, DenseIntOrFPElementsAttr, VectorType
from xdsl.ir import Block, SSAValue

from ptopy.dialects.cf import BranchOp
from ptopy.dialects.constraints import ANY
from ptopy.dialects.scalars import dtype, read_as, wrapped
from ptopy.ir import (
    I32,
    Constraint,
    Kind,
    Operand,
    Operands,
    OptionalProp,
    Prop,
    dtype_of,
    same_type,
    text_of,
)
from ptopy.ir.fields import segment_sizes
from ptopy.ir.format import Parsed, write
from ptopy.target import Arch

if TYPE_CHECKING:
    from xdsl.printer import Printer

_FLAG = Constraint.scalar("a signless integer", lambda type_: type_.name[0] == "i" and type_.name != "index")


class Switch(BranchOp):
    """Go to the block of the case that equals `flag`, or else to the default one, which is listed first."""

    name = "cf.switch"
    flag = Operand(_FLAG)
    default_values = Operands(ANY)
    case_operands = Operands(ANY)
    case_values = OptionalProp(Kind[Any]("a vector of integers", DenseIntOrFPElementsAttr))
    case_operand_segments = Prop(Kind[Any]("an array of i32", DenseArrayBase))

    @property
    def successor_count(self) -> int:  # type: ignore[override]
        return max(len(self.successors), 1)

    @property
    def cases(self) -> list[int]:
        stored = () if self.case_values is None else self.case_values.get_values()
        return [wrapped(case, dtype(self.flag).bits) for case in stored]

    def _edges(self) -> list[tuple[Block, Sequence[SSAValue]]]:
        bounds = pairwise([0, *accumulate(self.case_operand_segments.get_values())])
        handed = [self.default_values, *(self.case_operands[start:end] for start, end in bounds)]
        return list(zip(self.successors, handed, strict=True))

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parser, cases, counts = parsed.parser, [], []
        operands: list[Any] = []
        types: list[Any] = []
        parsed.read("$flag : type(flag), [default:")
        flag_type = parsed.types["flag"][0]
        if not _FLAG.accepts(flag_type) or (flag := dtype_of(flag_type)) is None:
            parser.raise_error(f"'{cls.name}' op expects flag to be {_FLAG.description}", parsed.start)
        parsed.successors.append(parser.parse_successor())
        parsed.read("[?($default_values : type(default_values))?]")
        while parser.parse_optional_characters(","):
            start, case = parser.pos, parser.parse_integer(allow_boolean=False)
            if not -(2 ** (flag.bits - 1)) <= case < 2**flag.bits:
                parser.raise_error(f"{case} does not fit in {flag.name}", start)
            cases.append(read_as(wrapped(case, flag.bits), flag.bits, False))
            parser.parse_characters(":")
            parsed.successors.append(parser.parse_successor())
            parsed.read("[?($case_operands : type(case_operands))?]")
            counts.append(len(parsed.operands.get("case_operands", ())))
            operands += parsed.operands.pop("case_operands", ())
            types += parsed.types.pop("case_operands", ())
        parsed.read("] attr-dict")
        parsed.operands["case_operands"], parsed.types["case_operands"] = operands, types
        parsed.properties["case_operand_segments"] = segment_sizes(tuple(counts))
        if cases:
            vector: Any = VectorType(flag_type, [len(cases)])
            parsed.properties["case_values"] = DenseIntOrFPElementsAttr.from_list(vector, cases)

    def print(self, printer: Printer) -> None:
        write(printer, self, " $flag : type(flag), [")
        labels = ["default", *(case % 2 ** dtype(self.flag).bits for case in self.cases)]
        for label, (block, values) in zip(labels, self._edges(), strict=True):
            printer.print_string(f"{'' if label == 'default' else ','}\n  {label}: ")
            printer.print_block_name(block)
            if values:
                printer.print_string("(")
                printer.print_list(values, printer.print_ssa_value)
                printer.print_string(f" : {', '.join(text_of(value.type) for value in values)})")
        printer.print_string("\n]" if self.cases else "]")
        write(printer, self, "attr-dict", elided=["case_values", "case_operand_segments"])

    def check(self, arch: Arch) -> None:
        stored, segments = self.case_values, self.case_operand_segments
        if stored is not None and not same_type(stored.type.element_type, self.flag.type):
            raise self.error(f"expects cases of the type of flag, {self.flag.type}, got {stored.type}")
        cases, counts = self.cases, segments.get_values() if same_type(segments.elt_type, I32) else [-1]
        if not len(cases) == len(counts) == len(self.successors) - 1:
            raise self.error(f"expects a default block and {len(cases)} more, each with its operand count")
        if min(counts, default=0) < 0 or sum(counts) != len(self.case_operands):
            raise self.error(f"expects case_operand_segments to divide its {len(self.case_operands)} values")
        if len(set(cases)) != len(cases):
            raise self.error(f"has the case {next(case for case in cases if cases.count(case) > 1)} twice")
