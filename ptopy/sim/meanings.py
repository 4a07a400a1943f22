"""The table from op classes to what the ops do."""

import pkgutil
from collections.abc import Callable
from functools import cache, wraps
from importlib import import_module
from typing import Any, NamedTuple, TypeVar

from xdsl.ir import Operation

from ptopy.dialects.registry import LLVM_OPS
from ptopy.sim.events import Steps
from ptopy.target import Arch, Pipe

Function = Callable[..., Steps[None] | None]  # of the core and the op
F = TypeVar("F", bound=Function)
Prepare = Callable[[Any], Function]  # of the op
PipeRule = Pipe | Callable[[Any, Arch], Pipe | None] | None


class Meaning(NamedTuple):
    execute: Function
    pipe: PipeRule
    crosses_cores: bool
    prepare: Prepare | None = None

    def pipe_of(self, op: Operation, arch: Arch) -> Pipe | None:
        return self.pipe(op, arch) if callable(self.pipe) else self.pipe


_MEANINGS: dict[type[Operation], Meaning] = {}


def meaning(
    *classes: type[Operation], pipe: PipeRule = None, crosses_cores: bool = False
) -> Callable[[F], F]:
    """Register the meaning of these ops, or of all those of a base class. See the package's docstring.

    `crosses_cores` marks an op that signals or waits for another core.
    """

    def register(function: F) -> F:
        for cls in classes:
            assert cls not in _MEANINGS, f"{cls.__name__} has two meanings"
            _MEANINGS[cls] = Meaning(function, pipe, crosses_cores)
        return function

    return register


def prepared_meaning(*classes: type[Operation], pipe: PipeRule = None) -> Callable[[Prepare], Prepare]:
    """For the ops that fill loops: a function that reads an op's fields once, and gives its meaning."""

    def register(prepare: Prepare) -> Prepare:
        execute = meaning(*classes)(wraps(prepare)(lambda core, op: prepare(op)(core, op)))
        _MEANINGS.update(dict.fromkeys(classes, Meaning(execute, pipe, False, prepare)))
        return prepare

    return register


@cache
def _loaded() -> dict[type[Operation], Meaning]:
    package = import_module("ptopy.sim.ops")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        import_module(module.name)
    import_module("ptopy.sim.simt.launch")
    return _MEANINGS


def meaning_of(cls: type[Operation]) -> Meaning | None:
    table = _loaded()
    if getattr(cls, "name", None) in LLVM_OPS:
        import_module("ptopy.sim.simt.llvm")
    return table.get(cls) or next((table[base] for base in cls.__mro__ if base in table), None)
