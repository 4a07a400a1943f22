"""The folder that `--out-dir` writes for a container."""

import json
import os
import re
import subprocess
import sys

import pytest

import ptopy
from ptopy.driver.ir_outputs import IR_OUTPUTS
from ptopy.tools import main
from ptopy.tools.process import guarded

CONTAINER = """
module attributes {pto.target_arch = "a5"} {
  module @"../front end" {
    func.func private @fill(!pto.ptr<f32>)
    func.func @launch(%p: !pto.ptr<f32>, %flag: i1, %h: f16, %n: i32, %v: f64, %k: index)
        attributes {pto.entry} {
      func.call @fill(%p) : (!pto.ptr<f32>) -> ()
      return
    }
  }
  module attributes {pto.backend = "vpto", pto.kernel_kind = #pto.kernel_kind<vector>} {
    func.func @fill(%p: !pto.ptr<f32>) attributes {pto.visibility = "external"} {
      %t = pto.alloc_tile : !pto.tile_buf<vec, 16x16xf32>
      %u = pto.alloc_tile : !pto.tile_buf<vec, 16x16xf32>
      pto.tmov ins(%t : !pto.tile_buf<vec, 16x16xf32>) outs(%u : !pto.tile_buf<vec, 16x16xf32>)
      return
    }
  }
}
"""
FILES = {"unit0____front_end.cpp", "unit1.mlir", "unit1.ll", "host_stub.cpp", "manifest.json"}


@pytest.fixture
def compile_(tmp_path):
    def run(*flags, text=CONTAINER):
        (tmp_path / "k.pto").write_text(text)
        return guarded(
            main.main, ["compile", str(tmp_path / "k.pto"), "--out-dir", str(tmp_path / "out"), *flags]
        )

    return run


def contents(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_each_child_gets_a_file_and_the_manifest_links_them(compile_, tmp_path):
    assert compile_() == 0
    files = contents(tmp_path / "out/k")
    assert set(files) == FILES
    manifest = json.loads(files["manifest.json"])
    assert (manifest["format"], manifest["version"], manifest["arch"]) == ("ptopy-units", 1, "a5")
    front, back = manifest["units"]
    assert front["imports"] == [
        {"symbol": "fill", "type": "(!pto.ptr<f32, gm>) -> ()", "from": ["unit1.mlir"]}
    ]
    assert [(each["symbol"], each["entry"]) for each in front["exports"]] == [("launch", True)]
    assert (back["backend"], back["kind"], back["exports"][0]["symbol"]) == ("vpto", "vector", "fill")
    assert 'extern "C" AICORE void fill(' in files[front["file"]]
    assert "launch(__gm__ void *, signed char, short, int, double, long long) {}" in files["host_stub.cpp"]


def test_a_vpto_unit_stands_alone_with_the_manifests_flags(compile_, tmp_path):
    compile_()
    unit = json.loads((tmp_path / "out/k/manifest.json").read_text())["units"][1]
    assert "--pto-level=level3" in unit["ptoas_flags"]
    module = ptopy.parse(tmp_path / "out/k" / unit["file"])
    assert module.attributes["pto.target_arch"].data == "a5"
    assert "pto.vecscope" in compiled(tmp_path / "out/k" / unit["file"], *unit["ptoas_flags"], "--emit-vpto")


def compiled(path, *flags):
    output = path.with_suffix(".out")
    assert guarded(main.main, ["compile", str(path), "-o", str(output), *flags]) == 0
    return output.read_text()


def test_a_second_compile_replaces_its_own_files_and_keeps_the_users(compile_, tmp_path):
    compile_()
    (tmp_path / "out/k/notes.txt").write_text("mine")
    assert compile_("--pto-backend=emitc") == 0
    files = contents(tmp_path / "out")
    assert set(files) == {
        f"k/{name}" for name in FILES - {"unit1.mlir", "unit1.ll"} | {"unit1.cpp", "notes.txt"}
    }
    assert files["k/unit1.cpp"].startswith("// Retargeted")


def test_a_users_file_is_never_overwritten(compile_, tmp_path, capsys):
    (tmp_path / "out/k").mkdir(parents=True)
    (tmp_path / "out/k/manifest.json").write_text("[1]")
    assert compile_() == 1
    assert "that ptopy did not write" in capsys.readouterr().err
    assert contents(tmp_path / "out") == {"k/manifest.json": "[1]"}


@pytest.mark.parametrize("failing", range(8))
def test_a_failed_write_leaves_the_earlier_folder(compile_, tmp_path, monkeypatch, failing):
    compile_()
    before, real, calls = contents(tmp_path / "out"), os.rename, []

    def rename(origin, destination):
        calls.append(origin)
        if len(calls) == failing + 1:
            raise OSError(28, "No space left on device")
        real(origin, destination)

    monkeypatch.setattr(os, "rename", rename)
    assert compile_("--pto-backend=emitc") == 1
    assert contents(tmp_path / "out") == before
    assert os.listdir(tmp_path / "out") == ["k"]


def test_a_name_that_cpp_cannot_spell_does_not_cross_units(compile_, tmp_path, capsys):
    assert compile_(text=CONTAINER.replace("@fill", '@"fill.f32"')) == 1
    assert "which C++ cannot spell" in capsys.readouterr().err
    assert os.listdir(tmp_path / "out") == []


@pytest.mark.parametrize("flag", IR_OUTPUTS)
def test_every_ir_flag_keeps_a_container_whole(compile_, tmp_path, capsys, flag):
    """No flag is missing from a second list: each gives one file of IR, or is refused by its name."""
    output = IR_OUTPUTS[flag]
    text = "\n".join(line for line in CONTAINER.splitlines() if "tile_buf" not in line)  # as VPTO code is
    text = text.replace('end" {', 'end" attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {')
    status = compile_(flag + "=seam.mlir" * output.takes_value, "--pto-backend=vpto", text=text)
    if output.passes is None:
        assert status == 1
        assert f"{flag} asks for" in capsys.readouterr().err
    else:
        assert os.listdir(tmp_path / "out") == ["k" + output.suffix]


def test_a_plain_compile_imports_no_other_tool_and_no_micro_ops():
    call = "ptopy.compile('func.func @f() {\\n return\\n}', sync='insert')"
    script = f"import sys, ptopy; {call}; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert "ptopy.passes.normalize_sections" in modules
    unwanted = r"ptopy\.(review|sim|prover|passes\.optimize)|.*(vpto|llvm)|numpy|ml_dtypes|z3|rich"
    unwanted += r"|xdsl\.dialects\.(math|memref)"
    assert not [name for name in modules.split() if re.match(unwanted, name)]
