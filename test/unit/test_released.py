"""Programs and files from earlier releases still work."""

import json
import runpy
import shutil

import pytest
from paths import ROOT
from public_surface import surface
from timed_kernels import command

import ptopy
from ptopy.sim import check

FIRST = ROOT / "test/released/0.1.0"


@pytest.mark.parametrize(
    "saved", sorted(ROOT.glob("test/released/*/surface.json")), ids=lambda path: path.parent.name
)
def test_names_parameters_flags_and_passes_remain(saved):
    old, new = json.loads(saved.read_text()), surface()
    for name, parameters in old["names"].items():
        in_order = [each for each in parameters.split() if each[0] != "*"]
        assert new["names"][name].split()[: len(in_order)] == in_order, name
        assert {*parameters.replace("*", "").split()} <= {*new["names"][name].replace("*", "").split()}, name
    for name, flags in old["flags"].items():
        assert {*flags.split()} <= {*new["flags"][name].split()}, name
    assert {*old["passes"].split()} <= {*new["passes"].split()}


def test_a_program_runs():
    assert runpy.run_path(FIRST / "kernel.py")["y"].any()


def test_a_plugin_loads(capsys):
    flags = [
        "--load-plugin",
        FIRST / "plugin.py",
        "--review",
        "cohesive-segments=never",
        "--enable-insert-sync",
    ]
    assert command("compile", ROOT / "examples/matmul_relu.mlir", *flags) == 0
    assert "has 2 loads" in capsys.readouterr().err


def test_ir_reads_back_whole():
    text = (FIRST / "lowered.mlir").read_text()
    assert ptopy.to_mlir(ptopy.parse(text)).strip() == text.strip()
    assert check(text).ok
    assert "TEXP" in ptopy.compile(FIRST / "generic.mlir")


def test_a_folder_of_units_is_replaced(tmp_path):
    shutil.copytree(FIRST / "container", folder := tmp_path / "container")
    assert command("compile", FIRST / "container.mlir", "--out-dir", tmp_path) == 0
    old, new = (json.loads((each / "manifest.json").read_text()) for each in (FIRST / "container", folder))
    assert all(a.items() <= b.items() for a, b in zip(old.pop("units"), new["units"], strict=True))
    assert old.items() <= new.items()


def test_a_trace_decodes_as_it_did(tmp_path):
    assert (
        command("trace", "decode", FIRST / "trace.bin", "--names", FIRST / "traced.cpp", "-o", tmp_path / "t")
        == 0
    )
    old, new = (json.loads(path.read_text()) for path in (FIRST / "timeline.json", tmp_path / "t"))
    assert new["traceEvents"] == old["traceEvents"]


def test_a_check_gives_the_same_fields():
    old = json.loads((FIRST / "check.json").read_text())
    lines = (FIRST / "lowered.mlir").read_text().splitlines()
    lines.remove(next(line for line in lines if "wait_flag" in line))
    new = json.loads(check("\n".join(lines)).to_json())
    assert new["version"] == old["version"] and old.keys() <= new.keys()
    for before, after in zip(old["findings"], new["findings"], strict=True):
        assert before.keys() <= after.keys() and before["details"].items() <= after["details"].items()
        assert (before["kind"], before["severity"]) == (after["kind"], after["severity"])
