"""The LLVM IR that `--out-dir` writes beside each `vpto` unit."""

import json
import re

import pytest
from llvm_kernels import run_tool

import ptopy
from ptopy.tools import main
from ptopy.tools.process import guarded

CONTAINER = """
!p = !pto.ptr<f32, ub>
!f = !pto.vreg<64xf32>
!m = !pto.mask<b32>
module attributes {pto.target_arch = "a5"} {
  module {
    func.func private @narrow(!p)
    func.func @launch(%p: !p) attributes {pto.entry, pto.kernel_kind = #pto.kernel_kind<vector>} {
      func.call @narrow(%p) : (!p) -> ()
      return
    }
  }
  module attributes {pto.backend = "vpto"} {
    func.func private @body() attributes {pto.simt_entry} {
      pto.threadfence
      return
    }
    func.func @narrow(%p: !p) attributes {pto.visibility = "external"} {
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : i32
      %m = pto.pset_b32 "PAT_ALL" : !m
      %x = pto.vlds %p[%zero] : !p -> !f
      %y = pto.vcvt %x, %m {sat = "SAT"} : !f, !m -> !pto.vreg<64xi32>
      pto.vsts %y, %p[%zero], %m : !pto.vreg<64xi32>, !p, !m
      pto.simt_launch @body<<<%one, %one, %one>>>() : () -> ()
      return
    }
  }
  module @mixed attributes {pto.backend = "vpto"} {
    func.func private @body() attributes {pto.simt_entry} {
      pto.syncthreads
      return
    }
    func.func @both() attributes {pto.entry} {
      %one = arith.constant 1 : i32
      pto.section.vector {
        pto.simt_launch @body<<<%one, %one, %one>>>() : () -> ()
      }
      pto.section.cube {
        pto.barrier <PIPE_M>
      }
      return
    }
  }
}
"""
LLVM_FILES = [{}, {"vector": "unit1.ll"}, {"vector": "unit2_mixed.vector.ll", "cube": "unit2_mixed.cube.ll"}]


@pytest.fixture
def compile_(tmp_path):
    def run(text=CONTAINER):
        (tmp_path / "k.pto").write_text(text)
        assert guarded(main.main, ["compile", str(tmp_path / "k.pto"), "--out-dir", str(tmp_path)]) == 0
        return {path.name: path.read_text() for path in (tmp_path / "k").iterdir()}

    return run


def listed(files):
    return [unit["llvm_ir"] for unit in json.loads(files["manifest.json"])["units"]]


def test_each_unit_has_a_file_for_each_of_its_cores(compile_):
    files = compile_()
    assert listed(files) == LLVM_FILES
    assert "declare void @llvm.hivm.BARRIER" in files["unit2_mixed.cube.ll"]
    assert "pto.section" in files["unit2_mixed.mlir"]


def test_llvm_reads_each_file(compile_):
    for text in (text for name, text in compile_().items() if name.endswith(".ll")):
        done = run_tool("llvm-as", text, "--disable-output")
        assert (done.returncode, done.stderr) == (0, "")


def test_the_linker_cannot_merge_the_simt_bodies_of_two_units(compile_):
    bodies = re.findall(r"linkonce_odr simt_entry void @([\w.]+)", "".join(compile_().values()))
    assert sorted(bodies) == ["body", "body.1"]


@pytest.mark.parametrize("caller", ["", "func.func @too(%p: !p) { call @narrow(%p) : (!p) -> () return }"])
def test_a_function_that_cpp_calls_puts_the_mode_of_saturation_back(compile_, caller):
    files = compile_(CONTAINER.replace("func.func @narrow", f"{caller}\nfunc.func @narrow"))
    body = files["unit1.ll"].split("define void @narrow")[1]
    called = re.findall(r"call .*@(?:llvm.hivm.)?([\w.]+)\(", body)
    assert called[:3] == ["GET.CTRL", "SBITSET0", "SET.CTRL"]
    assert called[-2:] == ["GET.CTRL", "SET.CTRL"]


def test_what_has_no_llvm_ir_is_a_warning_and_leaves_no_stale_file(compile_, capsys):
    compile_()
    refused = "%offset = pto.get_l2_cache_offset\npto.set_ctrl %offset : i64"
    files = compile_(CONTAINER.replace("pto.barrier <PIPE_M>", refused))
    assert "warning: 'pto.get_l2_cache_offset' op has no LLVM IR" in capsys.readouterr().err
    assert listed(files) == [{}] * 3
    assert not [name for name in files if name.endswith(".ll")]


def test_a_folder_from_before_there_was_llvm_ir_is_replaced(compile_, tmp_path):
    manifest = json.loads(compile_()["manifest.json"])
    for unit in manifest["units"]:
        for name in unit.pop("llvm_ir").values():
            (tmp_path / "k" / name).unlink()
    (tmp_path / "k/manifest.json").write_text(json.dumps(manifest))
    assert listed(compile_()) == LLVM_FILES


def test_a_mixed_unit_of_tile_ops_becomes_a_module_of_micro_ops_for_each_core(compile_):
    tile = "!pto.tile_buf<vec, 8x64xf32>"
    work = f"%t = pto.alloc_tile : {tile}\npto.texpands ins(%one : i32) outs(%t : {tile})"
    text = compile_(CONTAINER.replace("pto.section.vector {", f"pto.section.vector {{\n{work}"))[
        "unit2_mixed.mlir"
    ]
    names = [op.name for op in ptopy.parse(text).walk()]
    assert (names.count("builtin.module"), names.count("pto.vsts"), "tile_buf" in text) == (3, 1, False)
