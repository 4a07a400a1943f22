"""Kernels in which parts of the compiler meet give the same numbers as written, lowered and as C++."""

import subprocess

import numpy as np
import pytest
from real_headers import build, needs_headers

import ptopy
from ptopy.diagnostics import Source
from ptopy.driver.compiler import read_module, run_passes
from ptopy.passes import pipeline
from ptopy.passes.base import PassContext
from ptopy.passes.options import Options
from ptopy.sim import run

PREAMBLE = """
!dyn = !pto.tile_buf<vec, 8x8xi32, valid=?x?>
!row = !pto.tile_buf<vec, 1x8xi32>
!wide = !pto.tile_buf<vec, 4x16xi32>
!narrow = !pto.tile_buf<vec, 2x8xi32>
!whole = !pto.tensor_view<?x?xi32>
!part = !pto.partition_tensor_view<1x8xi32>
func.func private @shrink(%t: !dyn) attributes {pto.ptodsl.subkernel_helper = "simd"} {
  %c1 = arith.constant 1 : index
  pto.set_validshape %t, %c1, %c1 : !dyn
  return
}
"""

# %in holds 0, 1, 2, ... and %n is 2. `out N %x` writes the index %x to %out[N].
START = """
%true = arith.constant true
%zero = arith.constant 0 : i64
%far = arith.constant 1024 : i64
%farther = arith.constant 2048 : i64
%yes = arith.cmpi eq, %n, %c2 : index
%a = pto.alloc_tile addr = %zero valid_row = %c8 valid_col = %c8 : !dyn
%b = pto.alloc_tile addr = %far valid_row = %c4 valid_col = %c4 : !dyn
%row = pto.alloc_tile addr = %farther : !row
%view = pto.make_tensor_view %in, shape = [%c8, %c8], strides = [%c8, %c1] : !whole
%v = pto.partition_view %view, offsets = [%c0, %c0], sizes = [%c1, %c8] : !whole
%p16 = pto.addptr %in, %c16 : !pto.ptr<i32> -> !pto.ptr<i32>
%at16 = pto.ptrtoint %p16 : !pto.ptr<i32> -> i64
%at0 = pto.ptrtoint %in : !pto.ptr<i32> -> i64
"""

RESIZE_COPY = "pto.set_validshape %r, %c1, %c1 : !dyn; rows 0 %a; rows 1 %r"
WINDOW = "pto.partition_view {}, offsets = [%c0, %c0], sizes = [%c1, %c8] : !part"

