"""A timeline in the Chrome trace format, which ui.perfetto.dev opens."""

import json

from ptopy.sim.timeline.model import Slice, Timeline


def perfetto_json(timeline: Timeline) -> str:
    """A process for each core and a thread for each row. One unit of time shows as a nanosecond."""
    events: list[dict[str, object]] = []
    places: dict[Slice, dict[str, int]] = {}
    processes = {core: number for number, core in enumerate(timeline.cores, 1)}
    label = timeline.origin if timeline.unit == "ns" else f"{timeline.origin}; 1 ns = 1 cycle"
    for core, number in processes.items():
        events += _metadata("process", {"pid": number}, f"{core} ({label})", number)
    for number, ((core, row), slices) in enumerate(timeline.rows().items(), len(processes) + 1):
        place = {"pid": processes[core], "tid": number}
        events += _metadata("thread", place, row, number)
        events += [_event(each) | place for each in slices]
        places |= dict.fromkeys(slices, place)
    for number, arrow in enumerate(timeline.arrows, 1):
        flow = {"name": arrow.name, "cat": "flow", "id": number}
        # Each end must lie inside its slice. A wait is over when it ends, and a range starts when it can.
        arrives = arrow.target.start if arrow.target.kind == "range" else _last_moment(arrow.target)
        leaves = max(arrow.source.start, min(_last_moment(arrow.source), arrives))
        events.append(flow | {"ph": "s", "ts": _micro(leaves)} | places[arrow.source])
        events.append(flow | {"ph": "f", "bp": "e", "ts": _micro(arrives)} | places[arrow.target])
    about = {"times": timeline.origin, "unit": timeline.unit, "notes": timeline.notes}
    head = json.dumps({"displayTimeUnit": "ns", "otherData": about})[:-1]
    lines = ",\n".join(map(json.dumps, events))
    return f'{head}, "traceEvents": [\n{lines}\n]}}\n'


def _metadata(kind: str, place: dict[str, int], name: str, order: int) -> list[dict[str, object]]:
    return [
        {"ph": "M", "name": f"{kind}_name", **place, "args": {"name": name}},
        {"ph": "M", "name": f"{kind}_sort_index", **place, "args": {"sort_index": order}},
    ]


def _event(each: Slice) -> dict[str, object]:
    latency = {"latency": each.latency} if each.latency else {}
    length = {"ph": "X", "dur": _micro(each.end - each.start)}
    return {
        "name": each.name,
        "cat": each.kind,
        "ts": _micro(each.start),
        **({"ph": "i", "s": "t"} if each.kind == "instant" else length),
        "args": {"source": each.source, **(each.details or {}), **latency},
    }


def _last_moment(each: Slice) -> int:
    return max(each.start, each.end - 1)


def _micro(time: int) -> float:
    return time / 1000
