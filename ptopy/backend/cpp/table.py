"""Tables keyed by the class of an op or a type, which the modules of `ops` fill on first need."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar, cast, get_args

V = TypeVar("V")
F = TypeVar("F")

# Each module of `ops`, and the modules of the dialects whose classes it has entries for.
_FAMILIES = {
    "arith": "arith arith_extras pto.negation",
    "arith_float": "arith arith_extras",
    "absolute": "math",
    "control_flow": "builtin func scf cf",
    "memref": "memref",
    "tile_op": "pto.base",
    "sections": "pto.sections pto.launch",
    "vpto": "vpto.base",
    "tiles": "pto.tiles pto.tile_views",
    "views": "pto.views pto.view_queries",
    "pointers": "pto.pointers pto.pointer_casts",
    "stack": "pto.arrays pto.structs",
    "flags": "pto.flags",
    "sync": "pto.locks pto.events pto.fences pto.cross_core pto.syncall",
    "fifos": "pto.pipes pto.push_epilogue pto.epilogue",
    "trace": "pto.trace pto.trace_format pto.verbatim",
    "comm": "pto.comm pto.collectives pto.comm_async",
    "copies": "pto.transfers pto.moves pto.insert pto.fixpipe",
    "custom": "pto.custom",
    "matmul": "pto.matmul",
    "quantization": "pto.quantization pto.quantization_mx pto.matmul_mx",
    "gathers": "pto.gather pto.scatter pto.sorts pto.histogram pto.table_transfers",
    "vector": "pto.vector.base pto.vector.elementwise pto.vector.convert pto.vector.fills "
    "pto.vector.reductions",
    "vector_extras": "pto.vector.compound pto.vector.debug pto.vector.elements pto.vector.masks "
    "pto.vector.interleave pto.vector.partial pto.vector.patterns pto.vector.rearrange",
}


class Table(dict[type, V]):
    """`table[cls]` is the entry of the nearest base class that has one. The dict itself is the cache."""

    def __init__(self, default: V) -> None:
        self._entries: dict[type, V] = {object: default}

    def add(self, entries: dict[type, V]) -> None:
        self._entries |= entries
        self.clear()

    def of(self, *classes: Any) -> Callable[[F], F]:
        """Decorates the entry of these classes, or unions of classes."""

        def register(entry: F) -> F:
            self.add({cls: cast(V, entry) for given in classes for cls in get_args(given) or [given]})
            return entry

        return register

    def __missing__(self, cls: type) -> V:
        homes = {base.__module__.partition(".dialects.")[2] for base in cls.__mro__}
        for family, modules in _FAMILIES.items():
            if not homes.isdisjoint(modules.split()):
                import_module(f"ptopy.backend.cpp.ops.{family}")
        self[cls] = entry = next(self._entries[base] for base in cls.__mro__ if base in self._entries)
        return entry
