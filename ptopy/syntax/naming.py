"""The names that MLIR's printer gives values and blocks."""

import re

from xdsl.dialects.builtin import NameLoc
from xdsl.ir import Block, BlockArgument, Operation, Region, SSAValue

from ptopy.dialects.utils.traversal import ops_in
from ptopy.syntax.standard import result_names


class Naming:
    """A region is named whole before those nested in it, which each start from its final state."""

    def __init__(self, root: Operation, generic: bool, keeps_names: bool = False) -> None:
        self.values: dict[SSAValue, str] = {}
        self.blocks: dict[Block, int] = {}
        self._generic = generic
        self._keeps_names = keeps_names
        self._taken: dict[str, None] = {}
        self._number = self._argument = self._clash = 0
        self._name_results(root)
        self._name_regions(list(root.regions))

    def _name_regions(self, regions: list[Region]) -> None:
        counters, taken = (self._number, self._argument, self._clash), len(self._taken)
        for region in reversed(regions):
            if not self._generic:  # in generic form, numbers are unique in the whole module
                self._number, self._argument, self._clash = counters
            nested: list[Region] = []
            for index, block in enumerate(region.blocks):
                self.blocks[block] = index
                for argument in block.args:
                    self.values[argument] = self._kept_name(argument) or (
                        self._next_number() if index else self._next_argument()
                    )
                for op in ops_in(block):
                    self._name_results(op)
                    nested += op.regions
            self._name_regions(nested)
            while len(self._taken) > taken:
                self._taken.popitem()

    def _name_results(self, op: Operation) -> None:
        if op.results and self._keeps_names and all(map(_given_name, op.results)):
            self.values.update((result, self._kept_name(result) or "") for result in op.results)
        elif names := () if self._generic else result_names(op):
            self.values.update(zip(op.results, map(self._unique, names), strict=True))
        elif len(op.results) == 1:
            self.values[op.results[0]] = self._next_number()
        elif op.results:
            number = self._next_number()
            self.values.update((result, f"{number}#{result.index}") for result in op.results)

    def _kept_name(self, value: SSAValue) -> str | None:
        return self._unique(name) if self._keeps_names and (name := _given_name(value)) else None

    def _next_number(self) -> str:
        self._number += 1
        return str(self._number - 1)

    def _next_argument(self) -> str:
        self._argument += 1
        return self._unique(f"arg{self._argument - 1}")

    def _unique(self, wanted: str) -> str:
        name = wanted
        while name in self._taken:
            name = f"{wanted}_{self._clash}"
            self._clash += 1
        self._taken[name] = None
        return name


def _given_name(value: SSAValue) -> str | None:
    """Its name in the input, or else the one in its `loc("name")`."""
    location = value.location if isinstance(value, BlockArgument) else getattr(value.owner, "location", None)
    if value.name_hint or not isinstance(location, NameLoc):
        return value.name_hint
    return re.sub(r"^(?=\d)|[^A-Za-z0-9_$.-]", "_", location.desc.data)
