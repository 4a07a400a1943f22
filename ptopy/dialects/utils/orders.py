"""Orders of the nodes of a graph, without recursion, since chains of blocks, calls or values may be long."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def post_order(start: T, successors: Callable[[T], Iterable[T]]) -> list[T]:
    """All that `start` leads to, each after its successors unless those are on a cycle with it."""
    finished, seen = [], {start}
    path = [(start, iter(successors(start)))]
    while path:
        for following in path[-1][1]:
            if following not in seen:
                seen.add(following)
                path.append((following, iter(successors(following))))
                break
        else:
            finished.append(path.pop()[0])
    return finished
