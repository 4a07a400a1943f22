"""The ops of a module or a function, listed once for all the passes in a row that change none."""

from functools import lru_cache

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ptopy.dialects.utils.by_class import among
from ptopy.dialects.utils.locations import OpT
from ptopy.dialects.utils.traversal import ops_under
from ptopy.syntax.internals import nested_ops


@lru_cache(64)
def _with_bases(classes: frozenset[type]) -> frozenset[type]:
    return frozenset().union(*[cls.__mro__ for cls in classes])


class Census:
    """`ops` are those nested in a root, in text order."""

    def __init__(self, ops: list[Operation]) -> None:
        self.ops = ops
        self._classes = _with_bases(frozenset(map(type, ops)))

    def has(self, kind: type[Operation] | tuple[type[Operation], ...]) -> bool:
        return not self._classes.isdisjoint(kind) if isinstance(kind, tuple) else kind in self._classes

    def of(self, kind: type[OpT] | tuple[type[OpT], ...]) -> list[OpT]:
        return among(self.ops, kind) if self.has(kind) else []


class Censuses:
    """While `are_kept`, no op is added, removed or moved without a call of `forget`."""

    def __init__(self) -> None:
        self.are_kept = False
        self._taken: dict[Operation, Census] = {}

    def of(self, root: Operation) -> Census:
        if not self.are_kept:
            return Census(nested_ops(root, []))
        census = self._taken.get(root)
        if census is None:
            census = self._taken[root] = Census(self._listed(root))
        return census

    def forget(self) -> None:
        self._taken.clear()

    def _listed(self, root: Operation) -> list[Operation]:
        if not isinstance(root, ModuleOp):
            return nested_ops(root, [])
        found: list[Operation] = []
        for op in ops_under(root):
            found += op, *self.of(op).ops
        return found
