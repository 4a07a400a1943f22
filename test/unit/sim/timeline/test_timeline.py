"""The cost model, and the modelled timeline of a run."""

import math
from itertools import combinations

import numpy as np
import pytest
from paths import EXAMPLES
from timed_kernels import (
    EXP,
    LOAD,
    STORE,
    TILE_BYTES,
    Trace,
    command,
    kernel,
    line_of,
    profiled,
)

import ptopy
from ptopy.target import A3, A5
from ptopy.target.costs import GM_LATENCY, product_cost

LOAD_CYCLES, EXP_CYCLES, STORE_CYCLES = (
    math.ceil(TILE_BYTES / 143),
    13 + 2 * 64,
    math.ceil(TILE_BYTES / 109.4),
)


def run_traced(tmp_path, *arguments):
    assert command("run", *arguments, "--trace", tmp_path / "t.json") == 0
    return Trace((tmp_path / "t.json").read_text())


def test_a_chain_takes_the_sum_of_its_ops_and_their_latencies():
    profile = profiled(kernel(LOAD, EXP, STORE))
    assert profile.busy == {"vector": {"MTE2": LOAD_CYCLES, "V": EXP_CYCLES, "MTE3": STORE_CYCLES}}
    work = LOAD_CYCLES + GM_LATENCY + EXP_CYCLES + 18 + STORE_CYCLES + GM_LATENCY
    assert work < profile.cycles < work + 20  # a cycle for each flag


def test_a5_has_its_own_vector_costs():
    assert profiled(kernel(LOAD, EXP), arch="a5").busy["vector"]["V"] == math.ceil(1.97 * 64 + 64)


def test_products_cost_by_boxes_and_by_type():
    assert product_cost(A3, 128, 128, 128, 2).body == 21 + 128**3 / 4096
    assert product_cost(A3, 17, 8, 16, 4).body == 21 + 2 * 2
    assert product_cost(A5, 16, 8, 16, 4).body == 25 + 8


def test_more_slots_and_finer_sync_shorten_a_loop():
    def cycles(slots, sync="insert"):
        return profiled(kernel(LOAD, EXP, STORE, trips=24, slots=slots), sync=sync).cycles

    assert cycles(1, "barrier-all") > cycles(1) > cycles(2) >= cycles(3) > cycles(6) > 24 * STORE_CYCLES
    assert cycles(6) < 1.2 * 24 * STORE_CYCLES


def test_profiling_also_computes():
    x, out = np.ones((32, 256), np.float32), np.zeros((32, 256), np.float32)
    ptopy.profile(EXAMPLES / "traced_exp.mlir", x, out, 32)
    np.testing.assert_allclose(out, np.e, rtol=1e-6)


def test_a_stall_ends_at_its_set_and_ops_have_their_lines():
    text = kernel(LOAD, EXP, STORE)
    trace = Trace(profiled(text).perfetto())
    (load,), (exp,), (wait,) = map(trace.named, ("tload", "texp", "wait MTE2→V 0"))
    ((leaves, arrives),) = trace.arrows("MTE2→V 0")
    assert trace.about["times"] == "modelled"
    assert (wait["cat"], wait["row"], wait["end"]) == ("stall", "V", exp["start"])
    assert (leaves["row"], leaves["start"], arrives["row"]) == ("MTE2", load["end"] + GM_LATENCY, "V")
    assert exp["args"]["source"] == f"<string>:{line_of(text, EXP)}"


@pytest.mark.parametrize("arch", ["a3", "a5"])
def test_cores_share_a_clock_and_the_json_is_well_formed(tmp_path, arch):
    source = tmp_path / "k.mlir"
    text = (EXAMPLES / "matmul_relu.mlir").read_text()
    source.write_text(
        text.replace("slayout=row_major>\n!right", "blayout=col_major, slayout=row_major>\n!right")
        if arch == "a5"
        else text
    )
    trace = run_traced(tmp_path, source, "--pto-arch", arch)
    entries = trace.arrows("FIFO entry")
    assert sorted((a["core"], b["core"]) for a, b in entries) == [
        ("cube", core) for core in ("vector0", "vector1") for _ in range(4)
    ]
    for push, relu in zip(trace.named("tpush"), trace.named("trelu"), strict=False):
        assert push["end"] < relu["start"]
    for one, other in combinations(trace.slices, 2):
        assert one["tid"] != other["tid"] or not one["start"] < other["start"] < one["end"] < other["end"]
    for end in (event for event in trace.events if event["ph"] in "sf"):
        assert any(s["tid"] == end["tid"] and s["start"] <= end["start"] < s["end"] for s in trace.slices)


def test_a_range_is_drawn_around_the_work_inside_it(tmp_path):
    trace = run_traced(tmp_path, EXAMPLES / "traced_exp.mlir", "rows=48")
    spans = {name: [(e["start"], e["end"]) for e in trace.named(name)] for name in ("load", "tload")}
    assert spans["load"] == spans["tload"]
    assert [each["args"]["payload"] for each in trace.named("load")] == [0, 16, 32]
    later = trace.named("exp and store")
    assert [each["start"] for each in later] == [each["start"] for each in trace.named("texp")]
    assert [each["end"] for each in later] == [each["end"] for each in trace.named("tstore")]
    assert [b["start"] for _, b in trace.arrows("load to exp and store")] == [e["start"] for e in later]
    assert trace.named("done")[0]["start"] == later[-1]["end"]


def test_ranges_that_cross_get_rows_of_their_own():
    text = kernel('pto.trace_marker begin "trip"', LOAD, EXP, STORE, 'pto.trace_marker end "trip"', trips=2)
    first, second = Trace(profiled(text).perfetto()).named("trip")
    assert second["start"] < first["end"]
    assert (first["row"], second["row"]) == ("default / main", "default / main (2)")


def test_markers_cost_no_modelled_time():
    marker = 'pto.trace_marker instant "x" {drain = true}'
    marked, plain = kernel(LOAD, marker, EXP, trips=3), kernel(LOAD, EXP, trips=3)
    assert profiled(marked).cycles == profiled(plain).cycles


def test_unpaired_markers_are_reported():
    with pytest.warns(UserWarning) as caught:
        profile = profiled(kernel('pto.trace_marker end "a"', 'pto.trace_marker begin "b"', LOAD))
    assert [str(each.message) for each in caught] == [
        "warning: the range 'a' ends with no begin on vector",
        "warning: the range 'b' begins and never ends on vector",
    ]
    assert Trace(profile.perfetto()).named("b")[0]["args"]["unclosed"]


def test_a_trace_overwrites_no_input_and_no_other_output(tmp_path, capsys):
    source = tmp_path / "k.mlir"
    source.write_text(text := kernel(LOAD))
    assert command("run", source, "--trace", source) == 1
    assert command("run", source, "--trace", tmp_path / "o", "-o", tmp_path / "o") == 1
    assert capsys.readouterr().err.count("error:") == 2
    assert (source.read_text(), list(tmp_path.iterdir())) == (text, [source])
