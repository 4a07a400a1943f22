"""The ops, types and attributes that plugins add. They stay known for the rest of the process."""

import sys
from collections.abc import Iterable
from functools import cache
from glob import escape, iglob
from importlib import import_module
from pathlib import Path
from types import ModuleType

from xdsl.ir import Attribute, Dialect, Operation
from xdsl.irdl import IRDLOperation

from ptopy.diagnostics import error
from ptopy.dialects import standard
from ptopy.dialects.registry import ADDED_ATTRIBUTES, ADDED_OPS, ATTRIBUTE_MODULES, OP_MODULES, TYPE_MODULES

ENTRY_POINTS = "ptopy.plugins"


def is_own(cls: type) -> bool:
    """Whether it comes with ptopy or xDSL."""
    return cls.__module__.partition(".")[0] in ("ptopy", "xdsl")


def register(module: ModuleType) -> list[type]:
    """Add the classes that the module holds, by themselves or in a `Dialect`, and return them."""
    members = list(vars(module).values())
    loose = [each for each in members if isinstance(each, type) and not is_own(each) and "name" in vars(each)]
    listed = [cls for d in members if isinstance(d, Dialect) for cls in (*d.operations, *d.attributes)]
    found = [cls for cls in dict.fromkeys([*loose, *listed]) if issubclass(cls, Operation | Attribute)]
    for cls in found:
        is_op = issubclass(cls, Operation)
        is_taken = any(cls.name in each for each in _tables(is_op))
        if is_taken and not is_own(cls):
            raise error(f"'{cls.name}' exists already", module.__file__)
        if "." not in cls.name:
            raise error(f"expected '{cls.name}' to start with a dialect, as in 'my.op'", module.__file__)
        if issubclass(cls, IRDLOperation) and "get_irdl_definition" not in vars(cls):
            raise error(f"expected {cls.__name__} to have @irdl_op_definition", module.__file__)
        if not is_taken:
            (ADDED_OPS if is_op else ADDED_ATTRIBUTES)[cls.name] = cls  # type: ignore[assignment]
    return list(found)


def _tables(of_ops: bool) -> Iterable[dict[str, object]]:
    return (OP_MODULES, standard.all_ops()) if of_ops else (TYPE_MODULES, ATTRIBUTE_MODULES)  # type: ignore[return-value]


def has_plugins(folders: Iterable[str] | None = None) -> bool:
    """Whether a package in these folders, or else on Python's path, names a plugin."""
    # Importing `importlib.metadata` would add a tenth to every start, and few environments have a plugin.
    searched = sys.path if folders is None else folders
    files = (file for each in searched for file in iglob(f"{escape(each or '.')}/*-info/entry_points.txt"))
    return any(ENTRY_POINTS.encode() in Path(file).read_bytes() for file in files)


@cache
def installed() -> list[ModuleType]:
    """The modules that packages name as entry points, registered."""
    if not has_plugins():
        return []
    modules = []
    for point in sorted(import_module("importlib.metadata").entry_points(group=ENTRY_POINTS)):
        try:
            modules.append(import_module(point.module))
        except Exception as problem:
            message = f"the installed plugin '{point.name}' raised {type(problem).__name__}: {problem}"
            raise error(message).note(f"mend or uninstall {point.dist.name}") from None
        register(modules[-1])
    return modules


def added_op(name: str) -> type[Operation] | None:
    installed()
    return ADDED_OPS.get(name)


def added_attribute(name: str) -> type[Attribute] | None:
    installed()
    return ADDED_ATTRIBUTES.get(name)
