"""Blocks in waves on the chip's cores, and runs too long to keep."""

import gc
import math

import numpy as np
import pytest
from timed_kernels import EXP, LOAD, STORE, TILE_BYTES, Trace, command, kernel, profiled

import ptopy
from ptopy.diagnostics import CompileError
from ptopy.driver.profiling import compiled, context_for, profile_named
from ptopy.sim.events import Observer, Signal, Work
from ptopy.sim.runner import choose_launch
from ptopy.sim.timeline.likeness import are_blocks_alike
from ptopy.syntax.sources import as_source

BLOCK = "%id = pto.get_block_idx\n%block = arith.index_cast %id : i64 to index"
OWN = "%own = pto.partition_view %outs, offsets = [%block, %c0], sizes = [%c16, %c256] : !whole -> !part"
SMALL = kernel(BLOCK, OWN, LOAD, EXP, STORE.replace("%to", "%own"))


def launched(text, blocks=1):
    program = compiled(as_source(text), context_for(None, "insert"))
    return program, choose_launch(program, None, blocks)


def test_blocks_take_turns_on_the_cores():
    one = profiled(SMALL).cycles
    assert [profiled(SMALL, blocks=5, cores=cores).cycles for cores in (1, 2, 5)] == [5 * one, 3 * one, one]
    starts = [each["start"] for each in Trace(profiled(SMALL, blocks=3, cores=2).perfetto()).named("tload")]
    assert starts == [0, 0, one]


@pytest.mark.parametrize(("arch", "cores", "bandwidth"), [("a3", 48, 2000), ("a5", 72, 2900)])
def test_a_wave_shares_gm(arch, cores, bandwidth):
    busy = profiled(SMALL, blocks=cores + 1, arch=arch, outputs=False).busy
    assert busy[f"block{cores - 1}.vector"]["MTE2"] == math.ceil(TILE_BYTES * cores / bandwidth)
    assert busy[f"block{cores}.vector"]["MTE2"] == math.ceil(TILE_BYTES / 143)


@pytest.mark.parametrize(("blocks", "cores"), [(3, 40), (40, 20), (45, 20), (41, 20)])
def test_skipping_like_blocks_changes_no_figure(blocks, cores):
    whole, sampled = (profiled(SMALL, blocks=blocks, cores=cores, outputs=each) for each in (True, False))
    assert (sampled.cycles, sampled.busy) == (whole.cycles, whole.busy)
    assert [len(Trace(each.perfetto()).named("texp")) for each in (whole, sampled)] == [blocks, 2]


@pytest.mark.parametrize(
    "use",
    [
        f"scf.for %j = %c0 to %block step %c1 {{\n{EXP}\n}}",
        f"%is = arith.cmpi eq, %block, %c1 : index\nscf.if %is {{\n{EXP}\n}}",
        "%some = pto.alloc_tile valid_row = %block : !pto.tile_buf<vec, 16x256xf32, valid=?x256>\n"
        "pto.tload ins(%from : !part) outs(%some : !pto.tile_buf<vec, 16x256xf32, valid=?x256>)",
        "%v = pto.load_scalar %x[%block] : !pto.ptr<f32> -> f32\n"
        f"%is = arith.cmpf ogt, %v, %v : f32\nscf.if %is {{\n{EXP}\n}}",
    ],
    ids=["trips", "branch", "extent", "data"],
)
def test_blocks_that_may_differ_are_not_alike(use):
    assert not are_blocks_alike(*launched(kernel(BLOCK, LOAD, use), 4))


def test_a_core_takes_the_next_block_as_soon_as_it_is_free():
    text = kernel(BLOCK, LOAD, "%is = arith.cmpi eq, %block, %c0 : index\nscf.if %is {", *[EXP] * 20, "}")
    assert profiled(text, blocks=4, cores=2, outputs=False).cycles == profiled(text).cycles


def test_a_count_of_cores_is_checked(tmp_path, capsys):
    with pytest.raises(CompileError, match="at least one core, got 0"):
        profiled(SMALL, cores=0)
    (source := tmp_path / "k.mlir").write_text(SMALL)
    assert command("map", source, "--cores", -1) == command("run", source, "--cores", 2) == 1
    assert command("run", source, "--blocks", 4, "--cores", 1, "--trace", tmp_path / "t.json") == 0
    assert f"modelled: {4 * profiled(SMALL).cycles} cycles" in capsys.readouterr().out


def test_the_map_counts_the_blocks_that_it_skips(tmp_path, capsys):
    (source := tmp_path / "k.mlir").write_text(SMALL)
    assert command("map", source, "--blocks", 10, "--cores", 4) == 0
    text, one = " ".join(capsys.readouterr().out.split()), profiled(SMALL).cycles
    assert f"Modelled time: {3 * one:,} cycles Blocks: 4 at once; the slowest takes {one:,} cycles" in text
    assert "gm MTE2 160 KiB" in text


def test_a_long_run_keeps_its_totals_and_only_its_first_events():
    class Census(Observer):
        def exit(self, core):
            self.events = sum(type(each) in (Work, Signal) and each.core is core for each in gc.get_objects())

    text, census = kernel(LOAD, EXP, STORE, trips=60), Census()
    _, modeller = profile_named(*launched(text), {}, 0, most_slices=30, others=lambda _: [census])
    whole = ptopy.profile(text, *np.zeros((2, 1 << 18), np.float32))
    assert (modeller.length, modeller.busy) == (whole.cycles, whole.busy)
    assert modeller.timeline().notes == ["the timeline holds only the first 30 slices of the run"]
    assert census.events <= 40
    assert {"tload", "texp", "tstore"} <= {each.name for each in modeller.slowest.critical_path()}
