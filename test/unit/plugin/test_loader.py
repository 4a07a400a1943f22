"""Ops, dialects and entry points of plugins. Passes and variants are tested with the review bench."""

import os
import subprocess
import sys

import numpy as np
import pytest
from paths import ROOT

import ptopy
import ptopy.plugin
import ptopy.sim

OPS = """
import math
from xdsl.ir import Dialect, ParametrizedAttribute, TypeAttribute
from xdsl import irdl
from ptopy.plugin import *

@irdl.irdl_op_definition
class Gcd(CustomScalarOp):
    name = "mine.gcd"
    a, b, result = operand_def(SCALAR), operand_def(SCALAR), result_def(SCALAR)
    CPP_PRELUDE = "#include <numeric>"
    def cpp(self, a, b): return f"std::gcd({a}, {b})"
    def numpy(self, a, b): return math.gcd(a, b)

@irdl.irdl_op_definition
class Bump(CustomTileOp):
    name = "mine.bump"
    by, dst = operand_def(SCALAR), irdl.operand_def()
    def cpp(self, by, dst): return f"TADDS({dst}, {dst}, {by});"
    def numpy(self, by, dst): return dst + by

@irdl.irdl_attr_definition
class Token(ParametrizedAttribute, TypeAttribute):
    name = "mine.token"

@irdl.irdl_op_definition
class Plain(irdl.IRDLOperation):
    name = "mine.plain"
    token = irdl.result_def(Token)
    assembly_format = "attr-dict `:` type($token)"

MINE = Dialect("mine", [Gcd, Bump, Plain], [Token])
"""
KERNEL = """!t = !pto.tile_buf<vec, 8x8xi32>
!w = !pto.partition_tensor_view<8x8xi32>
func.func @k(%w: !w, %a: i32, %b: i32) {
  %x = pto.alloc_tile : !t
  %by = mine.gcd %a, %b : i32, i32 -> i32
  pto.tload ins(%w : !w) outs(%x : !t)
  mine.bump ins(%by : i32) outs(%x : !t)
  pto.tstore ins(%x : !t) outs(%w : !w)
  return
}
"""


@pytest.fixture
def plugin(tmp_path):
    (tmp_path / "ops.py").write_text(OPS)
    return tmp_path / "ops.py"


def test_an_op_has_its_effects_its_cpp_and_its_meaning(plugin):
    cpp = ptopy.compile(KERNEL, plugins=[plugin])
    assert "#include <numeric>" in cpp
    assert "int32_t by = std::gcd(a, b);" in cpp
    assert (
        cpp.index("wait_flag(PIPE_MTE2, PIPE_V")
        < cpp.index("TADDS(x, x, by);")
        < cpp.index("set_flag(PIPE_V")
    )
    ptopy.sim.run(KERNEL, data := np.ones((8, 8), np.int32), 12, 18)
    assert (data == 7).all()
    assert "'mine.bump' op reads" in str(ptopy.sim.check(KERNEL))


def test_a_plain_irdl_op_is_read_and_may_touch_anything(plugin):
    module = ptopy.parse(
        KERNEL.replace("  return", "  %t = mine.plain : !mine.token\n  return"), plugins=plugin
    )
    assert ptopy.to_mlir(ptopy.parse(ptopy.to_mlir(module, generic=True))) == ptopy.to_mlir(module)
    ptopy.run_passes(module, "pto-lower")
    assert "pto.barrier <PIPE_ALL>\n    %2 = mine.plain : !mine.token\n    pto.barrier" in ptopy.to_mlir(
        module
    )
    assert ptopy.context().get_op("mine.plain") is ptopy.plugin.load(plugin).Plain


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"mine.gcd"', '"pto.tadd"', "'pto.tadd' exists already"),
        ("@irdl.irdl_op_definition\nclass Gcd", "class Gcd", "@irdl_op_definition"),
        ("cpp(self, by, dst)", "cpp(self, by)", r"ops.py:\d+: error: the plugin raised TypeError"),
        ('return f"TADDS', 'f"TADDS', "to return a string, got None"),
        ("def cpp(self, by", "def cxx(self, by", ":7:3: error: 'mine.bump' op has no C\\+\\+ form"),
        ('return f"TADDS', 'raise __import__("ptopy").CompileError("no") # ', r"ops.py:\d+: error: no$"),
    ],
)
def test_a_faulty_op_gets_a_diagnostic(plugin, old, new, message):
    plugin.write_text(OPS.replace(old, new))
    with pytest.raises(ptopy.CompileError, match=message):
        ptopy.compile(KERNEL, plugins=[plugin])


def test_a_package_registers_through_an_entry_point(plugin):
    (info := plugin.parent / "ops-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: ops\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[ptopy.plugins]\nmine = ops\nfuse = fuse\n")
    path = os.pathsep.join(map(str, [plugin.parent, ROOT / "examples/plugin", ROOT]))
    text = KERNEL + (ROOT / "examples/plugin/lit/fuse.mlir").read_text()
    command = [sys.executable, "-m", "ptopy", "compile"]
    done = subprocess.run(
        command, input=text, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True
    )
    assert "std::gcd" in done.stdout, done.stderr
    assert "TADD(z, z, y);" in done.stdout


def test_a_compile_takes_review_variants():
    text = (ROOT / "test/lit/review/ambiguous_op_absorbed.mlir").read_text()
    assert "TPREFETCH" in ptopy.compile(text, review={"ambiguous-op-absorbed": "reviewed"})
    with pytest.raises(ptopy.CompileError, match="ambiguous op"):
        ptopy.compile(text, review="ambiguous-op-absorbed=suggested")
