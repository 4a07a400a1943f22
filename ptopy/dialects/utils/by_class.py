"""Questions that an op's class settles. Asking each op would take longer than most passes do."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress
from typing import TypeVar, cast

from xdsl.ir import Operation

from ptopy.dialects.utils.locations import OpT

V = TypeVar("V")


class ByClass(dict[type[Operation], V]):
    """`table[cls]` is the answer to the question, which is asked once for each class."""

    def __init__(self, question: Callable[[type[Operation]], V]) -> None:
        self._question = question

    def __missing__(self, cls: type[Operation]) -> V:
        answer = self[cls] = self._question(cls)
        return answer

    def select(self, ops: Sequence[OpT]) -> list[OpT]:
        """The ops whose answer is true, in order."""
        return list(compress(ops, map(self.__getitem__, map(type, ops))))


@cache
def subclasses(kind: type[Operation] | tuple[type[Operation], ...]) -> ByClass[bool]:
    """`isinstance` on xDSL's classes goes through `ABCMeta`, in Python."""
    return ByClass(lambda cls: issubclass(cls, kind))


def among(ops: Sequence[Operation], kind: type[OpT] | tuple[type[OpT], ...]) -> list[OpT]:
    """The ops of one kind, in order."""
    return cast("list[OpT]", subclasses(kind).select(ops))


def overriding(base: type[Operation], method: str) -> ByClass[bool]:
    """The subclasses that do not leave a method to the default of `base`."""
    return ByClass(lambda cls: issubclass(cls, base) and getattr(cls, method) is not getattr(base, method))
