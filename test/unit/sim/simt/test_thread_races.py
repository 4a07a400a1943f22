"""Races among threads and with other pipes, auto-sync around launches, and the prover's reserve."""

import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simt_kernels import GM, NUMBER, kernel, run_code, section, with_constants

import ptopy
from ptopy.sim import check
from ptopy.sim.simt.races import Access, Kind, races_among
from ptopy.sim.simt.runs import footprints, merged
from ptopy.sim.values import Memory
from ptopy.target import Space
from ptopy.tools.compile import main

OWN = "pto.store %t, %ub[%i] : $ub, i32\n"
NEIGHBOUR = "%n = arith.xori %i, %i1 : index\n%theirs = pto.load %ub[%n] : $ub -> i32\n"
LOADED = "%v = pto.load %g[%i] : $g -> i32\n"
SCATTER = f"{LOADED}%at = arith.index_cast %v : i32 to index\n"
ADD = "%old = pto.atomic_add %g, %c1 : $g, i32 -> i32\n"


def found(code, functions="", blocks=1, **types):
    report = check(kernel(code, functions, g=GM, **types), blocks=blocks)
    return sorted({(each.kind, each.severity) for each in report.findings})


def entry(body):
    marks = 'pto.simt_entry, pto.ptodsl.subkernel_helper = "simt"'
    lines = with_constants(NUMBER + body)
    return f"func.func private @body(%ub: $ub) attributes {{{marks}}} {{\n{lines}return\n}}"


def when(condition, lines):
    return f"%holds = arith.cmpi {condition} : i32\nscf.if %holds {{\n{lines}\n}}\n"


RACE, DOUBT = [("race", "error")], [("race", "warning")]


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        (OWN + NEIGHBOUR, RACE),
        (OWN + "pto.threadfence\n" + NEIGHBOUR, RACE),
        (OWN + "pto.syncthreads\n" + NEIGHBOUR, []),
        (OWN + "pto.barrier <PIPE_ALL>\n" + NEIGHBOUR, []),
        (OWN + "pto.syncthreads\n" + NEIGHBOUR + OWN, RACE),
        ("pto.store %t, %g[%i0] : $g, i32", RACE),
        ("pto.store %c7, %g[%i0] : $g, i32", []),
        (LOADED + "pto.store %v, %ub[%i0] : $ub, i32", RACE),
        (ADD, []),
        (ADD + when("eq, %t, %c0", "pto.store %c0, %g[%i0] : $g, i32"), RACE),
        (ADD + "%seen = pto.load %g[%i0] : $g -> i32", DOUBT),
        (OWN + "pto.threadfence\n" + ADD + NEIGHBOUR, DOUBT),
        (ADD + "%at = arith.index_cast %old : i32 to index\npto.store %t, %ub[%at] : $ub, i32", []),
        (SCATTER + "pto.store %t, %ub[%at] : $ub, i32", DOUBT),
        (OWN + "pto.syncthreads\n%k = pto.load %ub[%i] : $ub -> i32\npto.stg %t, %g[%k] : $g, i32, i32", []),
        (when("slt, %t, %c16", "pto.syncthreads"), [("divergent-barrier", "error")]),
        ("scf.for %k = %i0 to %i step %i1 {\npto.syncthreads\n}", [("divergent-barrier", "error")]),
    ],
)
def test_between_threads(body, wanted):
    assert found(section(body)) == wanted


@pytest.mark.parametrize("guard", ["eq, %k, %c1000", "eq, %v, %c77"])
def test_the_search_steers_threads_into_rare_branches(guard):
    assert found(section(LOADED + when(guard, OWN + NEIGHBOUR), "64, 1, 1"), k="i32") == RACE


def test_the_search_finds_a_number_of_threads():
    launch = "pto.simt_launch @body<<<%k, %c1, %c1>>>(%ub) : ($ub) -> ()"
    assert check(kernel(launch, entry(OWN), k="i32")).ok


def test_a_race_names_its_threads_and_only_warns_in_a_run():
    (finding,) = check(kernel(section(OWN + NEIGHBOUR))).findings
    assert (finding.details["threads"], finding.details["bytes"], finding.details["hazard"]) == (
        [0, 1],
        [0, 4],
        "RAW",
    )
    assert [place["op"] for place in finding.places] == ["pto.load", "pto.store"]
    assert "in a RAW race" in run_code(section(OWN + NEIGHBOUR))["warnings"][0]


