"""Small kernels whose modelled times can be worked out by hand."""

import json

import numpy as np

import ptopy
from ptopy.tools import main
from ptopy.tools.process import guarded

TILE_BYTES = 16 * 256 * 4

LOAD = "pto.tload ins(%from : !part) outs(%a : !tile)"
EXP = "pto.texp ins(%a : !tile) outs(%b : !tile)"
STORE = "pto.tstore ins(%b : !tile) outs(%to : !part)"


def kernel(*body, trips=1, slots=1, tiles="ab", name="k"):
    """A loop over 16x256 blocks. `%from` and `%to` move with it, and `%first` stays."""
    ring = f"!pto.multi_tile_buf<!tile, count={slots}>"
    if slots == 1:
        before, picks = [f"%{t} = pto.alloc_tile : !tile" for t in tiles], []
    else:
        before = [f"%{t}_ring = pto.alloc_multi_tile : {ring}" for t in tiles]
        picks = [f"%{t} = pto.multi_tile_get %{t}_ring[%slot] : {ring} -> !tile" for t in tiles]
    numbers = {"c0": 0, "c1": 1, "c16": 16, "c256": 256, "trips": trips, "rows": 16 * trips, "slots": slots}
    view = "shape = [%rows, %c256], strides = [%c256, %c1] : !whole"
    part = "sizes = [%c16, %c256] : !whole -> !part"
    lines = [
        "!tile = !pto.tile_buf<vec, 16x256xf32>",
        "!whole = !pto.tensor_view<?x256xf32>",
        "!part = !pto.partition_tensor_view<16x256xf32>",
        f"func.func @{name}(%x: !pto.ptr<f32>, %out: !pto.ptr<f32>) {{",
        *(f"%{constant} = arith.constant {number} : index" for constant, number in numbers.items()),
        f"%xs = pto.make_tensor_view %x, {view}",
        f"%outs = pto.make_tensor_view %out, {view}",
        f"%first = pto.partition_view %xs, offsets = [%c0, %c0], {part}",
        *before,
        "scf.for %i = %c0 to %trips step %c1 {",
        "%row = arith.muli %i, %c16 : index",
        "%slot = arith.remui %i, %slots : index",
        f"%from = pto.partition_view %xs, offsets = [%row, %c0], {part}",
        f"%to = pto.partition_view %outs, offsets = [%row, %c0], {part}",
        *picks,
        *body,
        "}\nreturn\n}\n",
    ]
    return "\n".join(lines)


def line_of(text, statement):
    return text.splitlines().index(statement) + 1


def profiled(text, **options):
    return ptopy.profile(text, *np.zeros((2, 1 << 18), np.float32), **options)


def command(*arguments):
    return guarded(main.main, list(map(str, arguments)))


class Trace:
    """Perfetto JSON, with each event's `core` and `row` looked up, and whole `start` and `end` times."""

    def __init__(self, text):
        stored = json.loads(text)
        self.about, self.events = stored["otherData"], stored["traceEvents"]
        named = [e for e in self.events if e["name"] in ("process_name", "thread_name")]
        names = {(e["pid"], e.get("tid")): e["args"]["name"] for e in named}
        for event in (e for e in self.events if e["ph"] != "M"):
            event["core"] = names[event["pid"], None].partition(" (")[0]
            event["row"] = names[event["pid"], event["tid"]]
            event["start"] = round(1000 * event["ts"])
            event["end"] = event["start"] + round(1000 * event.get("dur", 0))
        self.slices = [event for event in self.events if event["ph"] in "Xi"]

    def named(self, name):
        return sorted((e for e in self.slices if e["name"] == name), key=lambda e: (e["pid"], e["start"]))

    def arrows(self, name):
        ends = [event for event in self.events if event["ph"] in "sf" and event["name"] == name]
        return list(zip(ends[::2], ends[1::2], strict=True))
