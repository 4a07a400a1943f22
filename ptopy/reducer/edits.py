"""What a reduction is: a way to list the edits that might make a module smaller."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from xdsl.ir import Operation


class Edit(NamedTuple):
    """One change to an op. `part` tells it from the other edits of the same op."""

    part: int | str
    apply: Callable[[], object]


@dataclass(frozen=True, eq=False)
class Reduction:
    """Any set of its edits may be applied together. Later and inner ops are edited first."""

    edits_of: Callable[[Operation], Iterable[Edit]]
    erases: bool = False  # its edits may be valid only together, and are tried once more at the end
    sweeps: bool = True  # ops that its edits leave dead go too