def test_between_blocks_only_atomics_may_share():
    assert found(section(ADD), blocks=2) == []
    assert found(section("pto.store %t, %g[%i] : $g, i32"), blocks=2) == RACE


def test_an_entry_that_nothing_launches_is_not_called_clean():
    unused = "func.func @body() attributes {pto.simt_entry} {\nreturn\n}"
    assert not check(kernel("", unused)).complete
    with pytest.raises(ptopy.CompileError, match="is no kernel"):
        check(kernel("", unused), functions="body")


COPY_IN = "pto.mte_gm_ub %g, %ub, %l0, %l128 nburst(%l1, %l128, %l128) : $g, $ub, i64, i64, i64, i64, i64\n"
COPY_OUT = "pto.mte_ub_gm %ub, %g, %l128 nburst(%l1, %l128, %l128) : $ub, $g, i64, i64, i64, i64\n"
DOUBLE = "%x = pto.load %p[%i] : $ub -> i32\n%y = arith.addi %x, %x : i32\npto.store %y, %p[%i] : $ub, i32\n"
WAYS_TO_UB = {
    "given": DOUBLE.replace("%p[", "%ub["),
    "by address": "%p = pto.castptr %l0 : i64 -> $ub\n" + DOUBLE,
    "in a call": "func.call @double(%i) : (index) -> ()\n",
    "through llvm": """%p = llvm.inttoptr %l0 : i64 to !llvm.ptr<6>
    %at = llvm.getelementptr %p[%t] : (!llvm.ptr<6>, i32) -> !llvm.ptr<6>, i32
    %x = llvm.load %at : !llvm.ptr<6> -> i32
    %y = arith.addi %x, %x : i32
    llvm.store %y, %at : i32, !llvm.ptr<6>\n""",
}
LAUNCHES = {
    "launch": "pto.simt_launch @body<<<%c32, %c1, %c1>>>(%ub) : ($ub) -> ()\n",
    "call": "pto.store_vfsimt_info %c1, %c1, %c32 : i32, i32, i32\nfunc.call @body(%ub) : ($ub) -> ()\n",
}


def relay(form, way):
    """Copy in, double on threads and copy out, with no sync."""
    body, functions = WAYS_TO_UB[way], ""
    if way == "in a call":
        functions = (
            f"func.func private @double(%i: index) {{\n{with_constants(WAYS_TO_UB['by address'])}return\n}}\n"
        )
    if form in LAUNCHES:
        functions += entry(body)
    return kernel(COPY_IN + (LAUNCHES.get(form) or section(body) + "\n") + COPY_OUT, functions, g=GM)


@pytest.mark.parametrize("way", WAYS_TO_UB)
@pytest.mark.parametrize("form", ["section", *LAUNCHES])
def test_a_launch_races_with_copies_until_it_is_synchronised(form, way):
    source = relay(form, way)
    assert {tuple(each.details["pipes"]) for each in check(source).errors} >= {
        ("PIPE_MTE2", "PIPE_V"),
        ("PIPE_V", "PIPE_MTE3"),
    }
    for sync in ("pto-insert-sync", "pto-inject-barrier-all-sync"):
        module, data = ptopy.parse(source), np.arange(32, dtype=np.int32)
        ptopy.run_passes(
            module, f"pto-inline-backend-helpers,{sync},pto-outline-simt-sections,vpto-expand-simt-launches"
        )
        assert not check(module).findings
        ptopy.sim.run(module, data)
        assert data.tolist() == list(range(0, 64, 2))


TILED = """%whole = pto.make_tensor_view %g, shape = [%i8, %i32], strides = [%i32, %i1]
  : !pto.tensor_view<?x?xi32>
scf.for %k = %i0 to %i8 step %i1 {
  %part = pto.partition_view %whole, offsets = [%k, %i0], sizes = [%i1, %i32]
    : !pto.tensor_view<?x?xi32> -> WINDOW
  %tile = pto.alloc_tile : TILE
  pto.tload ins(%part : WINDOW) outs(%tile : TILE)
  %p = pto.tile_buf_addr %tile : TILE -> $ub
  LAUNCH
  pto.tstore ins(%tile : TILE) outs(%part : WINDOW)
}""".replace("TILE", "!pto.tile_buf<vec, 1x32xi32>").replace("WINDOW", "!pto.partition_tensor_view<1x32xi32>")


