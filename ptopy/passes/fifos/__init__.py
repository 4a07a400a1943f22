"""The passes for FIFOs between cores. Each imports the ops only once it has met one."""

from __future__ import annotations

from functools import cache

from ptopy.dialects.registry import OP_MODULES
from ptopy.ir import Op, walk


def ops_from(root: Op, *families: str) -> list[Op]:
    """The ops that these modules of the dialect define, in text order."""
    names = _names_in(families)
    return [op for op in walk(root) if op.name in names]


@cache
def _names_in(families: tuple[str, ...]) -> frozenset[str]:
    homes = {f"pto.{family}" for family in families}
    return frozenset(name for name, home in OP_MODULES.items() if home in homes)
