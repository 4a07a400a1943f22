"""What a kernel offers for finding where its time goes, and its first NaN."""

import html
import json
import re

import numpy as np
import pytest

import ptopy
import ptopy.lang as pto
from ptopy.tools.main import main

Matrix = (pto.f32, "rows", "cols")


@pto.jit
def triangle(x: pto.In(*Matrix), y: pto.Out(*Matrix), *, height=8):
    """Block n works n + 1 times, except that block 2 works longest."""
    block = pto.grid(pto.ceildiv(x.shape[0], height))
    rows = slice(block * height, (block + 1) * height)
    with pto.trace("load", group="memory", lane="in"):
        values = pto.load(x[rows])
    with pto.trace("work", block, follows="load", drain=True):
        for _ in pto.range(pto.where(block == 2, 50, block + 1)):
            values += 1.0  # <b>more</b>
    y[rows] = values


@pto.jit
def copy(x: pto.In(*Matrix), y: pto.Out(*Matrix), *, height):
    assert height != 3, "three is no height"
    first = pto.grid(pto.ceildiv(x.shape[0], height)) * height
    y[first : first + height] = pto.load(x[first : first + height])


def test_a_profile_takes_sizes():
    by_sizes = triangle.profile(rows=32, cols=64)
    assert by_sizes.cycles == triangle.profile(np.ones((32, 64), "f4")).cycles
    assert by_sizes.summary["vector"]["V"] == by_sizes.busy["block2.vector"]["V"]
    assert "block" not in repr(by_sizes)


def test_autotune_ranks_what_fits(capsys):
    tuning = pto.autotune(copy, {"height": [1, 3, 16, 512]}, rows=768, cols=256)
    assert tuning.best == {"height": 16}
    assert [trial.parameters["height"] for trial in tuning.trials] == [16, 1, 3, 512]
    assert tuning.trials[0].cycles == copy.profile(rows=768, cols=256, height=16).cycles
    shown = capsys.readouterr().err
    assert "[4/4] height=512: skipped" in shown and re.search(r" 3 +skipped +three is no height", shown)


def test_autotune_takes_whole_settings():
    assert len(pto.autotune(copy, [{"height": 1}, {"height": 2, "cols": 8}], rows=4, cols=16).trials) == 2


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"hight": [1]}, "no parameter or size 'hight'"),
        ({"height": []}, "choices"),
        ({"height": 4}, "choices"),
    ],
)
def test_autotune_raises_if_nothing_runs(choices, message):
    with pytest.raises(ptopy.CompileError, match=message):
        pto.autotune(copy, choices, rows=4, cols=16)


def test_the_page_starts_on_the_slowest_block_and_shows_the_source(tmp_path):
    found = triangle.map(rows=32, cols=64)
    assert re.findall(r"<option>block (\d)", found.html) == ["2", "0", "1", "3"]
    assert "values += 1.0  # &lt;b&gt;more" in found.html and "%values" in found.html
    assert html.escape(found.html) in found._repr_html_()
    assert "values = pto.load(x[rows])" in str(found)
    found.save(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text() == found.html


def test_the_commands_see_the_whole_launch(tmp_path, capsys):
    path = tmp_path / "kernel.mlir"
    path.write_text(triangle.mlir(rows=32, cols=64))
    assert main(["map", str(path)]) == 0 and "4 blocks" in capsys.readouterr().out
    assert main(["map", str(path), "--blocks=1"]) == 0 and "1 block," in capsys.readouterr().out
    x, y = np.zeros((2, 32, 64), "f4")
    ptopy.sim.run(path, x, y)
    assert y[::8, 0].tolist() == [1, 2, 50, 4]


def test_a_check_of_the_ir_finds_a_race_between_the_blocks_of_a_large_grid():
    @pto.jit
    def clash(y: pto.Out(pto.f32, 1000, 8)):
        y[pto.grid(1000) % 999] = pto.full(8, 1.0, pto.f32)

    text = clash.mlir()
    assert any("block999" in str(finding) for finding in ptopy.sim.check(text).errors)
    assert "block_idx < block_num == 1000" in ptopy.prove(text).assumptions


def test_traced_cpp_records_groups_lanes_and_flows():
    assert "trace" not in triangle.cpp(rows=32, cols=64)
    table = json.loads(re.search("ptopy-trace-names: (.*)", triangle.cpp(rows=32, cols=64, trace=64))[1])
    assert (table["groups"], table["lanes"]) == (["memory", "default"], ["in", "main"])
    assert (table["flows"], table["capacity"]) == ([[0, 1]], 64)


@pytest.mark.parametrize("dtype", [pto.f16, pto.f32])
def test_a_call_stops_at_the_line_of_the_first_nan(dtype):
    def normalised(x: pto.In(dtype, 3, 20), y: pto.Out(dtype, 3, 20)):
        values = pto.load(x)
        shares = values / values.max(axis=1)
        y[...] = shares + 1

    x, kernel = np.ones((3, 20), dtype), pto.jit(normalised, stop_at_nan=True)
    assert (kernel(x) == 2).all()
    x[1] = 0
    assert np.isnan(pto.jit(normalised)(x)[1]).all()
    with pytest.raises(ptopy.CompileError, match=r"(?s)writes 20 NaNs.*shares = values /"):
        kernel(x)
    x[2, 19] = np.nan
    with pytest.raises(ptopy.CompileError, match=r"(?s)writes a NaN.*pto.load\(x\).*from a tensor"):
        kernel(x)
