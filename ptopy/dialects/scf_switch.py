"""A branch with many arms, and its meaning as `scf.if`, which the passes and the simulator work on."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import DenseArrayBase
from xdsl.ir import Attribute, Block, Region, SSAValue

from ptopy import ir
from ptopy.dialects.arith import CmpI, Constant, OrI
from ptopy.dialects.cf_switch import Switch, lower_switch
from ptopy.dialects.constraints import ANY, INDEX
from ptopy.dialects.scf import If, StructuredOp, Yield, parse_result_types, with_yield
from ptopy.ir import (
    I64,
    INT64,
    Kind,
    Op,
    Operand,
    Prop,
    Results,
    append,
    erase,
    insert_before,
    move_before,
    new_block,
    ops_in,
    replace_uses,
    same_type,
    walk,
)
from ptopy.ir.format import Parsed, write
from ptopy.target import Arch

if TYPE_CHECKING:
    from xdsl.printer import Printer


class _Cases(Kind[tuple[int, ...]]):
    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, DenseArrayBase) and same_type(attribute.elt_type, I64)

    def wrap(self, value: tuple[int, ...]) -> Attribute:
        return DenseArrayBase.from_list(I64, value)

    def unwrap(self, attribute: Any) -> tuple[int, ...]:
        return tuple(attribute.get_values())


_CASES = _Cases("an array of i64")


class IndexSwitch(StructuredOp):
    """Run the region of the case that equals `arg`, or else the default one, which is stored first."""

    name = "scf.index_switch"
    arg = Operand(INDEX)
    outputs = Results(ANY)
    cases = Prop(_CASES)

    @property
    def region_count(self) -> int:  # type: ignore[override]
        return max(len(self.regions), 1)

    def arms(self) -> list[tuple[int, Region]]:
        return list(zip(self.cases, self.regions[1:], strict=True))

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parser, cases = parsed.parser, []
        parsed.read("$arg attr-dict")
        types = list(parse_result_types(parser))
        while types and parser.parse_optional_characters(","):
            types.append(parser.parse_type())
        while parser.parse_optional_keyword("case"):
            cases.append(INT64.unwrap(INT64.parse(parser)))
            parsed.regions.append(with_yield(parser.parse_region(())))
        parsed.read("default")
        parsed.regions.insert(0, with_yield(parser.parse_region(())))
        parsed.types["outputs"], parsed.properties["cases"] = types, _CASES.wrap(tuple(cases))

    def print(self, printer: Printer) -> None:
        write(printer, self, " $arg attr-dict[? -> type(outputs)?] ", elided=["cases"])
        for case, region in self.arms():
            printer.print_string(f"\ncase {case} ")
            printer.print_region(region)
        printer.print_string("\ndefault ")
        printer.print_region(self.regions[0], print_block_terminators=bool(self.results))

    def check(self, arch: Arch) -> None:
        cases = self.cases
        if len(self.regions) != len(cases) + 1:
            raise self.error(f"expects a default and {len(cases)} cases, got {len(self.regions)} regions")
        if len(set(cases)) != len(cases):
            raise self.error(f"has the case {next(case for case in cases if cases.count(case) > 1)} twice")
        self.check_single_blocks(*self.regions)
        if any(region.block.args for region in self.regions):
            raise self.error("expects blocks with no arguments")


SWITCHES = (IndexSwitch, Switch)


def lower_switches(root: Op) -> None:
    """Turn each switch under `root` into branches with two arms."""
    for op in walk(root):
        if isinstance(op, IndexSwitch):
            _lower(op)
        elif isinstance(op, Switch):
            lower_switch(op)


def _lower(switch: IndexSwitch) -> None:
    def before(op: Op) -> SSAValue:
        return insert_before(switch, op).results[0]

    def branch(tests: list[SSAValue], blocks: list[Block]) -> If:
        """`blocks` ends with the arm for when no test holds. Halving keeps the nesting shallow."""
        half = len(blocks) // 2
        condition, *others = tests[:half]
        for test in others:
            condition = before(OrI.make(lhs=condition, rhs=test, result=test.type))
        regions = [arm(tests[: half - 1], blocks[:half]), arm(tests[half:], blocks[half:])]
        made = If.make(condition=condition, outputs=list(switch.result_types), regions=regions)
        return made.located_at(switch)

    def arm(tests: list[SSAValue], blocks: list[Block]) -> Region:
        if not tests:
            return Region(blocks[0])
        block = new_block()
        inner = append(block, branch(tests, blocks))
        append(block, Yield.make(values=list(inner.results)).located_at(switch))
        return Region(block)

    tests = [before(CmpI.of("eq", switch.arg, before(Constant.of(case, ir.INDEX)))) for case in switch.cases]
    default, *blocks = (region.detach_block(0) for region in switch.regions)
    tree = insert_before(switch, branch(tests, [*blocks, default])) if tests else None
    results = _spliced(switch, default) if tree is None else tree.results
    for old, new in zip(switch.results, results, strict=True):
        replace_uses(old, new)
    erase(switch)


def _spliced(switch: Op, block: Block) -> tuple[SSAValue, ...]:
    """Put the block's ops before the switch, and return what it yields."""
    *body, end = ops_in(block)
    for op in body:
        move_before(switch, op)
    yielded = end.inputs
    erase(end)
    return yielded
