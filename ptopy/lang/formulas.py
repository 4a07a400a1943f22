"""Integers that a host works out when it launches a kernel, from the sizes and scalars that it passes."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass

_FUNCTIONS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "min": min,
    "max": max,
}


@dataclass(frozen=True)
class Formula:
    """A parameter's name, or an operator and its two operands. `str()` gives it as Python."""

    symbol: str
    operands: tuple[int | Formula, ...] = ()

    def __str__(self) -> str:
        if not self.operands:
            return self.symbol
        if self.symbol.isalpha():
            return f"{self.symbol}({', '.join(map(str, self.operands))})"
        return f" {self.symbol} ".join(
            f"({each})" if _is_infix(each) else str(each) for each in self.operands
        )


def _is_infix(given: int | Formula) -> bool:
    return isinstance(given, Formula) and bool(given.operands) and not given.symbol.isalpha()


def applied(symbol: str, lhs: int | Formula, rhs: int | Formula) -> int | Formula:
    if isinstance(lhs, int) and isinstance(rhs, int):
        return _FUNCTIONS[symbol](lhs, rhs)
    neutral = {"+": 0, "*": 1}.get(symbol)
    return rhs if lhs == neutral else lhs if rhs == neutral else Formula(symbol, (lhs, rhs))


def evaluated(given: int | Formula, values: Mapping[str, int]) -> int | Formula:
    """A number, if all the names in it have values."""
    if isinstance(given, int):
        return given
    if not given.operands:
        return values.get(given.symbol, given)
    lhs, rhs = (evaluated(each, values) for each in given.operands)
    return applied(given.symbol, lhs, rhs)


def names_in(given: int | Formula) -> list[str]:
    if isinstance(given, int):
        return []
    return [name for each in given.operands for name in names_in(each)] or [given.symbol]
