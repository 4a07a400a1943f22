"""The dialects, loaded one module at a time as their names are first seen."""

from __future__ import annotations

import sys
from functools import cache
from importlib import import_module
from itertools import chain
from typing import Any

from xdsl.context import Context
from xdsl.ir import Attribute, Operation, TypeAttribute

from ptopy.dialects.registry import ATTRIBUTE_MODULES, OP_MODULES, STANDARD_MODULES, TYPE_MODULES
from ptopy.ir import Op, walk
from ptopy.target import Arch


@cache
def _classes_in(module: str) -> dict[str, Any]:
    members = vars(import_module(f"ptopy.dialects.{module}")).values()
    return {
        vars(m)["name"]: m
        for m in members
        if isinstance(m, type) and "name" in vars(m) and "ptopy" in m.__module__
    }


@cache
def op_class(name: str) -> type[Op] | None:
    modules = (OP_MODULES[name],) if name in OP_MODULES else STANDARD_MODULES.get(name.partition(".")[0], ())
    for module in modules:
        found = _classes_in(module).get(name)
        if found is not None and issubclass(found, Op):
            return found  # type: ignore[no-any-return]
    return None


def is_loaded(name: str) -> bool:
    """Whether the family of this `pto` op has been imported. Until it is, none of its ops or types exists."""
    return f"ptopy.dialects.{OP_MODULES[name]}" in sys.modules


def families_in(root: Op) -> set[str]:
    """The modules that `OP_MODULES` gives for the ops nested in `root`."""
    return {OP_MODULES[name] for name in {op.name for op in walk(root)} if name in OP_MODULES}


def all_op_classes() -> list[type[Op]]:
    modules = dict.fromkeys([*chain(*STANDARD_MODULES.values()), *OP_MODULES.values()])
    found = {
        name: cls for module in modules for name, cls in _classes_in(module).items() if issubclass(cls, Op)
    }
    return [found[name] for name in sorted(found)]


class DialectContext(Context):
    """`arch` is the target being parsed for, which fixes the layout of `left` tiles."""

    def __init__(self, arch: Arch | None = None) -> None:
        super().__init__()
        self.arch = arch

    def get_optional_op(self, name: str, *, dialect_stack: Any = ()) -> type[Operation] | None:
        if "." in name:
            return op_class(name) or super().get_optional_op(name)
        return op_class(f"builtin.{name}") or op_class(f"func.{name}")

    def get_optional_type(self, name: str) -> type[TypeAttribute] | None:
        module = TYPE_MODULES.get(name)
        return _classes_in(module)[name] if module else super().get_optional_type(name)

    def get_optional_attr(self, name: str) -> type[Attribute] | None:
        from ptopy.dialects.pto.enums import enum_class

        module = ATTRIBUTE_MODULES.get(name)
        return _classes_in(module)[name] if module else enum_class(name) or super().get_optional_attr(name)
