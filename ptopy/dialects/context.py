"""An xDSL context that loads each family of ops when one of its names is first seen."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any

from xdsl.context import Context
from xdsl.dialects import arith, get_all_dialects
from xdsl.ir import Attribute, Dialect, Operation, TypeAttribute

from ptopy.dialects import standard
from ptopy.dialects.arith_extras import IndexCastUIOp, RemfOp
from ptopy.dialects.extensions import added_attribute, added_op, installed
from ptopy.dialects.pto.enums import ENUM_NAMES, enum_class
from ptopy.dialects.registry import (
    ADDED_ATTRIBUTES,
    ADDED_OPS,
    ATTRIBUTE_MODULES,
    LLVM_OPS,
    LLVM_TYPES,
    OP_MODULES,
    TYPE_MODULES,
)
from ptopy.target import Arch

_LLVM = "ptopy.dialects.vpto.simt.llvm"


@cache
def _classes_in(module: str) -> dict[str, type]:
    loaded = import_module(f"ptopy.dialects.{module}")
    own = (
        each
        for each in vars(loaded).values()
        if isinstance(each, type) and each.__module__ == loaded.__name__
    )
    return {vars(cls)["name"]: cls for cls in own if "name" in vars(cls)}


def _member(name: str, modules: dict[str, str]) -> Any:
    return _classes_in(modules[name])[name] if name in modules else None


def op_class(name: str) -> type[Operation] | None:
    """One of the ops that ptopy can compile."""
    if name in LLVM_OPS:
        import_module(_LLVM)
    return standard.op_named(name) or _member(name, OP_MODULES) or added_op(name)


def all_op_classes() -> list[type[Operation]]:
    return [cls for name in sorted({*standard.all_ops(), *LLVM_OPS, *OP_MODULES}) if (cls := op_class(name))]


@cache
def pto_dialect() -> Dialect:
    """Every op, type and attribute whose name starts with `pto.`, the micro-ops among them."""
    attributes = [_member(name, modules) for modules in (TYPE_MODULES, ATTRIBUTE_MODULES) for name in modules]
    ops = [_member(name, OP_MODULES) for name in OP_MODULES]
    return Dialect("pto", ops, [*attributes, *filter(None, map(enum_class, ENUM_NAMES))])


class DialectContext(Context):
    """`arch` is the target being parsed for, which fixes the layout of `left` tiles."""

    def __init__(self, arch: Arch | None = None, allow_unregistered: bool = False) -> None:
        super().__init__(allow_unregistered)
        self.arch = arch

    def get_optional_op(self, name: str, *, dialect_stack: Sequence[str] = ()) -> type[Operation] | None:
        if "." in name:
            return op_class(name) or (super().get_optional_op(name) if _is_open(name) else None)
        return op_class(f"builtin.{name}") or op_class(f"func.{name}")

    def get_optional_type(self, name: str) -> type[TypeAttribute] | None:
        own = import_module(_LLVM).TYPES[name] if name in LLVM_TYPES else _member(name, TYPE_MODULES)
        own = own or _added(name, as_type=True)
        return own or (super().get_optional_type(name) if _is_open(name) else None)

    def get_optional_attr(self, name: str) -> type[Attribute] | None:
        own = _member(name, ATTRIBUTE_MODULES) or enum_class(name) or _PROMISES.get(name)
        own = own or _added(name, as_type=False)
        return own or (super().get_optional_attr(name) if _is_open(name) else None)

    def get_optional_dialect(self, name: str) -> Dialect | None:
        if name in _STANDARD:
            return get_all_dialects()[name]()
        return pto_dialect() if name == "pto" else super().get_optional_dialect(name)


def _added(name: str, as_type: bool) -> Any:
    cls = added_attribute(name)
    return cls if cls and issubclass(cls, TypeAttribute) == as_type else None


def _is_open(name: str) -> bool:
    """As in MLIR, a name that a known dialect lacks is a mistake under any flag."""
    return name.partition(".")[0] not in ("pto", *_STANDARD)


_PROMISES = {cls.name: cls for cls in arith.Arith.attributes}
_STANDARD = ("builtin", "func", "arith", "math", "scf", "cf", "memref")


def context() -> Context:
    """A plain xDSL context with `pto`, the standard dialects and what plugins add."""
    made = Context()
    for dialect in (*(get_all_dialects()[name]() for name in _STANDARD), pto_dialect()):
        made.load_dialect(dialect)
    installed()
    extras: list[type[Operation]] = [IndexCastUIOp, RemfOp, *ADDED_OPS.values()]
    for cls in extras:
        if made.get_optional_op(cls.name) is None:
            made.load_op(cls)
    for attribute in ADDED_ATTRIBUTES.values():
        if not (made.get_optional_attr(attribute.name) or made.get_optional_type(attribute.name)):
            made.load_attr_or_type(attribute)
    return made