@pytest.mark.parametrize("form", ["section", *LAUNCHES])
def test_threads_between_tile_ops_survive_the_whole_pipeline(form, tmp_path):
    launch = LAUNCHES[form].replace("%ub", "%p") if form in LAUNCHES else section(DOUBLE)
    source, output = tmp_path / "in.mlir", tmp_path / "out.mlir"
    functions = entry(WAYS_TO_UB["given"]) * (form in LAUNCHES)
    source.write_text(kernel(TILED.replace("LAUNCH", launch), functions, g=GM))
    assert not main([str(source), "--optimize", "--enable-insert-sync", "--emit-vpto", "-o", str(output)])
    data = np.arange(256, dtype=np.int32)
    ptopy.sim.run(output, data)
    assert data.tolist() == list(range(0, 512, 2))
    assert not check(output).findings


def test_a_launch_touches_just_its_threads_bytes():
    beyond = "%at = arith.addi %i, %i32 : index\npto.store %t, %ub[%at] : $ub, i32"
    assert found(COPY_IN + section(beyond)) == []
    assert found(COPY_IN + section(beyond.replace("%i32 ", "%i31 "))) == RACE


@pytest.mark.parametrize("form", ["section", *LAUNCHES])
def test_the_prover_refutes_a_launch_until_it_has_its_flags(form):
    module = ptopy.parse(relay(form, "given"))
    assert ptopy.prove(module).verdict == "refuted"
    ptopy.run_passes(module, "pto-insert-sync")
    assert ptopy.prove(module).verdict == "proved"


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        (section(OWN + NEIGHBOUR), "refuted"),
        (section(when("slt, %t, %c16", "pto.syncthreads")), "refuted"),
        (section(OWN), "proved"),
        (ADD, "unknown"),
        ("%p = llvm.inttoptr %l0 : i64 to !llvm.ptr<6>\nllvm.store %c1, %p : i32, !llvm.ptr<6>", "unknown"),
    ],
)
def test_verdicts(code, verdict):
    assert ptopy.prove(kernel(code, g=GM)).verdict == verdict


def test_a_plain_compile_imports_no_simt():
    text = "func.func @f(%p: !pto.ptr<f32>) {\\n pto.barrier <PIPE_ALL>\\n return\\n}"
    script = f"import sys, ptopy; ptopy.compile('{text}', sync='insert'); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "ptopy.passes.sync.plan" in loaded
    assert not [name for name in loaded if "simt" in name or "llvm" in name]


ROWS = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 5), st.integers(0, 1)), min_size=1, max_size=3)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(Kind), st.sampled_from([1, 2, 4]), ROWS), min_size=1, max_size=3))
def test_races_are_those_of_a_search_over_all_pairs(ops):
    accesses, touches = [], []
    for op, (kind, size, rows) in enumerate(ops):
        threads, cells, values = np.array(rows).T
        stored = values.astype(np.uint8)[:, None].repeat(size, 1) if kind is Kind.WRITES else None
        accesses.append(Access(op, kind, threads, cells * size, size, stored))
        touches += [
            (op, kind, t, cell * size + byte, value) for t, cell, value in rows for byte in range(size)
        ]
    wanted = {
        (a[0], b[0])
        for a, b in combinations(touches, 2)
        if a[3] == b[3] and a[2] != b[2] and (a[1] is not b[1] or (a[1] is Kind.WRITES and a[4] != b[4]))
    }
    assert {(race.first.op, race.second.op) for race in races_among(accesses)} == wanted


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 3)), min_size=1, max_size=20))
def test_footprints_are_exact(runs):
    found = footprints(Memory("", Space.GM, None), merged([np.array([(at, at + n) for at, n in runs])]))
    touched = [
        each.origin + at + n
        for each in found
        for at in each.pattern.starts()
        for n in range(each.pattern.length)
    ]
    assert sorted(touched) == sorted({at + byte for at, n in runs for byte in range(n)})
