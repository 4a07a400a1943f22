"""The calls that a core is in. A step in or out takes the same time at any depth."""

from __future__ import annotations

from collections.abc import Iterator

from xdsl.dialects.func import CallOp

from ptopy.dialects.pto.functions import callee_of
from ptopy.dialects.pto.marks import is_helper


class CallStack:
    """Stacks that grow from one empty stack by the same calls are one object, so each is a cheap key.

    It lists its calls from the innermost out. `inlined` are those of helpers, from the outermost in.
    """

    def __init__(self, outer: CallStack | None = None, call: CallOp | None = None) -> None:
        self.outer, self._call = outer or self, call
        self.inlined: tuple[CallOp, ...] = outer.inlined if outer else ()
        if call is not None and is_helper(callee_of(call)):
            self.inlined += (call,)
        self._inner: dict[CallOp, CallStack] = {}

    def entered(self, call: CallOp) -> CallStack:
        if call not in self._inner:
            self._inner[call] = CallStack(self, call)
        return self._inner[call]

    def __iter__(self) -> Iterator[CallOp]:
        stack = self
        while stack._call is not None:
            yield stack._call
            stack = stack.outer
