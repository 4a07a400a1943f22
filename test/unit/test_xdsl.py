"""ptopy's IR under xDSL's own classes, passes and `xdsl-opt`."""

import re
import warnings
from contextlib import suppress

import numpy as np
import pytest
from paths import EXAMPLES, LIT
from xdsl.builder import ImplicitBuilder
from xdsl.dialects import arith, func, scf
from xdsl.dialects.builtin import IndexType, ModuleOp, UnitAttr
from xdsl.parser import Parser
from xdsl.traits import MemoryEffectKind, SymbolTable, get_effects
from xdsl.transforms import get_all_passes
from xdsl.utils.exceptions import DiagnosticException, ParseError
from xdsl.xdsl_opt_main import xDSLOptMain

import ptopy
from ptopy.dialects import pto
from ptopy.passes.manager import Lower
from ptopy.passes.options import Options
from ptopy.sim import check, run
from ptopy.syntax import print_ir

KERNEL = EXAMPLES / "matmul_relu.mlir"

# Each stock pass finds work here. The two windows on %in are equal, but tassign moves only one.
REDUNDANT = """
!tile = !pto.tile_buf<vec, 8x8xf32>
!view = !pto.tensor_view<8x8xf32>
!window = !pto.partition_tensor_view<8x8xf32>
func.func @k(%in: !pto.ptr<f32>, %other: !pto.ptr<f32>, %out: !pto.ptr<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.addi %c4, %c4 : index
  %unused = arith.muli %c8, %c8 : index
  %a = pto.alloc_tile : !tile
  %b = pto.alloc_tile : !tile
  %from = pto.make_tensor_view %in, shape = [%c8, %c8], strides = [%c8, %c1] : !view
  %moved = pto.partition_view %from, offsets = [%c0, %c0], sizes = [%c8, %c8] : !view -> !window
  %stays = pto.partition_view %from, offsets = [%c0, %c0], sizes = [%c8, %c8] : !view -> !window
  %address = pto.ptrtoint %other : !pto.ptr<f32> -> i64
  %rebound = pto.tassign %moved, %address : !window -> !window
  pto.tload ins(%rebound : !window) outs(%a : !tile)
  pto.tload ins(%stays : !window) outs(%b : !tile)
  scf.for %i = %c0 to %c3 step %c1 {
    %eight = arith.addi %c4, %c4 : index
    %to = pto.make_tensor_view %out, shape = [%eight, %c8], strides = [%c8, %c1] : !view
    %all = pto.partition_view %to, offsets = [%c0, %c0], sizes = [%c8, %c8] : !view -> !window
    pto.tadd ins(%a, %b : !tile, !tile) outs(%a : !tile)
    pto.tadd ins(%a, %b : !tile, !tile) outs(%a : !tile)
    pto.tstore ins(%a : !tile) outs(%all : !window)
  }
  func.return
}
"""
STOCK = ["canonicalize", "cse", "licm", "dce", "scf-for-loop-unroll"]


def only(module, cls):
    (op,) = (op for op in module.walk() if isinstance(op, cls))
    return op


def xdsl_opt(capsys, *arguments):
    xDSLOptMain(args=list(map(str, arguments))).run()
    return capsys.readouterr()


def test_parse_gives_stock_classes_whose_symbols_resolve():
    module = ptopy.parse(KERNEL)
    classes = {type(op) for op in module.walk() if op.dialect_name() != "pto"}
    assert {ModuleOp, func.FuncOp, func.CallOp, scf.ForOp, arith.ConstantOp} <= classes
    assert all(cls.__module__.startswith("xdsl.dialects.") for cls in classes)
    importer = only(module, pto.ImportReservedBufferOp)
    assert SymbolTable.lookup_symbol(importer, "activate").is_ancestor(only(module, pto.TReluOp))


def test_effects_name_the_tiles():
    module = ptopy.parse(KERNEL)
    relu = only(module, pto.TReluOp)
    effects = {(effect.kind, effect.value) for effect in get_effects(relu)}
    assert {(MemoryEffectKind.READ, relu.src), (MemoryEffectKind.WRITE, relu.dst)} <= effects
    assert (MemoryEffectKind.WRITE, relu.src) not in effects
    assert get_effects(relu.parent_op()) >= get_effects(relu)


