"""How full the pipes and the memories are, and the FIFOs between the cores."""

from collections import defaultdict

from ptopy.dialects.pto.fifo import BOTH, C2V, V2C
from ptopy.dialects.pto.functions import owner
from ptopy.dialects.pto.pipes import InternalInit
from ptopy.dialects.utils.properties import unwrap
from ptopy.map.survey import Survey
from ptopy.map.tables import Cell, Table, numbers_text, share_cell, size_text
from ptopy.sim.timeline.model import kind_named

_DIRECTIONS = {C2V: "cube → vector", V2C: "vector → cube", BOTH: "both ways"}
_MOST_NAMED = 2  # buffers of one memory


def pipes_table(survey: Survey) -> Table:
    note = f"In modelled cycles{', of the slowest block' * (survey.launch.blocks > 1)}."
    table = Table("Pipes", ["core", "pipe", "busy>", "of the run", "stalled>"], note)
    if timeline := survey.timeline:
        alike: defaultdict[tuple[str, tuple[tuple[str, int], ...]], list[str]] = defaultdict(list)
        for core, pipes in timeline.busy().items():
            alike[kind_named(core), tuple(pipes.items())].append(core)
        for (kind, times), cores in alike.items():
            name = cores[0] if len(cores) == 1 else f"{len(cores)} {kind} cores"
            for pipe, busy in times:
                share = share_cell(busy, timeline.length, pipe)
                stalled = max(timeline.totals[core, pipe, "stall"] for core in cores)
                table.add(name, Cell(pipe, pipe=pipe), f"{busy:,}", share, f"{stalled:,}")
    return table


def memory_table(survey: Survey) -> Table:
    table = Table("Memory", ["space", "used>", "capacity>", "full", "largest"])
    for space, memory in survey.arch.memories.items():
        if used := survey.used_bytes(space):
            sizes: dict[str, int] = {}
            for buffer in sorted(survey.buffers, key=lambda buffer: buffer.low - buffer.high):
                if buffer.space is space:
                    sizes.setdefault(buffer.name, buffer.high - buffer.low)
            largest = ", ".join([f"{name} ({size_text(size)})" for name, size in sizes.items()][:_MOST_NAMED])
            capacity = memory.real_capacity
            table.add(space, size_text(used), size_text(capacity), share_cell(used, capacity), largest)
    return table


def fifos_table(survey: Survey) -> Table:
    table = Table("FIFOs", ["line>", "end", "direction", "slots", "path", "cross-core ids"])
    for op in survey.ops:
        if isinstance(op, InternalInit):
            table.add(
                Cell(survey.line(op), tone="faint"),
                f"@{owner(op).sym_name.data}",
                _DIRECTIONS[op.dir_mask.value.data],
                f"{op.depth} of {size_text(op.slot_size.value.data)}",
                "through GM" if op.stages_in_gm(survey.arch) else "direct",
                numbers_text(fifo_ids(op)),
            )
    return table


def fifo_ids(init: InternalInit) -> range:
    return range(unwrap(init.flag_base) or 0, (unwrap(init.flag_base) or 0) + init.flag_count)
