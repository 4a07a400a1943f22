"""The stored formats of a trace: the buffer that a kernel fills, and the table that names its numbers.

The buffer is 64-bit words, shaped [blocks, cores, groups, row]. A row starts with four words: the records
kept, the records dropped, `SIGNATURE`, and the table's fingerprint. Each record is then two words: the clock,
and the event (bits 0-23), kind (24-27), lane (28-31) and payload (32-63).
"""

import json
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from ptopy.diagnostics import Location, error
from ptopy.target import ARCHS
from ptopy.target.units import CACHE_LINE_BYTES

VERSION = 1  # of both formats
MAGIC = int.from_bytes(b"PTOT", "little")
SIGNATURE = VERSION << 32 | MAGIC

TABLE_ATTRIBUTE = "pto.trace_names"
TABLE_COMMENT = "// ptopy-trace-names: "

CORES = ("cube", "vector0", "vector1")
KINDS = ("begin", "end", "instant")
LANES = 16
MOST_EVENTS = 1 << 24
MOST_RECORDS = 1 << 24
HEADER_WORDS = 4

_FORMAT = "ptopy-trace-names"
_CACHE_LINE_WORDS = CACHE_LINE_BYTES // 8  # cores write whole lines back, so no two rows may share one


class NameTable:
    """`events` holds each name with its source line, and `flows` holds pairs of event numbers."""

    def __init__(
        self,
        arch: str,
        capacity: int,
        events: Sequence[Sequence[str]],
        groups: Sequence[str],
        lanes: Sequence[str],
        flows: Sequence[Sequence[int]],
    ) -> None:
        self.arch = arch
        self.capacity = capacity
        self.events = events
        self.groups = groups
        self.lanes = lanes
        self.flows = flows
        # ASCII on one line, so that no name can end the C++ comment that holds it.
        self.text = json.dumps({"format": _FORMAT, "version": VERSION, **vars(self)})
        self.fingerprint = zlib.crc32(self.text.encode())
        self.tick = ARCHS[arch].tick_nanoseconds
        self.row_words = -(-(HEADER_WORDS + 2 * capacity) // _CACHE_LINE_WORDS) * _CACHE_LINE_WORDS
        self.block_words = len(CORES) * len(groups) * self.row_words


def read_table(text: str, where: Location | str | None) -> NameTable:
    try:
        return _parsed(text)
    except ValueError as problem:
        raise error(f"cannot read the trace's name table: {problem}", where) from None


@lru_cache(8)
def _parsed(text: str) -> NameTable:
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError("it is missing, or is not JSON") from None
    if not isinstance(stored, dict) or stored.pop("format", None) != _FORMAT:
        raise ValueError(f"its format is not {_FORMAT}")
    if (version := stored.pop("version", None)) != VERSION:
        raise ValueError(f"it has version {version}, and this ptopy reads version {VERSION}")
    shapes = {"arch": str, "capacity": int, "groups": [str], "lanes": [str]}
    if not _fits(stored, shapes | {"events": [(str, str)], "flows": [(int, int)]}):
        raise ValueError("a field is missing or has the wrong type")
    numbers = [number for flow in stored["flows"] for number in flow]
    is_sized = stored["groups"] and 0 < stored["capacity"] <= MOST_RECORDS
    if stored["arch"] not in ARCHS:
        raise ValueError(f"the architecture {stored['arch']!r} is unknown")
    if not is_sized or not all(0 <= number < len(stored["events"]) for number in numbers):
        raise ValueError("a number is out of range")
    return NameTable(**stored)


def _fits(value: Any, shape: Any) -> bool:
    """A list in `shape` stands for any number of its one member, and a tuple for exactly its members."""
    if isinstance(shape, dict):
        return value.keys() == shape.keys() and all(_fits(value[key], shape[key]) for key in shape)
    if isinstance(shape, list | tuple) and isinstance(value, list):
        members = shape * len(value) if isinstance(shape, list) else shape
        return len(members) == len(value) and all(map(_fits, value, members))
    return type(value) is shape


def pack(event: int, kind: str, lane: int) -> int:
    return event | KINDS.index(kind) << 24 | lane << 28


def unpack(word: int) -> tuple[int, int, int, int]:
    """The event, kind, lane and payload of an unsigned word. The payload is signed."""
    return word & 0xFFFFFF, word >> 24 & 0xF, word >> 28 & 0xF, (word >> 32 ^ 1 << 31) - (1 << 31)
