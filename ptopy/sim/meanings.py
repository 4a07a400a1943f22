"""The table from op names to what the ops do."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Generator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ptopy.ir import Op
from ptopy.target import Arch, Pipe

if TYPE_CHECKING:
    from ptopy.sim.machine import Stall
    from ptopy.sim.processor import Processor

T = TypeVar("T")
Steps = Generator["Stall", None, T]  # work that may have to wait for another core
Function = Callable[["Processor", Any], "Steps[None] | None"]
F = TypeVar("F", bound=Function)
PipeRule = Pipe | Callable[[Any, Arch], Pipe | None] | None


class Meaning(NamedTuple):
    execute: Function
    pipe: PipeRule
    crosses_cores: bool

    def pipe_of(self, op: Op, arch: Arch) -> Pipe | None:
        return self.pipe(op, arch) if callable(self.pipe) else self.pipe


_MEANINGS: dict[str, Meaning] = {}


def meaning(*names: str, pipe: PipeRule = None, crosses_cores: bool = False) -> Callable[[F], F]:
    """Register a function as the meaning of these ops. See the package's docstring.

    `crosses_cores` marks an op that signals or waits for another core.
    """

    def register(function: F) -> F:
        for name in names:
            assert name not in _MEANINGS, f"{name} has two meanings"
            _MEANINGS[name] = Meaning(function, pipe, crosses_cores)
        return function

    return register


@cache
def all_meanings() -> dict[str, Meaning]:
    package = import_module("ptopy.sim.ops")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        import_module(module.name)
    return _MEANINGS
