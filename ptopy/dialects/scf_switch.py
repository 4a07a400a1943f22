"""A branch with many arms."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import DenseArrayBase
from xdsl.ir import Attribute, Region

from ptopy.dialects.constraints import ANY, INDEX
from ptopy.dialects.scf import StructuredOp, parse_result_types, with_yield
from ptopy.ir import (
    I64,
    INT64,
    Kind,
    Operand,
    Prop,
    Results,
    same_type,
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

    def _arms(self) -> list[tuple[int, Region]]:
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
        for case, region in self._arms():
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
