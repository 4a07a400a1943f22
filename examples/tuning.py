"""Takes flash attention through the steps of docs/tuning.md, and prints each one's modelled timeline."""

import argparse
import json
from pathlib import Path

import numpy as np
from flash_attention_tuned import flash_attention_tuned
from online_softmax import assert_attention, random_halves

STEPS = {
    "plain": {"buffers": 1, "stages": 1},
    "double-buffered": {"buffers": 2, "stages": 1},
    "2-stages": {"buffers": 2, "stages": 2},
    "8-stages": {"buffers": 2, "stages": 8},
    "8-stages-1-buffer": {"buffers": 1, "stages": 8},
    "fewer-flags": {"buffers": 2, "stages": 8, "interval": 2},
}
ROWS = [("cube", "MTE2"), ("cube", "M"), ("cube", "FIX"), ("vector0", "V")]
WIDTH, CYCLES_A_COLUMN = 80, 200


def timeline(profile):
    """The start of the run as text: `#` where a pipe mostly works, and `.` where it works a little."""
    events = json.loads(profile.perfetto())["traceEvents"]
    names = {
        (each["name"], each["pid"], each.get("tid")): each["args"].get("name")
        for each in events
        if each["ph"] == "M"
    }
    busy = {row: np.zeros(WIDTH * CYCLES_A_COLUMN) for row in ROWS}
    for event in (each for each in events if each["ph"] == "X" and each["cat"] == "op"):
        core, pipe = (
            names["process_name", event["pid"], None],
            names["thread_name", event["pid"], event["tid"]],
        )
        for row in ROWS:
            if core.startswith(row[0]) and pipe.split()[0] == row[1]:
                start, length = round(1000 * event["ts"]), round(1000 * event["dur"])  # a cycle shows as 1 ns
                busy[row][start : start + length] = 1
    for (core, pipe), cycles in busy.items():
        marks = "".join(" .#"[int(np.ceil(2 * share))] for share in cycles.reshape(WIDTH, -1).mean(axis=1))
        yield f"{core:>9} {pipe:<4} {profile.busy[core][pipe] / profile.cycles:4.0%} |{marks}|"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traces", type=Path, metavar="DIR", help="also write each timeline for Perfetto")
    folder = parser.parse_args().traces
    q, k, v = random_halves((1, 1, 64, 128), *2 * [(1, 1, 2048, 128)])
    plain = None
    for name, knobs in STEPS.items():
        profile = flash_attention_tuned.profile(q, k, v, out := np.empty_like(q), **knobs)
        assert_attention(out, q, k, v)
        plain = plain or profile.cycles
        print(f"{name}: {profile.cycles} cycles, {plain / profile.cycles:.2f}x", *timeline(profile), sep="\n")
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{name}.json").write_text(profile.perfetto())


if __name__ == "__main__":
    main()