CASES = {
    "select_copies": (f"%r = arith.select %true, %a, %b : !dyn; {RESIZE_COPY}", [8, 1]),
    "select_keeps_the_old_shape": (
        "%r = arith.select %yes, %a, %a : !dyn; pto.set_validshape %a, %c1, %c1 : !dyn; rows 0 %r",
        [8],
    ),
    "equal_selects_stay_apart": (
        """%q = arith.select %yes, %a, %b : !dyn; %r = arith.select %yes, %a, %b : !dyn
        pto.set_validshape %r, %c1, %c1 : !dyn; rows 0 %q; rows 1 %r""",
        [8, 1],
    ),
    "select_sees_the_new_shape": (
        """%q = arith.select %yes, %a, %b : !dyn; pto.set_validshape %a, %c1, %c1 : !dyn
        %r = arith.select %yes, %a, %b : !dyn; rows 0 %q; rows 1 %r""",
        [8, 1],
    ),
    "constant_branch_copies": (
        f"""%r = scf.if %true -> !dyn {{; scf.yield %a : !dyn; }} else {{; scf.yield %b : !dyn; }}
        {RESIZE_COPY}""",
        [8, 1],
    ),
    "loop_with_no_trip_copies": (
        f"""%r = scf.for %i = %c0 to %c0 step %c1 iter_args(%t = %a) -> !dyn {{; scf.yield %b : !dyn; }}
        {RESIZE_COPY}""",
        [8, 1],
    ),
    "region_copies": (f"%r = scf.execute_region -> !dyn {{; scf.yield %a : !dyn; }}; {RESIZE_COPY}", [8, 1]),
    "loop_with_one_trip_copies_a_view": (
        """%r = scf.for %i = %c0 to %c1 step %c1 iter_args(%t = %v) -> !part {
        %m = pto.tassign %t, %at16 : !part -> !part; scf.yield %m : !part; }; first 0 %v; first 1 %r""",
        [0, 16],
    ),
    "equal_views_stay_apart": (
        """%w = pto.partition_view %view, offsets = [%c0, %c0], sizes = [%c1, %c8] : !whole
        %m = pto.tassign %w, %at16 : !part -> !part; first 0 %v; first 1 %w""",
        [0, 16],
    ),
    "window_follows_a_move_in_the_last_trip": (
        f"""scf.for %i = %c0 to %n step %c1 {{; %w = {WINDOW.format("%v")}; first %i %w
        %m = pto.tassign %v, %at16 : !part -> !part; }}""",
        [0, 16],
    ),
    "window_that_is_handed_on_stays": (
        f"""%m = pto.tassign %v, %at16 : !part -> !part; %w = {WINDOW.format("%v")}
        %back = pto.tassign %v, %at0 : !part -> !part
        %r = arith.select %yes, %w, %v : !part; first 0 %r""",
        [16],
    ),
    "window_on_a_result_of_tassign_stays": (
        f"""%m = pto.tassign %v, %at16 : !part -> !part; %w = {WINDOW.format("%m")}
        %back = pto.tassign %v, %at0 : !part -> !part; %x = {WINDOW.format("%w")}; first 0 %x""",
        [16],
    ),
    "constant_is_seen_after_a_branch": (
        """%minus = arith.constant -2.0 : f32; %i = arith.index_cast %n : index to i32
        %x = arith.sitofp %i : i32 to f32
        scf.if %yes {; %y = arith.mulf %x, %minus : f32; whole 0 %y; }
        %z = arith.addf %x, %minus : f32; whole 1 %z""",
        [-4, 0],
    ),
    "zeros_keep_their_signs": (
        """%plus = arith.constant 0.0 : f32; %minus = arith.constant -0.0 : f32
        bits 0 %plus; bits 1 %minus""",
        [0, -(2**31)],
    ),
    "nan_keeps_its_bits": (
        """%ones = arith.constant 0xFFFFFFFF : f32; %usual = arith.constant 0x7FC00000 : f32
        bits 0 %ones; bits 1 %usual""",
        [-1, 0x7FC00000],
    ),
    "reshaped_window_keeps_its_extents": (
        """%t = pto.alloc_tile addr = %zero : !wide
        %w = pto.subview %t[%c0, %c0] sizes [2, 8] : !wide -> !narrow
        %r = pto.treshape %w : !narrow -> !pto.tile_buf<vec, 2x8xi32, valid=?x?>
        %rows, %cols = pto.get_validshape %r : !pto.tile_buf<vec, 2x8xi32, valid=?x?>
        out 0 %rows; out 1 %cols""",
        [2, 8],
    ),
    "fused_ops_make_no_copy": (
        f"%r = pto.fusion_region {{; pto.yield(%a) : (!dyn) -> (); }} : !dyn; {RESIZE_COPY}",
        [1, 1],
    ),
    "helper_resizes_the_tile_of_its_caller": ("call @shrink(%a) : (!dyn) -> (); rows 0 %a", [1]),
    "carried_values_swap": (
        """%r:2 = scf.while (%x = %c0, %y = %c8) : (index, index) -> (index, index) {
        %go = arith.cmpi slt, %x, %y : index; scf.condition(%go) %y, %x : index, index
        } do {; ^body(%p: index, %q: index):; %0 = arith.addi %q, %c4 : index; %1 = arith.subi %p, %c1 : index
        scf.yield %0, %1 : index, index; }; out 0 %r#0; out 1 %r#1""",
        [6, 8],
    ),
}

SHORTHAND = {
    "out": "%y# = arith.index_cast VALUE : index to i32",
    "rows": "%x# = pto.tile_valid_rows VALUE : !dyn -> index\n%y# = arith.index_cast %x# : index to i32",
    "first": "pto.tload ins(VALUE : !part) outs(%row : !row)\npto.barrier <PIPE_ALL>\n"
    "%y# = pto.tgetval ins(%row, %c0 : !row, index) outs : i32",
    "whole": "%y# = arith.fptosi VALUE : f32 to i32",
    "bits": "%y# = arith.bitcast VALUE : f32 to i32",
}


