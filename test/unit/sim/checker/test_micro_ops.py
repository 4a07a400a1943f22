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
        !i = !pto.vreg<64xi32>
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


def counting(start, step):
    return f"""
        %start32 = arith.constant {start} : i32
        %step32 = arith.constant {step} : i32
        %lanes = pto.vci %start32 : i32 -> !i
        %at = pto.vmuls %lanes, %step32, %all : !i, i32, !m -> !i"""


FROM_DATA = "%at = pto.vlds %p[%far] : !p -> !i"
GATHER = "%a = pto.vgather2 %p, %at, %low : !p, !i, !m -> !f"
SCATTER = "pto.vscatter %same, %p, %at, %low : !f, !p, !i, !m"


@pytest.mark.parametrize(("access", "hazard"), [(GATHER, "RAW"), (SCATTER, "WAW")], ids=["gather", "scatter"])
@pytest.mark.parametrize(
    ("offsets", "meets"),
    [(counting(0, 1), False), (counting(0, 64), False), (counting(1, 1), True), (FROM_DATA, True)],
    ids=["before", "around", "into", "unknown"],
)
def test_offsets_are_exact_unless_they_come_from_data(access, hazard, offsets, meets):
    assert hazards(LOAD, offsets, access) == [hazard] * meets


@pytest.mark.parametrize(("offset", "expected"), [(0, ["RAW"]), (1, [])])
def test_strided_blocks_may_interleave_in_one_scope(offset, expected):
    numbers = [f"%{name} = arith.constant {n} : i16" for name, n in (("two", 2), ("none", 0), ("by", offset))]
    stores = "pto.vsstb %same, %p, %two, %none, %all : !f, !p, i16, i16, !m"
    load = "%a = pto.vsldb %p, %two, %by, %all : !p, i16, i16, !m -> !f"
    assert hazards(*numbers, "pto.vecscope {", stores, load, "}") == expected


ACCESSES = {
    "VST": store("%same", "%all", "%zero"),
    "VLD": f"{READ}\n{store('%a', '%all')}",
    "ST": "pto.store %s, %p[%zero] : !p, f32",
    "LD": "%x0 = pto.load %p[%zero] : !p -> f32",
}


@pytest.mark.parametrize("kind", ["VST_LD", "VLD_ST", "VST_ST", "ST_VLD", "LD_VST", "ST_VST"])
def test_scalars_in_a_scope_need_the_barrier_of_their_kind(kind):
    earlier, later = (ACCESSES[each] for each in kind.split("_"))
    right, wrong = ("VS_ALL", "SV_ALL") if kind[0] == "V" else ("SV_ALL", "VS_ALL")
    found = [
        len(hazards("pto.vecscope {", earlier, f'pto.mem_bar "{barrier}"', later, "}"))
        for barrier in (kind, right, wrong, "VV_ALL")
    ]
    assert found == [0, 0, 1, 1]


@pytest.mark.parametrize(("between", "expected"), [("", ["RAW"]), (ORDER, [])])
def test_the_counts_of_a_merge_come_when_it_ends(between, expected):
    merge = """
        %one = arith.constant 1 : i64
        %config = arith.constant 257 : i64
        %q = pto.addptr %p, %far : !p -> !p
        pto.vmrgsort4 %q, %p, %p, %p, %p, %one, %config : !p, !p, !p, !p, !p, i64, i64"""
    assert hazards(merge, between, "%n:4 = pto.get_vms4_sr : i16, i16, i16, i16") == expected


def kinds(*lines, blocks=1):
    text = f"""
        !g = !pto.ptr<i32, gm>
        func.func @kernel(%g: !g, %n: i32) attributes {{pto.kernel_kind = #pto.kernel_kind<vector>}} {{
          %zero = arith.constant 0 : index
          %block = pto.get_block_idx
          %own = arith.index_cast %block : i64 to index
          {chr(10).join(lines)}
          return
        }}"""
    findings = sim.check(text, arch="a5", blocks=blocks).findings
    return {each.kind for each in findings} - {"unwritten-read"}


@pytest.mark.parametrize(("name", "expected"), [("st_dev", set()), ("store", {"lost-store"})])
def test_uncached_stores_may_share_a_line(name, expected):
    assert kinds(f"pto.{name} %n, %g[%own] : !g, i32", blocks=2) == expected


@pytest.mark.parametrize(
    ("flush", "expected"),
    [("", {"stale-load"}), (', "CACHELINE_OUT"', set()), (', "CACHELINE_UB"', {"stale-load"})],
)
def test_an_uncached_load_misses_a_store_in_the_cache(flush, expected):
    between = flush and f'pto.dcci %g "SINGLE_CACHE_LINE"{flush} : !g'
    load = "%x = pto.ld_dev %g[%zero] : !g -> i32"
    assert kinds("pto.store %n, %g[%zero] : !g, i32", between, load) == expected


def test_the_cache_misses_an_uncached_store():
    cached, uncached = (f"pto.{name} %n, %g[%zero] : !g, i32" for name in ("store", "st_dev"))
    first, second = (f"%x{n} = pto.load %g[%zero] : !g -> i32" for n in range(2))
    assert kinds(first, uncached, second) == {"stale-load"}
    assert kinds(cached, uncached) == {"lost-store"}
    assert kinds(uncached, second) == set()


@pytest.mark.parametrize(("mode", "expected"), [("s32", set()), ("none", {"race"})])
def test_atomic_copies_do_not_race(mode, expected):
    copy = """
        %one = arith.constant 1 : i64
        %size = arith.constant 32 : i64
        %p = pto.castptr %size : i64 -> !pto.ptr<i32, ub>
        pto.mte_ub_gm %p, %g, %size nburst(%one, %size, %size) : !pto.ptr<i32, ub>, !g, i64, i64, i64, i64"""
    assert kinds(f"pto.set_atomic_{mode}", copy, "pto.set_atomic_none", ORDER, blocks=2) == expected
