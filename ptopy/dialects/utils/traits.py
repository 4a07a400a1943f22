"""What may be done with an op, as its traits say. The answers are kept for each class."""

from collections.abc import Callable

from xdsl.dialects import arith
from xdsl.dialects.builtin import UnregisteredOp
from xdsl.ir import Operation
from xdsl.traits import (
    EffectInstance,
    IsolatedFromAbove,
    IsTerminator,
    MemoryEffect,
    MemoryEffectKind,
    NoMemoryEffect,
    NoTerminator,
)

from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.by_class import ByClass

READS_STATE = EffectInstance(MemoryEffectKind.READ)
WRITES_STATE = EffectInstance(MemoryEffectKind.WRITE)


class Removable(MemoryEffect):
    """It may go when its results are unused. A handle that it makes is like no other."""

    @classmethod
    def get_effects(cls, op: Operation) -> set[EffectInstance]:
        handles = (result for result in op.results if dtype_of(result.type) is None)
        return {READS_STATE, *(EffectInstance(MemoryEffectKind.ALLOC, handle) for handle in handles)}


class Mergeable(Removable):
    """Equal ops give equal results, but only in one place: in a section, say, or a vector scope."""

    @classmethod
    def get_effects(cls, op: Operation) -> set[EffectInstance]:
        return {READS_STATE}


def _answers(question: Callable[[type[Operation]], bool], unregistered: bool = False) -> ByClass[bool]:
    return ByClass(lambda cls: unregistered if issubclass(cls, UnregisteredOp) else question(cls))


def _is_pure(cls: type[Operation]) -> bool:
    # xDSL leaves `Pure` off a few arith ops, such as remui and extsi.
    has_no_effect = cls.has_trait(NoMemoryEffect) or cls.dialect_name() == arith.Arith.name
    return (has_no_effect or cls.has_trait(Mergeable)) and not cls.has_trait(IsTerminator)


PURE = _answers(_is_pure)
REMOVABLE = _answers(lambda cls: _is_pure(cls) or cls.has_trait(Removable))
TERMINATOR = _answers(lambda cls: cls.has_trait(IsTerminator))
_ISOLATED = _answers(lambda cls: cls.has_trait(IsolatedFromAbove))
_NO_TERMINATOR = _answers(lambda cls: cls.has_trait(NoTerminator), unregistered=True)


def is_pure(op: Operation) -> bool:
    """Whether its results depend on its operands alone, so that equal ops can merge."""
    return PURE[type(op)]


def is_removable(op: Operation) -> bool:
    return REMOVABLE[type(op)]


def is_terminator(op: Operation) -> bool:
    return TERMINATOR[type(op)]


def is_isolated(op: Operation) -> bool:
    return _ISOLATED[type(op)]


def needs_terminator(op: Operation) -> bool:
    return not _NO_TERMINATOR[type(op)]
