"""The checker sees the bytes that registers are loaded from and stored to."""

import pytest

from ptopy import sim

LOAD = "pto.tload ins(%x : !v) outs(%tile : !t)"
ORDER = "pto.barrier <PIPE_ALL>"
READ = "%a = pto.vlds %p[%zero] : !p -> !f"


def store(value, mask, offset="%far"):
    return f"pto.vsts {value}, %p[{offset}], {mask} : !f, !p, !m"


def hazards(*lines):
    """The tile holds lanes 32 to 63 of the register at the start of vec. Nothing writes the other lanes."""
    text = f"""
        !f = !pto.vreg<64xf32>
        !m = !pto.mask<b32>
        !p = !pto.ptr<f32, ub>
        !t = !pto.tile_buf<vec, 1x32xf32>
        !v = !pto.partition_tensor_view<1x32xf32>
        func.func @kernel(%x: !v, %s: f32) {{
          %zero = arith.constant 0 : index
          %far = arith.constant 512 : index
          %start = arith.constant 0 : i64
          %half = arith.constant 128 : i64
          %p = pto.castptr %start : i64 -> !p
          %tile = pto.alloc_tile addr = %half : !t
          %all = pto.pset_b32 "PAT_ALL" : !m
          %low = pto.pset_b32 "PAT_VL32" : !m
          %same = pto.vbr %s : f32 -> !f
          {chr(10).join(lines)}
          return
        }}"""
    findings = sim.check(text, arch="a5").findings
    return [each.details["hazard"] for each in findings if each.kind != "unwritten-read"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([LOAD, READ, store("%a", "%all")], ["RAW"]),
        ([LOAD, ORDER, READ, store("%a", "%all")], []),
        ([LOAD, store("%same", "%all", "%zero")], ["WAW"]),
        ([LOAD, store("%same", "%low", "%zero")], []),
    ],
    ids=["load", "ordered load", "store", "store beside"],
)
def test_races_with_a_copy(lines, expected):
    assert hazards(*lines) == expected


@pytest.mark.parametrize(
    ("work", "stored", "expected"),
    [
        ("vexp %a, %all : !f, !m -> !f", "%low", []),
        ("vexp %a, %low : !f, !m -> !f", "%all", []),
        ("vcadd %a, %low : !f, !m -> !f", "%all", []),
        ("vcadd %a, %all : !f, !m -> !f", "%low", ["RAW"]),
        ('vdup %a, %low {position = "HIGHEST"} : !f, !m -> !f', "%low", ["RAW"]),
    ],
)
def test_only_the_lanes_that_reach_a_result_count(work, stored, expected):
    assert hazards(LOAD, READ, f"%b = pto.{work}", store("%b", stored)) == expected


@pytest.mark.parametrize("mask", ["%less", "%rest"])
def test_a_mask_from_data_may_hold_any_lane(mask):
    compare = '%less = pto.vcmps %same, %s, %all, "lt" : !f, f32, !m -> !m'
    invert = "%rest = pto.pnot %less, %all : !m, !m -> !m"
    assert hazards(LOAD, compare, invert, store("%same", mask, "%zero")) == ["WAW"]


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        ("", ["RAW"]),
        ('pto.mem_bar "VLD_VST"', ["RAW"]),
        ('pto.mem_bar "VST_VLD"', []),
        ("}\npto.vecscope {", []),
    ],
    ids=["nothing", "wrong barrier", "barrier", "two scopes"],
)
def test_a_load_can_overtake_a_store_in_one_scope(between, expected):
    lines = ("pto.vecscope {", store("%same", "%all", "%zero"), between, READ, store("%a", "%all"), "}")
    assert hazards(*lines) == expected
