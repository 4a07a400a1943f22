"""Reads the buffer that a kernel compiled with `--emit-trace` has filled."""

from collections.abc import Iterator

import numpy as np

from ptopy.diagnostics import error
from ptopy.dialects.pto import trace_format
from ptopy.dialects.pto.trace_format import CORES, HEADER_WORDS, KINDS, MAGIC, VERSION, NameTable
from ptopy.sim.timeline.markers import Stamp, add_markers
from ptopy.sim.timeline.model import Timeline

_WORD = np.dtype("<u8")


def decode(buffer: bytes, table: NameTable, where: str) -> Timeline:
    """All cores read one counter, so their times compare. They start at the earliest record."""
    block_bytes = table.block_words * _WORD.itemsize
    if not buffer or len(buffer) % block_bytes:
        raise error(
            f"expected a trace buffer of {block_bytes} bytes for each block, got {len(buffer)}", where
        )
    rows = np.frombuffer(buffer, _WORD).reshape(-1, len(CORES), len(table.groups), table.row_words)
    timeline, stamps = Timeline("measured", "ns"), list[Stamp]()
    for block, core, group in np.argwhere(rows[..., :HEADER_WORDS].any(axis=-1)).tolist():
        name = f"block{block}.{CORES[core]}" if len(rows) > 1 else CORES[core]
        row = rows[block, core, group].tolist()
        try:
            stamps += _stamps(row, table, block, name, table.groups[group])
        except ValueError as problem:
            raise error(f"cannot decode the trace of {name}: {problem}", where) from None
        if dropped := row[1]:
            timeline.notes.append(
                f"{name} dropped {dropped} records of the group {table.groups[group]!r}; "
                f"compile with --trace-capacity {table.capacity + dropped}"
            )
    if not stamps:
        timeline.notes.append("the buffer holds no record")
    timeline.cores = list(dict.fromkeys(stamp.core for stamp in stamps))
    origin, tick = min((stamp.at for stamp in stamps), default=0), table.tick
    flows = [(table.events[source][0], table.events[target][0]) for source, target in table.flows]
    add_markers(timeline, stamps, flows, lambda a, b: ((a.at - origin) * tick, (b.at - origin) * tick))
    return timeline


def _stamps(row: list[int], table: NameTable, block: int, core: str, group: str) -> Iterator[Stamp]:
    count, _, signature, fingerprint = row[:HEADER_WORDS]
    if signature & 0xFFFFFFFF != MAGIC or count > table.capacity:
        raise ValueError("it is not a trace buffer, or was not zeroed before the launch")
    if (version := signature >> 32) != VERSION:
        raise ValueError(f"it has version {version}, and this ptopy reads version {VERSION}")
    if fingerprint != table.fingerprint:
        raise ValueError("it was written by another compile than the one that the names come from")
    words, latest = row[HEADER_WORDS : HEADER_WORDS + 2 * count], 0
    for number, (clock, word) in enumerate(zip(words[::2], words[1::2], strict=True)):
        event, kind, lane, payload = trace_format.unpack(word)
        if event >= len(table.events) or kind >= len(KINDS) or lane >= len(table.lanes) or clock < latest:
            raise ValueError(f"record {number} is damaged")
        (label, source), latest = table.events[event], clock
        yield Stamp(block, core, group, table.lanes[lane], KINDS[kind], label, source, payload, clock)