def test_a_built_module_compiles_and_runs():
    kernel = func.FuncOp("double", ([pto.PtrType("f32")], []))
    kernel.attributes["pto.entry"] = UnitAttr()
    with ImplicitBuilder(kernel.body) as (data,):
        zero, one, eight = (arith.ConstantOp.from_int_and_width(n, IndexType()) for n in (0, 1, 8))
        whole = pto.TensorViewType("f32", [8, 8])
        view = pto.MakeTensorViewOp(data, shape=[eight, eight], strides=[eight, one], result=whole)
        part = pto.PartitionTensorViewType("f32", [8, 8])
        window = pto.PartitionViewOp(view, offsets=[zero, zero], sizes=[eight, eight], result=part)
        x, y = (pto.AllocTileOp(result=pto.TileBufType("vec", "f32", 8, 8)) for _ in range(2))
        pto.TLoadOp(window, x)
        pto.TAddOp(src0=x, src1=x, dst=y)
        pto.TStoreOp(y, window)
        func.ReturnOp()
    module = ModuleOp([kernel])
    module.verify()
    assert re.search(r"TLOAD.*wait_flag.*TADD\((\w+), (?!\1)(\w+), \2\).*TSTORE", ptopy.compile(module), re.S)
    data = np.arange(64, dtype=np.float32)
    run(module, data)
    assert data.tolist() == list(range(0, 128, 2))


def from_python(name, path, capsys):
    ctx = ptopy.context()
    module = Parser(ctx, path.read_text()).parse_module()
    if name:
        get_all_passes()[name]()().apply(ctx, module)
    return str(module)


def from_ptopy(name, path, capsys):
    module = ptopy.parse(path)
    ptopy.run_passes(module, name and f"xdsl-{name}")
    return ptopy.to_mlir(module)


def from_xdsl_opt(name, path, capsys):
    return xdsl_opt(capsys, path, "-p", name).out


@pytest.mark.parametrize("tool", [from_python, from_ptopy, from_xdsl_opt])
@pytest.mark.parametrize("name", STOCK)
def test_a_stock_pass_acts_and_keeps_the_result(name, tool, tmp_path, capsys):
    path = tmp_path / "k.mlir"
    path.write_text(REDUNDANT)
    after = tool(name, path, capsys)
    assert after != tool("", path, capsys)
    out = np.zeros(64, np.float32)
    run(after, np.full(64, 1, np.float32), np.full(64, 10, np.float32), out)
    assert out.tolist() == [16] * 64


@pytest.mark.parametrize("name", STOCK)
def test_a_stock_pass_keeps_the_sync_of_a_lowered_kernel(name):
    module = ptopy.parse(KERNEL)
    ptopy.run_passes(module, f"pto-lower,xdsl-{name}")
    assert check(module).ok


def test_stock_cse_keeps_a_sections_own_query_of_its_core():
    module = ptopy.parse("""func.func @k(%p: !pto.ptr<i64>, %i: index) {
      %outer = pto.get_subblock_idx
      pto.store_scalar %outer, %p[%i] : !pto.ptr<i64>, i64
      pto.section.vector {
        %inner = pto.get_subblock_idx
        pto.store_scalar %inner, %p[%i] : !pto.ptr<i64>, i64
      }
      return
    }""")
    ptopy.run_passes(module, "xdsl-cse")
    assert ptopy.to_mlir(module).count("pto.get_subblock_idx") == 2


def readable_files():
    found = sorted([*EXAMPLES.glob("*.mlir"), *LIT.glob("passes/*/*.mlir"), *LIT.glob("driver/*.mlir")])
    for path in (path for path in found if path.parent.name != "vpto"):  # those have no C++
        with suppress(ptopy.CompileError, ParseError):  # xDSL's parser lacks some of MLIR's short forms
            Parser(ptopy.context(), path.read_text()).parse_module()
            ptopy.parse(path)
            yield path


def messages(text):
    """Without their places, which xDSL's parser does not record."""
    return re.findall(r"(?:^|: )((?:error|warning): .*)", text, re.M)


@pytest.mark.parametrize("path", list(readable_files()), ids=lambda path: path.stem)
def test_xdsl_opt_gives_the_same_cpp_warnings_and_refusals(path, capsys):
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        try:
            cpp = ptopy.compile(path)
        except ptopy.CompileError as refusal:
            with pytest.raises(DiagnosticException) as raised:
                xdsl_opt(capsys, path, "-p", "pto-lower", "-t", "pto-cpp")
            assert messages(str(raised.value)) == messages(str(refusal))
            return
    printed = xdsl_opt(capsys, path, "-p", "pto-lower", "-t", "pto-cpp")
    assert printed.out == cpp
    assert messages(printed.err) == messages("\n".join(str(each.message) for each in warned))


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.mlir")), ids=lambda path: path.stem)
def test_every_op_has_a_place_in_the_input_after_every_pass(path):
    module = ptopy.parse(path)
    for step in Lower().steps(Options(sync="insert")):
        ptopy.run_passes(module, step.pass_)
        places = re.findall(r" loc\(([^:)]*)[^)]*\)$", print_ir(module, generic=True, locations=True), re.M)
        assert len(places) >= sum(1 for _ in module.walk())
        assert set(places) == {f'"{path}"'}, step.pass_.name