def kernel(name):
    lines = [f"%c{n} = arith.constant {n} : index" for n in (0, 1, 2, 4, 8, 16)]
    for number, line in enumerate(CASES[name][0].replace(";", "\n").splitlines()):
        word, *rest = line.split()
        if word in SHORTHAND:
            place = rest[0] if rest[0].startswith("%") else f"%c{rest[0]}"
            line = f"{SHORTHAND[word]}\npto.store_scalar %y#, %out[{place}] : !pto.ptr<i32>, i32"
            line = line.replace("#", str(number)).replace("VALUE", rest[1])
        lines.append(line)
    body = "\n".join([*lines[:6], START, *lines[6:]])
    return f"func.func @{name}(%in: !pto.ptr<i32>, %out: !pto.ptr<i32>, %n: index) {{\n{body}\nreturn\n}}\n"


def lowered(text):
    ctx = PassContext(Options(sync="none"))
    module = read_module(Source(text), ctx)
    run_passes([*pipeline.lowering(ctx.options), *pipeline.finishing(ctx.options)], module, ctx, ())
    return module


@pytest.mark.parametrize("stage", [ptopy.parse, lowered], ids=["written", "lowered"])
@pytest.mark.parametrize("name", CASES)
def test_simulated(name, stage):
    out = np.zeros(len(CASES[name][1]), np.int32)
    run(stage(PREAMBLE + kernel(name)), np.arange(64, dtype=np.int32), out, 2)
    assert out.tolist() == CASES[name][1]


@needs_headers
def test_as_cpp(tmp_path):
    calls = "".join(
        f'{name}(in, out, 2); for (int i = 0; i < {len(wanted)}; i++) printf("%d ", out[i]); puts("");\n'
        for name, (_, wanted) in CASES.items()
    )
    main = f"int main() {{\nint in[64], out[8];\nfor (int i = 0; i < 64; i++) in[i] = i;\n{calls}}}\n"
    source = tmp_path / "kernels.cpp"
    source.write_text(ptopy.compile(PREAMBLE + "".join(map(kernel, CASES)), sync="none") + main)
    assert build(source, "-o", tmp_path / "kernels") == ""
    printed = subprocess.run(tmp_path / "kernels", capture_output=True, text=True, check=True).stdout
    found = {
        name: list(map(int, line.split())) for name, line in zip(CASES, printed.splitlines(), strict=True)
    }
    assert found == {name: wanted for name, (_, wanted) in CASES.items()}


@pytest.mark.parametrize("stage", [ptopy.parse, lowered], ids=["written", "lowered"])
def test_a_transposed_window_keeps_its_strides(stage):
    text = """!turned = !pto.tile_buf<vec, 8x2xi32, blayout=col_major>
    func.func @fill(%tile: !wide, %x: i32) {
      %c0 = arith.constant 0 : index
      %window = pto.subview %tile[%c0, %c0] sizes [2, 8] : !wide -> !narrow
      %turned = pto.treshape %window : !narrow -> !turned
      %back = pto.treshape %turned : !turned -> !narrow
      pto.texpands ins(%x : i32) outs(%back : !narrow)
      return
    }"""
    tile = np.zeros((4, 16), np.int32)
    run(stage(PREAMBLE + text), tile, 7, functions="fill")
    assert tile[:2, :8].sum() == tile.sum() == 7 * 16


def test_a_window_on_an_argument_is_found_again_by_its_address():
    text = """func.func @fill(%tile: !wide, %x: i32) {
      %c2 = arith.constant 2 : index
      %c8 = arith.constant 8 : index
      %window = pto.subview %tile[%c2, %c8] sizes [2, 8] : !wide -> !narrow
      pto.texpands ins(%x : i32) outs(%window : !narrow)
      return
    }"""
    tile = np.zeros((4, 16), np.int32)
    run(lowered(PREAMBLE + text), tile, 7)
    assert (tile[2:, 8:] == 7).all()
    assert tile.sum() == 7 * 16
