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


class _Answers(dict[type[Operation], bool]):
    """`has_trait` searches the traits, which is too slow for a walk of every op."""

    def __init__(self, question: Callable[[type[Operation]], bool], unregistered: bool = False) -> None:
        self.question = question
        self.unregistered = unregistered

    def __missing__(self, cls: type[Operation]) -> bool:
        self[cls] = self.unregistered if issubclass(cls, UnregisteredOp) else self.question(cls)
        return self[cls]


def _is_pure(cls: type[Operation]) -> bool:
    # xDSL leaves `Pure` off a few arith ops, such as remui and extsi.
    has_no_effect = cls.has_trait(NoMemoryEffect) or cls.dialect_name() == arith.Arith.name
    return (has_no_effect or cls.has_trait(Mergeable)) and not cls.has_trait(IsTerminator)


_PURE = _Answers(_is_pure)
_REMOVABLE = _Answers(lambda cls: _is_pure(cls) or cls.has_trait(Removable))
_TERMINATOR = _Answers(lambda cls: cls.has_trait(IsTerminator))
_ISOLATED = _Answers(lambda cls: cls.has_trait(IsolatedFromAbove))
_NO_TERMINATOR = _Answers(lambda cls: cls.has_trait(NoTerminator), unregistered=True)


def is_pure(op: Operation) -> bool:
    """Whether its results depend on its operands alone, so that equal ops can merge."""
    return _PURE[type(op)]


def is_removable(op: Operation) -> bool:
    return _REMOVABLE[type(op)]


def is_terminator(op: Operation) -> bool:
    return _TERMINATOR[type(op)]


def is_isolated(op: Operation) -> bool:
    return _ISOLATED[type(op)]


def needs_terminator(op: Operation) -> bool:
    return not _NO_TERMINATOR[type(op)]
